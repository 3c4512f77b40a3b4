"""How near to the solver's edge the next run may go.

The best design often lies at that edge, and only runs that fail show where it is. So a risk is
taken while few runs have failed. Otherwise the run is a safe step towards it.
"""

import numpy as np

from surrobench.arrays import Array
from surrobench.sequential.proposals import LAST_RUNS, SAME, Proposals

NEARLY_AS_GOOD = 1.5  # in log worth
SLACK = 0.05  # of a safety, since the search for it is not exact
ON_THE_WAY = np.linspace(0, 1, 33)[:, None]


def cautious(proposals: Proposals) -> Array | None:
    """The design to run; None if all have been."""
    X, safety, record = proposals.X, proposals.scores.safety, proposals.standing.record
    if (best := proposals.choice()) is None:
        return None
    is_late = proposals.left <= 2 * LAST_RUNS and len(proposals.front)
    may_fail = proposals.standing.may_fail >= 1 + len(proposals.pending) / 2
    least = proposals.aim.safety - SLACK
    if safety[best] >= least or (may_fail and not is_late):
        return X[best]
    if (safe := proposals.choice(least)) is None:
        return X[best]
    worth = proposals.worth(proposals.distrust)
    if is_late or worth[safe] > worth[best] - NEARLY_AS_GOOD:
        return X[safe]
    step = _towards(proposals, X[best], least)
    made = np.vstack([record.runs.X, proposals.pending])
    return step if proposals.standing.distances(step[None], made).min() > SAME else X[safe]


def _towards(proposals: Proposals, target: Array, least: float) -> Array:
    """The first safe design on the way from the target to the nearest safe candidate."""
    safe, space = proposals.X[proposals.scores.safety >= least], proposals.problem.space
    nearest = safe[proposals.standing.distances(target[None], safe).argmin()]
    way = space.snapped(
        np.where(space.is_category, nearest, target + ON_THE_WAY * (nearest - target))
    )
    is_safe = proposals.merit(way, is_doubted=False).safety >= least
    return way[is_safe.argmax()] if is_safe.any() else nearest
