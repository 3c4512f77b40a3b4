"""Long checks of the Sobol indices: python -m benchmarks.check_sobol indices|orders|surrogates"""

from pathlib import Path

import numpy as np
import pandas as pd

import surrobench as sb
from benchmarks.check_spans import SETTINGS, noisy_fit, parse_arguments, validated
from surrobench.analysis.interaction import NEGLIGIBLE_SHARE, interaction_order
from surrobench.analysis.intervals import surrogate_indices
from surrobench.analysis.sobol import estimate_indices
from surrobench.functions import SUITES

KNOWN = pd.read_csv(
    Path(__file__).parents[1] / "tests/data/sobol_checks.csv", dtype={"inputs": str}
)
DIGITS = 1e-9  # of the known values


def known_indices(name):
    rows = KNOWN[KNOWN["function"] == name].dropna()
    return {
        (kind, tuple(int(word) - 1 for word in inputs.split())): value
        for kind, inputs, value in zip(rows["index"], rows["inputs"], rows["value"], strict=True)
    }


def known_sums(name):
    rows = KNOWN[KNOWN["function"] == name].set_index("index")["value"]
    if "sum_first" in rows:
        return np.array([rows["sum_first"], rows["sum_first_second"]])
    return np.cumsum([rows["first"].sum(), rows["second"].sum()])


def order_of(sums):
    return 1 + int((1 - sums > NEGLIGIBLE_SHARE).sum())


def against(indices, truth, slack=DIGITS):
    """For each index: its error, its interval's width, and whether that holds the truth."""
    frame = pd.DataFrame(indices)
    true = np.array([truth[index.index, index.inputs] for index in indices])
    return frame.assign(
        error=abs(frame["value"] - true),
        width=frame["high"] - frame["low"],
        held=(frame["low"] - slack <= true) & (true <= frame["high"] + slack),
    )


def check_indices(seeds):
    print("function,seeds,greatest_error,greatest_width,held,held_for_the_worst_index")
    for name in ["ishigami", "sobol_g", "hs95"]:
        f, truth = sb.get_function(name), known_indices(name)
        trials = pd.concat(
            against(estimate_indices(f, f.inputs, seed=s), truth) for s in range(seeds)
        )
        held = trials.groupby(["index", "inputs"])["held"].mean()
        print(
            f"{name},{seeds},{trials['error'].max():.4f},{trials['width'].max():.4f},"
            f"{held.mean():.3f},{held.min():.3f}"
        )


def check_orders(seeds):
    print("function,seeds,right_order,borderline,greatest_error_of_a_sum")
    for name in SUITES["chen2019"]:
        f, sums = sb.get_function(name), known_sums(name)
        found = [interaction_order(f, f.inputs, seed) for seed in range(seeds)]
        right = sum(one.order == order_of(sums) for one in found)
        error = max(abs(one[:2] - sums).max() for one in found)
        print(f"{name},{seeds},{right},{sum(one.borderline for one in found)},{error:.4f}")


def check_surrogates(models, functions, seeds):
    """The share of the function's own first-order and total indices that the intervals hold.

    Those are estimates too, so an interval that meets theirs counts as holding.
    """
    truths = [estimate_indices(f, f.inputs, False, seeds, samples=2**17) for f in functions]
    print("model,functions,held,held_of_those_over_0.01,median_width_of_those")
    for name in models or ["auto", "krg-ga", "rf", "mars", "rbf-sp", "lssvr-ga"]:
        trials = []
        for f, own in zip(functions, truths, strict=True):
            truth = {index[:2]: index.value for index in own}
            slack = np.array([index.high - index.value for index in own]) + DIGITS
            for seed in range(seeds):
                runs_per_input, noise = SETTINGS[(seed + len(trials) // seeds) % len(SETTINGS)]
                model, X, y = noisy_fit(name, f, runs_per_input * f.dim, noise, seed)
                indices = surrogate_indices(
                    model, validated(model, X, y, seed), f.inputs, False, seed
                )
                trials.append(against(indices, truth, slack).assign(true=list(truth.values())))
        every = pd.concat(trials)
        large = every[every["true"] > 0.01]
        print(
            f"{name},{len(functions)},{every['held'].mean():.2f},{large['held'].mean():.2f},"
            f"{large['width'].median():.3f}"
        )


if __name__ == "__main__":
    given = parse_arguments(["indices", "orders", "surrogates"])
    if given.check == "surrogates":
        check_surrogates(given.models, given.functions, given.seeds)
    else:
        {"indices": check_indices, "orders": check_orders}[given.check](given.seeds)
