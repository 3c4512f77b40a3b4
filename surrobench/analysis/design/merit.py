"""How good the models take designs to be: a column for each goal, and then one for each limit.

Less is better in all, and a limit holds up to 0. Under scatter each is judged in a pool of
scenarios, to which the worst of every design that is studied is added (Mutapcic and Boyd's cutting
set, 2009).
"""

from copy import copy
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import log_ndtr, ndtr

from surrobench.analysis.design import DesignProblem, Goal
from surrobench.analysis.design.outlook import Outlook, Outlooks
from surrobench.analysis.design.scenarios import at_quantile, for_a_mean, worst
from surrobench.arrays import Array, Evaluate

SURE = 2.0  # deviations: the margin with which a limit is taken to hold
FAINT = 1e-9  # a deviation that is only rounding
CERTAIN = 9.0  # a normal score
WORSE = 1e-3  # than the pool's worst, for a scenario to join it
FIRST_STUDIED = 4  # random designs, whose worst scenarios start the pools


class Scores(NamedTuple):
    mean: Array
    deviation: Array
    safety: Array  # the normal score of the probability that the solver gives the design's runs

    @property
    def success(self) -> Array:
        return np.asarray(ndtr(self.safety))

    def followed_by(self, others: "Scores") -> "Scores":
        return Scores(*map(np.concatenate, zip(self, others, strict=True)))


@dataclass
class Side:
    """The greatest of sign · output over a pool of scenarios; or that of its mean about each."""

    outlook: Outlook
    sign: int
    steps: Array  # to the scenarios that are averaged
    is_tail: bool  # whether distributions count at the reliability's quantile
    is_linked: bool  # whether it is on the outlook's scale, or in the output's units
    pool: list[Array] = field(default_factory=list)


class Merit:
    remaining: Evaluate | None = None

    def __init__(
        self, problem: DesignProblem, outlooks: Outlooks, solver: Outlook | None, seed: int
    ) -> None:
        """`solver` is above 0 where runs fail."""
        self.problem, self.outlooks, self.seed = problem, outlooks, seed
        self.goals, still = len(problem.goals), np.zeros((1, len(problem.scatter)))
        self._placers: dict[bytes, Evaluate] = {}
        self.columns = [self._sides_of(goal, still) for goal in problem.goals]
        self.offsets = np.zeros(self.goals + len(problem.limits))
        for at, limit in enumerate(problem.limits, self.goals):
            outlook, sign = outlooks[limit.output], 1 if limit.is_upper else -1
            self.columns.append([Side(outlook, sign, still, True, True)])
            self.offsets[at] = sign * outlook.link(np.array(limit.bound))
        self.solver = Side(solver, 1, still, True, True) if solver else None
        for side in self._all_sides:
            side.pool = [] if problem.scatter else [still[0]]
        U = np.random.default_rng(seed).random((FIRST_STUDIED, len(problem.inputs)))
        self.study(problem.space.sample(U), is_rough=True)

    @property
    def sides(self) -> list[Side]:
        return [side for column in self.columns for side in column]

    @property
    def _all_sides(self) -> list[Side]:
        return self.sides + ([self.solver] if self.solver else [])

    def apart(self, remaining: Evaluate | None = None) -> Self:
        """A copy with pools of its own. `remaining` scales the deviations at each point."""
        other = copy(self)
        other.columns = [[replace(x, pool=[*x.pool]) for x in column] for column in self.columns]
        other.solver = self.solver and replace(self.solver, pool=[*self.solver.pool])
        other.remaining = remaining
        return other

    def __call__(self, designs: Array, is_doubted: bool = True) -> Scores:
        both = np.zeros((2, len(designs), len(self.columns)))
        for at, column in enumerate(self.columns):
            for side in column:
                X = self._points(side, designs)
                mean, deviation = self._judged(side, X, is_doubted)
                top = mean.max(axis=1)
                both[0, :, at] += top
                both[1, :, at] += ((mean + SURE * deviation).max(axis=1) - top) / SURE
        safety = np.full(len(designs), CERTAIN)
        if self.solver:
            X = self._points(self.solver, designs)
            mean, deviation = self.solver.outlook(X.reshape(-1, X.shape[-1]))
            safety = (-mean / deviation).reshape(len(designs), -1).min(axis=1)
        return Scores(both[0] - self.offsets, np.maximum(both[1], FAINT), safety)

    def study(self, designs: Array, is_rough: bool = False) -> bool:
        """Adds their worst scenarios to the pools. Returns whether any was news."""
        problem, is_news = self.problem, False
        for side in self._all_sides if problem.scatter else ():
            rng, radius = np.random.default_rng(self.seed), problem.index * side.is_tail

            def value(X: Array, side: Side = side) -> Array:
                return side.sign * side.outlook.mean(X)

            is_sampled = side.is_tail and problem.is_random.any()
            scenarios = worst(problem, value, designs, radius, rng)
            for design, scenario in zip(designs, scenarios, strict=True):
                if is_sampled and not is_rough:
                    scenario = at_quantile(problem, value, design, scenario, rng)
                elif is_sampled:  # Until it is sampled, it must not pass for the quantile.
                    scenario = np.where(problem.is_random, 0.9, 1) * scenario
                own, *others = value(problem.points(design, np.array([scenario, *side.pool])))
                if own > max(others, default=-np.inf) + WORSE:
                    side.pool.append(scenario)
                    is_news = True
        return is_news

    def critical(self, side: Side, design: Array) -> Array:
        """The points at which a side's value for this design is decided."""
        X = self._points(side, design[None])
        return X[0, self._judged(side, X, False)[0].argmax()]

    def of_outputs(self, outputs: dict[str, Array]) -> Array:
        """The columns for these values, where nothing scatters."""
        names = [*(x.output for x in self.problem.goals), *(x.output for x in self.problem.limits)]
        found = [
            side.sign * (side.outlook.link(outputs[name]) if side.is_linked else outputs[name])
            for name, side in zip(names, self.sides, strict=True)
        ]
        return np.column_stack(found) - self.offsets

    def in_units(self, at: int, values: Array) -> Array:
        """A column's values as those of its output, or of its span."""
        side = self.columns[at][0]
        values = side.sign * (values + self.offsets[at])
        return side.outlook.unlink(values) if side.is_linked else values

    def log_feasible(self, scores: Scores) -> Array:
        """The probability that all limits hold, for all that the models may be wrong."""
        each = log_ndtr(-scores.mean / scores.deviation)[:, self.goals :]
        return np.asarray(each.sum(axis=1))

    def refine_means(self, pairs: int) -> None:
        for side in (side for side in self.sides if len(side.steps) > 1):
            side.steps = for_a_mean(self.problem, pairs)

    def _sides_of(self, goal: Goal, still: Array) -> list[Side]:
        outlook = self.outlooks[goal.output]
        if goal.is_span:
            return [Side(outlook, sign, still, True, False) for sign in (1, -1)]
        steps = for_a_mean(self.problem)
        return [Side(outlook, goal.sign, steps, False, self.goals == 1 and len(steps) == 1)]

    def _points(self, side: Side, designs: Array) -> Array:
        """By design, scenario and step."""
        if not self.problem.scatter:
            return designs[:, None, None]
        scenarios = np.array(side.pool)[:, None] + side.steps
        if (key := scenarios.tobytes()) not in self._placers:
            self._placers[key] = self.problem.placer(scenarios)
        return self._placers[key](designs[:, None, None])

    def _judged(self, side: Side, X: Array, is_doubted: bool) -> tuple[Array, Array]:
        points, outlook = X.reshape(-1, X.shape[-1]), side.outlook
        t, error = outlook(points) if is_doubted else (outlook.mean(points), np.zeros(len(points)))
        if is_doubted and self.remaining:
            error = error * self.remaining(points)
        if not side.is_linked:
            t, better, worse = (outlook.unlink(t + x * side.sign * error) for x in (0, -1, 1))
            # A long tail on the bad side would pass for a hope of extending a front.
            error = abs(t - better) if self.goals > 1 else abs(worse - better) / 2
        mean, deviation = np.reshape([t, error], (2, *X.shape[:-1])).mean(axis=-1)
        return side.sign * mean, deviation
