"""Sobol indices or Shapley effects of a curve: at each of its points, and pooled.

A pooled index is Σₜ Vᵢ(t) / Σₜ V(t), the generalised index of Gamboa and others (2014).
"""

import numpy as np

from surrobench.analysis.replicates import REPLICATES, power_of_two_below
from surrobench.analysis.shapley import Chains
from surrobench.analysis.sobol import DEVIATIONS, Index, Scheme, error_of_rows, label, scheme_of
from surrobench.arrays import Array, batches
from surrobench.errors import check_whole
from surrobench.inputs import Inputs
from surrobench.validation.cross_validation import CrossValidation, Predicts

SAMPLES = 2**11
NO_VARIANCE = 1e-20  # of the greatest; such a point is the same in every run, but for rounding


def curve_indices(
    model: Predicts,
    validation: CrossValidation,
    varying: Inputs | Chains,
    second_order: bool,
    seed: int,
    samples: int | None,
) -> list[list[Index]]:
    """Those of the whole curve, and then those of each point, which have no pairs.

    An interval covers the error of sampling, and that of the model by a jackknife over the folds.
    It is then stretched for the share of the variance that held-out runs leave unexplained, which
    might belong to any input.
    """
    from scipy.stats import qmc

    check_whole("samples", samples := SAMPLES if samples is None else samples, 1)
    scheme = scheme_of(varying, second_order)
    d, size = len(scheme.inputs), power_of_two_below((2 * samples - 1) // REPLICATES)
    streams = np.random.default_rng(seed).spawn(REPLICATES)
    blocks = [qmc.Sobol(scheme.dim, rng=stream).random(size) for stream in streams]

    def tally(model: Predicts, U: Array, scheme: Scheme = scheme) -> Array:
        sums = np.zeros(1)
        for part in batches(len(U), scheme.calls * max(validation.runs.y.shape[1], d)):
            X = scheme.points(U[part])
            curves = model.predict(X.reshape(-1, d)).T.reshape(-1, *X.shape[:-1])
            sums = sums + scheme.sums(U[part], curves)
        return np.vstack([sums.sum(axis=0), sums])

    each = np.array([tally(model, U) for U in blocks])
    value = _ratios(each.sum(axis=0))
    low = high = value * np.nan
    if validation.is_possible:
        refitted = np.array([_ratios(tally(refit, blocks[0])) for refit in validation.refits()])
        of_sampling = np.var([*map(_ratios, each)], axis=0) / (REPLICATES - 1)
        of_rows = error_of_rows(scheme, lambda half, U: _ratios(tally(model, U, half)), seed) ** 2
        of_model = (len(refitted) - 1) * refitted.var(axis=0)
        reach = DEVIATIONS * np.sqrt(of_sampling + of_rows + of_model)
        left = _unexplained(validation)[:, None]
        low = np.clip(value * (1 - left) - reach, np.minimum(value, 0), value)
        high = np.clip(value * (1 - left) + left + reach, value, np.maximum(value, 1))
    pooled, *points = np.stack([value, low, high], axis=1)
    singles = [at for at, (_, inputs) in enumerate(scheme.names) if len(inputs) == 1]
    names = [scheme.names[at] for at in singles]
    return [label(scheme.names, *pooled), *(label(names, *own[:, singles]) for own in points)]


def _ratios(sums: Array) -> Array:
    variance = sums[:, :1]
    return sums[:, 1:] / np.where(variance > NO_VARIANCE * variance[0], variance, np.nan)


def _unexplained(validation: CrossValidation) -> Array:
    """Pooled, and at each point."""
    misses, variance = (
        np.nanmean(validation.residuals**2, axis=0),
        np.nanvar(validation.runs.y, axis=0),
    )
    misses, variance = np.r_[misses.sum(), misses], np.r_[variance.sum(), variance]
    return np.divide(misses, variance, out=np.ones_like(misses), where=variance > misses)
