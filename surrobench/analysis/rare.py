"""Samples of rare events in standard normal space.

Subset simulation (Au and Beck, 2001) finds the regions where a margin is negative. Importance
sampling then draws from unit normals about the middles of those regions.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist
from scipy.special import ndtri
from scipy.stats import qmc

from surrobench.arrays import Array, Evaluate
from surrobench.inputs.copula import EDGE

RAREST = 1e-11  # the search ends here, far enough below the 1e-8 that is promised
SURVIVING = 1 / 6  # of the particles, from one level to the next
MOVES = 3  # of each particle at each level
GOOD_ACCEPTANCE = 0.4
CENTRES, CLUSTERING_STEPS = 8, 5  # for one event
ACROSS = 1.5, 0.5, 1.0  # a spread across the limit is so many times its region's, within these ends
LARGEST_EXPONENT = 600  # short of overflow
WIDE_SHARE = 1 / 8  # of the sample, about the origin, for any region that the search lost


def descend(margin: Evaluate, dim: int, rng: Generator, particles: int) -> Array:
    """Points that are normal given a negative margin, or as near to one as RAREST allows."""
    Z = rng.standard_normal((particles, dim))
    values, probability, step = margin(Z), 1.0, 0.6
    while probability > RAREST:
        level = np.quantile(values, SURVIVING, method="lower")
        if level < 0:
            return Z[values < 0]
        # On a plateau, as trees and levels have, only the points below it lead anywhere.
        is_plateau = (values == level).mean() > 0.5 and (values < level).any()
        level = values[values < level].max() if is_plateau else level
        kept = np.flatnonzero(values <= level)
        probability *= min(len(kept) / particles, 0.5)
        Z, values = Z[chosen := np.resize(kept, particles)], values[chosen]
        for _ in range(MOVES):  # preconditioned Crank-Nicolson, which keeps the normal law
            proposed = np.sqrt(1 - step**2) * Z + step * rng.standard_normal(Z.shape)
            is_taken = (found := margin(proposed)) <= level
            Z[is_taken], values[is_taken] = proposed[is_taken], found[is_taken]
            step = min(step * np.exp(is_taken.mean() - GOOD_ACCEPTANCE), 1.0)
    return Z[values < 0] if (values < 0).any() else Z


def clusters(Z: Array, rng: Generator) -> list[Array]:
    """By k-means from starts far apart, which spares small regions."""
    centres = Z[[rng.integers(len(Z))]]
    for _ in range(CENTRES - 1):
        centres = np.vstack([centres, Z[cdist(Z, centres).min(axis=1).argmax()]])
    for _ in range(CLUSTERING_STEPS):
        nearest = cdist(Z, centres).argmin(axis=1)
        found = [Z[nearest == label] for label in np.unique(nearest)]
        centres = np.array([points.mean(axis=0) for points in found])
    return found


@dataclass(frozen=True)
class Proposal:
    """A mixture of normals, each with one deviation towards its centre and another around that."""

    centres: Array
    towards: Array
    around: Array
    shares: Array

    @classmethod
    def about(cls, events: list[tuple[Array, float]], rng: Generator) -> Self:
        """Each event is given by points in it, and by its share of the sample."""
        parts, total = [], sum(share for _, share in events) / (1 - WIDE_SHARE)
        for Z, share in events:
            for points in clusters(Z, rng):
                depths = points @ _unit(centre := points.mean(axis=0))
                towards = np.clip(ACROSS[0] * depths.std(), *ACROSS[1:])
                parts.append((centre, towards, 1.0, share / total * len(points) / len(Z)))
        wide = np.sqrt(1 + max(np.mean(centre**2) for centre, *_ in parts))
        parts.append((0 * centre, wide, wide, WIDE_SHARE))
        return cls(*map(np.array, zip(*parts, strict=True)))

    def sample(self, count: int, rng: Generator) -> tuple[Array, Array]:
        """Quasi-random points and their weights, whose sum over an event is its probability."""
        dim, axes = self.centres.shape[1], _unit(self.centres)
        sizes = np.diff(np.round(count * np.r_[0, self.shares.cumsum()])).astype(int)
        part = np.repeat(np.arange(len(sizes)), sizes)
        steps = normal_points(count, dim, rng)
        steps[:, 0] *= self.towards[part]
        steps[:, 1:] *= self.around[part, None]
        # A reflection turns the first and evenest coordinate towards the centre, across the limit.
        mirror = _unit(axes - np.eye(dim)[0])[part]
        Z = self.centres[part] + steps - 2 * mirror * (mirror * steps).sum(axis=1, keepdims=True)

        along = (Z @ axes.T - np.linalg.norm(self.centres, axis=1)) ** 2 * axes.any(axis=1)
        aside = cdist(Z, self.centres, "sqeuclidean") - along
        exponents = (Z**2).sum(axis=1)[:, None] - along / self.towards**2 - aside / self.around**2
        heights = sizes / self.towards / self.around ** (dim - 1)
        return Z, 1 / (np.exp(np.minimum(exponents / 2, LARGEST_EXPONENT)) @ heights)


def normal_points(count: int, dim: int, rng: Generator) -> Array:
    """Quasi-random, for a count that is a power of 2."""
    return ndtri(np.clip(qmc.Sobol(dim, rng=rng).random(count), EDGE, 1 - EDGE))


def directions(count: int, dim: int, rng: Generator) -> Array:
    return _unit(rng.standard_normal((count, dim)))


def _unit(vectors: Array) -> Array:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)
