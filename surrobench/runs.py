"""Runs of a simulator, whether made here or read from a table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.inputs import Inputs


@dataclass(frozen=True, eq=False)
class Runs:
    inputs: Inputs
    X: Array  # a row a run
    outputs: dict[str, Array]  # a row a run too; not finite where it failed
    groups: Array  # runs with equal labels share a fold
    rows: Array  # their positions in the table or design, from 0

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
        return type(self)(self.inputs, self.X[which], outputs, self.groups[which], self.rows[which])

    @property
    def target(self) -> str:
        """The name of the only output."""
        (name,) = self.outputs
        return name

    @property
    def y(self) -> Array:
        return self.outputs[self.target]

    def succeeded(self, output: str) -> Array:
        return np.asarray(np.isfinite(self.outputs[output]).reshape(len(self), -1).all(axis=1))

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
