"""The question of which design is best, and the runs that find it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from surrobench.analysis.design import DesignProblem
from surrobench.analysis.failure import Estimate
from surrobench.arrays import Array
from surrobench.designs import maximin
from surrobench.inputs import Inputs
from surrobench.limits import FEWEST_ROWS
from surrobench.sequential.caution import cautious, leaps
from surrobench.sequential.confirming import run_for, unconfirmed, uncovered
from surrobench.sequential.detours import detour
from surrobench.sequential.loop import Fitter
from surrobench.sequential.proposals import Proposals
from surrobench.sequential.record import Record
from surrobench.sequential.standing import Standing

FIRST_REACH = 0.55  # of each range, about its middle: the first steps go outwards anyway


@dataclass(frozen=True)
class Optimum:
    """If it `is_guided`, the model in models/guide chooses the runs, not the one it is given."""

    problem: DesignProblem
    is_guided: bool = True

    @property
    def concepts(self) -> Sequence[Inputs]:
        return [self.problem.inputs]

    @property
    def outputs(self) -> list[str]:
        return self.problem.outputs

    def first_design(self, spare: int, rng: Generator) -> Array:
        """As many runs as a plane needs."""
        problem, space = self.problem, self.problem.space
        varies = space.is_free | np.isin(problem.inputs.names, list(problem.scatter))
        count, dim = max(int(varies.sum()) + 1, FEWEST_ROWS), len(varies)
        U = np.vstack([maximin(count, dim, rng), rng.random((spare, dim))])
        is_range = np.isinf([own.count for own in problem.inputs.variables.values()])
        U[:count] = np.where(is_range, 0.5 + FIRST_REACH * (U[:count] - 0.5), U[:count])
        scenarios = problem.scenarios(U[:, problem.scattered])
        return problem.points(space.sample(U), scenarios)

    def answer_from(self, record: Record, fit: Fitter | None = None) -> "Progress":
        """Outside a loop, `answer_from(record).next_runs(record, count, pending)` is enough."""
        return Progress(Standing(self.problem, record, None if self.is_guided else fit))


@dataclass(frozen=True)
class Progress:
    standing: Standing

    @cached_property
    def proposals(self) -> Proposals:
        return Proposals(self.standing, self.standing.record.runs.X[:0])

    @property
    def estimate(self) -> Estimate:
        """The first goal in the best design that holds, or NaN. Without scatter it takes no fit."""
        standing, (goal, *_) = self.standing, self.standing.problem.goals
        if standing.problem.scatter:
            values = standing.merit.in_units(0, standing.scores.mean[standing.front, 0])
        else:
            outputs = standing.record.runs[standing.rows].outputs
            values = outputs[goal.output]
            for limit in standing.problem.limits:
                values = np.where(limit.margin(outputs[limit.output]) >= 0, values, np.nan)
            values = values[np.isfinite(values)]
        best = goal.sign * float((goal.sign * values).min()) if len(values) else np.nan
        return Estimate(best, best, best)

    @property
    def is_precise(self) -> bool:
        own = self.proposals
        return own.is_nothing_left and not any(len(f(own)) for f in (unconfirmed, uncovered, leaps))

    def probes(self, record: Record, count: int) -> Array:
        return record.runs.X[:0]

    def next_runs(self, record: Record, count: int, pending: Array | None = None) -> Array:
        """Up to `count`, apart from each other and from the runs that are made or `pending`."""
        X = record.runs.X[:0] if pending is None else pending
        for _ in range(count):
            proposals = Proposals(self.standing, X) if len(X) else self.proposals
            aside = detour(proposals)
            X = np.vstack([X, run_for(proposals, cautious(proposals) if aside is None else aside)])
        return X[0 if pending is None else len(pending) :]
