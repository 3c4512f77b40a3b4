"""CMA-ES on many landscapes in step, so that each generation is one call of the model.

The strategy and its constants are those of Hansen's tutorial (arXiv:1604.00772), with negative
weights. A Cholesky factor stands in for the square root of C (Krause, Arbonès and Igel 2016).
"""

from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array
from surrobench.search.landscape import Best, Landscapes, lowest

FIRST_STEP = 0.3  # of the box's width, from its centre
STEP_LIMITS = (1e-14, 1.0)
JITTER = 1e-13  # keeps C positive definite after convergence


def population(dim: int) -> int:
    return 4 + int(3 * np.log(dim))


@dataclass(frozen=True)
class Rates:
    weights: Array
    mass: float  # the variance-effective number of parents
    step: float
    damping: float
    path: float
    rank_one: float
    rank_many: float


def default_rates(n: int) -> Rates:
    size = population(n)
    raw = np.log((size + 1) / 2 / np.arange(1, size + 1))
    good, bad = raw[raw > 0], raw[raw <= 0]
    mass, bad_mass = (part.sum() ** 2 / (part**2).sum() for part in (good, bad))
    one = 2 / ((n + 1.3) ** 2 + mass)
    many = min(1 - one, 2 * (mass - 1.75 + 1 / mass) / ((n + 2) ** 2 + mass))
    negative = min(1 + one / many, 1 + 2 * bad_mass / (mass + 2), (1 - one - many) / (n * many))
    step = (mass + 2) / (n + mass + 5)
    return Rates(
        weights=np.concatenate([good / good.sum(), -negative * bad / bad.sum()]),
        mass=mass,
        step=step,
        damping=1 + 2 * max(0, np.sqrt((mass - 1) / (n + 1)) - 1) + step,
        path=(4 + mass / n) / (n + 4 + 2 * mass / n),
        rank_one=one,
        rank_many=many,
    )


class Strategies:
    """The state of `count` searches in n dimensions."""

    def __init__(self, count: int, n: int) -> None:
        self.rates = default_rates(n)
        self.generation = 0
        self.mean = np.zeros((count, n))
        self.sigma = np.full(count, FIRST_STEP)
        self.C = np.tile(np.eye(n), (count, 1, 1))
        self.step_path = np.zeros((count, n))
        self.path = np.zeros((count, n))

    def directions(self, Z: Array) -> Array:
        """Standard normal draws (size, n) as draws from N(0, C), for every search."""
        return Z @ np.linalg.cholesky(self.C).mT

    def update(self, Z: Array, Y: Array, values: Array) -> None:
        r, n = self.rates, Z.shape[1]
        self.generation += 1
        weights = r.weights[values.argsort(axis=1, kind="stable").argsort(axis=1)]
        parents = np.maximum(weights, 0)[:, None]
        shift, white_shift = (parents @ Y)[:, 0], (parents @ Z)[:, 0]
        self.mean += self.sigma[:, None] * shift

        self.step_path *= 1 - r.step
        self.step_path += np.sqrt(r.step * (2 - r.step) * r.mass) * white_shift
        expected_length = np.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2))
        length = np.linalg.norm(self.step_path, axis=1) / expected_length
        self.sigma *= np.exp(r.step / r.damping * (length - 1))

        steady = length < (1.4 + 2 / (n + 1)) * np.sqrt(1 - (1 - r.step) ** (2 * self.generation))
        renewal = r.path * (2 - r.path)
        self.path *= 1 - r.path
        self.path += np.sqrt(renewal * r.mass) * steady[:, None] * shift
        kept = 1 - r.rank_one * (1 - ~steady * renewal) - r.rank_many * r.weights.sum()
        weights = np.where(weights < 0, weights * n / (Z**2).sum(axis=1), weights)
        self.C *= kept[:, None, None]
        self.C += r.rank_one * self.path[:, :, None] * self.path[:, None]
        self.C += r.rank_many * (Y.mT * weights[:, None]) @ Y
        self._move_scale_to_sigma()

    def _move_scale_to_sigma(self) -> None:
        """Searches run on after converging, and C would underflow."""
        scale = np.sqrt(np.einsum("mii->m", self.C) / self.C.shape[1])
        self.C /= scale[:, None, None] ** 2
        self.C += JITTER * np.eye(self.C.shape[1])
        self.path /= scale[:, None]
        self.sigma = np.clip(self.sigma * scale, *STEP_LIMITS)


def minimise(landscapes: Landscapes, evaluations: int, seed: int) -> Best:
    """Spends exactly `evaluations` on each landscape.

    All searches use the same normal draws, so none depends on which others run beside it.
    """
    count, n = len(landscapes), landscapes.dim
    rng = np.random.default_rng(seed)
    strategies = Strategies(count, n)
    best = Best(np.empty((count, n)), np.full(count, np.inf))
    for left in range(evaluations, 0, -population(n)):
        Z = rng.standard_normal((min(left, population(n)), n))
        Y = strategies.directions(Z)
        U = _fold(strategies.mean[:, None] + strategies.sigma[:, None, None] * Y)
        values = landscapes(U)
        best.offer(np.arange(count), lowest(U, values))
        if left > population(n):
            strategies.update(Z, Y, values)
    return best


def _fold(x: Array) -> Array:
    """The real line onto [0, 1], smoothly, so that an optimum on a bound is a stationary point."""
    return (1 + np.sin(2 * x)) / 2
