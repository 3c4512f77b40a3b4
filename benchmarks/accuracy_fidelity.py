"""Coarse and fine runs, against SMT's MFK: python -m benchmarks.accuracy fidelity"""

import logging
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import gmean, qmc
from threadpoolctl import threadpool_limits

import surrobench
from benchmarks.fidelity_problems import FURTHER, PAIRS, SET_ASIDE, Pair
from benchmarks.further_information import Row, frame_of, kept, nrmse, print_table, published
from benchmarks.yardstick import SEEDS
from surrobench.arrays import Array

COARSE, FINE = 20, 3  # runs for each input
TEST_ROWS = 1000
REAL_COARSE, REAL_FINE = 100, 12  # of goku_fidelity, whose other 24 fine runs are the test
FOLDS = 3  # They set only the width of the intervals.
HEADS = ["MFK", "Fine runs alone", "Coverage"]


class Problem(NamedTuple):
    coarse_X: Array
    coarse_y: Array
    X: Array
    y: Array
    X_test: Array
    y_test: Array


def drawn(pair: Callable[[Array], Pair], d: int, seed: int) -> Problem:
    """Latin hypercubes. With an odd seed, the fine runs' points are among the coarse runs'."""
    X, is_nested = qmc.LatinHypercube(d, rng=50 + seed).random(FINE * d), seed % 2
    coarse = qmc.LatinHypercube(d, rng=seed).random((COARSE - is_nested * FINE) * d)
    coarse = np.vstack([coarse, X]) if is_nested else coarse
    test = np.random.default_rng(9).random((TEST_ROWS, d))
    return Problem(coarse, pair(coarse)[1], X, pair(X)[0], test, pair(test)[0])


def formulas(pairs: Mapping) -> Iterator[tuple[str, list[Problem]]]:
    return ((name, [drawn(*pair, seed) for seed in SEEDS]) for name, pair in pairs.items())


def goku() -> Iterator[tuple[str, list[Problem]]]:
    """Nested, as the table is, and split once for each output. Test points have no coarse run."""
    if found := published("goku_fidelity"):
        X, outputs = found
        for seed, name in enumerate(x.removesuffix("_fine") for x in outputs.filter(like="_fine")):
            cheap, dear = outputs[[f"{name}_coarse", f"{name}_fine"]].to_numpy().T
            rng = np.random.default_rng(seed)
            fine, test = np.split(rng.permutation(np.flatnonzero(~np.isnan(dear))), [REAL_FINE])
            others = rng.permutation(np.flatnonzero(np.isnan(dear)))
            coarse = np.r_[others[: REAL_COARSE - REAL_FINE], fine]
            problem = Problem(X[coarse], cheap[coarse], X[fine], dear[fine], X[test], dear[test])
            yield f"goku_fidelity, {name}", [problem]


def mfk(*arrays: Array) -> float:
    from smt.applications.mfk import MFK

    p, model = Problem(*arrays), MFK(print_global=False)
    model.set_training_values(p.coarse_X, p.coarse_y, name=0)
    model.set_training_values(p.X, p.y)
    model.train()
    return nrmse(p.y_test, model.predict_values(p.X_test).ravel())


def auto(p: Problem, folds: int = FOLDS) -> tuple[float, float, float]:
    """NRMSE, that of the fine runs alone, and the share of new runs within the 95% interval."""
    fine, test = frame_of(p.X).assign(y=p.y, mesh="fine"), frame_of(p.X_test)
    table = pd.concat([frame_of(p.coarse_X).assign(y=p.coarse_y, mesh="coarse"), fine])
    how = {"targets": "y", "inputs": "x*", "failed": "none", "jobs": 1, "folds": folds}
    predicted, std = surrobench.fit(table, fidelity="mesh=fine", **how).predict(test, True)
    alone = surrobench.fit(fine, **how).predict(test)
    coverage = np.mean(abs(predicted - p.y_test) <= 1.96 * std)
    return nrmse(p.y_test, predicted), nrmse(p.y_test, alone), coverage


def rows(cases: Iterator[tuple[str, list[Problem]]]) -> Iterator[Row]:
    for name, problems in cases:
        peer = np.median([kept(mfk, "smt", *problem) for problem in problems])
        ours, alone, coverage = np.median([*map(auto, problems)], axis=0)
        yield name, peer, ours, [f"{alone:.3g}", f"{coverage:.1%}"]


def report_harm() -> None:
    """Our error over that of the fine runs alone, where the coarse runs tell nothing of them."""
    print("\n| Coarse runs | Fits | Error over that of the fine runs alone | At worst |")
    print("| --- | --: | --: | --: |")
    ratios: dict[str, list[float]] = {"Noise": [], "Another function": []}
    for pair, d in (PAIRS["Park"], PAIRS["pendulum"], FURTHER["fin"]):
        for seed in SEEDS[:2]:
            p = drawn(pair, d, seed)
            noise = np.random.default_rng(seed).normal(p.y.mean(), p.y.std(), len(p.coarse_y))
            other = pair(np.roll(1 - p.coarse_X, 1, axis=1))[0]
            for own, y in zip(ratios.values(), (noise, other), strict=True):
                ours, alone, _ = auto(p._replace(coarse_y=y), folds=2)
                own.append(ours / alone)
    for kind, own in ratios.items():
        print(f"| {kind} | {len(own)} | {gmean(own):.2f} | {max(own):.2f} |")


def report() -> None:
    logging.getLogger("surrobench").setLevel(logging.ERROR)
    with threadpool_limits(1):
        print_table(["Pairs", *HEADS], rows(formulas(PAIRS)))
        print_table(["A further pair", *HEADS], rows(formulas(FURTHER)))
        print_table(["Pairs, set aside", *HEADS], rows(formulas(SET_ASIDE)))
        print_table(["Real runs, set aside", *HEADS], rows(goku()))
        report_harm()
