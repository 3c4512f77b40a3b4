"""Where the solver fails, for a search that must come close to that edge.

A run fails where a latent Gaussian process is above 0, and now and then anywhere. The process is
mostly a plane in the inputs' logarithms, and is conditioned by expectation propagation (Minka,
2001). Unlike Laplace's method in models/success, that sharpens the edge with each run beside it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.spatial.distance import cdist
from scipy.special import ndtr

from surrobench.arrays import Array
from surrobench.models.guide import View

CONSTANT, BENT, LENGTH = 0.5, 0.05, 1.0  # beside a plane of the variance 1
BLUR = 1e-6  # a variance, which keeps the edge from growing sharper than rounding
SWEEPS, DAMPING = 30, 0.4
RARELY = 0.005  # the share of failures at random, for a solver that is taken to have none
FOR_AN_EDGE = 1.0  # the log odds on that, beforehand


@dataclass(frozen=True)
class Boundary:
    """An outlook on the latent process."""

    view: View
    V: Array
    weights: Array
    whitening: Array
    is_noisy: bool = False

    def __call__(self, X: Array) -> tuple[Array, Array]:
        between = _kernel(V := self.view(X), self.V)
        prior = CONSTANT + BENT + BLUR + 3 * (V**2).mean(axis=1)
        left = prior - ((between @ self.whitening.T) ** 2).sum(axis=1)
        return between @ self.weights, np.sqrt(np.maximum(left, BLUR))

    def mean(self, X: Array) -> Array:
        return _kernel(self.view(X), self.V) @ self.weights

    def link(self, y: Array) -> Array:
        return y

    unlink = link


def _kernel(A: Array, B: Array) -> Array:
    r = cdist(A, B) * np.sqrt(5 * 2 / A.shape[1]) / LENGTH
    return CONSTANT + 3 * A @ B.T / A.shape[1] + BENT * (1 + r + r * r / 3) * np.exp(-r)


def fit_boundary(X: Array, succeeded: Array, view: View) -> Boundary:
    """Failures at random are either rare or common, whichever better predicts each run left out."""
    K = _kernel(V := view(X), V) + BLUR * np.eye(len(X))
    rare, common = _propagated(K, succeeded, None), _propagated(K, succeeded, 1 - succeeded.mean())
    _, whitening, weights = rare if rare[0] + FOR_AN_EDGE > common[0] else common
    return Boundary(view, V, weights, whitening)


def _propagated(K: Array, succeeded: Array, share: float | None) -> tuple[float, Array, Array]:
    """Each run is stood in for by a normal site, with a `precision` and a `pull`, all at once.

    A `share` of failures at random is a first guess, and is learnt on the way.
    """
    precision, pull, accidents = np.zeros(len(K)), np.zeros(len(K)), share or RARELY
    sign = np.where(succeeded, -1, 1)
    for _ in range(SWEEPS):
        whitening, weights = _conditioned(K, precision, pull)
        variance = np.maximum(K.diagonal() - ((whitening @ K) ** 2).sum(axis=0), BLUR**2)
        # Without the run's own site; then with its true likelihood, floor + (1 − floor) step.
        wide = 1 / np.maximum(1 / variance - precision, 1 / K.diagonal())
        middle = wide * (K @ weights / variance - pull)
        z, floor = sign * middle / np.sqrt(wide), np.where(succeeded, 1e-9, accidents)
        evidence = floor + (1 - floor) * ndtr(z)
        ratio = (1 - floor) * np.exp(-z * z / 2) / np.sqrt(2 * np.pi) / evidence
        mean = middle + sign * np.sqrt(wide) * ratio
        narrow = wide * np.clip(1 - ratio * (z + ratio), 1e-3, 1)
        precision += DAMPING * (1 / narrow - 1 / wide - precision)
        pull += DAMPING * (mean / narrow - middle / wide - pull)
        score = np.log(evidence).sum() + succeeded.sum() * np.log1p(-accidents)
        if share:
            by_chance = (floor * ndtr(-z) / evidence)[~succeeded].sum()
            accidents = max(by_chance / (succeeded.sum() + by_chance + 1), RARELY)
    return score, *_conditioned(K, precision, pull)


def _conditioned(K: Array, precision: Array, pull: Array) -> tuple[Array, Array]:
    """W with WᵀW = (K + 1 / precision)⁻¹, and the weights of the mean."""
    root = np.sqrt(precision)
    factor = cholesky(np.eye(len(K)) + root[:, None] * K * root, lower=True)
    whitening = solve_triangular(factor, np.diag(root), lower=True)
    return whitening, pull - whitening.T @ (whitening @ (K @ pull))
