"""Errors of predictions. NaN stands for "undefined"."""

import math

import numpy as np

from surrobench.arrays import Array

ROUNDING = 8 * np.finfo(float).eps


def is_constant(values: Array) -> Array:
    """Whether each column varies by no more than its own rounding error."""
    low, high = values.min(axis=0), values.max(axis=0)
    return high - low <= ROUNDING * np.maximum(np.abs(low), np.abs(high))


def spread(values: Array) -> float:
    """The standard deviation that errors are divided by; undefined for a constant.

    For curves, a row each, it is that about their mean curve.
    """
    if values.ndim == 2:
        values = values[:, np.isfinite(values).any(axis=0)]
        ends = np.array([np.nanmin(values, axis=0), np.nanmax(values, axis=0)])
        return math.nan if is_constant(ends).all() else rms(values - np.nanmean(values, axis=0))
    return math.nan if is_constant(values) else rms(values - values.mean())


def known(values: Array) -> Array:
    """Numbers as they are; of curves, the values at the points that each reaches."""
    return values if values.ndim == 1 else values[~np.isnan(values)]


def rms(values: Array) -> float:
    """sqrt(mean(values²)), without overflow or underflow in the squares."""
    values = known(values)
    largest = float(np.abs(values).max())
    if largest == 0:
        return 0.0
    scaled = values / largest
    return largest * math.sqrt(scaled @ scaled / len(values))


def errors(truth: Array, predicted: Array) -> dict[str, float]:
    """RMSE; NRMSE = RMSE / std(truth); NMAX = max |error| / std(truth); R² = 1 − NRMSE²."""
    residuals = known(predicted - truth)
    rmse, scale = rms(residuals), spread(truth)
    nrmse = rmse / scale
    nmax = float(np.abs(residuals).max()) / scale
    return {"rmse": rmse, "nrmse": nrmse, "nmax": nmax, "r2": 1 - nrmse * nrmse}


def extrapolation(X: Array, box: Array) -> Array:
    """How far each row lies outside the box, as a share of its width along the worst input."""
    low, high = box.T
    beyond = np.maximum(np.maximum(low - X, X - high), 0.0)
    with np.errstate(divide="ignore"):
        return np.divide(beyond, high - low, out=np.zeros_like(beyond), where=beyond > 0).max(
            axis=1
        )
