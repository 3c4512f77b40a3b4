"""Failure probabilities, with 95% intervals for the model's error and for the sampling.

At a point whose margin is predicted as m, with the error s and the noise σ, a new run fails with
the probability Φ(−m / σ). The ends of the interval move m by ± reach · s everywhere at once, since
a model's errors are correlated, and move σ within its own interval.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, ndtr, stdtrit

from surrobench.analysis.belief import Belief
from surrobench.analysis.rare import PARTICLES, RAREST, Proposal, descend
from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.inputs.limit import Limit
from surrobench.inputs.scores import Scores

Beliefs = Mapping[str, Belief]

BLOCK, FEWEST_BLOCKS, MOST_BLOCKS = 2048, 4, 64  # independent samples, whose spread is their error
FINE_ENOUGH = 0.015  # a sampling error, as a share of the value; well within the usual 5%
BESIDE_THE_MODEL = 0.05  # or as a share of the width that the model's error gives anyway
NEGLIGIBLE = 1e-10  # the least upper bound that is stated


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def is_bound(self) -> bool:
        """No failure was seen, so the value is only an upper bound."""
        return self.low == 0 and self.value == self.high

    def is_within(self, tolerance: float) -> bool:
        return max(self.high - self.value, self.value - self.low) <= tolerance * abs(self.value)


@dataclass(frozen=True)
class Analysis:
    estimates: list[Estimate]  # for each limit, and then for any
    X: Array  # a sample about the limits
    doubts: Array  # (limits, points): each point's part in the width of the interval for that limit


def failure_probabilities(
    beliefs: Beliefs, limits: Sequence[Limit], inputs: Inputs, seed: int = 0
) -> list[Estimate]:
    """One for each limit, and then one for any of them."""
    return analyse(beliefs, limits, inputs, seed).estimates


def analyse(beliefs: Beliefs, limits: Sequence[Limit], inputs: Inputs, seed: int = 0) -> Analysis:
    rng, scores = np.random.default_rng(seed), Scores(inputs)
    events = []
    for limit in limits:
        belief = beliefs[limit.output]
        likely = descend(partial(_margin, belief, limit, scores), scores.dim + 1, rng)
        margin = partial(_least_margin, belief, limit, scores)
        possible = descend(margin, scores.dim + 1, rng, PARTICLES // 2)
        events += [likely[:, :-1], likely[:, :-1], possible[:, :-1]]  # the value matters most
    proposal, sums, points, doubts = Proposal.about(events, rng), [], [], []
    while len(sums) < FEWEST_BLOCKS or (len(sums) < MOST_BLOCKS and _is_coarse(np.array(sums))):
        Z, weights = proposal.sample(BLOCK, rng)
        chances = _chances(beliefs, limits, X := scores.points(Z))
        sums.append(chances @ weights)
        if len(sums) <= FEWEST_BLOCKS:
            points.append(X)
            doubts.append((chances[:-1, 2] - chances[:-1, 1]) * weights)
    floors = [_floor(beliefs[limit.output]) for limit in limits]
    means, errors = np.mean(sums, axis=0), _sampling_errors(np.array(sums))
    estimates = list(map(_estimate, means, errors, [*floors, np.max(floors)]))
    return Analysis(estimates, np.vstack(points), np.hstack(doubts))


def _margin(belief: Belief, limit: Limit, scores: Scores, Z: Array) -> Array:
    """The last score is that of the noise."""
    X = scores.points(Z[:, :-1])
    return limit.margin(belief.predict(X)) + belief.noise(X) * Z[:, -1]


def _least_margin(belief: Belief, limit: Limit, scores: Scores, Z: Array) -> Array:
    mean, deviation, noise = belief(scores.points(Z[:, :-1]))
    return limit.margin(mean) - np.nan_to_num(belief.reach) * deviation + noise * Z[:, -1]


def _chances(beliefs: Beliefs, limits: Sequence[Limit], X: Array) -> Array:
    """(limits + 1, 3, points): that a run fails as predicted, at best and at worst."""
    failing = []
    for output in dict.fromkeys(limit.output for limit in limits):
        belief = beliefs[output]
        mean, deviation, noise = belief(X)
        shifts = np.nan_to_num(belief.reach) * np.outer([0, 1, -1], deviation)
        factors = np.sqrt(belief.freedom / chdtri(belief.freedom, [0.025, 0.975]))
        noises = np.outer([1, *factors], noise)
        own = {x: _below(x.margin(mean) + shifts, noises) for x in limits if x.output == output}
        failing.append(own)
    # One output's limits on the same side are nested, and those on opposite sides are disjoint.
    of_any = np.zeros((3, len(X)))
    for own in failing:
        sides = ([p for x, p in own.items() if x.is_upper == side] for side in (False, True))
        of_output = np.minimum(sum(np.max(side, axis=0) for side in sides if side), 1)
        of_any += (1 - of_any) * of_output
    each = {limit: chance for own in failing for limit, chance in own.items()}
    return np.array([*(each[limit] for limit in limits), of_any])


def _below(margins: Array, noises: Array) -> Array:
    if not noises.any():
        return (margins < 0) * 1.0
    return ndtr(-margins / np.maximum(noises, 1e-150))


def _sampling_errors(sums: Array) -> Array:
    return stdtrit(len(sums) - 1, 0.975) * sums.std(axis=0, ddof=1) / np.sqrt(len(sums))


def _is_coarse(sums: Array) -> bool:
    value, low, high = sums.mean(axis=0).T
    allowed = np.maximum(FINE_ENOUGH * value, BESIDE_THE_MODEL * np.minimum(high - low, value))
    return bool(((_sampling_errors(sums)[:, 0] > allowed) & (value > RAREST)).any())


def _floor(belief: Belief) -> float:
    """The least upper bound. Runs that are all alike show no trend, and leave the rule of three."""
    if not (belief.runs and belief.is_known):
        return np.nan
    return NEGLIGIBLE if np.ptp(belief.runs.y) else min(3 / len(belief.runs), 1.0)


def _estimate(means: Array, errors: Array, floor: float) -> Estimate:
    value, low, high = np.minimum(means, 1)
    low = max(value - np.hypot(max(value - low, 0), errors[1]), 0)
    high = np.clip(value + np.hypot(max(high - value, 0), errors[2]), floor, 1)
    if np.isnan(floor):
        return Estimate(float(max(value, NEGLIGIBLE)), np.nan, np.nan)
    if value < RAREST:
        return Estimate(float(high), 0.0, float(high))
    return Estimate(float(value), float(low), float(high))
