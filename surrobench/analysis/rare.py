"""Samples of rare events in standard normal space.

Subset simulation (Au and Beck, 2001) finds the regions where a margin is negative. Importance
sampling then draws from unit normals about the middles of those regions.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, ndtri
from scipy.stats import qmc

from surrobench.arrays import Array, Evaluate
from surrobench.inputs.copula import EDGE

RAREST = 1e-11  # the search ends here, far enough below the 1e-8 that is promised
PARTICLES, SURVIVORS = 1024, 128
MOVES = 3  # of each particle at each level
GOOD_ACCEPTANCE = 0.4
CENTRES, CLUSTERING_STEPS = 8, 5  # for one event
WIDE_SHARE = 1 / 8  # of the sample, about the origin, for any region that the search lost


def descend(margin: Evaluate, dim: int, rng: Generator, particles: int = PARTICLES) -> Array:
    """Points that are normal given a negative margin, or as near to one as RAREST allows."""
    Z = rng.standard_normal((particles, dim))
    values, probability, step = margin(Z), 1.0, 0.6
    while probability > RAREST:
        level = np.quantile(values, SURVIVORS / PARTICLES, method="lower")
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


def clusters(Z: Array, rng: Generator) -> tuple[Array, Array]:
    """Middles and their shares, by k-means from starts far apart, which spares small regions."""
    centres = Z[[rng.integers(len(Z))]]
    for _ in range(CENTRES - 1):
        centres = np.vstack([centres, Z[cdist(Z, centres).min(axis=1).argmax()]])
    for _ in range(CLUSTERING_STEPS):
        nearest = cdist(Z, centres).argmin(axis=1)
        members = np.unique(nearest)[:, None] == nearest
        centres = members @ Z / members.sum(axis=1, keepdims=True)
    return centres, members.mean(axis=1)


@dataclass(frozen=True)
class Proposal:
    """Σ shareₖ N(centreₖ, spreadₖ² I)"""

    centres: Array
    spreads: Array
    shares: Array

    @classmethod
    def about(cls, events: list[Array], rng: Generator) -> Self:
        """Each event, given by points in it, gets an equal share."""
        centres, shares = map(np.concatenate, zip(*(clusters(Z, rng) for Z in events), strict=True))
        wide = np.sqrt(1 + (centres**2).mean(axis=1).max())
        return cls(
            np.vstack([centres, np.zeros(centres.shape[1])]),
            np.r_[np.ones(len(centres)), wide],
            np.r_[shares / len(events) * (1 - WIDE_SHARE), WIDE_SHARE],
        )

    def sample(self, count: int, rng: Generator) -> tuple[Array, Array]:
        """Quasi-random points and their weights, whose sum over an event is its probability."""
        dim = self.centres.shape[1]
        sizes = np.diff(np.round(count * np.r_[0, self.shares.cumsum()])).astype(int)
        normal = ndtri(np.clip(qmc.Sobol(dim, rng=rng).random(count), EDGE, 1 - EDGE))
        part = np.repeat(np.arange(len(sizes)), sizes)
        # A reflection turns the first and evenest coordinate towards the centre, across the limit.
        mirror = _unit(_unit(self.centres) - np.eye(dim)[0])[part]
        normal -= 2 * mirror * (mirror * normal).sum(axis=1, keepdims=True)
        Z = self.centres[part] + self.spreads[part, None] * normal
        exponents = -cdist(Z, self.centres, "sqeuclidean") / (2 * self.spreads**2)
        density = logsumexp(exponents - dim * np.log(self.spreads), axis=1, b=sizes)
        return Z, np.exp(-(Z**2).sum(axis=1) / 2 - density)


def _unit(vectors: Array) -> Array:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)
