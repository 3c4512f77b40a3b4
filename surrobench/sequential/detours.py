"""Runs that the models would not choose, since they test the models.

A model that has closed in on one optimum knows little of the others, and cannot tell a kink from
noise.
"""

from dataclasses import replace

import numpy as np

from surrobench.analysis.design.merit import SURE
from surrobench.analysis.design.polish import polished
from surrobench.arrays import Array
from surrobench.sequential.caution import is_turn_to_leap
from surrobench.sequential.proposals import VAIN_RUNS, Proposals
from surrobench.sequential.record import is_among
from surrobench.sequential.standing import MOST_FITTED, SAFE, TWIN, Standing

OTHER_BASIN = 0.2  # times √inputs: a run so far from every better one may lie in another basin
BASINS = 3  # that are tried for one run
RADIUS = 0.2  # of a step in another basin
WORTH_A_STEP = 0.03  # of the way from a basin's best run to the best of all
NEW = 0.02  # the least length of such a step
REMOTE_AFTER = 8  # vain runs
TRUSTED_RUNS, DOUBTED_RUNS = 2, 9  # vain ones; until then a promised gain bars all, or far, detours
IS_LOCAL = (True, False, True, True)  # in turn: most gains that are left lie close by
LOCAL_RUNS = 3  # for each input, and for one more
LOCAL_RADII = 0.03, 0.25  # the least and the greatest, of each range
PLAUSIBLE = 0.5  # of the candidates, those that the models doubt least
ON_THE_WAY = np.linspace(0, 1, 8)[:-1, None]


def detour(proposals: Proposals) -> Array | None:
    """Once the best design has stopped improving, most runs are detours."""
    standing, stalls = proposals.standing, proposals.stalls
    if proposals.merit.solver and is_turn_to_leap(proposals):
        return None
    if proposals.problem.scatter:
        is_idle = not proposals.is_gaining and proposals.is_hopeless(proposals.distrust)
        return _remote(proposals) if is_idle else None
    if not len(standing.designs):  # No run lies within the bounds.
        return None
    if standing.noisy and not (standing.twins or len(proposals.pending)) and stalls >= VAIN_RUNS:
        return _twin(proposals)
    if proposals.goals > 1 or standing.noisy or (proposals.is_gaining and stalls < TRUSTED_RUNS):
        return None
    turn = len(proposals.taken) % len(IS_LOCAL)
    if IS_LOCAL[turn] and (step := _close_by(proposals)) is not None:
        return step
    is_hopeless = proposals.is_hopeless(proposals.distrust)
    is_early = stalls < VAIN_RUNS and not is_hopeless
    if is_early or (proposals.is_gaining and stalls < DOUBTED_RUNS):
        return None
    if turn % 2 and (step := _in_another_basin(proposals)) is not None:
        return step
    return _remote(proposals) if is_hopeless or (not turn and stalls >= REMOTE_AFTER) else None


def _twin(proposals: Proposals) -> Array | None:
    """Right beside the best run."""
    space, best = proposals.problem.space, proposals.leaders[0]
    if not (moves := space.is_free & ~space.is_stepped & ~space.is_category).any():
        return None
    U = space.to_unit(best)
    step = TWIN / moves.sum() / 2 * np.where(U > 0.5, -1, 1)
    return np.where(moves, space.from_unit(U + step), best)


def _close_by(proposals: Proposals) -> Array | None:
    """The choice of models that see only the runs near the best, within a region that they fill.

    Wild values far away would otherwise hide what is left to gain there.
    """
    standing, space, best = proposals.standing, proposals.problem.space, proposals.leaders[0]
    runs, dim = standing.record.runs, int(space.is_free.sum())
    apart = standing.distances(best[None], runs.X)[0]
    good = np.sort(apart[standing.record.succeeded])
    if len(good) <= LOCAL_RUNS * (dim + 1) or not len(proposals.front):
        return None
    radius = np.clip(good[dim + 1] * min(2 / np.sqrt(dim), 1), *LOCAL_RADII)
    problem = replace(proposals.problem, inputs=space.about(best, radius))
    record = replace(standing.record, runs=runs[apart <= good[LOCAL_RUNS * (dim + 1) - 1]])
    local = Proposals(Standing(problem, record, standing.fit), proposals.pending, proposals.slight)
    at = local.choice(SAFE)
    if at is None or not len(local.front) or local.is_hopeless(local.distrust):
        return None
    return None if is_among(local.X[[at]], runs.X).any() else local.X[at]


def _in_another_basin(proposals: Proposals) -> Array | None:
    """Down from the best run that has no better one near it (Rinnooy Kan and Timmer, 1987)."""
    standing, merit = proposals.standing, proposals.merit
    values = np.where(standing.excess > 0, np.inf, standing.scores.mean[:, 0])
    order = np.lexsort([standing.excess, values])[:MOST_FITTED]
    X, far = standing.designs[order], OTHER_BASIN * np.sqrt(proposals.problem.space.is_free.sum())
    apart = np.where(np.tri(len(X), k=-1), standing.distances(X, X), np.inf).min(axis=1)
    aim, lonely = proposals.aim, np.flatnonzero(apart > far)[1:]
    for at in [at for at in lonely if _is_parted(proposals, X[at], X[0])][:BASINS]:
        step = polished(merit, replace(aim, radius=RADIUS), X[at])[None]
        scores, own = merit(step), values[order[at]]
        is_worth = np.isinf(own) or own - scores.mean[0, 0] > WORTH_A_STEP * (own - values.min())
        is_away = standing.distances(step, X[:at]).min() > far / 2
        is_new = proposals.room(step)[0] > NEW
        if is_away and is_new and aim.holds(scores)[0] and is_worth:
            return step[0]
    return None


def _is_parted(proposals: Proposals, design: Array, best: Array) -> bool:
    """Whether the way to the best design leads over a ridge of the goal, or of a limit."""
    way = proposals.problem.space.snapped(design + ON_THE_WAY * (best - design))
    mean = proposals.merit(way, is_doubted=False).mean
    excess = mean[:, 1:].max(axis=1, initial=0)
    return bool(excess.argmax() or (not excess[0] and mean[:, 0].argmax()))


def _remote(proposals: Proposals) -> Array | None:
    """The plausible candidate that is farthest from every run."""
    X, scores, worth = proposals.X, proposals.scores, proposals.worth()
    room = proposals.room(X)
    room *= (worth >= np.quantile(worth, PLAUSIBLE, method="lower")) & (scores.safety >= SURE)
    return X[room.argmax()] if room.any() else None
