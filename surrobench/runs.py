"""Runs of a simulator, whether made here or read from a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.inputs import Inputs

FREE = -1  # the group of a coarse run that is never held out


@dataclass(frozen=True, eq=False)
class Axis:
    """What a curve runs along."""

    name: str  # empty if a wide table gave none
    steps: Array  # rising
    columns: tuple[str, ...]  # each step's name in a wide table

    @property
    def title(self) -> str:
        return self.name or "step"


@dataclass(frozen=True, eq=False)
class Runs:
    inputs: Inputs
    X: Array  # a row a run
    outputs: dict[str, Array]  # a row a run too; not finite where it failed
    groups: Array  # runs with equal labels share a fold
    rows: Array  # their positions in the table or design, from 0
    axes: dict[str, Axis] = field(default_factory=dict)  # of curves, NaN where a run does not reach
    # Those of each cheaper level. The group of such a run is the row that it is held out with.
    coarse: tuple["Runs", ...] = ()

    @classmethod
    def of(
        cls, inputs: Inputs, X: Array, outputs: dict[str, Array], groups: Array | None = None
    ) -> Self:
        """In their order, and by default each in a group of its own."""
        rows = np.arange(len(X))
        return cls(inputs, X, outputs, rows if groups is None else groups, rows)

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, which: Array | slice) -> Self:
        outputs = {name: values[which] for name, values in self.outputs.items()}
        X, groups, rows = self.X[which], self.groups[which], self.rows[which]
        coarse = tuple(level[np.isin(level.groups, [FREE, *rows])] for level in self.coarse)
        return type(self)(self.inputs, X, outputs, groups, rows, self.axes, coarse)

    @property
    def target(self) -> str:
        """The name of the only output."""
        (name,) = self.outputs
        return name

    @property
    def y(self) -> Array:
        return self.outputs[self.target]

    @property
    def axis(self) -> Axis | None:
        """Of the only output, if that is a curve."""
        return self.axes.get(self.target)

    @property
    def all_X(self) -> Array:
        """With the other points at which there is a coarse run."""
        if not self.coarse:
            return self.X
        return np.unique(np.vstack([self.X, *(level.X for level in self.coarse)]), axis=0)

    @property
    def content(self) -> list[Array]:
        """All that a fit depends on."""
        return [self.X, self.y, self.groups, *(a for level in self.coarse for a in level.content)]

    def called(self, target: str) -> Self:
        """With this name for the only output."""
        axes = {target: self.axis} if self.axis else {}
        coarse = tuple(level.called(target) for level in self.coarse)
        return replace(self, outputs={target: self.y}, axes=axes, coarse=coarse)

    def succeeded(self, output: str) -> Array:
        values = self.outputs[output]
        return np.asarray(np.isfinite(values).any(axis=tuple(range(1, values.ndim))))

    def only(self, output: str) -> Self:
        """What a model is fitted to: one output, in the runs that gave it."""
        kept = replace(self, outputs={output: self.outputs[output]})[self.succeeded(output)]
        return replace(kept, groups=np.unique(kept.groups, return_inverse=True)[1])


def check_finite(values: object, X: Array, what: str, names: Sequence[str] = ()) -> Array:
    """`values` as one finite number for each point of X, or an error that names a point."""
    numbers = np.asarray(values, dtype=float)
    if numbers.shape not in ((len(X),), (len(X), 1)):
        raise InputError(
            f"{what} must give one value for each of {len(X)} points, not an array of shape "
            f"{numbers.shape}"
        )
    finite = np.isfinite(numbers := numbers.ravel())
    if not finite.all():
        row = finite.argmin()
        inputs = names if isinstance(names, Inputs) else Inputs.of_columns(X, names)
        value = "NaN" if np.isnan(numbers[row]) else "infinite"
        raise InputError(f"{what} is {value} at {inputs.describe(X[row])}")
    return numbers
