"""How often the intervals of curves' spans and indices hold: python -m benchmarks.check_curves"""

import logging

import numpy as np
import pandas as pd
from scipy.stats import qmc, sobol_indices, uniform

import surrobench
from benchmarks.curve_problems import SIMULATORS
from benchmarks.further_information import frame_of
from surrobench.arrays import Array, Evaluate

RUNS, CONCEPTS, GRID = 60, 12, 41
NOISY = {"crush"}  # whose noise has no span


def held(table: pd.DataFrame, low: str, high: str, truth: Array) -> str:
    varies = np.isfinite(truth) & (table[high] > table[low] + 1e-12)
    return f"{((table[low] <= truth) & (truth <= table[high]))[varies].mean():.0%}"


def spans(models: dict, simulate: Evaluate, d: int) -> list[str]:
    """Over the first two inputs, against the simulator on a grid."""
    concepts = np.random.default_rng(1).random((CONCEPTS, d))
    grid = np.indices((GRID, GRID)).reshape(2, -1).T / (GRID - 1)
    curves = np.array([simulate(np.c_[grid, np.tile(x[2:], (len(grid), 1))]) for x in concepts])
    table = surrobench.spans(models, frame_of(concepts), ["x0=0:1", "x1=0:1"], jobs=1)
    least, most = curves.min(axis=1).ravel(), curves.max(axis=1).ravel()
    truths, table = (
        {"minimum": least, "maximum": most, "span": most - least},
        table.dropna(subset="step"),
    )
    return [held(table, f"{x}_low", f"{x}_high", truth) for x, truth in truths.items()]


def indices(models: dict, simulate: Evaluate, d: int) -> str:
    """Against SciPy's, on the simulator."""
    with np.errstate(all="ignore"):
        true = sobol_indices(func=lambda X: simulate(X.T).T, n=2**14, dists=[uniform()] * d, rng=0)
    table = surrobench.sobol(models, [[0, 1]] * d, jobs=1).dropna(subset="step")
    return held(table, "low", "high", np.c_[true.first_order, true.total_order].ravel())


def main() -> None:
    logging.disable(logging.WARNING)
    print("| Simulator | Minimum | Maximum | Span | Sobol indices |\n| --- " + "| --: " * 4 + "|")
    for name, (simulate, d) in SIMULATORS.items():
        if name not in NOISY:
            X = qmc.LatinHypercube(d, rng=0).random(RUNS)
            table = frame_of(X).join(pd.DataFrame(simulate(X)).add_prefix("y"))
            models = surrobench.fit(table, curve=["y*"], jobs=1)
            cells = [*spans(models, simulate, d), indices(models, simulate, d)]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
