"""One line of the catalogue.

A formula takes x of shape (d, n), one row an input, so that `x1, x2 = x` names the inputs and
`x.sum(0)` is Σ xᵢ.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array

LINEAR = ("linear", "additive")
POLYNOMIAL = ("polynomial",)
PERIODIC = ("periodic",)
NONLINEAR = ("nonlinear",)
ADDITIVE = ("additive",)

BLOCK = 32_768  # numbers evaluated at once: a formula's temporaries then stay in the cache


@dataclass(frozen=True)
class Entry:
    formula: Callable[[Array], Array]
    box: Sequence[tuple[float, float]]  # at the default dimension
    tags: tuple[str, ...]
    source: str
    own_box: bool = False  # the box is this project's choice, not the source's
    least_dim: int | None = None  # None: the dimension cannot be changed

    @property
    def name(self) -> str:
        return self.formula.__name__

    @property
    def dim(self) -> int:
        return len(self.box)

    @property
    def scalable(self) -> bool:
        return self.least_dim is not None

    def evaluate(self, X: Array) -> Array:
        values = np.empty(len(X))
        rows = max(64, BLOCK // X.shape[1])
        for start in range(0, len(X), rows):
            block = slice(start, start + rows)
            values[block] = self.formula(np.ascontiguousarray(X[block].T))
        return values


def index(x: Array) -> Array:
    """The column i = 1, 2, ..., one for each row of x."""
    return np.arange(1.0, len(x) + 1)[:, None]


def fourth(x: Array) -> Array:
    """x⁴. NumPy's general power is many times slower than two squares."""
    return (x**2) ** 2
