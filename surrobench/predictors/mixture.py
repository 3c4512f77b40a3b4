"""Several uncertain surfaces, pooled."""

from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array
from surrobench.predictors.surface import UncertainSurface


@dataclass(frozen=True)
class Mixture(UncertainSurface):
    """offset + scale · Σ shareᵢ max(memberᵢ(u), floor)

    Each share is first multiplied by its link's trust at u, and they are rescaled to sum to 1.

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
        return self.offset + self.scale * self._pooled(U, np.flatnonzero(self.shares))[0]

    def variance(self, U: Array, noise: bool) -> Array:
        variances = np.stack([member.variance(U, noise) for member in self.members])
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
        pooled, found = self._pooled(U, np.arange(len(self.members)))
        return found - pooled

    def _pooled(self, U: Array, which: Array) -> tuple[Array, Array]:
        """The mean of these members' predictions, and each of those."""
        values, trusts = zip(*(self.members[at].with_trust(U) for at in which), strict=True)
        found = np.stack(values) if self.floor is None else np.maximum(np.stack(values), self.floor)
        shares = self.shares[which, None] * np.stack([np.ones(len(U)) * t for t in trusts])
        return (shares * found).sum(axis=0) / shares.sum(axis=0), found
