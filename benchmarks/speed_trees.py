"""MARS beside R's earth, tuning a forest beside ranger, and a forest's spans beside CMA-ES."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestRegressor

import surrobench as sb
from benchmarks.harness import Row, best_time, run_r
from surrobench.arrays import Array
from surrobench.metrics import errors

FRIEDMAN = sb.get_function("friedman", dim=10)
UNCERTAIN, BOX = [0, 1, 2, 3], [[0, 1]] * 4

# Each script prints its seconds and its NRMSE.
R_START = """
now <- function() as.numeric(Sys.time()); given <- commandArgs(TRUE);
train <- read.csv(given[1], header = FALSE); test <- read.csv(given[2], header = FALSE);
x <- as.matrix(train[1:10]); y <- train[[11]]; new <- as.matrix(test[1:10]); truth <- test[[11]];
nrmse <- function(p) sqrt(mean((p - truth)^2) / mean((truth - mean(truth))^2));
"""
EARTH = """
seconds <- Inf;
for (i in 1:11) {
  start <- now(); model <- earth(x, y, degree = as.integer(given[3]));
  seconds <- min(seconds, now() - start) };
cat(seconds, nrmse(predict(model, new)))
"""
RANGER = """
set.seed(0); start <- now(); fold <- sample(rep_len(1:10, nrow(x)));
grid <- expand.grid(trees = seq(10, 130, 10), mtry = 1:10);
grow <- function(rows, i) ranger(x = x[rows, ], y = y[rows], num.trees = grid$trees[i],
  mtry = grid$mtry[i], num.threads = 1, oob.error = FALSE);
guess <- function(model, points) predict(model, points, num.threads = 1)$predictions;
loss <- function(i) sum(sapply(1:10, function(k)
  sum((guess(grow(fold != k, i), x[fold == k, ]) - y[fold == k])^2)));
model <- grow(fold > 0, which.min(sapply(seq_len(nrow(grid)), loss)));
cat(now() - start, nrmse(guess(model, new)))
"""


def rows() -> Iterator[Row]:
    for n in (410, 4100):
        for degree in (1, 2, 4):
            yield _mars(n, degree)
    yield _forest_tuning()
    yield _forest_spans()


def _mars(n: int, degree: int) -> Row:
    model = sb.make_model("mars", degree=degree)
    seconds = best_time(partial(model.fit, *_runs(n)), repeats=10)
    peer = _in_r("earth", EARTH, n, str(degree))
    return _row(f"Fit mars, n = {n}, degree {degree}", "R earth", model, seconds, peer)


def _forest_tuning() -> Row:
    model = sb.make_model("rf", tuning="cv")
    sb.make_model("rf", trees=10, mtry=1).fit(*_runs(410))  # compiles
    start = time.perf_counter()
    model.fit(*_runs(410))
    seconds = time.perf_counter() - start
    peer = _in_r("ranger", RANGER, 410)
    return _row("Tune rf on the paper's grid, n = 410", "R ranger", model, seconds, peer)


def _forest_spans() -> Row:
    """Seconds for one concept. Exactness is judged against CMA-ES on our own forest."""
    (X, y), concepts = _runs(410), _runs(100, seed=2)[0]
    model = sb.make_model("rf", trees=130, mtry=5).fit(X, y)
    peer = RandomForestRegressor(130, max_features=5, min_samples_split=6, random_state=0).fit(X, y)
    seconds = best_time(lambda: sb.spans(model, concepts, UNCERTAIN, BOX), 3) / len(concepts)
    peer_seconds = best_time(lambda: [_cma_span(peer, row) for row in concepts[:2]], 1) / 2
    exact = sb.spans(model, concepts, UNCERTAIN, BOX)
    reached = np.array([_cma_span(model, row) for row in concepts[:5]]) / exact["span"][:5]
    proven = exact["optimum_proven"]
    return Row(
        "Spans of a 130-tree forest, a concept",
        "cma with scikit-learn",
        50,
        seconds,
        peer_seconds,
        f"{proven.mean():.0%} proven; cma reaches {reached.mean():.1%} of the span",
        bool(proven.all() and reached.max() <= 1 + 1e-9),
    )


def _cma_span(model, concept: Array) -> float:
    """1,000 evaluations for each extreme at most, a generation to each call of `predict`."""
    import cma

    span = 0.0
    for sign in (1, -1):
        options = {"bounds": [0, 1], "maxfevals": 1000, "seed": 1, "verbose": -9}
        search = cma.CMAEvolutionStrategy([0.5] * len(UNCERTAIN), 0.3, options)
        while not search.stop():
            asked = search.ask()
            points = np.tile(concept, (len(asked), 1))
            points[:, UNCERTAIN] = asked
            search.tell(asked, (sign * model.predict(points)).tolist())
        span -= search.result.fbest
    return span


def _runs(n: int, seed: int = 0) -> tuple[Array, Array]:
    X = np.random.default_rng(seed).random((n, FRIEDMAN.dim))
    return X, FRIEDMAN(X)


def _test_set() -> tuple[Array, Array]:
    return _runs(5000, seed=1)


def _in_r(package: str, script: str, n: int, *arguments: str) -> list[float] | None:
    with tempfile.TemporaryDirectory() as folder:
        paths = [str(Path(folder, name)) for name in ("train.csv", "test.csv")]
        for path, runs in zip(paths, (_runs(n), _test_set()), strict=True):
            np.savetxt(path, np.column_stack(runs), delimiter=",")
        return run_r(package, " ".join((R_START + script).split()), *paths, *arguments)


def _row(job: str, peer_name: str, model, seconds: float, peer: list[float] | None) -> Row:
    X, y = _test_set()
    error = errors(y, model.predict(X))["nrmse"]
    if peer is None:
        return Row(job, peer_name, 2, seconds, None, f"NRMSE {error:.3g}")
    quality = f"NRMSE {error:.3g} against {peer[1]:.3g}"
    return Row(job, peer_name, 2, seconds, peer[0], quality, error <= 1.1 * peer[1])
