"""Inputs whose values crowd at one end of their range, as those spread over decades do."""

import numpy as np

from surrobench.arrays import Array

BENDS = np.arange(-24.9, 25, 0.2)  # up to eleven decades, from either end
CROWDED = 0.35  # the mean log density of values that are even over a decade and a half
JUDGED_VALUES = 500


def evening_bends(U: Array) -> Array:
    """For each column on [0, 1], the b that makes log(1 + (eᵇ − 1) u) likeliest to be uniform.

    It is 0 where the values do not crowd. No unit or offset matters.
    """
    found = np.zeros(U.shape[1])
    for i, column in enumerate(U.T):
        inner = np.unique(column)[1:-1]  # The ends are 0 and 1 whatever the spread.
        if len(inner) > 1 and abs(np.median(inner) - 0.5) > 0.25:
            inner = inner[:: 1 + len(inner) // JUDGED_VALUES, None]
            log_density = -np.log(BENDS * (inner + 1 / np.expm1(BENDS))).mean(axis=0)
            found[i] = BENDS[log_density.argmax()] * (log_density.max() > CROWDED)
    return found


def evened(U: Array) -> Array:
    """The columns that crowd, spread out over [0, 1]."""
    bends = evening_bends(U)
    return np.divide(np.log1p(np.expm1(bends) * U), bends, out=U.copy(), where=bends != 0)
