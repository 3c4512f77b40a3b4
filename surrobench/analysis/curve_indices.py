"""Sobol indices of a curve: at each of its points, and pooled.

A pooled index is Σₜ Vᵢ(t) / Σₜ V(t), the generalised index of Gamboa and others (2014).
"""

import numpy as np

from surrobench.analysis.pickfreeze import calls_per_point, swapped_points, variance_sums
from surrobench.analysis.replicates import REPLICATES, power_of_two_below
from surrobench.analysis.sobol import Index, label
from surrobench.arrays import Array, batches
from surrobench.errors import check_whole
from surrobench.inputs import Inputs
from surrobench.validation.cross_validation import CrossValidation, Predicts

SAMPLES = 2**11
NO_VARIANCE = 1e-20  # of the greatest; such a point is the same in every run, but for rounding
DEVIATIONS = 2.2  # Student's, for the ten to sixteen values behind each standard error


def curve_indices(
    model: Predicts,
    validation: CrossValidation,
    inputs: Inputs,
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
    d, size = len(inputs), power_of_two_below((2 * samples - 1) // REPLICATES)
    streams = np.random.default_rng(seed).spawn(REPLICATES)
    blocks = [qmc.Sobol(2 * d, rng=stream).random(size) for stream in streams]

    def tally(model: Predicts, U: Array) -> Array:
        sums = np.zeros(1)
        for part in batches(len(U), calls_per_point(d) * max(validation.runs.y.shape[1], d)):
            X = swapped_points(U[part], inputs)
            curves = model.predict(X.reshape(-1, d)).T.reshape(-1, *X.shape[:-1])
            sums = sums + variance_sums(curves, second_order)
        return np.vstack([sums.sum(axis=0), sums])

    each = np.array([tally(model, U) for U in blocks])
    value = _ratios(each.sum(axis=0))
    low = high = value * np.nan
    if validation.is_possible:
        refitted = np.array([_ratios(tally(refit, blocks[0])) for refit in validation.refits()])
        of_sampling = np.var([*map(_ratios, each)], axis=0) / (REPLICATES - 1)
        reach = DEVIATIONS * np.sqrt(of_sampling + (len(refitted) - 1) * refitted.var(axis=0))
        left = _unexplained(validation)[:, None]
        low = np.clip(value * (1 - left) - reach, np.minimum(value, 0), value)
        high = np.clip(value * (1 - left) + left + reach, value, np.maximum(value, 1))
    pooled, *points = np.stack([value, low, high], axis=1)
    along = [label(d, False, *own[:, np.r_[:d, -d:0]]) for own in points]
    return [label(d, second_order, *pooled), *along]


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
