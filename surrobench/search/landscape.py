"""What the optimisers see: for each concept, a function on the unit cube of uncertain inputs."""

from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array, Evaluate, batches
from surrobench.inputs.variables import Variable

Uncertain = dict[int, Variable]  # by position among the inputs


def placed(rows: Array, uncertain: Uncertain, U: Array) -> Array:
    """Points (m, p, d): each row with its uncertain inputs at U, which is (m, p, k) or (p, k)."""
    X = np.repeat(rows[:, None], U.shape[-2], axis=1)
    for at, (column, variable) in enumerate(uncertain.items()):
        X[:, :, column] = variable.about(rows[:, column, None]).from_unit(U[..., at])
    return X


@dataclass(frozen=True)
class Landscapes:
    """Many functions to minimise at once: landscape i is signs[i] times the output at rows[i]."""

    evaluate: Evaluate
    rows: Array  # (m, d)
    signs: Array  # (m,)
    uncertain: Uncertain

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Array | slice) -> "Landscapes":
        return Landscapes(self.evaluate, self.rows[which], self.signs[which], self.uncertain)

    @property
    def dim(self) -> int:
        return len(self.uncertain)

    def __call__(self, U: Array) -> Array:
        """Values (m, p) at p points each (m, p, k), or at the same points for all (p, k)."""
        count, width = U.shape[-2], self.rows.shape[1]
        values = np.empty((len(self), count))
        for part in batches(len(self), count * width):
            X = placed(self.rows[part], self.uncertain, U[part] if U.ndim == 3 else U)
            values[part] = self.evaluate(X.reshape(-1, width)).reshape(-1, count)
        return values * self.signs[:, None]

    def scan(self, U: Array) -> Array:
        """Values at the same points for all. A concept's minimum and maximum share the calls."""
        _, first, same = np.unique(self.rows, axis=0, return_index=True, return_inverse=True)
        same = same.ravel()
        return self[first](U)[same] * (self.signs * self.signs[first][same])[:, None]


@dataclass
class Best:
    """The lowest point found so far on each landscape."""

    places: Array  # (m, k)
    values: Array  # (m,)

    def __getitem__(self, which: Array | slice) -> "Best":
        return Best(self.places[which], self.values[which])

    def copy(self) -> "Best":
        return Best(self.places.copy(), self.values.copy())

    def offer(self, which: Array, other: "Best") -> None:
        """Takes the points of `other` that are lower, for the distinct landscapes `which`."""
        lower = other.values < self.values[which]
        self.places[which[lower]] = other.places[lower]
        self.values[which[lower]] = other.values[lower]


def lowest(U: Array, values: Array) -> Best:
    """Of points (m, p, k) with values (m, p), the lowest of each row."""
    at = np.arange(len(values)), values.argmin(axis=1)
    return Best(U[at], values[at])
