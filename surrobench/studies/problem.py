"""What a study is run on: a function, or one target of a table."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from surrobench.arrays import Array, from_unit, range_of
from surrobench.designs import sample
from surrobench.simulators.function import Function

if TYPE_CHECKING:
    from surrobench.tables.target import Target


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
        return from_unit(sample(design, n, self.dim, seed), self.function.bounds)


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
