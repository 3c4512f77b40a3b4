"""A curve, as a sum of fixed shapes whose weights are predicted."""

from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.predictors.surface import Predictor


@dataclass(frozen=True)
class Curve:
    """z = mean + Σ scoreₖ · basisₖ. The curve is z or, with a `shift`, exp(min(z, top)) − shift.

    The columns of `scores[k]` are the inputs and then the scores before it; its `scaling` says
    which of those it reads.
    """

    mean: Array  # (points,)
    basis: Array  # (components, points)
    scores: tuple[Predictor, ...]
    leftover: Array  # the variance, at each point of z, of what the components leave out
    shift: float | None = None
    top: float = 0.0
    widening: float = 1.0  # of `std`, as held-out runs showed it to need

    def predict(self, X: Array) -> Array:
        return self._restore(self.mean + self.extended(X)[:, X.shape[1] :] @ self.basis)[0]

    def std(self, X: Array, noise: bool = True) -> Array:
        """The scores' errors are independent, but each also moves the scores that read it."""
        d, columns = X.shape[1], self.extended(X)
        read = {at for score in self.scores for at in score.scaling.source}
        variance = np.tile(self.leftover, (len(X), 1))
        for k, score in enumerate(self.scores):
            deviation = score.std(columns, noise)
            if d + k in read:
                known = np.column_stack([columns[:, : d + k], columns[:, d + k] + deviation])
                moved = self.extended(known, d)
                variance += ((moved - columns)[:, d:] @ self.basis) ** 2
            else:
                variance += np.outer(deviation, self.basis[k]) ** 2
        slope = self._restore(self.mean + columns[:, d:] @ self.basis)[1]
        return self.widening * slope * np.sqrt(variance)

    def covariance(self, A: Array, B: Array) -> Array:
        raise InputError("a model of a curve has a std, but no covariance")

    def extended(self, known: Array, inputs: int | None = None) -> Array:
        """The inputs and all scores, from the inputs and perhaps the first scores."""
        d, given = inputs or known.shape[1], known.shape[1]
        columns = np.hstack([known, np.zeros((len(known), d + len(self.scores) - given))])
        for at in range(given, columns.shape[1]):
            columns[:, at] = self.scores[at - d].predict(columns)
        return columns

    def _restore(self, z: Array) -> tuple[Array, Array | float]:
        """The curve, and how fast it moves with z."""
        if self.shift is None:
            return z, 1.0
        raised = np.exp(np.minimum(z, self.top))
        return raised - self.shift, raised
