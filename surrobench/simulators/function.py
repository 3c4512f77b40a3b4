"""A function of named inputs on a box."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from surrobench.arrays import Array, Evaluate
from surrobench.errors import InputError


@dataclass(frozen=True, eq=False)
class Function:
    name: str
    evaluate: Evaluate
    bounds: Array  # (d, 2)
    inputs: tuple[str, ...]
    tags: tuple[str, ...] = ()
    source: str = ""

    @property
    def dim(self) -> int:
        return len(self.inputs)

    def __call__(self, X: ArrayLike) -> Array:
        points = np.asarray(X, dtype=float)
        if points.ndim != 2 or points.shape[1] != self.dim:
            raise InputError(
                f"{self.name} takes an (n, {self.dim}) array, not one of shape {points.shape}"
            )
        with np.errstate(all="ignore"):
            values = self.evaluate(points)
        finite = np.isfinite(values)
        if not finite.all():
            row = finite.argmin()
            place = zip(self.inputs, points[row].tolist(), strict=True)
            where = ", ".join(f"{name}={value!r}" for name, value in place)
            raise InputError(f"{self.name} is {values[row]} at {where}")
        return values
