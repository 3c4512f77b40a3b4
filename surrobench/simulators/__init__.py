"""Points in, runs out: a function of the catalogue, a formula, Python code or a program."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from surrobench.arrays import Array, Evaluate
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.inputs.limit import Limit
from surrobench.runs import Runs, check_finite

if TYPE_CHECKING:
    from surrobench.simulators.declared import Declared


class Optimum(NamedTuple):
    value: float  # the least of the first output, where the limits hold
    solved_at: float  # 1% above it, of its size or of its distance from the box's median if less


@dataclass(frozen=True, eq=False)
class Simulator:
    name: str
    inputs: Inputs
    solve: Evaluate
    declared: "Declared | None" = None  # of the user's own code, whose runs are kept
    tags: tuple[str, ...] = ()
    source: str = ""
    output: str = ""  # which of its outputs `solve` gives, if they have names
    limits: tuple[Limit, ...] = ()  # of a problem of reliability or of design
    failure_probability: float = np.nan  # that one of them does not hold, if it is known
    # The names of several outputs, and what gives them all at once.
    several: tuple[tuple[str, ...], Callable[[Array], dict[str, Array]]] | None = None
    sense: int = 0  # 1 if `output` is to be least, and −1 if greatest
    optimum: Optimum | None = None

    @classmethod
    def of(cls, declared: "Declared") -> Self:
        solver, first = declared.solver, declared.solver.outputs[0]
        solve = partial(solver.evaluate, declared.inputs, first)
        return cls(solver.name, declared.inputs, solve, declared, output=first)

    @property
    def outputs(self) -> tuple[str, ...]:
        if self.several:
            return self.several[0]
        return self.declared.solver.outputs if self.declared else (self.name,)

    def solve_all(self, X: Array) -> dict[str, Array]:
        """Every output of a function of the catalogue; of a user's code, only `target`."""
        return self.several[1](X) if self.several else {self.target: self.solve(X)}

    @property
    def has_named_outputs(self) -> bool:
        return bool(self.several or self.declared and self.declared.spec.outputs)

    @property
    def target(self) -> str:
        """The name of the output that `solve` gives, as limits have it."""
        return self.output if self.has_named_outputs else self.name

    def seeking(self, output: str, sense: int) -> Self:
        if self.several and output != self.output:
            raise InputError(f"the goal of {self.name} can only be {self.output}")
        optimum = self.optimum if sense == self.sense else None
        output = output if self.has_named_outputs else self.output
        return replace(self, output=output, sense=sense, optimum=optimum)

    def by_output(self) -> list[Self]:
        """Named <name>:<output>, where the config names the outputs."""
        if not self.declared or not self.declared.spec.outputs:
            return [self]
        evaluate = partial(self.declared.solver.evaluate, self.inputs)
        return [
            replace(
                self,
                name=f"{self.name}:{x}",
                solve=partial(evaluate, x),
                output=x,
                sense=self.sense * (x == self.output),
            )
            for x in self.outputs
        ]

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
