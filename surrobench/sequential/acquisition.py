"""Integrated variance reduction, with weights: the targeted IMSE of Picheny and others (2010).

A run at x lowers the variance at a point p by cov(p, x)² / (var(x) + noise(x)). Its gain is the
share of the deviation that goes, summed over the points on which the answer is in doubt.
"""

from collections.abc import Sequence

import numpy as np

from surrobench.analysis.doubt import Doubt
from surrobench.arrays import Array, Evaluate

JITTER = 1e-9  # of the greatest variance, below which one is rounding error


def integrated_variance_reduction(
    doubts: Sequence[Doubt], candidates: Array, count: int, pending: Array, worth: Evaluate
) -> Array:
    """Up to `count` candidates, each the best given those before it and the `pending` runs.

    `worth` scales each one's gain, and 0 rules it out.
    """
    errors = [_Errors(doubt, np.vstack([candidates, pending])) for doubt in doubts]
    for each in errors:
        for row in range(len(pending)):
            each.observe(len(candidates) + row)
    factors, chosen = worth(candidates), list[int]()
    while len(chosen) < count and factors.any():
        gains = sum((each.gains()[: len(candidates)] for each in errors), np.finfo(float).tiny)
        chosen.append(best := int(np.argmax(np.where(factors > 0, gains * factors, -1))))
        factors = factors * (candidates != candidates[best]).any(axis=1)
        for each in errors:
            each.observe(best)
    return candidates[chosen]


class _Errors:
    """Their covariance at the candidates and, after those, at the points in doubt."""

    def __init__(self, doubt: Doubt, candidates: Array) -> None:
        self.count, self.weights = len(candidates), doubt.weights
        self.covariance = doubt.belief.covariance(np.vstack([candidates, doubt.X]))
        self.jitter = JITTER * max(self.covariance.diagonal().max(), 0) + 1e-150
        self.noise = doubt.belief.noise(doubt.belief.predict(candidates)) ** 2 + self.jitter
        self.before = self._variances()[self.count :] + self.jitter

    def gains(self) -> Array:
        variances, between = self._variances(), self.covariance[self.count :, : self.count]
        now = variances[self.count :, None]
        after = np.maximum(now - between**2 / (variances[: self.count] + self.noise), 0)
        return self.weights / np.sqrt(self.before) @ (np.sqrt(now) - np.sqrt(after))

    def observe(self, row: int) -> None:
        column = self.covariance[row].copy()
        self.covariance -= np.outer(column, column) / (max(column[row], 0) + self.noise[row])

    def _variances(self) -> Array:
        return np.maximum(self.covariance.diagonal(), 0)
