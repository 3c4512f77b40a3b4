"""The points at which one output's error matters to an answer, each with its weight."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from surrobench.analysis.belief import Belief
from surrobench.arrays import Array

POINTS = 192
LEAST_COHERENCE = 0.5  # real errors are more alike than a covariance says, since shapes are wrong


@dataclass(frozen=True)
class Doubt:
    belief: Belief
    X: Array
    weights: Array

    def thinned(self, rng: Generator, count: int = POINTS) -> "Doubt":
        """At most `count`, drawn in proportion to their weights."""
        edges = np.cumsum(self.weights)
        places = (np.arange(count) + rng.random()) / count * edges[-1]
        rows, counts = np.unique(np.searchsorted(edges, places), return_counts=True)
        return Doubt(self.belief, self.X[rows], counts * edges[-1] / count)

    def coherence(self, rng: Generator) -> float:
        """√(wᵀ R w) / Σ w, for the errors' correlations R: the share that does not cancel."""
        if not (self.weights.any() and self.belief.is_known):
            return 1.0
        few = self.thinned(rng)
        covariance = self.belief.covariance(few.X)
        if covariance.diagonal().min() <= 0:  # an exact fit, whose errors are those of rounding
            return 1.0
        shares = few.weights / few.weights.sum() / np.sqrt(covariance.diagonal())
        return float(np.sqrt(np.clip(shares @ covariance @ shares, LEAST_COHERENCE**2, 1)))
