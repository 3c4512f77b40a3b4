"""Ask and tell. What is asked depends only on the seed and on the runs told so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.random import Generator

from surrobench.analysis.belief import Belief
from surrobench.analysis.failure import Beliefs, Estimate
from surrobench.arrays import Array
from surrobench.errors import InputError, check_whole
from surrobench.inputs import Inputs
from surrobench.inputs.scores import Scores
from surrobench.limits import FEWEST_ROWS
from surrobench.models.protocols import HasCovariance
from surrobench.models.recipe import Recipe
from surrobench.runs import Runs
from surrobench.sequential.probes import first_design
from surrobench.sequential.record import Record, is_among
from surrobench.validation.cross_validation import Predicts

CONFIRMING_RUNS = 2  # the answer must have been precise without the last so many, too
SPARE_POINTS = 1000  # of the first design, in case runs fail or coincide

Fitter = Callable[[Runs], Predicts]


class Answer(Protocol):
    @property
    def estimate(self) -> Estimate: ...

    @property
    def is_precise(self) -> bool:
        """Whether it is within the tolerance, if the models are right."""

    def probes(self, record: Record, count: int) -> Array:
        """Up to `count` runs that could show the models wrong; none if there is no such place."""

    def next_runs(self, record: Record, count: int) -> Array: ...


class Subject(Protocol):
    @property
    def concepts(self) -> Sequence[Inputs]: ...

    @property
    def outputs(self) -> Sequence[str]: ...


class Question(Subject, Protocol):
    def answer(self, beliefs: Beliefs, seed: int) -> Answer: ...


@runtime_checkable
class QuestionOfRuns(Subject, Protocol):
    """One that fits its own models, and only when it needs them."""

    def answer_from(self, record: Record, fit: Fitter) -> Answer: ...


@runtime_checkable
class HasFirstDesign(Protocol):
    def first_design(self, spare: int, rng: Generator) -> Array:
        """The runs that must succeed before a model chooses any, and then `spare` more."""


class Step(NamedTuple):
    runs: int
    value: float
    low: float
    high: float


class Loop:
    def __init__(
        self,
        question: Question | QuestionOfRuns,
        budget: int,
        batch: int = 1,
        seed: int = 0,
        fit: Fitter | None = None,
    ) -> None:
        check_whole("runs", budget, 0)
        check_whole("batch", batch, 1)
        self.question, self.budget, self.batch, self.seed = question, budget, batch, seed
        self.fit = fit or partial(Recipe("auto", "auto").fit, {}, seed)
        inputs = question.concepts[0]
        outputs = {name: np.empty(0) for name in question.outputs}
        self.runs = Runs.of(inputs, np.empty((0, len(inputs))), outputs)
        self.history: list[Step] = []
        self._stages: dict[int, _Stage] = {}

    def tell(self, runs: Runs) -> None:
        """New runs, in the order made. An output that is not finite has failed."""
        if not len(runs):
            return
        outputs = {name: np.r_[y, runs.outputs[name]] for name, y in self.runs.outputs.items()}
        self.runs = Runs.of(runs.inputs, np.vstack([self.runs.X, runs.X]), outputs)
        if (stage := self._after(len(self.runs))).can_fit:
            self.history.append(Step(len(self.runs), *stage.answer.estimate))

    def ask(self) -> Array:
        """The next runs; none once the answer is settled or the budget is spent."""
        told = len(self.runs)
        if told >= self.budget or self.is_settled:
            return self.runs.X[:0]
        # Batches end at multiples of their size, so that one which was cut short can be found.
        for start in range(told - told % self.batch, told + 1):
            X = self._batch_after(start)
            rest = X[~is_among(X, self.runs.X)]
            if len(rest) and is_among(self.runs.X[start:], X).all():
                break
        return rest[: self.budget - told]

    @property
    def beliefs(self) -> Beliefs:
        return self._after(len(self.runs)).beliefs

    @property
    def answer(self) -> Answer:
        return self._after(len(self.runs)).answer

    @property
    def is_settled(self) -> bool:
        told = len(self.runs)
        earlier = max(told - CONFIRMING_RUNS, 0) // self.batch * self.batch
        now, before = self._after(told), self._after(earlier)
        if not all(stage.can_fit and stage.answer.is_precise for stage in (now, before)):
            return False
        return not len(now.answer.probes(now.record, 1))

    def _batch_after(self, told: int) -> Array:
        stage, least = self._after(told), len(self._first) - SPARE_POINTS
        lacking = max(least - stage.successes, 1)
        count = lacking + -(told + lacking) % self.batch
        if stage.can_fit and stage.successes >= least:
            return stage.answer.next_runs(stage.record, count)
        X = self._first[np.sort(np.unique(self._first, axis=0, return_index=True)[1])]
        return X[~is_among(X, stage.runs.X)][:count]

    @cached_property
    def _first(self) -> Array:
        """Unless the question has its own, it visits the concepts in turn."""
        if isinstance(self.question, HasFirstDesign):
            return self.question.first_design(SPARE_POINTS, np.random.default_rng(self.seed))
        each = [Scores(inputs) for inputs in self.question.concepts]
        ends = np.array([inputs.bounds for inputs in self.question.concepts])
        size = max(int((np.ptp(ends, axis=(0, 2)) > 0).sum()) + 2, FEWEST_ROWS) + SPARE_POINTS
        Z = first_design(max(x.dim for x in each), size, np.random.default_rng(self.seed))
        X = np.empty((size, len(self.runs.inputs)))
        for at, scores in enumerate(each):
            X[at :: len(each)] = scores.points(Z[at :: len(each), : scores.dim])
        return X

    def _after(self, told: int) -> "_Stage":
        if told not in self._stages:
            oldest = len(self.runs) - CONFIRMING_RUNS - self.batch
            self._stages = {count: x for count, x in self._stages.items() if count >= oldest}
            self._stages[told] = _Stage(self, self.runs[:told])
        return self._stages[told]


@dataclass(frozen=True)
class _Stage:
    """What follows from the first so many runs."""

    loop: Loop
    runs: Runs

    @cached_property
    def record(self) -> Record:
        return Record(self.runs, self.loop.seed, self.loop.budget - len(self.runs))

    @property
    def successes(self) -> int:
        return min(int(self.runs.succeeded(name).sum()) for name in self.runs.outputs)

    @property
    def can_fit(self) -> bool:
        return self.successes >= FEWEST_ROWS

    @cached_property
    def beliefs(self) -> Beliefs:
        return {name: belief_in(self.runs.only(name), self.loop.fit) for name in self.runs.outputs}

    @cached_property
    def answer(self) -> Answer:
        if isinstance(question := self.loop.question, QuestionOfRuns):
            return question.answer_from(self.record, self.loop.fit)
        return question.answer(self.beliefs, self.loop.seed)


def belief_in(runs: Runs, fit: Fitter) -> Belief:
    if not isinstance(model := fit(runs), HasCovariance):
        raise InputError("only a model with a covariance, such as auto, can choose runs")
    return Belief(model, runs)
