"""Points in, runs out: a function of the catalogue, a formula, Python code or a program."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from surrobench.arrays import Array, Evaluate
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.runs import Runs, check_finite


@dataclass(frozen=True, eq=False)
class Simulator:
    name: str
    inputs: Inputs
    solve: Evaluate
    is_costly: bool = False  # the user's own code, whose runs are worth storing
    tags: tuple[str, ...] = ()
    source: str = ""

    @property
    def dim(self) -> int:
        return len(self.inputs)

    @property
    def bounds(self) -> Array:
        return self.inputs.bounds

    def run(self, X: Array) -> Runs:
        return Runs.of(self.inputs, X, {self.name: self(X)})

    def __call__(self, X: ArrayLike) -> Array:
        """The output at (n, d) points."""
        points = np.asarray(X, dtype=float)
        if points.ndim != 2 or points.shape[1] != self.dim:
            raise InputError(
                f"{self.name} takes an (n, {self.dim}) array, not one of shape {points.shape}"
            )
        with np.errstate(all="ignore"):
            return check_finite(self.solve(points), points, self.name, self.inputs)
