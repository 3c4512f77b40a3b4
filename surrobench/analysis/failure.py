"""Failure probabilities, with 95% intervals for the model's error and for the sampling."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr, stdtrit

from surrobench.analysis.belief import Belief, Beliefs
from surrobench.analysis.chances import chances, shifted_chances
from surrobench.analysis.doubt import Doubt
from surrobench.analysis.rare import MOVES, RAREST, Proposal, descend, directions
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
DIRECTIONS = 256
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
    modelled: list[Estimate]  # the same, were outputs that never varied taken to be constant
    X: Array  # a sample about the limits
    doubts: Array  # (limits, 2, points): each point's part in the reach down, and in that up
    mistakes: Array  # the same for an error of the usual size, which is what moves the value


def failure_probabilities(
    beliefs: Beliefs, limits: Sequence[Limit], inputs: Inputs, seed: int = 0
) -> list[Estimate]:
    """One for each limit, and then one for any of them."""
    return analyse(beliefs, limits, inputs, seed).estimates


def most_calls(limits: int) -> int:
    """An upper bound on the points at which one output is predicted, for so many limits."""
    levels = int(np.ceil(-np.log2(RAREST)))  # each at least halves the probability
    return limits * (LIKELY[0] + POSSIBLE[0]) * (1 + MOVES * levels) + BLOCK * MOST_BLOCKS


def analyse(beliefs: Beliefs, limits: Sequence[Limit], inputs: Inputs, seed: int = 0) -> Analysis:
    rng, scores = np.random.default_rng(seed), Scores(inputs)
    beliefs = {limit.output: beliefs[limit.output] for limit in limits}
    for limit in limits:
        if runs := beliefs[limit.output].runs:
            limit.check_clear_of(runs.y)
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
    usual, best, worst, better, worse = shifted_chances(beliefs, limits, X)
    doubts = np.stack([usual - best, worst - usual], axis=1).clip(0) * weights
    rooms = np.maximum([usual @ weights, (1 - usual) @ weights], TINY)  # down to 0, and up to 1
    left = np.clip(1 - doubts.sum(axis=2).T / rooms, 0, 1)
    # As a power, so that an interval which reaches 0 or 1 still does.
    down, up = 1 - left ** _coherences(beliefs, limits, X, doubts, rng)

    allowed = np.clip(BESIDE_THE_MODEL * down, FINE, COARSE)
    while sums.shape[1] < MOST_BLOCKS and _is_coarse(sums, allowed):
        sums = np.hstack([sums, block_sums(*sample(FURTHER_BLOCKS)[1:])])
    modelled = list(map(_estimate, sums.mean(axis=1), _error(sums), down, up))
    floors = [_floor(beliefs[limit.output], scores, rng) for limit in limits]
    estimates = list(map(_floored, modelled, [*floors, np.max(floors)]))
    mistakes = np.stack([usual - better, worse - usual], axis=1).clip(0) * weights
    return Analysis(estimates, modelled, X, doubts[:-1], mistakes[:-1])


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


def _estimate(value: float, error: float, down: float, up: float) -> Estimate:
    """`down` and `up` are the model's error, as shares of the way to 0 and to 1."""
    value = min(value, 1)
    error = max(error, FINE * value * (1 - value))  # A few blocks may agree by luck.
    low = max(value - np.hypot(down * value, error), 0)
    high = float(np.clip(value + np.hypot(up * (1 - value), error), NEGLIGIBLE, 1))
    return Estimate(high, 0.0, high) if value < RAREST else Estimate(float(value), float(low), high)


def _floor(belief: Belief, scores: Scores, rng: Generator) -> float:
    """The least that the high end may be. Runs that are all alike rule out only what they reach.

    For n runs drawn from the distributions this is about 3 / n, the rule of three.
    """
    if not (belief.runs and belief.is_known):
        return np.nan
    if not belief.is_flat:
        return 0.0
    reaches = scores.of(belief.runs.X) @ directions(DIRECTIONS, scores.dim, rng).T
    return float(ndtr(-np.quantile(reaches.max(axis=0), 0.05)))


def _floored(estimate: Estimate, floor: float) -> Estimate:
    if np.isnan(floor):
        return Estimate(estimate.value, np.nan, np.nan)
    high = max(estimate.high, floor)
    return Estimate(high if estimate.is_bound else estimate.value, estimate.low, high)
