"""The map between the user's units and those that every model works in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from surrobench.arrays import Array
from surrobench.metrics import is_constant, spread

SAME_COLUMN = 1e-12


@dataclass(frozen=True)
class Scaling:
    """Inputs to the unit cube, and the output to mean 0 and standard deviation 1.

    Unit column j is (X[:, source[j]] − low[j]) / width[j], or, where level[j] is not NaN, the
    indicator of that category. Constant inputs and copies of an earlier input get no column.
    """

    source: Array
    level: Array
    low: Array
    width: Array
    y_mean: float
    y_scale: float  # 0 for a constant output
    set_aside: tuple[tuple[int, int | None], ...] = ()  # inputs, each with the one that it copies

    def to_unit(self, X: Array) -> Array:
        U = X.take(self.source, axis=1)
        indicators = ~np.isnan(self.level)
        if indicators.any():
            U[:, indicators] = np.rint(U[:, indicators]) == self.level[indicators]
        U -= self.low
        U /= self.width
        return U

    def standardise(self, y: Array) -> Array:
        return (y - self.y_mean) / (self.y_scale or 1.0)

    def restore(self, z: Array) -> Array:
        return self.y_mean + self.y_scale * z

    def keeping(self, columns: Array) -> Self:
        """With only these of the unit columns."""
        kept = {name: getattr(self, name)[columns] for name in ("source", "level", "low", "width")}
        return replace(self, **kept)

    def unit_box(self, inputs: Array, bounds: Array) -> tuple[Array, Array, Array]:
        """For numeric `inputs`: which have a unit column, those columns, and their unit bounds."""
        kept, columns = np.nonzero(inputs[:, None] == self.source)
        return kept, columns, (bounds[kept] - self.low[columns, None]) / self.width[columns, None]


def learn_scaling(X: Array, y: Array, categorical: Sequence[int] = ()) -> Scaling:
    varying = np.flatnonzero(~is_constant(X))
    levels = [np.unique(np.rint(X[:, i])) if i in categorical else [np.nan] for i in varying]
    source = np.repeat(varying, [len(of_input) for of_input in levels])
    level = np.concatenate([[], *levels])
    numeric = np.isnan(level)
    low = np.where(numeric, X.min(axis=0)[source], 0.0)
    width = np.where(numeric, X.max(axis=0)[source] - low, 1.0)
    y_scale = float(np.nan_to_num(spread(y)))
    y_mean = float(y.mean() if y_scale else y[0])
    copied = _copied_columns(Scaling(source, level, low, width, y_mean, y_scale).to_unit(X))
    kept, originals = copied < 0, dict(zip(source.tolist(), source[copied].tolist(), strict=True))
    ignored = sorted(set(range(X.shape[1])) - set(source[kept].tolist()))
    set_aside = tuple((i, originals.get(i)) for i in ignored)
    return Scaling(source[kept], level[kept], low[kept], width[kept], y_mean, y_scale, set_aside)


def _copied_columns(U: Array) -> Array:
    """For each column, the first earlier one that it repeats or mirrors, or −1."""
    away = np.abs(U - U[0])
    sums = away.sum(axis=0)
    suspects = np.abs(sums[:, None] - sums) <= SAME_COLUMN * len(U)
    copied = np.full(U.shape[1], -1)
    for later, earlier in zip(*np.nonzero(np.tril(suspects, -1)), strict=True):
        a, b = U[:, earlier], U[:, later]
        if copied[later] < 0 and min(np.abs(a - b).max(), np.abs(a + b - 1).max()) <= SAME_COLUMN:
            copied[later] = earlier
    return copied
