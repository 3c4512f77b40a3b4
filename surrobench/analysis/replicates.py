"""Quasi-Monte Carlo means with an honest error: independent scramblings of Sobol points."""

from collections.abc import Callable

import numpy as np

from surrobench.arrays import BATCH_NUMBERS, Array

REPLICATES = 16


class Replicates:
    """Running sums of `tally` over the points of each scrambling.

    `tally` maps points (REPLICATES, n, dim) to sums over n, (REPLICATES, 1 + m), of which the first
    is the denominator of the others. It holds about `numbers_each` numbers for each point.
    """

    def __init__(
        self, tally: Callable[[Array], Array], dim: int, numbers_each: int, seed: int
    ) -> None:
        from scipy.stats import qmc

        self.tally = tally
        streams = np.random.default_rng(seed).spawn(REPLICATES)
        self.engines = [qmc.Sobol(dim, rng=stream) for stream in streams]
        self.batch = power_of_two_below(BATCH_NUMBERS // (REPLICATES * numbers_each))
        self.points = 0  # over all scramblings
        self.sums = np.zeros((REPLICATES, 1))

    def grow_to(self, points: int) -> None:
        """`points` is a power of two, from REPLICATES."""
        while self.points < points:
            count = min(self.batch, (points - self.points) // REPLICATES)
            U = np.stack([engine.random(count) for engine in self.engines])
            self.sums = self.sums + self.tally(U)
            self.points += count * REPLICATES

    def ratios(self, confidence: float) -> tuple[Array, Array]:
        """The m ratios, and the half-widths of their Student intervals by the delta method."""
        from scipy.special import stdtrit

        below, above = self.sums[:, :1], self.sums[:, 1:]
        if not below.any():
            return np.full(above.shape[1], np.nan), np.full(above.shape[1], np.nan)
        ratio = above.sum(axis=0) / below.sum()
        error = ((above - ratio * below) / below.mean()).std(axis=0, ddof=1) / np.sqrt(REPLICATES)
        return ratio, stdtrit(REPLICATES - 1, (1 + confidence) / 2) * error


def power_of_two_below(number: int) -> int:
    """The greatest power of two up to `number`, and at least 1."""
    return 1 << max(0, int(number).bit_length() - 1)
