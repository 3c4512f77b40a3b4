"""Several uncertain surfaces, pooled."""

from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array
from surrobench.predictors.surface import UncertainSurface


@dataclass(frozen=True)
class Mixture(UncertainSurface):
    """offset + scale · Σ shareᵢ max(memberᵢ(u), floor)

    Its variance is calibration · Σ doubtᵢ (member i's own variance + its disagreement²). A member
    with no share may thus still warn. The doubts are the shares, unless they are given.
    """

    members: tuple[UncertainSurface, ...]
    shares: Array
    calibration: float = 1.0
    offset: float = 0.0
    scale: float = 1.0
    doubts: Array | None = None
    floor: float | None = None

    def predict(self, U: Array) -> Array:
        used = np.flatnonzero(self.shares)
        return self.offset + self.scale * (self.shares[used] @ self._predictions(U, used))

    def variance(self, U: Array, noise: bool) -> Array:
        variances = np.array([member.variance(U, noise) for member in self.members])
        return self._weights @ (variances + self._disagreements(U) ** 2)

    def covariance(self, A: Array, B: Array) -> Array:
        total = (self._disagreements(A).T * self._weights) @ self._disagreements(B)
        for weight, member in zip(self._weights, self.members, strict=True):
            total += weight * member.covariance(A, B)
        return total

    @property
    def _weights(self) -> Array:
        doubts = self.shares if self.doubts is None else self.doubts
        return self.scale**2 * self.calibration * doubts

    def _disagreements(self, U: Array) -> Array:
        found = self._predictions(U, np.arange(len(self.members)))
        return found - self.shares @ found

    def _predictions(self, U: Array, which: Array) -> Array:
        found = np.array([self.members[i].predict(U) for i in which])
        return found if self.floor is None else np.maximum(found, self.floor)
