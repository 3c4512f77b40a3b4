"""Functions on the unit cube, and the predictor that gives one the user's units."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array
from surrobench.predictors.scaling import Scaling

BLOCK_ROWS = 16_384  # bounds the memory that a surface needs


class Surface:
    def predict(self, U: Array) -> Array:
        raise NotImplementedError


class UncertainSurface(Surface):
    def with_trust(self, U: Array) -> tuple[Array, Array | float]:
        """The prediction, and the factor on its share in a mixture."""
        return self.predict(U), 1.0

    def variance(self, U: Array, noise: bool) -> Array:
        """Of the prediction's error or, with `noise`, of its difference from a new run."""
        raise NotImplementedError

    def covariance(self, A: Array, B: Array) -> Array:
        """Of the errors, without noise."""
        raise NotImplementedError


@dataclass(frozen=True)
class Sum(Surface):
    """offset + Σ weightᵢ partᵢ(u)"""

    offset: float
    weights: tuple[float, ...]
    parts: tuple[Surface, ...]

    def predict(self, U: Array) -> Array:
        total = np.full(len(U), self.offset)
        for weight, part in zip(self.weights, self.parts, strict=True):
            total += weight * part.predict(U)
        return total


ZERO = Sum(0.0, (), ())


@dataclass(frozen=True)
class Predictor:
    """y = scaling.restore(surface(scaling.to_unit(x))), a category in x being its code."""

    scaling: Scaling
    surface: Surface
    scatter: float = 0.0  # the variance of noise that the surface has not seen, in its units
    widening: float = 1.0  # of `std` alone, which held-out families showed to be too small

    @property
    def is_constant(self) -> bool:
        return isinstance(self.surface, Sum) and not self.surface.parts

    def predict(self, X: Array) -> Array:
        z = in_blocks(lambda A: self.surface.predict(self.scaling.to_unit(A)), X, BLOCK_ROWS)
        return self.scaling.restore(z)

    def std(self, X: Array, noise: bool = True) -> Array:
        surface, to_unit = self.surface, self.scaling.to_unit
        variance = np.full(len(X), self.scatter if noise else 0.0)
        if isinstance(surface, UncertainSurface):
            variance += in_blocks(lambda A: surface.variance(to_unit(A), noise), X, BLOCK_ROWS)
        return self.widening * self.scaling.y_scale * np.sqrt(variance)

    def covariance(self, A: Array, B: Array) -> Array:
        if not isinstance(self.surface, UncertainSurface):
            return np.zeros((len(A), len(B)))
        to_unit = self.scaling.to_unit
        return self.scaling.y_scale**2 * self.surface.covariance(to_unit(A), to_unit(B))


def in_blocks(evaluate: Callable[[Array], Array], X: Array, rows: int) -> Array:
    if len(X) <= rows:
        return evaluate(X)
    return np.concatenate([evaluate(X[start : start + rows]) for start in range(0, len(X), rows)])
