"""From one design to the nearest optimum of the models, by SLSQP.

    least t + PENALTY · s,  where  goalᵢ ≤ targetᵢ + t · scaleᵢ,  limitⱼ ≤ s,  0 ≤ s

With several goals this is the scalarisation of Pascoletti and Serafini (1984), which reaches any
part of a front. Where no design holds, the slack s leads to the nearest.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np
from scipy.optimize import minimize

from surrobench.analysis.design.merit import Merit, Scores
from surrobench.arrays import Array

PENALTY = 300.0  # above any limit's multiplier, since all outputs deviate by about 1
TIE = 1e-3  # the weight of every goal in each, so that none is left worse than it need be
AT_EASE = 1e3  # a target so many scales off binds no design
INSIDE = 1e-6  # of a limit, so that rounding cannot break it
NEARLY = 0.98  # of a margin, since the search is not exact
SAFETY_SCALE = 0.1  # a normal score changes much faster than an output
NUDGE, PRECISION, MOST_STEPS = 1e-5, 1e-6, 40
MOST_CUTS = 4  # rounds in which worse scenarios are added
ROUNDED_IN_TURN = 4  # stepped inputs, each both ways; any others go to their nearest step first


@dataclass(frozen=True)
class Aim:
    target: Array
    scale: Array
    caution: float = 0.0  # deviations that are added to each goal
    margin: float = 0.0  # and to each limit
    safety: float = 0.0  # the least
    radius: float = 1.0  # from the start, in each input's range
    inside: float = INSIDE

    def rows(self, scores: Scores) -> Array:
        """The t that each goal needs, and then the s that each limit and the solver do."""
        goals = len(self.target)
        aimed = scores.mean[:, :goals] + self.caution * scores.deviation[:, :goals]
        limited = (scores.mean + self.margin * scores.deviation)[:, goals:] + self.inside
        failing = SAFETY_SCALE * (self.safety - scores.safety)
        aimed = (aimed - self.target) / self.scale
        return np.column_stack([aimed + TIE * aimed.sum(axis=1, keepdims=True), limited, failing])

    def cost(self, scores: Scores) -> Array:
        rows, goals = self.rows(scores), len(self.target)
        excess = np.maximum(rows[:, goals:].max(axis=1) - INSIDE / 2, 0)
        return np.asarray(rows[:, :goals].max(axis=1) + PENALTY * excess)

    def holds(self, scores: Scores) -> Array:
        limited = (scores.mean + NEARLY * self.margin * scores.deviation)[:, len(self.target) :]
        return np.asarray(
            (limited <= 0).all(axis=1) & (scores.safety >= self.safety - (1 - NEARLY))
        )

    def alone(self, goal: int) -> Self:
        """At the best of one goal, whatever the others come to."""
        others = np.arange(len(self.target)) != goal
        return replace(self, target=self.target + AT_EASE * others * self.scale)

    def judged(self, merit: Merit, designs: Array) -> Scores:
        return merit(designs, is_doubted=bool(self.caution or self.margin))


def polished(merit: Merit, aim: Aim, start: Array, is_studied: bool = True) -> Array:
    """Categories stay as they are."""
    design = _stepped(merit, aim, start)
    for _ in range(MOST_CUTS * is_studied):
        if not merit.study(design[None]):
            break
        design = _stepped(merit, aim, design)
    return design


def starts(merit: Merit, aim: Aim, designs: Array, scores: Scores, count: int) -> Array:
    """The best of these designs, in each of up to `count` combinations of categories."""
    designs = designs[aim.cost(scores).argsort()]
    kinds = designs[:, merit.problem.space.is_category]
    return designs[np.sort(np.unique(kinds, axis=0, return_index=True)[1])[:count]]


def best_of(merit: Merit, aim: Aim, designs: list[Array]) -> Array:
    return designs[aim.cost(aim.judged(merit, np.array(designs))).argmin()]


def _stepped(merit: Merit, aim: Aim, start: Array) -> Array:
    """Stepped inputs are first taken as ranges, and then fixed one after another."""
    space = merit.problem.space
    moves = space.is_free & ~space.is_category
    box = np.clip(space.to_unit(start) + [[-aim.radius], [aim.radius]], 0, 1)
    design = _descended(merit, aim, start, moves, box)
    for left in range(space.is_stepped.sum(), 0, -1):
        off = abs(space.to_unit(nearest := space.snapped(design)) - space.to_unit(design))
        at = int(np.where(space.is_stepped & moves, off, np.inf).argmin())
        moves[at] = False
        if left > ROUNDED_IN_TURN or off[at] < NUDGE:
            design[at] = nearest[at]
            continue
        tried = np.tile(design, (len(steps := space.steps_about(at, design[at])), 1))
        tried[:, at] = steps
        design = best_of(merit, aim, [_descended(merit, aim, x, moves, box) for x in tried])
    return best_of(merit, aim, [space.snapped(design), start])


def _descended(merit: Merit, aim: Aim, start: Array, moves: Array, box: Array) -> Array:
    if not (dim := int(moves.sum())):
        return start
    space, goals, origin = merit.problem.space, merit.goals, merit.problem.space.to_unit(start)

    def designs(V: Array) -> Array:
        U = np.tile(origin, (len(V), 1))
        U[:, moves] = V
        return np.where(moves, space.from_unit(U), start)

    @lru_cache(maxsize=1)
    def linearised(place: bytes) -> tuple[Array, Array]:
        nudges = NUDGE * np.where((v := np.frombuffer(place)) > 0.5, -1, 1)
        rows = aim.rows(aim.judged(merit, designs(np.vstack([v, v + np.diag(nudges)]))))
        return rows[0], (rows[1:] - rows[0]).T / nudges

    first = linearised(origin[moves].tobytes())[0]
    slacks = np.eye(2)[(np.arange(len(first)) >= goals).astype(int)]
    weights = np.r_[np.zeros(dim), 1, PENALTY]
    found = minimize(
        lambda x: (weights @ x, weights),
        np.r_[origin[moves], first[:goals].max(), max(first[goals:].max(), 0)],
        jac=True,
        method="SLSQP",
        bounds=[*box.T[moves], (None, None), (0, None)],
        constraints={
            "type": "ineq",
            "fun": lambda x: slacks @ x[dim:] - linearised(x[:dim].tobytes())[0],
            "jac": lambda x: np.hstack([-linearised(x[:dim].tobytes())[1], slacks]),
        },
        options={"maxiter": MOST_STEPS, "ftol": PRECISION},
    )
    return designs(found.x[None, :dim])[0] if np.isfinite(found.x).all() else start
