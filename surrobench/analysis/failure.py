"""Failure probabilities, with 95% intervals for the model's error and for the sampling."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import stdtrit

from surrobench.analysis.belief import Belief, Beliefs
from surrobench.analysis.chances import chances, shifted_chances
from surrobench.analysis.doubt import Doubt
from surrobench.analysis.rare import RAREST, Proposal, descend
from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.inputs.limit import Limit
from surrobench.inputs.scores import Scores
from surrobench.predictors.gaussian_process import TINY

LIKELY, POSSIBLE = (768, 3.0), (192, 1.0)  # particles that seek such failures; shares of the sample
BLOCK = 2048  # points in each independent sample; the spread between those is the sampling error
FEWEST_BLOCKS, FURTHER_BLOCKS, MOST_BLOCKS = 6, 3, 60
FINE, COARSE = 0.02, 0.04  # sampling errors, as shares of the value; both within the usual 5%
BESIDE_THE_MODEL = 0.15  # between those, the sampling error is this share of the model's
NEAREST, THINNING = 600, 10  # the model's error is dear: it is found near a limit, and at 1 in 10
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
    doubts: Array  # (limits, 2, points): each point's part in the reach down, and in that up


def failure_probabilities(
    beliefs: Beliefs, limits: Sequence[Limit], inputs: Inputs, seed: int = 0
) -> list[Estimate]:
    """One for each limit, and then one for any of them."""
    return analyse(beliefs, limits, inputs, seed).estimates


def analyse(beliefs: Beliefs, limits: Sequence[Limit], inputs: Inputs, seed: int = 0) -> Analysis:
    rng, scores = np.random.default_rng(seed), Scores(inputs)
    beliefs = {limit.output: beliefs[limit.output] for limit in limits}
    proposal = _proposal(beliefs, limits, scores, rng)

    def sample(blocks: int) -> tuple[Array, Array, dict[str, Array]]:
        Z, weights = zip(*(proposal.sample(BLOCK, rng) for _ in range(blocks)), strict=True)
        X = scores.points(np.vstack(Z))
        return X, np.hstack(weights), {name: each.predict(X) for name, each in beliefs.items()}

    def block_sums(weights: Array, means: dict[str, Array]) -> Array:
        parts = chances(beliefs, limits, means) * weights
        return parts.reshape(len(parts), -1, BLOCK).sum(axis=2)

    X, weights, means = sample(FEWEST_BLOCKS)
    sums = block_sums(weights, means)
    rows, counts = _thinned([limit.margin(means[limit.output]) for limit in limits], rng)
    X, weights = X[rows], weights[rows] * counts / FEWEST_BLOCKS
    usual, best, worst = shifted_chances(beliefs, limits, X)
    doubts = np.stack([usual - best, worst - usual], axis=1) * weights
    doubts, sizes = doubts.clip(0), np.maximum(usual @ weights, TINY)
    (down, up), together = doubts.sum(axis=2).T, _coherences(beliefs, limits, X, doubts, rng)
    down, up = 1 - np.maximum(1 - down / sizes, 0) ** together[0], up * together[1]

    allowed = np.clip(BESIDE_THE_MODEL * down, FINE, COARSE)
    while sums.shape[1] < MOST_BLOCKS and _is_coarse(sums, allowed):
        sums = np.hstack([sums, block_sums(*sample(FURTHER_BLOCKS)[1:])])
    floors, values = [_floor(beliefs[limit.output]) for limit in limits], sums.mean(axis=1)
    found = map(_estimate, values, _error(sums), down * values, up, [*floors, np.max(floors)])
    return Analysis(list(found), X, doubts[:-1])


def _proposal(
    beliefs: Beliefs, limits: Sequence[Limit], scores: Scores, rng: Generator
) -> Proposal:
    """About the failures that are predicted, and those that the errors allow."""
    events = []
    for limit in limits:
        belief = beliefs[limit.output]
        for reach, (particles, share) in ((0, LIKELY), (np.nan_to_num(belief.reach), POSSIBLE)):
            margin = partial(_margin, belief, limit, scores, reach)
            events.append((descend(margin, scores.dim + 1, rng, particles)[:, :-1], share))
    return Proposal.about(events, rng)


def _margin(belief: Belief, limit: Limit, scores: Scores, reach: float, Z: Array) -> Array:
    """The last score is that of the noise."""
    mean = belief.predict(X := scores.points(Z[:, :-1]))
    shift = reach * belief.deviation(X, mean) if reach else 0
    return limit.margin(mean) - shift + belief.noise(mean) * Z[:, -1]


def _thinned(margins: list[Array], rng: Generator) -> tuple[Array, Array]:
    """The rows that are kept, and how many each stands for."""
    counts = THINNING * (np.arange(len(margins[0])) % THINNING == rng.integers(THINNING))
    for margin in margins:
        counts[abs(margin).argsort(kind="stable")[:NEAREST]] = 1
    return np.flatnonzero(counts), counts[counts > 0]


def _coherences(
    beliefs: Beliefs, limits: Sequence[Limit], X: Array, doubts: Array, rng: Generator
) -> Array:
    """(2, limits + 1): for the reach down and that up, and for any limit their weighted mean."""
    parts = zip(limits, doubts, strict=False)
    each = np.array(
        [[Doubt(beliefs[x.output], X, side).coherence(rng) for side in own] for x, own in parts]
    )
    of_any = np.average(each, axis=0, weights=doubts[:-1].sum(axis=2) + TINY)
    return np.vstack([each, of_any]).T


def _error(sums: Array) -> Array:
    blocks = sums.shape[1]
    return stdtrit(blocks - 1, 0.975) * sums.std(axis=1, ddof=1) / np.sqrt(blocks)


def _is_coarse(sums: Array, allowed: Array) -> bool:
    values = sums.mean(axis=1)
    return bool(((_error(sums) > allowed * values) & (values > RAREST)).any())


def _floor(belief: Belief) -> float:
    """The least upper bound. Runs that are all alike show no trend, and leave the rule of three."""
    if not (belief.runs and belief.is_known):
        return np.nan
    return NEGLIGIBLE if np.ptp(belief.runs.y) else min(3 / len(belief.runs), 1.0)


def _estimate(value: float, error: float, down: float, up: float, floor: float) -> Estimate:
    value = min(value, 1)
    error = max(error, FINE * value * (1 - value))  # A few blocks may agree by luck.
    low = max(value - np.hypot(max(down, 0), error), 0)
    high = np.clip(value + np.hypot(max(up, 0), error), floor, 1)
    if np.isnan(floor):
        return Estimate(float(max(value, NEGLIGIBLE)), np.nan, np.nan)
    if value < RAREST:
        return Estimate(float(high), 0.0, float(high))
    return Estimate(float(value), float(low), float(high))
