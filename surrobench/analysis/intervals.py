"""95% intervals for the spans and Sobol indices of the function behind a surrogate's table.

Each draw of the surrogate's error, added to the surrogate, is a function that the table allows. The
intervals come from the spans and indices of those functions.
"""

from collections.abc import Callable

import numpy as np

from surrobench.analysis.blackbox import evaluator
from surrobench.analysis.distances import share_outside
from surrobench.analysis.posterior import PosteriorErrors
from surrobench.analysis.remoteness import RemoteErrors
from surrobench.analysis.resampled import ResampledErrors
from surrobench.analysis.shapley import Chains
from surrobench.analysis.sobol import Index, estimate_indices, label, scheme_of
from surrobench.analysis.spans import Extremes, anchored
from surrobench.arrays import Array, batches
from surrobench.inputs import Inputs
from surrobench.metrics import extrapolation, rms
from surrobench.models.protocols import HasCovariance
from surrobench.search.landscape import Uncertain, placed
from surrobench.search.scan import scan_points
from surrobench.validation.cross_validation import CrossValidation, Predicts
from surrobench.validation.families import are_in_families

SPAN_INTERVALS = [f"{of}_{end}" for of in ("minimum", "maximum", "span") for end in ("low", "high")]
TAILS = (0.025, 0.975)
MISSED_AT_MOST = 0.9  # a quantile; held-out errors exceed the model's own, which adds the rest
SPAN_DRAWS, INDEX_DRAWS = 400, 200
CANDIDATES = 32  # places besides the corners and the model's extremes where a draw may peak
WELL_OUTSIDE = 0.1  # of an input's range; a design's own rows come nearer to its box
INDEX_SAMPLES, DRAW_SAMPLES, ANCHORS = 2**12, 2**8, 2**8

Errors = Callable[[Array], Array]  # points (blocks, p, d) -> errors (blocks, p, draws)


def span_intervals(
    model: Predicts,
    validation: CrossValidation | None,
    rows: Array,
    uncertain: Uncertain,
    extremes: Extremes,
    seed: int = 0,
) -> dict[str, Array]:
    """The columns SPAN_INTERVALS, by concept, for a model and its own extremes.

    They are NaN where the model could not be validated.
    """
    errors = model_errors(model, validation, SPAN_DRAWS, seed)
    estimates = np.array([extremes.minimum, extremes.maximum, extremes.span])
    low, high = np.full((2, *estimates.shape), np.nan)
    if errors is not None and validation is not None:
        in_families = are_in_families(validation.runs)
        box = Inputs.of_columns(validation.runs.X).bounds
        remote = RemoteErrors(validation, SPAN_DRAWS, seed)
        places = scan_points(len(uncertain), CANDIDATES, seed)
        places, rows = np.vstack([places[:2], places]), anchored(rows, uncertain)
        _, first, same = np.unique(rows, axis=0, return_index=True, return_inverse=True)
        distinct = np.sort(first)
        for run in batches(len(distinct), len(places) * max(SPAN_DRAWS, rows.shape[1])):
            part = distinct[run]
            points = placed(rows[part], uncertain, places)
            points[:, 0, [*uncertain]] = extremes.at_min[part]
            points[:, 1, [*uncertain]] = extremes.at_max[part]
            values = _draws(model, errors, points)
            values += remote(points, values[..., 0])
            outside = np.maximum(*(extrapolation(points[:, end], box) for end in (0, 1)))
            is_unsure = in_families | (outside > WELL_OUTSIDE)
            low[:, part], high[:, part] = _extreme_quantiles(values, is_unsure)
        low, high = low[:, first[same.ravel()]], high[:, first[same.ravel()]]
    ends = np.stack([np.minimum(low, estimates), np.maximum(high, estimates)], axis=1)
    return dict(zip(SPAN_INTERVALS, ends.reshape(len(SPAN_INTERVALS), -1), strict=True))


def _extreme_quantiles(values: Array, is_unsure: Array) -> tuple[Array, Array]:
    """Low and high ends (3, concepts) for the minimum, the maximum and the span."""
    least, most = values.min(axis=1), values.max(axis=1)
    low, high = np.quantile([least, most, most - least], TAILS, axis=2)
    # Draws that are rougher than the truth overstate every extreme. The values at the model's own
    # two places do not, so they also bound the inner ends.
    at_min, at_max = values[:, 0], values[:, 1]
    high[0] = np.maximum(high[0], np.quantile(at_min, 0.9, axis=1))
    low[1:] = np.minimum(low[1:], np.quantile([at_max, abs(at_max - at_min)], 0.1, axis=2))
    # Between families and outside the table, even the sign of the model's slope may be wrong.
    signed = np.clip(np.quantile(at_max - at_min, TAILS[0], axis=1), 0, low[2])
    low[2] = np.where(is_unsure, signed, low[2])
    return low, high


def surrogate_indices(
    model: Predicts,
    validation: CrossValidation | None,
    varying: Inputs | Chains,
    second_order: bool = True,
    seed: int = 0,
    samples: int | None = None,
) -> list[Index]:
    """The model's indices, with intervals that cover its own error as well as that of sampling."""
    from scipy.stats import qmc

    scheme = scheme_of(varying, second_order)
    indices = estimate_indices(model, varying, second_order, seed, samples or INDEX_SAMPLES)
    value, low, high = np.array([index[2:] for index in indices]).T
    anchors = scheme.drawn(ANCHORS, seed + 1)
    errors = model_errors(model, validation, INDEX_DRAWS, seed, anchors)
    if errors is None or validation is None or np.isnan(value).any():
        return label(scheme.names, value, value * np.nan, value * np.nan)

    U = qmc.Sobol(scheme.dim, rng=seed).random(DRAW_SAMPLES)
    sums = np.zeros(1)
    for part in batches(DRAW_SAMPLES, scheme.calls * max(ANCHORS, len(scheme.inputs))):
        values = np.moveaxis(_draws(model, errors, scheme.points(U[part])), 2, 0)
        sums = sums + scheme.sums(U[part], values)
    # Draw 0 is the model itself, so the sampling error of these few points cancels.
    drawn = sums[:, 1:] / sums[:, :1]
    # An error may as well have been added to the truth as taken from it, so both sides get it.
    reach = np.hypot(np.quantile(abs(drawn - drawn[0]), 0.95, axis=0), high - value)
    # The draws spread what the model missed over all inputs, but it may be the work of any one.
    missed = min(_missed_share(validation) + share_outside(validation.runs, anchors), 1)
    low = np.minimum(value - reach, low * (1 - missed))
    high = np.maximum(value + reach, high * (1 - missed) + missed)
    low, high = np.clip([low, high], np.minimum(value, 0), np.maximum(value, 1))
    return label(scheme.names, value, low, high)


def _missed_share(validation: CrossValidation) -> float:
    """The most of the output's variance that the model may leave: an upper limit, from the rows."""
    from scipy.special import fdtri

    runs = validation.runs
    freedom = len(np.unique(runs.groups)) - 1
    ratio = rms(validation.residuals) / (rms(runs.y - runs.y.mean()) or 1)
    return min(1.0, float(ratio**2 * fdtri(freedom, freedom, MISSED_AT_MOST)))


def _draws(model: Predicts, errors: Errors, points: Array) -> Array:
    predicted = evaluator(model)(points.reshape(-1, points.shape[2]))
    return predicted.reshape(*points.shape[:2], 1) + errors(points)


def model_errors(
    model: Predicts,
    validation: CrossValidation | None,
    draws: int,
    seed: int,
    anchors: Array | None = None,
) -> Errors | None:
    """Draws of the model's error, of which the first is no error at all.

    Held-out rows lie inside the table and extremes at its edges, where errors are at times far
    greater. So the normal draws are stretched to Student's law.
    """
    from scipy.special import chdtri

    if validation is None or not validation.is_possible:
        return None
    parts: list[PosteriorErrors | ResampledErrors] = []
    if isinstance(model, HasCovariance):
        parts.append(PosteriorErrors(model, validation, draws, seed, anchors))
    # A few families cannot show how rough the output is between them, as a covariance claims to.
    if not parts or are_in_families(validation.runs):
        parts.append(ResampledErrors(model, validation, draws, seed + len(parts)))
    freedom = min(part.tail_freedom for part in parts)
    sizes = np.append(0, np.sqrt(freedom / chdtri(freedom, np.arange(1, draws) / draws)))
    return lambda points: sizes * sum(part(points) for part in parts)
