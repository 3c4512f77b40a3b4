"""What a study is run on: a function, or one target of a table."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from surrobench.arrays import Array
from surrobench.designs import sample
from surrobench.problems.function import Function

if TYPE_CHECKING:
    from surrobench.problems.target import Target


@dataclass(frozen=True, eq=False)
class Problem:
    label: str
    key: str  # covers all that decides its values
    inputs: tuple[str, ...]
    uncertain: tuple[int, ...]
    response: str | None  # linear, nonlinear, polynomial or periodic

    @property
    def dim(self) -> int:
        return len(self.inputs)


@dataclass(frozen=True, eq=False)
class FunctionProblem(Problem):
    function: Function
    costly: bool  # the user's own code, whose values are worth storing
    knows_truth: bool  # may be called often enough for true spans and indices

    def points(self, design: str, n: int, seed: int) -> Array:
        low, high = self.function.bounds.T
        return low + (high - low) * sample(design, n, self.dim, seed)


@dataclass(frozen=True, eq=False)
class TableProblem(Problem):
    target: "Target"
    categorical: tuple[int, ...]

    @property
    def box(self) -> Array:
        """The range of each input. Each category's code is given the width of one."""
        box = range_of(self.target.X)
        box[list(self.categorical)] += [-0.5, 0.5]
        return box


def range_of(X: Array) -> Array:
    return np.column_stack([X.min(axis=0), X.max(axis=0)])
