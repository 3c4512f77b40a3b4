"""The search for a kernel's one scale, where each trial costs a factorisation.

SciPy's `minimize_scalar`, alone or after the grid, took 1.2 to 1.6 times the trials to tune LSSVR
on 58 problems, for no less error.
"""

import math
from collections.abc import Callable

import numpy as np

from surrobench.arrays import Array
from surrobench.models.kernel.expansion import sharpest
from surrobench.predictors.kernels import squared_distances

STEP = math.log(2.2)  # of the grid: coarse, since a parabola through three points does the rest
REFINEMENTS = 3  # at most; the two tests below usually end them sooner
CLOSE_ENOUGH = 0.05  # between logs of scales
LEAST_GAIN = 1e-3  # as a share of the error
FLATTEST = 0.01  # ε times the usual distance between rows
FIRST = 0.4  # ε times the geometric mean of the usual and the nearest distance
SAMPLED_ROWS = 100  # enough for a median of the distances to nearest neighbours
LEAST_ERROR, GREATEST_ERROR = 1e-300, 1e300  # so that an exact or a failed fit has a logarithm
LEAST_BEND = 1e-12  # three equal errors have no lowest point


def best_scale(
    error: Callable[[float], float], low: float, start: float, high: float, scan: bool
) -> float:
    """The scale in [low, high] of least error.

    Walks downhill from `start` along a logarithmic grid, or with `scan` tries all of it, and then
    closes in by parabolas.
    """
    grid = np.linspace(math.log(low), math.log(high), 2 + int(math.log(high / low) / STEP))
    tried: dict[float, float] = {}

    def log_error(x: float) -> float:
        if x not in tried:
            tried[x] = math.log(min(max(error(math.exp(x)), LEAST_ERROR), GREATEST_ERROR))
        return tried[x]

    reach = len(grid) if scan else 1
    previous, here = -1, int(np.abs(grid - math.log(start)).argmin())
    while here != previous:
        nearby = range(max(here - reach, 0), min(here + reach + 1, len(grid)))
        previous, here = here, min(nearby, key=lambda i: log_error(float(grid[i])))
    for _ in range(REFINEMENTS):
        x, gain = _next_trial(tried)
        if gain < LEAST_GAIN or min(abs(x - other) for other in tried) < CLOSE_ENOUGH:
            break
        log_error(x)
    return math.exp(min(tried, key=log_error))


def _next_trial(tried: dict[float, float]) -> tuple[float, float]:
    """The lowest point of the parabola through the best trial and its neighbours, and its gain."""
    xs = sorted(tried)
    at = xs.index(min(xs, key=tried.__getitem__))
    if at in (0, len(xs) - 1):
        return xs[at], 0.0
    a, b, c = xs[at - 1 : at + 2]
    left, right = (tried[b] - tried[a]) / (b - a), (tried[c] - tried[b]) / (c - b)
    bend = max((right - left) / (c - a), LEAST_BEND)
    x = 0.5 * (a + b - left / bend)
    return x, bend * (x - b) ** 2


def epsilon_range(U: Array) -> tuple[float, float, float]:
    """The least, first and greatest ε to try in exp(−(εr)²)."""
    n, usual = len(U), math.sqrt(2 * U.var(axis=0).sum())
    squares = squared_distances(U[:: 1 + n // SAMPLED_ROWS], U)
    nearest = math.sqrt(np.median(np.partition(squares, 1, axis=1)[:, 1]))
    nearest = min(max(nearest, usual / n**2), usual)
    first = FIRST / math.sqrt(usual * nearest)
    return FLATTEST / usual, first, math.sqrt(sharpest(n)) / nearest
