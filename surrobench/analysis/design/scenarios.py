"""The scenario in which a design does worst.

Over ranges that is the worst case. Under distributions it is the inverse most probable point of
Tu, Choi and Park (1999): the worst within the ball whose radius is the index of reliability. That
is exact for a plane only, so the point is then moved along its ray until the output there equals
the quantile that importance sampling gives.
"""

import numpy as np
from numpy.random import Generator

from surrobench.analysis.design import SAMPLING_ALLOWANCE, DesignProblem
from surrobench.analysis.rare import Proposal, normal_points
from surrobench.arrays import Array, Evaluate

STARTS, CLIMBS = 64, 5  # scenarios inside and as many at the rim; steps up from the best
STRIDES = np.array([0, 0.01, 0.03, 0.1, 0.25, 0.5, 1])  # of the way to where the slope points
NUDGE = 1e-3
SAMPLE = 2048  # quasi-random, which gives a probability to a few percent
ALONG_THE_RAY = np.linspace(0, 2, 81)
FEWEST_FOR_A_MEAN = 8  # pairs of opposite points


def worst(
    problem: DesignProblem, value: Evaluate, designs: Array, radius: float, rng: Generator
) -> Array:
    """For each design, the scenario of greatest `value`, with scores no longer than `radius`."""
    is_random, count = problem.is_random, len(problem.scatter)

    def values(scenarios: Array) -> Array:
        X = problem.points(designs[:, None], scenarios)
        return value(X.reshape(-1, X.shape[-1])).reshape(len(designs), -1)

    def best(scenarios: Array) -> Array:
        return scenarios[np.arange(len(designs)), values(scenarios).argmax(axis=1)]

    def furthest(way: Array) -> Array:
        length = np.linalg.norm(way * is_random, axis=-1, keepdims=True)
        return np.where(
            is_random, radius * way / np.maximum(length, 1e-300), (1 + np.sign(way)) / 2
        )

    U = rng.random((STARTS, count))
    within = problem.scenarios(U) * np.where(is_random, radius / problem.index, 1)
    found = best(np.tile(np.vstack([within, furthest(U - 0.5)]), (len(designs), 1, 1)))
    for _ in range(CLIMBS):
        here = found[:, None]
        nudges = NUDGE * np.where(here > 0.5, -1, 1) * np.eye(count)
        near = values(np.concatenate([here, here + nudges], axis=1))
        slope = (near[:, 1:] - near[:, :1]) / nudges.sum(axis=1)
        ends = np.where(slope == 0, found, furthest(slope))[:, None]
        steps = here + STRIDES[:, None] * (ends - here)
        # Levels have no slope, so each range is also tried anywhere, one at a time.
        jumps = np.where(np.diag(~is_random), rng.random((4, count, 1)), here[:, None])
        jumps = jumps[:, :, ~is_random].reshape(len(designs), -1, count)
        on_the_ball = np.where(is_random, furthest(steps), steps)
        found = best(np.concatenate([steps, on_the_ball, jumps], axis=1))
    return found


def at_quantile(
    problem: DesignProblem, value: Evaluate, design: Array, scenario: Array, rng: Generator
) -> Array:
    """The scenario on this one's ray, whose value is passed as seldom as the reliability allows."""
    is_random = problem.is_random

    def values(scores: Array) -> Array:
        scenarios = np.tile(scenario, (len(scores), 1))
        scenarios[:, is_random] = scores
        return value(problem.points(design, scenarios))

    z = scenario[is_random]
    wide = np.sqrt(1 + problem.index**2 / len(z))
    spreads = np.array([1, wide])
    proposal = Proposal(np.array([z, 0 * z]), spreads, spreads, np.array([0.5, 0.5]))
    Z, weights = proposal.sample(SAMPLE, rng)
    order = (found := values(Z)).argsort()[::-1]
    allowed = SAMPLING_ALLOWANCE * (1 - problem.reliability)
    quantile = np.interp(allowed, weights[order].cumsum() - weights[order] / 2, found[order])
    rising = np.maximum.accumulate(values(ALONG_THE_RAY[:, None] * z))
    rising, first = np.unique(rising, return_index=True)
    return np.where(is_random, np.interp(quantile, rising, ALONG_THE_RAY[first]), 1) * scenario


def for_a_mean(problem: DesignProblem, pairs: int = FEWEST_FOR_A_MEAN) -> Array:
    """Steps in the scores, whose first three moments are exact."""
    if not (dim := int(problem.is_random.sum())):
        return np.zeros((1, len(problem.scatter)))
    Z = normal_points(1 << (max(pairs, dim + 1) - 1).bit_length(), dim, np.random.default_rng(0))
    Z = np.linalg.solve(np.linalg.cholesky(Z.T @ Z / len(Z)), Z.T).T
    steps = np.zeros((2 * len(Z), len(problem.scatter)))
    steps[:, problem.is_random] = np.vstack([Z, -Z])
    return steps
