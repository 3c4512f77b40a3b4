"""How often the audit of a table raises a false alarm, and how often it finds other outputs.

Run `python -m benchmarks.audit_rates [SEEDS]`. Every table here is generated.
"""

import sys
import warnings
from collections import Counter
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.stats import qmc

from benchmarks.related_rows import INNOCENT, RELATED
from surrobench.config.schema import DatasetSpec
from surrobench.designs import sample
from surrobench.errors import OutputsAmongInputs
from surrobench.inputs import Inputs
from surrobench.runs import Runs
from surrobench.tables.dataset import load_dataset
from surrobench.validation.families import find_families
from surrobench.validation.twins import twins_of

SHAPES = [(8, 3), (12, 10), (20, 27), (30, 27), (40, 5), (118, 27), (300, 8)]
DESIGNS = {
    "latin hypercube": lambda n, d, rng: qmc.LatinHypercube(d, rng=rng).random(n),
    "sobol": lambda n, d, rng: qmc.Sobol(d, rng=rng).random(n),
    "hammersley": lambda n, d, rng: sample("hss", n, d, seed=int(rng.integers(2**31))),
    "uniform": lambda n, d, rng: rng.random((n, d)),
    "normal": lambda n, d, rng: rng.normal(size=(n, d)),
    "lognormal": lambda n, d, rng: rng.lognormal(size=(n, d)),
    "five levels": lambda n, d, rng: rng.integers(5, size=(n, d)) / 4,
    "full factorial": lambda n, d, rng: np.array(
        list(product(*(np.linspace(0, 1, k) for k in rng.integers(2, 7, size=2 + d % 3))))
    ),
}


def responses(X, count, rng, noise=0.02):
    """Linear, quadratic, interacting, exponential, periodic and rational outputs, in turn."""
    Z = (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1e-9)
    columns = []
    for kind in range(count):
        a, b, c, e = Z[:, rng.choice(Z.shape[1], 4, replace=Z.shape[1] < 4)].T
        trend = Z @ rng.normal(size=Z.shape[1]) / np.sqrt(Z.shape[1])
        y = [
            trend,
            a**2 + b + 0.5 * trend,
            a * b + 0.5 * c + 0.3 * trend,
            np.exp(0.6 * trend),
            np.sin(2 * a) + 0.5 * b**2 + 0.3 * e,
            (3 + a) / (1 + 0.3 * b**2) + 0.3 * c,
        ][kind % 6]
        columns.append(y + noise * y.std() * rng.normal(size=len(y)))
    return np.array(columns).T


def table_of(X, Y):
    names = [f"x{j + 1}" for j in range(X.shape[1])] + [f"y{j + 1}" for j in range(Y.shape[1])]
    return pd.DataFrame(np.c_[X, Y], columns=names)


def audit(frame, targets, folder):
    """The dataset, or the error that other outputs raise."""
    path = Path(folder) / "runs.csv"
    frame.to_csv(path, index=False)
    try:
        return load_dataset(DatasetSpec(path=str(path), targets=targets))
    except OutputsAmongInputs as error:
        return error


def false_alarms(seeds, folder):
    for name, design in DESIGNS.items():
        alarms = Counter(tables=0, outputs=0, dependent=0, families=0)
        for (rows, inputs), seed in product(SHAPES, range(seeds)):
            rng = np.random.default_rng([seed, rows, inputs])
            X = design(rows, inputs, rng)
            found = audit(table_of(X, responses(X, 6, rng)[:, [seed % 6]]), ["y1"], folder)
            alarms["tables"] += 1
            if isinstance(found, OutputsAmongInputs):
                alarms["outputs"] += 1
            else:
                alarms["dependent"] += bool(found.dependent)
                alarms["families"] += find_families(found.runs) is not None
        print(f"false alarms, {name}: {dict(alarms)}")


def families_in(X, y):
    return find_families(Runs.of(Inputs.of_columns(X), X, {"y": y}, twins_of(X)))


def families(seeds):
    for name, design in INNOCENT.items():
        found = []
        for (rows, inputs), seed in product([*SHAPES, (60, 2)], range(seeds)):
            X = design(rows, inputs, np.random.default_rng([seed, rows, inputs]))
            found.append(families_in(X, X.sum(axis=1)) is not None)
        print(f"false families, {name}: {sum(found)} of {len(found)}")
    for name, design in RELATED.items():
        tables = (design(np.random.default_rng(seed)) for seed in range(seeds))
        found = sum(families_in(X, np.sin(9 * X).sum(axis=1)) is not None for X in tables)
        print(f"families found, {name}: {found} of {seeds}")


def detections(seeds, folder):
    cases = product(["latin hypercube", "uniform", "normal"], ["inputs first", "shuffled"])
    for name, order in cases:
        tally = Counter(tables=0, refused=0, exact=0, input_lost=0)
        for named, seed in product([1, 3, 11], range(seeds)):
            rng = np.random.default_rng([seed, named])
            X = DESIGNS[name](118, 27, rng)
            frame = table_of(X, responses(X, 12, rng))
            inputs, targets = set(frame.columns[:27]), rng.choice(frame.columns[27:], named, False)
            if order == "shuffled":
                frame = frame[rng.permutation(frame.columns)]
            found = audit(frame, targets.tolist(), folder)
            tally["tables"] += 1
            if isinstance(found, OutputsAmongInputs):
                tally["refused"] += 1
                tally["exact"] += set(found.inputs) == inputs
                tally["input_lost"] += not inputs <= set(found.inputs)
        print(f"118 runs, 27 inputs, 12 outputs, {name}, {order}: {dict(tally)}")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The balance properties of Sobol")
    seeds = int(sys.argv[1]) if sys.argv[1:] else 30
    with TemporaryDirectory() as folder:
        false_alarms(seeds, folder)
        families(seeds)
        detections(seeds, folder)
