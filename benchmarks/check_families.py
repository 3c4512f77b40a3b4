"""What is said of a new run, where rows are related: python -m benchmarks.check_families [MODEL]"""

import argparse
import logging
from itertools import product

import numpy as np
import pandas as pd

import surrobench as sb
from benchmarks.related_rows import RELATED

OUTPUTS = {
    "rough": lambda X: np.sin(23 * X[:, 0]) * np.cos(17 * X[:, 1:-1].sum(axis=1)) + 0.2 * X[:, -1],
    "smooth": lambda X: np.exp(X[:, 0] * X[:, 1]) + np.sin(2 * X[:, 0] + 3 * X[:, -1]),
}
KINDS = ["sweep", "one swept input", "uneven sweep"]


def trial(model, X, f, rng):
    table = pd.DataFrame(X).add_prefix("x")
    low, high = X.min(axis=0), X.max(axis=0)
    new = pd.DataFrame(rng.uniform(low, high, (400, len(low))), columns=table.columns)
    options = {"targets": "y", "models": model, "inputs": [*table], "jobs": 1}
    fitted, truth = sb.fit(table.assign(y=f(X)), **options), f(new.to_numpy())
    misses = abs(fitted.predict(new) - truth)
    spans = sb.spans(table.assign(y=f(X)), new[:20], uncertain=["x0"], **options)
    true = sb.spans(f, new[:20].to_numpy(), uncertain=[0], bounds=[[low[0], high[0]]])["span"]
    return {
        "spans_held": true.between(spans.span_low - 1e-9, spans.span_high + 1e-9).mean(),
        "width_over_span": ((spans.span_high - spans.span_low) / true).median(),
        "within_std": (misses <= 1.96 * fitted.std(new)).mean() if hasattr(fitted, "std") else None,
        "cv_nrmse": fitted.cv_nrmse_,
        "true_nrmse": np.sqrt(np.mean(misses**2)) / truth.std(),
    }


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parser = argparse.ArgumentParser()
    parser.add_argument("model", nargs="?", default="auto")
    parser.add_argument("--kinds", nargs="+", default=KINDS, choices=RELATED)
    parser.add_argument("--seeds", type=int, default=3)
    given, rows = parser.parse_args(), []
    for kind, output, seed in product(given.kinds, OUTPUTS, range(given.seeds)):
        rng = np.random.default_rng(seed)
        found = trial(given.model, RELATED[kind](rng), OUTPUTS[output], rng)
        rows.append({"kind": kind, "output": output, **found})
    trials = pd.DataFrame(rows).set_index(["kind", "output"]).astype(float)
    print(trials.groupby(["kind", "output"]).mean().round(3).to_string())
    print(trials[["spans_held", "within_std"]].mean().round(3).to_string())
