"""Curves, against principal components with libKriging: python -m benchmarks.accuracy curves"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.stats import qmc
from threadpoolctl import threadpool_limits

import surrobench
from benchmarks.curve_problems import SIMULATORS
from benchmarks.further_information import Row, frame_of, kept, nrmse, print_table, published
from benchmarks.peers import Problem, libkriging
from benchmarks.yardstick import SEEDS, TRAINING_ROWS
from surrobench.arrays import Array

GROUPS = {
    "Real curves": ["goku_spectrum", "uvic_temperature"],
    "Real curves, set aside": ["diamond_casualties"],
    "Formulas": list(SIMULATORS),
}
KRIGINGS = [("gauss", "nugget"), ("matern5_2", "nugget"), ("matern5_2", None)]
COMPONENTS, TEST_ROWS = 16, 400
FOLDS = 4  # They set only the width of the bands.


def splits(name: str) -> Iterator[Problem]:
    if name in SIMULATORS:
        simulate, d = SIMULATORS[name]
        for seed in SEEDS:
            X = qmc.LatinHypercube(d, rng=seed).random(TRAINING_ROWS)
            X = np.vstack([X, np.random.default_rng(9).random((TEST_ROWS, d))])
            yield _split(X, simulate(X), np.arange(len(X)))
    elif found := published(name):
        X, Y = found[0], found[1].to_numpy(float)
        yield from (_split(X, Y, np.random.default_rng(seed).permutation(len(X))) for seed in SEEDS)


def _split(X: Array, Y: Array, order: Array) -> Problem:
    training, test = order[:TRAINING_ROWS], order[TRAINING_ROWS:]
    return X[training], Y[training], X[test], Y[test]


def principal_components(X: Array, Y: Array, X_test: Array, Y_test: Array) -> float:
    """The kernel and the number of components are both picked with hindsight."""
    mean, errors = Y.mean(axis=0), []
    shapes = np.linalg.svd(Y - mean, full_matrices=False)[2][:COMPONENTS]
    for settings in KRIGINGS:
        predicted = mean
        for shape in shapes:
            with suppress(RuntimeError):  # Its matrix could not be factorised.
                scores = libkriging(*settings)(X, (Y - mean) @ shape)(X_test)
                predicted = predicted + np.outer(scores, shape)
                errors.append(nrmse(Y_test, predicted))
    return float(np.nanmin(errors))


def auto(X: Array, Y: Array, X_test: Array, Y_test: Array) -> tuple[float, float]:
    """NRMSE, and the share of the new curves' points within the 95% band."""
    table = frame_of(X).join(pd.DataFrame(Y).add_prefix("y"))
    model = surrobench.fit(table, curve="y*", inputs="x*", failed="none", folds=FOLDS, jobs=1)
    predicted, std = model.predict(frame_of(X_test), return_std=True)
    varies = np.ptp(Y_test, axis=0) > 0
    return nrmse(Y_test, predicted), np.mean((abs(predicted - Y_test) <= 1.96 * std)[:, varies])


def rows(names: Sequence[str]) -> Iterator[Row]:
    for name in names:
        if problems := list(splits(name)):
            peer = np.median([kept(principal_components, "pylibkriging", *p) for p in problems])
            ours, coverage = np.median([auto(*problem) for problem in problems], axis=0)
            yield name, peer, ours, [f"{coverage:.1%}"]


def report() -> None:
    logging.getLogger("surrobench").setLevel(logging.ERROR)
    with threadpool_limits(1):
        for title, names in GROUPS.items():
            print_table([title, "Components with libKriging", "Coverage"], rows(names))
