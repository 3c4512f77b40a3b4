"""The designs that may be chosen: ranges, whole numbers and levels together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.inputs.variables import Levels, LogRange, Range, Whole

ROUNDING = 1e-9  # of a range: so near an end is at it
MOVED_INPUTS = 4  # in a step to a neighbour, on average; with many inputs, moving all only spoils


@dataclass(frozen=True, eq=False)
class Space:
    inputs: Inputs

    def sample(self, U: Array) -> Array:
        return self.inputs.from_unit(U)

    @cached_property
    def is_free(self) -> Array:
        return np.asarray(np.ptp(self.inputs.bounds, axis=1) > 0)

    @cached_property
    def is_category(self) -> Array:
        return np.isin(np.arange(len(self.inputs)), self.inputs.categorical)

    @cached_property
    def is_stepped(self) -> Array:
        """Whole numbers and levels that have an order."""
        counts = np.array([own.count for own in self.inputs.variables.values()])
        return np.isfinite(counts) & self.is_free & ~self.is_category

    def to_unit(self, X: Array) -> Array:
        """Unlike the map of Inputs, this one passes smoothly between steps."""
        low, high = self._straight(self.inputs.bounds.T)
        return (self._straight(X) - low) / np.where(self.is_free, high - low, np.inf)

    def from_unit(self, U: Array) -> Array:
        (low, high), ends = self._straight(self.inputs.bounds.T), self.inputs.bounds.T
        X = low + (high - low) * U
        X[..., self._is_log] = np.exp(X[..., self._is_log])
        return np.where(U < ROUNDING, ends[0], np.where(U > 1 - ROUNDING, ends[1], X))

    def snapped(self, X: Array) -> Array:
        """The nearest designs."""
        X = np.clip(X, *self.inputs.bounds.T)
        for at, own in enumerate(self.inputs.variables.values()):
            if isinstance(own, Whole):
                X[..., at] = np.rint(X[..., at])
            elif isinstance(own, Levels):
                values = np.array(own.values)
                X[..., at] = values[abs(X[..., at, None] - values).argmin(axis=-1)]
        return X

    def steps_about(self, at: int, value: float) -> list[float]:
        """The values of a stepped input on either side."""
        if isinstance(own := self.inputs.variables[self.inputs[at]], Levels):
            above = int(np.searchsorted(own.values, value))
            return list(own.values[max(above - 1, 0) : above + 1])
        return sorted({np.floor(value), np.ceil(value)})

    def holds(self, X: Array) -> Array:
        """Which points are designs, within rounding."""
        slack = ROUNDING * abs(self.inputs.bounds).max(axis=1)
        return np.asarray((abs(self.snapped(X) - X) <= slack).all(axis=-1))

    def about(self, design: Array, radius: float) -> Inputs:
        """With each range cut to so much of itself on either side of a design."""
        ends = self.from_unit(self.to_unit(design) + [[-radius], [radius]]).T.tolist()
        pairs = zip(self.inputs.variables.items(), ends, strict=True)
        return Inputs({x: Range(*cut) if np.isinf(own.count) else own for (x, own), cut in pairs})

    def neighbours(self, X: Array, count: int, rng: Generator) -> Array:
        """Random steps from these designs, a hundredth to a half of each range in size."""
        X = X[rng.integers(len(X), size=count)]
        moves = rng.random(X.shape) < MOVED_INPUTS / self.is_free.sum()
        sizes = 0.01 * 50 ** rng.random((count, 1))
        near = self.from_unit(self.to_unit(X) + sizes * rng.standard_normal(X.shape))
        near = np.where(self.is_category, X, near)
        jumps = (self.is_category | self.is_stepped) & (rng.random(X.shape) < sizes)
        anywhere = self.sample(rng.random(X.shape))
        return self.snapped(np.where(moves, np.where(jumps, anywhere, near), X))

    @cached_property
    def _is_log(self) -> Array:
        return np.array([isinstance(own, LogRange) for own in self.inputs.variables.values()])

    def _straight(self, X: Array) -> Array:
        return np.where(self._is_log, np.log(np.where(self._is_log, X, 1)), X)
