"""A Gaussian process that starts out as a plane, and bends only as far as the runs show.

    k(x, x′) = constant + Σᵢ aᵢ xᵢ x′ᵢ + Σᵢ bᵢ Σₖ ρᵏ⁻² Pₖ(xᵢ) Pₖ(x′ᵢ) + c · Matérn(r) + noise

for x in [−1, 1], Legendre polynomials Pₖ of the degrees 2 to 5, and r² = Σᵢ sᵢ (xᵢ − x′ᵢ)².
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from surrobench.arrays import Array

DEGREE = 5
CONSTANT = 10.0  # a variance that leaves a standardised output's level free
JITTER = 1e-12  # of the diagonal
MOST_STEPS, PRECISION = 40, 1e-4  # of a hundred in deviance
LARGEST = 25.0  # of a parameter's logarithm, either way


class Prior(NamedTuple):
    """Of a parameter's logarithm."""

    mean: float
    shared: float  # the deviation of a level that all inputs share
    own: float = 0.0  # that of each input about it


# a, b and s; then ρ, c and the noise, which is so unlikely that a kink seldom passes for it
SLOPE, CURVE, SCALE = Prior(0, 1.5, 2.5), Prior(-3, 4, 2.5), Prior(-0.5, 1.5, 1.3)
DECAY, ROUGH, NOISE = Prior(-1.5, 1.5), Prior(-1, 4), Prior(-22, 5)
FLAT = -2.5  # a start, in prior deviations of both kinds of bending, that is nearly a plane
NOISY = 3.0  # a start, in those of the noise


class Kernel:
    """`scores` are the parameters, each in its prior's deviations."""

    def __init__(self, scores: Array) -> None:
        self.scores, own = scores, scores[6:].reshape(3, -1)
        shared = [x.mean + x.shared * z for x, z in zip(_priors(), scores, strict=False)]
        each = [shared[at] + x.own * own[at] for at, x in enumerate(_priors()[:3])]
        slopes, curves, scales = np.exp(np.clip(each, -LARGEST, LARGEST))
        decay, self.rough, self.noise = np.exp(np.clip(shared[3:], -LARGEST, LARGEST))
        self.variances = np.r_[slopes, np.outer(decay ** np.arange(DEGREE - 1), curves).ravel()]
        self.stretch = np.sqrt(5 * scales * 2 / len(scales))

    def __call__(self, A: Array, B: Array, terms_a: Array, terms_b: Array) -> tuple[Array, Array]:
        """With √5 r."""
        r = cdist(A * self.stretch, B * self.stretch)
        matern = self.rough * (1 + r + r * r / 3) * np.exp(-r)
        return CONSTANT + (terms_a * self.variances) @ terms_b.T + matern, r


def _priors() -> tuple[Prior, ...]:
    return SLOPE, CURVE, SCALE, DECAY, ROUGH, NOISE


def terms_of(X: Array) -> Array:
    """By degree, and then by input. Well beyond the box they level off."""
    lower = np.ones_like(X)
    found, held = [X], np.clip(X, -1.2, 1.2)
    last = held
    for k in range(1, DEGREE):
        lower, last = last, ((2 * k + 1) * held * last - k * lower) / (k + 1)
        found.append(last)
    return np.hstack(found)


def start(dim: int, bending: float = 0.0, noise: float = 0.0) -> Array:
    return np.r_[0, bending, 0, 0, bending, noise, np.zeros(3 * dim)]


class Sample(NamedTuple):
    """The runs, with a column of `values` for each scale on which the output may be modelled."""

    X: Array
    terms: Array
    values: Array  # standardised
    costs: Array  # of each scale, in deviance: its Jacobian and its prior


class Process:
    """On a sample's likeliest column. `cost` is −2 log posterior, but for a constant."""

    def __init__(self, sample: Sample, scores: Array) -> None:
        self.sample, self.kernel, n = sample, Kernel(scores), len(sample.X)
        K, self._r = self.kernel(sample.X, sample.X, sample.terms, sample.terms)
        K.flat[:: n + 1] += self.kernel.noise + JITTER * K.diagonal()
        factor, failed = lapack.dpotrf(K, lower=True)
        while failed:  # Rounding has spoilt it.
            K.flat[:: n + 1] *= 1 + 1e3 * JITTER
            factor, failed = lapack.dpotrf(K, lower=True)
        self.whitening = lapack.dtrtri(factor, lower=True)[0]
        white = self.whitening @ sample.values
        variances = np.maximum((white**2).sum(axis=0) / (n - 1), 1e-300)
        deviances = (n - 1) * np.log(variances) + sample.costs
        self.column = at = int(deviances.argmin())
        self.variance, self.weights = variances[at], white[:, at] @ self.whitening
        self.cost = float(deviances[at] + 2 * np.log(factor.diagonal()).sum() + scores @ scores)

    def predict(self, X: Array, is_doubted: bool) -> tuple[Array, Array]:
        kernel, terms = self.kernel, terms_of(X)
        between = kernel(X, self.sample.X, terms, self.sample.terms)[0]
        if not is_doubted:
            return between @ self.weights, X[:0]
        prior = CONSTANT + kernel.rough + terms**2 @ kernel.variances
        left = prior - ((between @ self.whitening.T) ** 2).sum(axis=1)
        return between @ self.weights, np.sqrt(self.variance * np.maximum(left, JITTER * prior))

    def gradient(self) -> Array:
        """Σ W ∘ ∂K, with W = K⁻¹ − α αᵀ / variance."""
        kernel, (X, terms, *_), r = self.kernel, self.sample, self._r
        W = self.whitening.T @ self.whitening - np.outer(self.weights, self.weights) / self.variance
        by_term = (kernel.variances * ((W @ terms) * terms).sum(axis=0)).reshape(DEGREE, -1)
        faded = kernel.rough * W * np.exp(-r)
        S, V = faded * (1 + r), X * kernel.stretch
        by_scale = ((S @ V) * V).sum(axis=0) / 3 - S.sum(axis=0) @ V**2 / 3
        own = np.array([by_term[0], by_term[1:].sum(axis=0), by_scale])
        decay, rough = np.arange(DEGREE - 1) @ by_term[1:].sum(axis=1), S + faded * r * r / 3
        shared = np.r_[own.sum(axis=1), decay, rough.sum(), kernel.noise * W.trace()]
        _, of_shared, of_own = np.transpose(_priors())
        return np.r_[of_shared * shared, (of_own[:3, None] * own).ravel()] + 2 * kernel.scores


def tuned(process: Process) -> Process:
    best = process

    def cost(scores: Array) -> tuple[float, Array]:
        nonlocal best
        trial = Process(process.sample, scores.copy())
        best = min(best, trial, key=lambda x: x.cost)
        return trial.cost + 100 - process.cost, trial.gradient()

    options = {"maxfun": MOST_STEPS, "ftol": PRECISION}
    minimize(cost, process.kernel.scores, jac=True, method="L-BFGS-B", options=options)
    return best
