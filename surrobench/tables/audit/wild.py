"""Runs whose output is far out of line, though it is no failure code."""

import numpy as np

from surrobench.arrays import Array
from surrobench.tables.audit.fits import Regressions, sample_rows

FEWEST_LEVELS = 10
FEW_WILD, MOST_WILD, MOST_SHARE = 3, 12, 0.25
TAIL = 20  # the values that show how heavy the tail is
APART = 2  # times as far from the median as the next run
FAR_APART = 30  # for more than a few runs, which may else be the far side of a jump
CHANCE_OF_A_FALSE_ALARM = 5e-4
CHANCE_FOR_A_MISFIT = 0.1  # enough, if the inputs too say that the run is ordinary
MISFIT = 3  # standard deviations of the residuals


def find_wild(X: Array, y: Array, categorical: list[int]) -> Array:
    """The rows that lie further out than a tail as heavy as that of the others would put them.

    In a power-law tail, i · log(dᵢ / dᵢ₊₁) is exponential for the i-th greatest distance dᵢ
    from the median, with one mean for all i (Rényi's representation). Other tails are lighter.
    """
    values = np.unique(y)
    if len(values) < FEWEST_LEVELS:
        return np.array([], dtype=int)
    middle = np.median(values)
    distances = np.sort(np.abs(values - middle))[::-1]
    few = min(FEW_WILD, len(values) // FEWEST_LEVELS)
    for count in range(min(MOST_WILD, int(MOST_SHARE * len(values))), 0, -1):
        tail = distances[: min(TAIL, len(values) // 2) + max(count, FEW_WILD)]
        steps = -np.diff(np.log(tail))
        if steps[count - 1] < np.log(APART if count <= few else FAR_APART):
            continue
        rest = steps[count:] * np.arange(1, len(steps) - count + 1)
        chance = (1 + steps[count - 1] / max(rest.sum(), 1e-12)) ** -len(rest)
        rows = np.flatnonzero(np.abs(y - middle) >= tail[count - 1])
        if chance < CHANCE_OF_A_FALSE_ALARM or (
            count <= few and chance < CHANCE_FOR_A_MISFIT and _are_misfits(X, y, categorical, rows)
        ):
            return rows
    return np.array([], dtype=int)


def _are_misfits(X: Array, y: Array, categorical: list[int], rows: Array) -> bool:
    """In a true tail, the inputs foretell the run's rank."""
    sample, count = np.union1d(sample_rows(len(y)), rows), X.shape[1]
    regressions = Regressions(np.c_[X[sample], y[sample]], categorical)
    residuals, is_wild = regressions.residuals(count, range(count)), np.isin(sample, rows)
    return bool((np.abs(residuals[is_wild]) > MISFIT * residuals[~is_wild].std()).all())
