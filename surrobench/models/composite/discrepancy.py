"""How a few fine runs differ from a model of the coarse ones, averaged over all that they allow."""

import numpy as np
from scipy.special import softmax

from surrobench.arrays import Array
from surrobench.metrics import rms
from surrobench.models.composite.parts import Part
from surrobench.predictors.discrepancy import Discrepancy, Traits, kernels
from surrobench.predictors.scaling import learn_scaling
from surrobench.runs import Runs
from surrobench.validation.labels import some_rows

MOST_RUNS, MOST_COLUMNS = 60, 30  # With more, the sampling is slow.
DRAWS, ROUNDS = 24, 80  # chains, each of which leaves one draw; and their steps
SLOPES = 4  # Each costs one more prediction of the coarse model.
STEP = 0.03  # of an input's range
PROBED_ROWS = 200
# Normal priors, as (mean, deviation), of logarithms. Only the variances' ratios matter.
RESCALING, TERM, NOISE = (2.0, 4.0), (0.0, 2.5), (-7.0, 3.0)
ALL_RATES, EACH_RATE = (0.0, 0.7), (0.0, 0.6)
EVEN_SHARE = 0.5  # of relevance, which all inputs get alike
STRIDES = (0.1, 0.3, 0.7)  # of a step, in prior deviations; the posterior may be narrow or wide
JITTER = 1e-11  # of the diagonal, so that rounding cannot spoil a factorisation


def fit_discrepancy(coarse: Part, coarse_X: Array, runs: Runs) -> Part | None:
    """None where there are too many runs or inputs, or nothing varies.

    The error is infinite if the runs are better predicted without the coarse model.
    """
    probed = np.vstack([coarse_X[some_rows(len(coarse_X), PROBED_ROWS)], runs.X])
    scaling = learn_scaling(probed, coarse.predictor.predict(probed), runs.inputs.categorical)
    d = len(scaling.source)
    if len(runs) > MOST_RUNS or not 0 < d <= MOST_COLUMNS or not scaling.y_scale:
        return None
    lengths = STEP * scaling.width * np.isnan(scaling.level)
    steps = lengths[:, None] * np.eye(probed.shape[1])[scaling.source]
    sizes = Traits(coarse.predictor, scaling, steps, 1.0)(probed)[:, 1:-d].T
    sizes = np.array([*map(rms, sizes)])
    unit = rms(sizes) * np.sqrt(d) or 1.0
    traits = Traits(coarse.predictor, scaling, steps[np.argsort(-sizes)[:SLOPES]], unit)
    P, z = traits(runs.X), scaling.standardise(runs.y)
    record, error = _Posterior(P, z - P[:, 0], (sizes / unit) ** 2).record(traits)
    inputs_alone = np.c_[0 * P[:, :-d], P[:, -d:]]
    blind = _Posterior(inputs_alone, z - z.mean(), np.full(d, 1 / d))
    if blind.record(traits)[1] < error:
        return Part(record, np.inf)
    return Part(record, float(np.hypot(scaling.y_scale * error, coarse.error)))


class _Posterior:
    """A draw is a row of standard normals, which the priors turn into parameters."""

    def __init__(self, P: Array, z: Array, shares: Array) -> None:
        """Inputs with large `shares` in the coarse output are likelier to move the discrepancy."""
        self.P, self.z, self.relevance = P, z, np.sqrt(shares + EVEN_SHARE / len(shares))
        priors = [RESCALING, *[TERM] * 5, NOISE, ALL_RATES, *[EACH_RATE] * len(shares)]
        self.priors = np.transpose(priors)

    def draws(self) -> Array:
        """By Metropolis steps of Crank and Nicolson's kind, under which the prior cancels."""
        rng = np.random.default_rng(0)
        now = rng.standard_normal((4 * DRAWS, self.priors.shape[1]))
        likelihood = self._log_likelihood(now)
        kept = np.argsort(-likelihood)[:DRAWS]
        now, likelihood = now[kept], likelihood[kept]
        for _ in range(ROUNDS):
            stride = rng.choice(STRIDES, (DRAWS, 1))
            tried = np.sqrt(1 - stride**2) * now + stride * rng.standard_normal(now.shape)
            found = self._log_likelihood(tried)
            taken = found - likelihood > -rng.exponential(size=DRAWS)
            now[taken], likelihood[taken] = tried[taken], found[taken]
        return now

    def record(self, traits: Traits) -> tuple[Discrepancy, float]:
        """And its leave-one-out error, for which the draws are reweighted to forget each run."""
        variances, rates, noise, root = self._conditioned(self.draws())
        whitening = np.linalg.inv(root)
        white = whitening @ self.z
        weights, precision = np.einsum("sji,sj->si", whitening, white), (whitening**2).sum(axis=1)
        signal = _squares(white)[:, None] / max(len(self.z) - 2, 1)
        residuals = weights / precision
        forgetting = softmax(
            (residuals**2 * precision / signal + np.log(signal / precision)) / 2, axis=0
        )
        record = Discrepancy(
            traits,
            self.P,
            signal * variances,
            rates,
            weights / signal,
            whitening / np.sqrt(signal[:, None]),
            float(signal[:, 0] @ noise / len(noise)),
        )
        return record, rms((forgetting * residuals).sum(axis=0))

    def _conditioned(self, draws: Array) -> tuple[Array, Array, Array, Array]:
        values = np.exp(self.priors[0] + self.priors[1] * draws)
        variances, noise = values[:, :6], values[:, 6]
        rates = values[:, 7:8] * values[:, 8:] * self.relevance
        C = kernels(variances, rates, self.P, self.P)
        C += np.eye(len(self.z)) * (noise[:, None, None] + JITTER * C)
        return variances, rates, noise, np.linalg.cholesky(C)

    def _log_likelihood(self, draws: Array) -> Array:
        """With the common scale of all variances integrated out."""
        root = self._conditioned(draws)[3]
        squares = _squares(np.linalg.solve(root, self.z))
        log_root = np.log(root.diagonal(axis1=1, axis2=2)).sum(axis=1)
        return np.asarray(-len(self.z) / 2 * np.log(squares) - log_root)


def _squares(white: Array) -> Array:
    return np.asarray((white**2).sum(axis=1) + 1e-100)  # The runs may not differ at all.
