"""From a design to a run. Under scatter that is in a scenario which decides its standing."""

import numpy as np

from surrobench.analysis.design.merit import SURE, Merit
from surrobench.arrays import Array
from surrobench.sequential.proposals import LAST_RUNS, Proposals
from surrobench.sequential.record import is_among

NEAR = 0.01  # a run so near to a point stands for it
CLOSE_CALL = 0.1  # of the runs' deviation: a limit with more room than this is not in question


def deciding(merit: Merit, design: Array, tolerance: float = 0.0) -> Array:
    """Where its closest limits are decided, and its goals unless they are known to the tolerance.

    The point at which the model is least sure comes first.
    """
    mean, deviation, _ = (own[0] for own in merit(design[None]))
    room, goals = -(mean + SURE * deviation), merit.goals
    closest = max(room[goals:].min(initial=np.inf), CLOSE_CALL)
    matters = np.r_[deviation[:goals] > tolerance, room[goals:] <= closest]
    found = []
    for side in (side for at in np.flatnonzero(matters) for side in merit.columns[at]):
        doubts = side.outlook(X := merit.critical(side, design))[1]
        found.append((doubts.max(), X[doubts.argmax()]))
    ordered = [point for _, point in sorted(found, key=lambda pair: -pair[0])]
    return np.array(ordered).reshape(-1, len(design))


def unconfirmed(proposals: Proposals) -> Array:
    """The runs that the best design still lacks."""
    if not (proposals.problem.scatter and len(proposals.standing.front) and proposals.goals == 1):
        return proposals.pending[:0]
    return _lacking(proposals, proposals.leaders[0])


def run_for(proposals: Proposals) -> Array:
    """One, or none if nothing is left to run."""
    problem, at = proposals.problem, proposals.choice()
    if at is None or not problem.scatter:
        return proposals.X[[] if at is None else [at]]
    is_late, greedy = proposals.left <= LAST_RUNS, proposals.X[proposals.greedy]
    # Only a design that was run as it stands can be the answer.
    is_relative = any(own.is_relative for own in problem.scatter.values())
    wanted = []
    if is_late and proposals.is_gaining and proposals.left % 2:
        wanted += [greedy] if is_relative else [*deciding(proposals.merit, greedy)]
    if is_late or not proposals.is_gaining:
        wanted += [*unconfirmed(proposals)]
    for design in proposals.X[[at, *proposals.worth().argsort()[:-9:-1]]]:
        lacking = _lacking(proposals, design)
        is_due = proposals.goals > 1 and len(proposals.standing.record.runs) % 2
        wanted += [design] if is_relative and (is_due or not len(lacking)) else []
        wanted += [*lacking, *deciding(proposals.merit, design), design]
    X = np.array(wanted)
    return X[~is_among(X, np.vstack([proposals.standing.record.runs.X, proposals.pending]))][:1]


def _lacking(proposals: Proposals, design: Array) -> Array:
    tolerance = proposals.tolerance if proposals.goals == 1 and len(proposals.front) else np.inf
    X, standing = deciding(proposals.merit, design, tolerance), proposals.standing
    made = np.vstack([standing.record.runs.X, proposals.pending])
    return X[standing.distances(X, made).min(axis=1) > NEAR]
