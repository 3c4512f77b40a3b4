"""What the page is made from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from surrobench.analysis.rules import Rule
from surrobench.analysis.sobol import Index
from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.inputs.limit import Limit
from surrobench.metrics import rms, spread
from surrobench.models.base import Surrogate
from surrobench.runs import Runs


@dataclass(frozen=True, eq=False)
class Output:
    model: Surrogate  # as `fit` would save it, with its runs, its error and its failures
    label: str  # of its kind of model
    held_out: Array  # each run's prediction by a model that has not seen it; NaN if there is none
    indices: list[Index]  # as `sobol` gives them; a curve's are pooled
    trends: Array  # for each input: 1 if the output rises with it, −1 if it falls, else 0
    is_on_one_curve: bool = False  # as its runs are, so that no error is known off that curve
    lenders: dict[int, int] = field(default_factory=dict)  # by the input whose share is borrowed

    @property
    def name(self) -> str:
        return self.model.target_

    @cached_property
    def runs(self) -> Runs:
        inputs = self.model.inputs_
        none = Runs.of(inputs, np.empty((0, len(inputs))), {self.name: np.empty(0)})
        return self.model.runs_ or none

    @cached_property
    def spread(self) -> float:
        """The runs' standard deviation, and 0 if they have none."""
        return float(np.nan_to_num(spread(self.runs.y))) if self.runs else 0.0

    @cached_property
    def misses(self) -> Array:
        """Each run's held-out error; a curve's is the root of its mean square."""
        errors = self.held_out - self.runs.y
        if self.runs.axis and self.is_tested:
            return np.array([*map(rms, errors)])
        return abs(errors)

    @property
    def is_tested(self) -> bool:
        return bool(np.isfinite(self.held_out).any())

    @cached_property
    def effects(self) -> list[Index]:
        """Each input's whole effect, with its interactions; the strongest first."""
        whole = (x for x in self.indices if x.index in ("total", "shapley"))
        return sorted((x for x in whole if np.isfinite(x.value)), key=lambda x: -x.value)

    @property
    def own_effects(self) -> list[Index]:
        """Of the inputs that the model uses."""
        return [x for x in self.effects if x.inputs[0] not in self.lenders]


class Goal(NamedTuple):
    """A kind of run, and the rules that lead to it."""

    heading: str
    wanted: int  # runs that are of this kind
    among: int
    rules: list[Rule]


class Answer(NamedTuple):
    """Of `optimize` or `propagate`."""

    anchor: str
    heading: str
    lead: str  # for the top of the page
    notes: list[str]
    columns: list[str]
    rows: list[tuple[list[str], Any]]  # cells and, in the first row of a design, its point
    figure: Figure | None


@dataclass(frozen=True, eq=False)
class Contents:
    title: str
    noun: str  # "row" where runs are a table's rows, else "run"
    inputs: Inputs  # over the ranges of their sliders
    runs: Runs  # of all outputs, with those that failed
    outputs: list[Output]
    places: dict[str, Array]  # where each output's own runs stand among all
    limits: Sequence[Limit] = ()
    dependent: Sequence[Sequence[str]] = ()
    notes: list[str] = field(default_factory=list)  # on what the runs cannot show
    goals: list[Goal] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)

    @cached_property
    def is_failed(self) -> Array:
        failures = (own.model.failures_ for own in self.outputs)
        return np.isin(self.runs.rows, [row for own in failures if own for row in own.rows])
