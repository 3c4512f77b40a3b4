"""How near to the solver's edge the next run may go.

The best design often lies at that edge, and only runs that fail show where it is. So a risk is
taken while few runs have failed. Otherwise the run is a safe step towards it.
"""

from dataclasses import replace

import numpy as np

from surrobench.analysis.design.polish import polished, starts
from surrobench.arrays import Array
from surrobench.sequential.proposals import BOLD, LAST_RUNS, SAME, Proposals

NEARLY_AS_GOOD = 1.5  # in log worth
SLACK = 0.05  # of a safety, since the search for it is not exact
LEAP_EVERY, WORTH_A_LEAP = 4, 3  # runs, and tolerances
PROOFS, WELL_BEYOND = 2, 2.0  # so many failed runs, so many deviations beyond the edge, prove it
ASIDE = 0.05  # of the way back to the best run, from a leap that has failed
RECKLESS = -1e3  # a safety that every design has
ON_THE_WAY = np.linspace(0, 1, 33)[:, None]


def cautious(proposals: Proposals) -> Array | None:
    """The design to run; None if all have been."""
    X, safety = proposals.X, proposals.scores.safety
    if (best := proposals.choice()) is None:
        return None
    is_late = proposals.left <= 2 * LAST_RUNS and len(proposals.front)
    may_fail = proposals.standing.may_fail >= 1 + len(proposals.pending) / 2
    least = proposals.aim.safety - SLACK
    if not is_late and is_turn_to_leap(proposals) and len(far := leaps(proposals)):
        return far[0]
    if safety[best] >= least or (may_fail and not is_late):
        return X[best]
    if (safe := proposals.choice(least)) is None:
        return X[best]
    worth = proposals.worth(proposals.distrust)
    if is_late or worth[safe] > worth[best] - NEARLY_AS_GOOD:
        return X[safe]
    step = _towards(proposals, X[best], least)
    return step if proposals.room(step[None])[0] > SAME else X[safe]


def is_turn_to_leap(proposals: Proposals) -> bool:
    return not len(proposals.taken) % LEAP_EVERY


def leaps(proposals: Proposals) -> Array:
    """The best design were there no edge, if that is in doubt: failures at random can feign one."""
    standing, merit, record = proposals.standing, proposals.merit, proposals.standing.record
    if not (merit.solver and proposals.goals == 1 and len(proposals.front)) or record.is_wary:
        return proposals.X[:0]
    mean, deviation = merit.solver.outlook(failed := record.runs.X[~record.succeeded])
    if (mean > WELL_BEYOND * deviation).sum() >= PROOFS:
        return proposals.X[:0]
    aim = replace(proposals.aim, safety=RECKLESS)
    start = starts(merit, aim, proposals.X, proposals.scores, 1)[0]
    scores = merit(X := polished(merit, aim, start)[None])
    # The very same run would fail again, whatever the cause.
    tried = proposals.problem.as_designs(np.vstack([failed, proposals.pending]))
    if standing.distances(X, tried).min() < ASIDE:
        X = proposals.problem.space.snapped(X + ASIDE * (proposals.leaders[0] - X))
    is_better = proposals.front[0, 0] - scores.mean[0, 0] > WORTH_A_LEAP * proposals.tolerance
    is_new = proposals.room(X)[0] > SAME
    return X[: int(is_better and is_new and scores.safety[0] < proposals.standing.safe)]


def _towards(proposals: Proposals, target: Array, least: float) -> Array:
    """The first safe design on the way from the target to the nearest safe candidate.

    Of categories in which nothing is yet known to be safe, the safest must do.
    """
    X, safety, space = proposals.X, proposals.scores.safety, proposals.problem.space
    is_alike = (target == X)[:, space.is_category].all(axis=1)
    if (most := safety[is_alike].max()) > BOLD + SLACK:
        X, safety, least = X[is_alike], safety[is_alike], min(least, most)
    safe = X[safety >= least]
    nearest = safe[proposals.standing.distances(target[None], safe).argmin()]
    way = target + ON_THE_WAY * (nearest - target)
    way = space.snapped(np.where(space.is_category, nearest, way))
    is_safe = proposals.merit(way, is_doubted=False).safety >= least
    return way[is_safe.argmax()] if is_safe.any() else nearest
