"""A coarse simulator's predictor, and a Gaussian process for how the fine one differs from it."""

from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array, batches
from surrobench.predictors.fusion import Part
from surrobench.predictors.scaling import Scaling


@dataclass(frozen=True)
class Traits:
    """Of a point: c, the coarse prediction, standardised; g, its changes over `steps`; and u."""

    coarse: Part  # of numbers
    scaling: Scaling
    steps: Array  # (slopes, inputs)
    slope_unit: float

    def __call__(self, X: Array) -> Array:
        """The columns c, g and u − ½."""
        here = self.coarse.predict(X)
        slopes = [(self.coarse.predict(X + step) - here) / self.slope_unit for step in self.steps]
        return np.column_stack(
            [self.scaling.standardise(here), *slopes, self.scaling.to_unit(X) - 0.5]
        )


@dataclass(frozen=True)
class Discrepancy:
    """restore(c + the mean over the draws s of Σᵢ weightₛᵢ kₛ(traits(x), pointᵢ)).

    k is `kernels`. Its parameters are drawn from their posterior, as few runs cannot fix them.
    """

    traits: Traits
    points: Array  # the traits of the fine runs
    variances: Array  # (draws, 6)
    rates: Array  # (draws, unit columns)
    weights: Array  # (draws, runs)
    whitening: Array  # (draws, runs, runs): L⁻¹, with L Lᵀ = k(points, points) + noise
    noise: float  # its variance

    def predict(self, X: Array) -> Array:
        found = []
        for part in batches(len(X), self.weights.size * self.rates.shape[1]):
            P = self.traits(X[part])
            found.append(P[:, 0] + self._each(P)[0].mean(axis=0))
        return self.traits.scaling.restore(np.concatenate([[], *found]))

    def std(self, X: Array, noise: bool = True) -> Array:
        own = (
            self._covariance(P, P).diagonal()
            for P in np.array_split(self.traits(X), 1 + len(X) // 32)
        )
        variance = np.maximum(np.concatenate([*own]), 0) + noise * self.noise
        return np.hypot(
            self.traits.scaling.y_scale * np.sqrt(variance), self.traits.coarse.std(X, False)
        )

    def covariance(self, A: Array, B: Array) -> Array:
        own = self._covariance(self.traits(A), self.traits(B))
        return self.traits.scaling.y_scale**2 * own + self.traits.coarse.covariance(A, B)

    def _each(self, P: Array) -> tuple[Array, Array]:
        """Each draw's prediction, and its covariances with the runs."""
        K = kernels(self.variances, self.rates, P, self.points)
        return np.einsum("sij,sj->si", K, self.weights), K

    def _covariance(self, P: Array, Q: Array) -> Array:
        (p, Kp), (q, Kq) = self._each(P), self._each(Q)
        explained = (Kp @ self.whitening.mT) @ (self.whitening @ Kq.mT)
        within = kernels(self.variances, self.rates, P, Q) - explained
        return within.mean(axis=0) + (p - p.mean(axis=0)).T @ (q - q.mean(axis=0)) / len(p)


def kernels(variances: Array, rates: Array, P: Array, Q: Array) -> Array:
    """For each draw, with Δⱼ = rateⱼ (uⱼ − uⱼ′) over the d unit columns:

    v₀ (1 + c c′) + v₁ 4 u·u′ / d + v₂ mean exp(−d Δⱼ²) + (v₃ + v₄ c c′ + v₅ g·g′) exp(−Σ Δⱼ²)

    So the fine output is the coarse one rescaled, plus a plane, a curve in each input, and a smooth
    rest. The last two terms vary the scale, and shift the inputs, as an error of phase does.
    """
    d, v = rates.shape[1], variances.T[:, :, None, None]
    levels, slopes = np.outer(P[:, 0], Q[:, 0]), P[:, 1:-d] @ Q[:, 1:-d].T
    squares = (P[:, None, -d:] - Q[:, -d:]) ** 2
    additive = np.exp(-d * rates[:, None, None] ** 2 * squares).mean(axis=3)
    smooth = np.exp(-np.moveaxis(squares @ rates.T**2, 2, 0))
    plane = 4 / d * P[:, -d:] @ Q[:, -d:].T
    return (
        v[0] * (1 + levels)
        + v[1] * plane
        + v[2] * additive
        + (v[3] + v[4] * levels + v[5] * slopes) * smooth
    )
