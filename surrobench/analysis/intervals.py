"""95% intervals for the spans and Sobol indices of the function behind a surrogate's table.

Each draw of the surrogate's error, added to the surrogate, is a function that the table allows. The
intervals come from the spans and indices of those functions.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from surrobench.analysis.blackbox import checked_bounds, evaluator, whole_box
from surrobench.analysis.concepts import read_concepts
from surrobench.analysis.heldout import hold_out
from surrobench.analysis.pickfreeze import calls_per_point, swapped_points, variance_sums
from surrobench.analysis.posterior import PosteriorErrors
from surrobench.analysis.resampled import ResampledErrors
from surrobench.analysis.sobol import Index, estimate_indices, label
from surrobench.analysis.spans import Extremes
from surrobench.arrays import Array, batches, from_unit
from surrobench.search.scan import scan_points

TAILS = (0.025, 0.975)
SPAN_DRAWS, INDEX_DRAWS = 400, 200
CANDIDATES = 32  # places besides the corners and the model's extremes where a draw may peak
INDEX_SAMPLES, DRAW_SAMPLES, ANCHORS = 2**12, 2**8, 2**8

Errors = Callable[[Array], Array]  # points (blocks, p, d) -> errors (blocks, p, draws)


def span_intervals(
    model: Any,
    X: Any,
    y: Any,
    concepts: Any,
    uncertain: Any,
    bounds: Any,
    extremes: Extremes,
    categorical: Sequence[int] = (),
    seed: int = 0,
    groups: Array | None = None,
) -> dict[str, Array]:
    """minimum_low, minimum_high, maximum_low, maximum_high, span_low, span_high, by concept.

    `model` was fitted to X and y, and `extremes` are its own. Rows that share a label in `groups`
    are held out together; by default, twins are. NaN where too few rows remain to refit.
    """
    rows, uncertain, names = read_concepts(model, concepts, uncertain)
    bounds = checked_bounds(bounds, [names[i] for i in uncertain])
    errors = _errors(model, X, y, categorical, groups, SPAN_DRAWS, seed)
    estimates = np.array([extremes.minimum, extremes.maximum, extremes.span])
    low, high = np.full((2, *estimates.shape), np.nan)
    if errors is not None:
        candidates = from_unit(scan_points(len(uncertain), CANDIDATES, seed), bounds)
        _, first, same = np.unique(rows, axis=0, return_index=True, return_inverse=True)
        distinct = np.sort(first)
        for run in batches(len(distinct), (2 + len(candidates)) * max(SPAN_DRAWS, len(names))):
            part = distinct[run]
            points = np.repeat(rows[part, None], 2 + len(candidates), axis=1)
            points[:, 0, uncertain] = extremes.at_min[part]
            points[:, 1, uncertain] = extremes.at_max[part]
            points[:, 2:, uncertain] = candidates
            low[:, part], high[:, part] = _extreme_quantiles(_draws(model, errors, points))
        low, high = low[:, first[same.ravel()]], high[:, first[same.ravel()]]
    low, high = np.minimum(low, estimates), np.maximum(high, estimates)
    return {
        f"{name}_{side}": ends[i]
        for i, name in enumerate(["minimum", "maximum", "span"])
        for side, ends in [("low", low), ("high", high)]
    }


def _extreme_quantiles(values: Array) -> tuple[Array, Array]:
    """Low and high ends (3, concepts) for the minimum, the maximum and the span."""
    least, most = values.min(axis=1), values.max(axis=1)
    low, high = np.quantile([least, most, most - least], TAILS, axis=2)
    # Draws that are rougher than the truth overstate every extreme. The values at the model's own
    # two places do not, so they also bound the inner ends.
    at_min, at_max = values[:, 0], values[:, 1]
    high[0] = np.maximum(high[0], np.quantile(at_min, 0.9, axis=1))
    low[1:] = np.minimum(low[1:], np.quantile([at_max, abs(at_max - at_min)], 0.1, axis=2))
    return low, high


def surrogate_indices(
    model: Any,
    X: Any,
    y: Any,
    bounds: Any,
    categorical: Sequence[int] = (),
    second_order: bool = True,
    seed: int = 0,
    groups: Array | None = None,
) -> list[Index]:
    """The model's indices, with intervals that cover its own error as well as that of sampling.

    A categorical input of k levels has the bounds [−0.5, k − 0.5]. See `span_intervals` for the
    other arguments.
    """
    from scipy.stats import qmc

    bounds = whole_box(model, bounds)
    d = len(bounds)
    indices = estimate_indices(model, bounds, second_order, seed, INDEX_SAMPLES)
    value, high = np.array([(index.value, index.high) for index in indices]).T
    anchors = from_unit(qmc.Sobol(d, rng=seed + 1).random(ANCHORS), bounds)
    errors = _errors(model, X, y, categorical, groups, INDEX_DRAWS, seed, anchors)
    if errors is None or np.isnan(value).any():
        return label(d, second_order, value, value * np.nan, value * np.nan)

    U = qmc.Sobol(2 * d, rng=seed).random(DRAW_SAMPLES)
    sums = np.zeros(1)
    for part in batches(DRAW_SAMPLES, calls_per_point(d) * max(ANCHORS, d)):
        points = swapped_points(U[part], bounds).reshape(-1, calls_per_point(d), d)
        values = np.moveaxis(_draws(model, errors, points), 2, 0)
        sums = sums + variance_sums(values.reshape(INDEX_DRAWS, -1, 2, d + 1), second_order)
    # Draw 0 is the model itself, so the sampling error of these few points cancels.
    drawn = sums[:, 1:] / sums[:, :1]
    # An error may as well have been added to the truth as taken from it, so both sides get it.
    reach = np.hypot(np.quantile(abs(drawn - drawn[0]), 0.95, axis=0), high - value)
    low, high = np.clip([value - reach, value + reach], np.minimum(value, 0), np.maximum(value, 1))
    return label(d, second_order, value, low, high)


def _draws(model: Any, errors: Errors, points: Array) -> Array:
    predicted = evaluator(model)(points.reshape(-1, points.shape[2]))
    return predicted.reshape(*points.shape[:2], 1) + errors(points)


def _errors(
    model: Any,
    X: Any,
    y: Any,
    categorical: Sequence[int],
    groups: Array | None,
    draws: int,
    seed: int,
    anchors: Array | None = None,
) -> Errors | None:
    """Draws of the model's error, of which the first is no error at all.

    Held-out rows lie inside the table and extremes at its edges, where errors are at times far
    greater. So the normal draws are stretched to Student's law.
    """
    from scipy.special import chdtri

    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    held = hold_out(model, X, y, categorical, groups, seed)
    if held is None:
        return None
    normal: PosteriorErrors | ResampledErrors
    if hasattr(model, "covariance"):
        normal = PosteriorErrors(model, held, draws, seed, anchors)
    else:
        normal = ResampledErrors(model, held, categorical, draws, seed)
    freedom = normal.tail_freedom
    sizes = np.append(0, np.sqrt(freedom / chdtri(freedom, np.arange(1, draws) / draws)))
    return lambda points: sizes * normal(points)
