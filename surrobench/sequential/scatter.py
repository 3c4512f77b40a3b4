"""The question of how outputs scatter, and the runs that narrow their moments and quantiles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from surrobench.analysis.belief import Belief
from surrobench.analysis.doubt import Doubt
from surrobench.analysis.failure import Beliefs, Estimate
from surrobench.analysis.rare import normal_points
from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.inputs.scores import Scores
from surrobench.metrics import rms
from surrobench.sequential.acquisition import integrated_variance_reduction
from surrobench.sequential.probes import probes
from surrobench.sequential.record import Record

POINTS = 2048
TAIL = 0.02  # the share of the outputs, at either end, about the quantiles of 1% and 99%


@dataclass(frozen=True)
class Scatter:
    """Precise when the model's error is within `tolerance` of each output's own deviation."""

    concepts: Sequence[Inputs]
    outputs: Sequence[str]
    tolerance: float = 0.05

    def answer(self, beliefs: Beliefs, seed: int) -> "Spreads":
        each = []
        for scores in map(Scores, self.concepts):
            X = scores.points(normal_points(POINTS, scores.dim, np.random.default_rng(seed)))
            each.append([_spread(beliefs[name], X) for name in self.outputs])
        return Spreads(self, each)


@dataclass(frozen=True)
class Spread:
    mean: Estimate
    width: float  # the error in the bulk or in a tail, over the output's deviation
    doubt: Doubt


@dataclass(frozen=True)
class Spreads:
    question: Scatter
    each: list[list[Spread]]  # by concept, and by output

    @property
    def estimate(self) -> Estimate:
        return max(self.each, key=_width)[0].mean

    @property
    def is_precise(self) -> bool:
        return max(map(_width, self.each)) <= self.question.tolerance

    def probes(self, record: Record, count: int) -> Array:
        radius = -ndtri(TAIL / 2)
        return probes([(x, radius) for x in self.question.concepts], record, count)

    def next_runs(self, record: Record, count: int) -> Array:
        X, rng = self.probes(record, count * self.is_precise), record.rng
        doubts = [spread.doubt.thinned(rng) for spread in max(self.each, key=_width)]
        candidates, pending = np.vstack([x.X for x in doubts]), np.vstack([X, record.failed])
        left = count - len(X)
        return np.vstack(
            [X, integrated_variance_reduction(doubts, candidates, left, pending, record.worth)]
        )


def _spread(belief: Belief, X: Array) -> Spread:
    mean, deviation, noise = belief(X)
    errors, size = belief.reach * deviation, np.hypot(mean.std(), rms(noise))
    relative = errors / (size or np.inf)
    ranks = mean.argsort().argsort() / len(X)
    parts = np.array([ranks < TAIL, ranks >= 0, ranks >= 1 - TAIL])
    shares = parts / parts.sum(axis=1, keepdims=True)
    estimate = Estimate(*(float(np.mean(mean + side * errors)) for side in (0, -1, 1)))
    doubt = Doubt(belief, X, shares.sum(axis=0) * relative)
    return Spread(estimate, float(np.max(shares @ relative)), doubt)


def _width(spreads: list[Spread]) -> float:
    return max(spread.width for spread in spreads)
