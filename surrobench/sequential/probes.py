"""Runs chosen without the model: the first design, and probes of directions not yet visited.

A model cannot know of a way to fail that no run has come near. A region that holds much of the
probability reaches within some radius of the origin of standard normal space, so a run must have
gone about so far in its direction before it is ruled out.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from surrobench.analysis.rare import directions
from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.inputs.scores import Scores
from surrobench.sequential.record import Record

FIRST_RADIUS = 3.0  # of the first design: about where failures are usually sought
FIRST_SPREAD = 1.25  # or the deviation of each of its scores, if that takes it further
DIRECTIONS, CANDIDATES = 1024, 256
FAR_ENOUGH = 0.85  # of the radius, along a direction; in a plane, a probe then covers 64°
LEAST_GAIN = 0.03  # the share of all directions that a probe must be the first to cover


def first_design(dim: int, count: int, rng: Generator) -> Array:
    """Scores: the origin, the corners of a regular simplex turned at random, and then any."""
    turned = np.linalg.qr(np.c_[np.ones(dim + 1), rng.standard_normal((dim + 1, dim))])[0]
    simplex = np.sqrt(dim + 1) * turned[:, 1:]
    further = rng.standard_normal((count, dim)) / 2
    spread = max(FIRST_RADIUS / np.sqrt(dim), FIRST_SPREAD)
    return spread * np.vstack([np.zeros(dim), simplex, further])[:count]


def probes(
    balls: Sequence[tuple[Inputs, float]],
    record: Record,
    count: int,
    is_safe: Callable[[Array], Array] = lambda X: np.full(len(X), True),
) -> Array:
    """Up to `count` points that cover most of the directions which are unseen, and taken as safe.

    `balls` gives each concept with its radius. With many inputs a probe lies beyond the radius,
    though in no single input, and so covers about a tenth of all directions however many they are.
    """
    found = record.runs.X[:0]
    for inputs, radius in balls:
        if len(found) == count:
            break
        scores, rng = Scores(inputs), np.random.default_rng(record.seed)
        ways = directions(DIRECTIONS, scores.dim, rng)
        Z = max(1, np.sqrt(scores.dim / 2)) * directions(CANDIDATES, scores.dim, rng)
        X, seen = scores.points(radius * np.clip(Z, -1, 1)), np.vstack([record.runs.X, found])
        covers, covered = (
            scores.of(points) @ ways.T >= FAR_ENOUGH * radius
            for points in (X, seen[scores.holds(seen)])
        )
        covers &= (is_safe(X) & (record.worth(X) > 0))[:, None]
        covers &= is_safe(scores.points(radius * ways)) & ~covered.any(axis=0)
        while len(found) < count and (gains := covers.mean(axis=1)).max() >= LEAST_GAIN:
            found = np.vstack([found, X[gains.argmax()]])
            covers &= ~covers[gains.argmax()]
    return found
