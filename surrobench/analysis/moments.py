"""The mean, the deviation and the quantiles of an output whose inputs scatter, with 95% intervals.

Quasi-random points give the model's own statistics. Each draw of the model's error, added to it at
a few of those points, shows how far the truth's may lie from them.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtrit
from scipy.stats import qmc

from surrobench.analysis.blackbox import evaluator
from surrobench.analysis.intervals import WELL_OUTSIDE, model_errors
from surrobench.analysis.remoteness import RemoteErrors
from surrobench.arrays import Array, range_of
from surrobench.inputs import Inputs
from surrobench.metrics import extrapolation
from surrobench.models.protocols import HasStd
from surrobench.validation.cross_validation import CrossValidation, Predicts

QUANTILES = {"q01": 0.01, "q05": 0.05, "q50": 0.5, "q95": 0.95, "q99": 0.99}
STATISTICS = ("mean", "std", *QUANTILES)
DRAWN_SHARES = ndtr(np.linspace(-3.1, 3.1, 32))  # for a figure, from about 0.1% to 99.9%
SHARES = np.r_[[*QUANTILES.values()], DRAWN_SHARES]
HELD = 0.95
HELD_OF_SAMPLING = 0.995  # A few scramblings have skewed errors, and are stopped when they agree.
SCRAMBLINGS, FIRST_POINTS, MOST_POINTS = 8, 2**10, 2**14  # the points are those of each
HALF_A_CELL = 2.0**-31  # SciPy's Sobol points are multiples of 2⁻³⁰, and 0 has no normal score.
# More points are drawn until their error is this share of the model's, or of the output's std.
OF_THE_MODELS_ERROR, OF_THE_DEVIATION = 0.4, 0.02
PROBES, DRAWS, NOISE_PROBES = 384, 400, 32
# However well a model fits, the solver may yield or make contact where no run has been. Its slope
# may then change by so many deviations of the runs' outputs for each range of an input.
BEND = 1.5
SETTLING_RUNS = 3
BINS = 48


class Moments(NamedTuple):
    """Each row of `statistics` and `quantiles` is a value with its low and its high end."""

    statistics: Array  # a row for each of STATISTICS
    quantiles: Array  # a row for each of DRAWN_SHARES
    histogram: tuple[Array, Array]  # densities, and the edges of their bins
    settling: Array  # the points at which runs would narrow the intervals most
    noise: float  # the deviation of a run from the model's smooth trend


def moments_of(
    model: Predicts, validation: CrossValidation | None, concepts: Sequence[Inputs], seed: int = 0
) -> list[Moments]:
    """One for each concept. The intervals are NaN where the model could not be validated."""
    errors = _error_draws(model, validation, seed)
    return [_moments(model, errors, inputs, seed) for inputs in concepts]


def scattered(inputs: Inputs, seed: int) -> Iterator[Array]:
    """Points (SCRAMBLINGS, n, d). Each lot after the first doubles their number."""
    engines = [
        qmc.Sobol(len(inputs), rng=s) for s in np.random.default_rng(seed).spawn(SCRAMBLINGS)
    ]
    while (count := engines[0].num_generated) < MOST_POINTS:
        U = np.stack([engine.random(count or FIRST_POINTS) for engine in engines])
        yield inputs.from_unit(U + HALF_A_CELL)


ErrorDraws = Callable[[Array, Array], Array]  # points (p, d), predictions -> errors (p, DRAWS)


def _error_draws(
    model: Predicts, validation: CrossValidation | None, seed: int
) -> ErrorDraws | None:
    near = model_errors(model, validation, DRAWS, seed)
    if near is None or validation is None:
        return None
    remote, runs = RemoteErrors(validation, DRAWS, seed), validation.runs
    box = range_of(runs.all_X)
    varying = box[:, 0] < box[:, 1]
    bends = BEND * runs.y.std() * np.r_[0, np.random.default_rng(seed).standard_normal(DRAWS - 1)]

    def errors(X: Array, y: Array) -> Array:
        outside = np.maximum(extrapolation(X[:, varying], box[varying]) - WELL_OUTSIDE, 0)
        return (near(X[None]) + remote(X[None], y[None]))[0] + np.outer(outside, bends)

    return errors


def _moments(model: Predicts, errors: ErrorDraws | None, inputs: Inputs, seed: int) -> Moments:
    y, listed = np.empty((0, SCRAMBLINGS)), slice(len(STATISTICS))
    for lot, X in enumerate(scattered(inputs, seed)):
        points = X.reshape(-1, len(inputs))
        y = np.vstack([y, (predicted := evaluator(model)(points)).reshape(SCRAMBLINGS, -1).T])
        if not lot:
            of_model, settling = _models_error(errors, points, predicted)
            noise, of_noise = _noise(model, points, predicted, seed)
        each = _statistics(y)
        of_sampling = each.std(axis=1, ddof=1) / np.sqrt(SCRAMBLINGS)
        of_sampling *= stdtrit(SCRAMBLINGS - 1, (1 + HELD_OF_SAMPLING) / 2)
        enough = np.fmax(OF_THE_MODELS_ERROR * of_model, OF_THE_DEVIATION * y.std())
        if (of_sampling <= enough)[listed].all():
            break
    value, reach = _statistics(y.reshape(-1, 1))[:, 0], np.hypot(of_model, of_sampling)
    rows = np.column_stack([value, value - reach, value + reach])
    rows[:, 1:] += np.column_stack([np.minimum(of_noise, 0), np.maximum(of_noise, 0)])
    rows[1, 1] = np.maximum(rows[1, 1], 0)
    # No quantile lies below an earlier one.
    rising = 2 + np.argsort(SHARES)
    rows[rising, 1] = np.maximum.accumulate(rows[rising, 1])
    rows[rising[::-1], 2] = np.minimum.accumulate(rows[rising[::-1], 2])
    quantiles = rows[len(STATISTICS) :]
    histogram = _histogram(y, *quantiles[[0, -1], 0])
    return Moments(rows[listed], quantiles, histogram, settling, noise)


def _models_error(errors: ErrorDraws | None, X: Array, y: Array) -> tuple[Array, Array]:
    """How far each statistic may be off, and the runs that would tell most.

    The probes stand for slices of the output's distribution, which are thinner in its tails.
    """
    if errors is None:
        return np.full(2 + len(SHARES), np.nan), X[:0]
    edges = (1 - np.cos(np.linspace(0, np.pi, PROBES + 1))) / 2
    probes = np.argsort(y)[((edges[:-1] + edges[1:]) / 2 * len(y)).astype(int)]
    drawn = errors(X[probes], y[probes])
    each = _statistics(y[probes, None] + drawn, np.diff(edges))
    # Draw 0 is the model itself, so the sampling error of these few points cancels.
    shifts = each - each[:, :1]
    best = _most_telling(drawn, shifts[: len(STATISTICS)])
    # An error may as well have been added to the truth as taken from it, so both sides get it.
    return np.quantile(abs(shifts), HELD, axis=1), X[probes[best]]


def _noise(model: Predicts, X: Array, y: Array, seed: int) -> tuple[float, Array]:
    """Its deviation, and what it adds to each statistic; it may be a shape that the runs missed."""
    some, noise = X[:NOISE_PROBES], 0.0
    if isinstance(model, HasStd):
        noise = np.sqrt(np.mean(model.std(some) ** 2 - model.std(some, False) ** 2).clip(0))
    noisy = y + noise * np.random.default_rng(seed).standard_normal(len(y))
    return noise, np.diff(_statistics(np.column_stack([y, noisy])))[:, 0]


def _statistics(y: Array, weights: Array | None = None) -> Array:
    """Of each column of y: the mean, the deviation, and the quantiles at SHARES."""
    mean = y[0] + np.average(y - y[0], axis=0, weights=weights)  # exact for a constant
    deviation = np.sqrt(np.average((y - mean) ** 2, axis=0, weights=weights))
    quantiles = np.quantile(y, SHARES, axis=0, weights=weights, method="inverted_cdf")
    return np.vstack([mean, deviation, quantiles])


def _most_telling(errors: Array, shifts: Array) -> list[int]:
    """In turn, the probe whose error explains most of what is left of the statistics' errors."""
    chosen, least = [], np.finfo(float).eps * np.linalg.norm(errors) + np.finfo(float).tiny
    for _ in range(SETTLING_RUNS):
        directions = errors / (np.linalg.norm(errors, axis=1, keepdims=True) + least)
        chosen.append(int(((directions @ shifts.T) ** 2).sum(axis=1).argmax()))
        known = directions[chosen[-1]]
        errors = errors - np.outer(errors @ known, known)
    return list(dict.fromkeys(chosen))


def _histogram(y: Array, low: float, high: float) -> tuple[Array, Array]:
    edges = np.unique(np.linspace(low, high, BINS + 1))
    if len(edges) <= BINS:  # The output hardly varies.
        return np.empty(0), edges[:1]
    return np.histogram(y, edges)[0] / y.size / np.diff(edges), edges
