"""From a design to a run. Under scatter that is in a scenario which decides its standing."""

import numpy as np

from surrobench.analysis.design.merit import SURE, Merit
from surrobench.arrays import Array
from surrobench.sequential.proposals import LAST_RUNS, Proposals
from surrobench.sequential.record import is_among

NEAR = 0.003  # a run so near to a point stands for it
CLOSE_TO_FAILING = 2.5  # a safety
SPARE_DESIGNS = 3  # in case the chosen one has had all its runs
CLOSE_CALL = 0.1  # of the runs' deviation: a limit with more room than this is not in question
STRATA, FINE_STRATA = 8, 24  # of an uncertain input's values; the latter unless models are exact
EXACT = 1e-3  # a deviation, over that of the runs


def deciding(merit: Merit, design: Array, tolerance: float = 0.0) -> Array:
    """Where its closest limits are decided, and its goals unless they are known to the tolerance.

    The point at which the model is least sure comes first.
    """
    mean, deviation, safety = (own[0] for own in merit(design[None]))
    room, goals = -(mean + SURE * deviation), merit.goals
    closest = max(room[goals:].min(initial=np.inf), CLOSE_CALL)
    matters = np.r_[deviation[:goals] > tolerance, room[goals:] <= closest]
    found = []
    for side in (side for at in np.flatnonzero(matters) for side in merit.columns[at]):
        doubts = side.outlook(X := merit.critical(side, design))[1]
        found.append((doubts.max(), X[doubts.argmax()]))
    if merit.solver and safety < CLOSE_TO_FAILING:
        found.append((np.inf, merit.critical(merit.solver, design)[0]))
    ordered = [point for _, point in sorted(found, key=lambda pair: -pair[0])]
    return np.array(ordered).reshape(-1, len(design))


def unconfirmed(proposals: Proposals) -> Array:
    """The runs that the best design still lacks."""
    if not (proposals.problem.scatter and len(proposals.standing.front) and proposals.goals == 1):
        return proposals.pending[:0]
    return _lacking(proposals, proposals.leaders[0])


def uncovered(proposals: Proposals) -> Array:
    """The best design, at values of the uncertain inputs that no run has come near.

    Runs crowd at the scenario that the models take for the worst, and would miss a worse one.
    """
    problem, rng = proposals.problem, np.random.default_rng(0)
    columns = [problem.inputs.index(x) for x in problem.scatter if x not in problem.chosen]
    if not (columns and len(proposals.leaders)):
        return proposals.pending[:0]

    def unvisited(strata: int) -> Array:
        U = rng.permuted(np.tile(np.arange(0.5, strata)[:, None], len(problem.scatter)), axis=0)
        X = problem.points(proposals.leaders[0], problem.scenarios(U / strata))
        gaps = abs(X[:, None, columns] - proposals.taken[:, columns]).min(axis=1)
        return np.asarray(X[(gaps > np.ptp(X[:, columns], axis=0) / (2 * strata)).any(axis=1)])

    if len(X := unvisited(STRATA)) or not len(fine := unvisited(FINE_STRATA)):
        return X
    outlooks = proposals.merit.outlooks.values()
    return X if all(not x.is_noisy and x(fine)[1].max() < EXACT for x in outlooks) else fine


def run_for(proposals: Proposals, design: Array | None) -> Array:
    """One, or none if nothing is left to run."""
    problem, standing = proposals.problem, proposals.standing
    if problem.scatter and proposals.is_nothing_left and len(X := uncovered(proposals)):
        return X[:1]
    if design is None or not problem.scatter:
        return proposals.X[:0] if design is None else design[None]
    is_late, greedy = proposals.left <= LAST_RUNS, proposals.X[proposals.greedy]
    # Only a design that was run as it stands can be the answer.
    is_relative = any(own.is_relative for own in problem.scatter.values())
    wanted = []
    is_last_chance = proposals.left == LAST_RUNS or not len(standing.front)
    if (
        is_late
        and proposals.is_gaining
        and (is_last_chance or not len(_lacking(proposals, greedy)))
    ):
        wanted += [greedy] if is_relative else [*deciding(proposals.merit, greedy)]
    if is_late or not proposals.is_gaining:
        wanted += [*unconfirmed(proposals)]
    spare = proposals.X[proposals.worth().argsort()[::-1][:SPARE_DESIGNS]]
    for own in [design, *spare]:
        lacking = _lacking(proposals, own)
        if proposals.goals > 1:
            is_due = len(standing.record.runs) % 2 or not len(lacking)
        else:
            is_due = proposals.is_gaining and not len(lacking) and (own == greedy).all()
        is_new = standing.distances(own[None], standing.designs).min(initial=1) > NEAR / 10
        wanted += [own] if is_due and is_new and is_relative else []
        wanted += [*lacking]
        if is_due and is_new and not is_relative:
            wanted += [*deciding(proposals.merit, own), own]
        if len(X := _new(proposals, wanted)):
            return X
    # All that matters there is known, and a run beside another would add nothing.
    others = proposals.X[proposals.scores.safety >= min(SURE, proposals.scores.safety.max())]
    own = others[proposals.room(others).argmax()]
    U = standing.record.rng.random(len(problem.scatter))
    return _new(proposals, [*_lacking(proposals, own), problem.points(own, problem.scenarios(U))])


def _new(proposals: Proposals, wanted: list[Array]) -> Array:
    X = np.array(wanted).reshape(-1, len(proposals.problem.inputs))
    return X[~is_among(X, proposals.taken)][:1]


def _lacking(proposals: Proposals, design: Array) -> Array:
    tolerance = proposals.tolerance if proposals.goals == 1 and len(proposals.front) else np.inf
    X = deciding(proposals.merit, design, tolerance)
    return X[proposals.room(X) > NEAR]
