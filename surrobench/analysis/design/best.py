"""The best design, or the Pareto front, by the models alone."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from surrobench.analysis.design.merit import SURE, Merit, Scores
from surrobench.analysis.design.polish import Aim, best_of, polished, starts
from surrobench.arrays import Array
from surrobench.search.front import spread_out, undominated, widest_gap

CANDIDATES, UNDER_SCATTER = 4096, 512
KINDS, RESTARTS = 6, 3  # combinations of categories that are polished; and other parts of the space
FRONT_POINTS = 40
CAUTION = 0.5  # deviations added to a goal, or the search would seek out the model's errors
LIKELY = 0.9  # the least chance that the solver succeeds
NEARLY = 0.95  # of the best chance anywhere, where that is less
DISTINCT = 1e-4  # of a goal's spread


def best_designs(merit: Merit, known: Array) -> Array:
    """Those that hold with the widest margin, up to SURE, that any does; or else the nearest.

    `known` are further designs to start from.
    """
    space, rng = merit.problem.space, np.random.default_rng(merit.seed)
    count = UNDER_SCATTER if merit.problem.scatter else CANDIDATES
    X = space.sample(rng.random((count, len(space.inputs))))
    X = np.vstack([X, space.snapped(rng.permutation(known)[:count])])
    goals = (scores := merit(X)).mean[:, : merit.goals]
    likely = ndtri(min(LIKELY, NEARLY * scores.success.max()))
    aim = Aim(np.median(goals, axis=0), goals.std(axis=0) + 1e-300, CAUTION, SURE, likely)
    for margin in (SURE, SURE / 2, 0):
        aim = replace(aim, margin=margin)
        ends = np.array([_best(merit, aim.alone(at), X, scores) for at in range(merit.goals)])
        if (holds := aim.holds(merit(ends))).any():
            return _front(merit, aim, ends[holds], X, scores) if merit.goals > 1 else ends
    return ends[:1]


def _best(merit: Merit, aim: Aim, X: Array, scores: Scores) -> Array:
    tried = [*starts(merit, aim, X, scores, KINDS)]
    good = X[aim.cost(scores).argsort()[: len(X) // 20]]
    tried += [*good[spread_out(merit.problem.space.to_unit(good), RESTARTS, [0])[1:]]]
    return polished(merit, aim, best_of(merit, aim, [polished(merit, aim, x) for x in tried]))


def _front(merit: Merit, aim: Aim, found: Array, X: Array, scores: Scores) -> Array:
    """From its ends, the widest gap is filled again and again."""
    tried, least = np.empty((0, merit.goals)), DISTINCT * aim.scale
    while True:
        own = merit(found)
        values = (own.mean + aim.caution * own.deviation)[:, : merit.goals]
        kept = np.flatnonzero(aim.holds(own))
        kept = kept[undominated(np.round(values[kept] / least))] if len(kept) else np.arange(1)
        gap = widest_gap(values[kept], tried)
        if gap is None or len(tried) + merit.goals >= FRONT_POINTS:
            return found[kept[undominated(own.mean[kept, : merit.goals])]]
        extent = np.maximum(np.ptp(values[kept], axis=0), least)
        towards, tried = replace(aim, target=gap, scale=extent), np.vstack([tried, gap])
        both = scores.followed_by(own)
        near = starts(merit, towards, np.vstack([X, found]), both, 2)
        best = best_of(merit, towards, [polished(merit, towards, x) for x in near])
        found = np.vstack([found, best])
