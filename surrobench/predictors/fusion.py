"""Predictors of fine runs that draw on coarse ones. Their parts give numbers, or curves."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from surrobench.arrays import Array


class Part(Protocol):
    """A Predictor, a Curve, or one of these."""

    def predict(self, X: Array) -> Array: ...

    def std(self, X: Array, noise: bool = True) -> Array: ...

    def covariance(self, A: Array, B: Array) -> Array: ...


@dataclass(frozen=True)
class Corrected:
    """scale · coarse(x) + correction(x), whose errors are independent."""

    scale: float
    coarse: Part
    correction: Part

    def predict(self, X: Array) -> Array:
        return self.scale * self.coarse.predict(X) + self.correction.predict(X)

    def std(self, X: Array, noise: bool = True) -> Array:
        return np.hypot(self.scale * self.coarse.std(X, False), self.correction.std(X, noise))

    def covariance(self, A: Array, B: Array) -> Array:
        return self.scale**2 * self.coarse.covariance(A, B) + self.correction.covariance(A, B)


@dataclass(frozen=True)
class AtFineLevel:
    """joint(x, 1), the last input of `joint` being 0 for a coarse run and 1 for a fine one."""

    joint: Part

    def predict(self, X: Array) -> Array:
        return self.joint.predict(at_level(X, 1))

    def std(self, X: Array, noise: bool = True) -> Array:
        return self.joint.std(at_level(X, 1), noise)

    def covariance(self, A: Array, B: Array) -> Array:
        return self.joint.covariance(at_level(A, 1), at_level(B, 1))


@dataclass(frozen=True)
class Blend:
    """Σ shareᵢ partᵢ(x). Its variance is that of the parts, and their disagreement."""

    shares: Array
    parts: tuple[Part, ...]
    widening: float = 1.0  # of `std` alone, as held-out runs showed it to need

    def predict(self, X: Array) -> Array:
        return self._mean(self._each(X))

    def std(self, X: Array, noise: bool = True) -> Array:
        own = np.stack([part.std(X, noise) for part in self.parts])
        return self.widening * np.sqrt(self._mean(own**2 + self._departures(X) ** 2))

    def covariance(self, A: Array, B: Array) -> Array:
        between = (self._departures(A).T * self.shares) @ self._departures(B)
        return between + self._mean([part.covariance(A, B) for part in self.parts])

    def _each(self, X: Array) -> Array:
        return np.stack([part.predict(X) for part in self.parts])

    def _departures(self, X: Array) -> Array:
        each = self._each(X)
        return each - self._mean(each)

    def _mean(self, each: Array | list[Array]) -> Array:
        return np.tensordot(self.shares, each, 1)


def at_level(X: Array, level: int) -> Array:
    return np.column_stack([X, np.full(len(X), float(level))])
