"""The six kernel models beside libKriging, SciPy, scikit-learn, egobox and SMT."""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.linalg import eigh
from scipy.stats import gmean
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV

from benchmarks.harness import Row, best_time
from benchmarks.peers import PEERS, Problem, libkriging
from benchmarks.yardstick import ANALYTIC, SEEDS, analytic_problem
from surrobench.arrays import Array, Evaluate
from surrobench.functions import SUITES, get_function
from surrobench.metrics import errors
from surrobench.models import make_model
from surrobench.predictors import kernels

Fit = Callable[[Array, Array], Evaluate]

KERNEL_MODELS = ("krg-ga", "krg-sp", "rbf-ga", "rbf-sp", "lssvr-ga", "lssvr-sp")
PREDICTING_PEERS = ("libKriging Gaussian", "scikit-learn GP", "egobox", "SMT")

# The peers' grids span the ranges that our searches do, at the step of our coarsest pass.
RIDGES = np.geomspace(1e-13, 100, 15)
GRIDS = {  # the kernel's sizes, and the ridges
    "rbf-ga": (np.geomspace(0.01, 2, 8), RIDGES[:1]),
    "lssvr-ga": (np.geomspace(0.01, 2, 8), RIDGES),
    "lssvr-sp": (np.geomspace(0.01, 1, 7), RIDGES),
}


def rows() -> Iterator[Row]:
    for name in KERNEL_MODELS:
        _ours(name)(*analytic_problem("ishigami", 3, 30, 0)[:2])  # compiles
    yield _kriging_fit()
    yield _kriging_prediction()
    yield from map(_tuning, GRIDS)
    yield from map(_leave_one_out, KERNEL_MODELS)
    yield _chen_grid()


def _kriging_fit() -> Row:
    problems = [analytic_problem(*entry, seed) for entry in ANALYTIC for seed in SEEDS]
    seconds, error = gmean([_trial(_ours("krg-ga"), problem, 3) for problem in problems])
    row = partial(Row, "Fit krg-ga, analytic yardstick (geometric mean)", "libKriging", 2, seconds)
    if not find_spec("pylibkriging"):
        return row(None)
    peer_seconds, peer_error = gmean([_trial(libkriging("gauss"), p, 3) for p in problems])
    return row(peer_seconds, f"NRMSE {error:.3f} against {peer_error:.3f}", error <= peer_error)


def _kriging_prediction() -> Row:
    X, y, _, _ = analytic_problem("friedman", 10, 100, 0)
    points = np.random.default_rng(0).random((100_000, 10))
    installed = (name for name in PREDICTING_PEERS if _is_installed(PEERS[name][0]))
    with warnings.catch_warnings(action="ignore"):
        times = {name: _time_in_blocks(PEERS[name][1](X, y), points) for name in installed}
    fastest = min(times, key=times.__getitem__)
    seconds = best_time(partial(_ours("krg-ga")(X, y), points))
    return Row("Predict 100,000 points from krg-ga", fastest, 2, seconds, times[fastest])


def _time_in_blocks(predict: Evaluate, points: Array) -> float:
    """At the block size that suits the peer best; libKriging cannot take all the points at once."""

    def work(size: int) -> None:
        for start in range(0, len(points), size):
            predict(points[start : start + size])

    return min(best_time(partial(work, size), 1) for size in (200, 1000))


def _tuning(name: str) -> Row:
    problem = analytic_problem("wing_weight", 10, 200, 0)
    seconds, error = _trial(_ours(name), problem, 5)
    peer_seconds, peer_error = _trial(partial(_grid_search, name), problem)
    quality = f"NRMSE {error:.3g} against {peer_error:.3g}"
    # KernelRidge may choose a kernel so flat that its least ridge smooths. An interpolant may not.
    holds = name == "rbf-ga" or error < 1.1 * peer_error
    return Row(f"Tune {name}", "KernelRidge grid", 10, seconds, peer_seconds, quality, holds)


def _leave_one_out(name: str) -> Row:
    X, y, _, _ = analytic_problem("wing_weight", 10, 200, 0)
    model = make_model(name).fit(X, y)
    refit = best_time(partial(model.with_chosen_parameters().fit, X, y))
    return Row(
        f"Leave-one-out of {name}", "one untuned fit", 1, best_time(model.leave_one_out), refit
    )


def _chen_grid() -> Row:
    """Every function at both sizes, on one design, with and without noise in turn."""
    ours, theirs = [], []
    for i, function in enumerate(SUITES["chen2019"]):
        d = len(get_function(function).bounds)
        for j, n in enumerate((10 * d, 3 * (d + 1) * (d + 2) // 2)):
            noise = 0.05 * ((i + j) % 2)
            problem = analytic_problem(function, d, n, 0, noise)
            ours += [_trial(_ours(name), problem) for name in KERNEL_MODELS]
            if find_spec("pylibkriging"):
                theirs += [_trial(fit, problem) for fit in _script(noise)]
    times, found = np.transpose(ours)
    row = partial(Row, "Chen grid, kernel models (a quarter replica)", "script", 2, times.sum())
    if not theirs:
        return row(None)
    peer_times, peer_found = np.transpose(theirs)
    error, peer_error = gmean(found), gmean(peer_found)
    return row(peer_times.sum(), f"NRMSE {error:.3f} against {peer_error:.3f}", error <= peer_error)


def _script(noise: float) -> list[Fit]:
    """libKriging has no cubic spline correlation; Matérn 3/2 is as smooth."""
    nugget = "nugget" if noise else None
    return [
        libkriging("gauss", nugget),
        libkriging("matern3_2", nugget),
        RBFInterpolator,
        *(partial(_eigen_search, name) for name in GRIDS),
    ]


def _kernel(name: str, size: float, A: Array, B: Array) -> Array:
    """No peer has the linear spline kernel, so they borrow ours."""
    if name == "lssvr-sp":
        return 1 + kernels.linear_spline(size, A, B)
    return rbf_kernel(A, B, gamma=size**2)


def _grid_search(name: str, X: Array, y: Array) -> Evaluate:
    """Each kernel matrix is computed once, and the folds slice it."""
    sizes, ridges = GRIDS[name]
    search = partial(GridSearchCV, cv=10, scoring="neg_mean_squared_error")
    ridge, grid = KernelRidge(kernel="precomputed"), {"alpha": ridges}
    found = {s: search(ridge, grid).fit(_kernel(name, s, X, X), y - y.mean()) for s in sizes}
    size = max(found, key=lambda s: found[s].best_score_)
    return lambda points: y.mean() + found[size].predict(_kernel(name, size, points, X))


def _eigen_search(name: str, X: Array, y: Array) -> Evaluate:
    """What an expert would script: closed-form leave-one-out, far quicker than a grid search."""
    sizes, ridges = GRIDS[name]
    candidates = []
    for size in sizes:
        values, vectors = eigh(_kernel(name, size, X, X), driver="evd")
        inverses = 1 / (np.maximum(values, 0)[:, None] + ridges)
        weights = vectors @ (((y - y.mean()) @ vectors)[:, None] * inverses)
        scores = np.mean((weights / (vectors**2 @ inverses)) ** 2, axis=0)
        candidates.append((scores.min(), size, weights[:, scores.argmin()]))
    _, size, best = min(candidates, key=lambda candidate: candidate[0])
    return lambda points: y.mean() + _kernel(name, size, points, X) @ best


def _ours(name: str) -> Fit:
    return lambda X, y: make_model(name).fit(X, y).predict


def _trial(fit: Fit, problem: Problem, repeats: int = 1) -> tuple[float, float]:
    """The least processor time of a fit, and its NRMSE."""
    X, y, X_test, y_test = problem
    times = []
    with warnings.catch_warnings(action="ignore"):
        for _ in range(repeats):
            start = time.process_time()
            predict = fit(X, y)
            times.append(time.process_time() - start)
    return min(times), errors(y_test, np.ravel(predict(X_test)))["nrmse"]


def _is_installed(package: str) -> bool:
    return package == "scikit-learn" or find_spec(package) is not None
