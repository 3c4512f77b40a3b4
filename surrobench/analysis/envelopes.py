"""The span of a curve: at each of its points, the least and greatest value of a concept."""

from collections.abc import Sequence

import numpy as np

from surrobench.analysis.calibration import calibrated
from surrobench.analysis.intervals import SPAN_INTERVALS
from surrobench.analysis.spans import Extremes
from surrobench.arrays import Array, batches
from surrobench.models.base import Surrogate
from surrobench.models.offers import WithUncertainty
from surrobench.search.landscape import Uncertain, placed
from surrobench.search.scan import scan_points
from surrobench.validation.cross_validation import CrossValidation, Predicts

SCANNED, TRIED = 64, 32  # places at first, and then in each round, for each uncertain input
ROUNDS = 4  # and two more for each further uncertain input
FIRST_STEP, LAST_STEP = 0.5, 0.02  # on the unit cube
DEVIATIONS = 2.3  # Extremes lie at the edges, where errors have longer tails than the runs show.


def envelopes(
    model: Surrogate, validation: CrossValidation, rows: Array, uncertain: Uncertain, seed: int
) -> tuple[Extremes, dict[str, Array]]:
    """The extremes, and the columns SPAN_INTERVALS: for each concept pooled, then at each point.

    Pooled values are means over the points, and their places are those of the widest point.
    """
    model, refits = (
        calibrated(model, validation),
        validation.refits() if validation.is_possible else [],
    )
    assert isinstance(model, WithUncertainty)
    size = SCANNED * len(uncertain) * (model.predict(rows[:1]).size + rows.shape[1])
    found = []
    for part in batches(len(rows), 2 * size):
        values, points = _search(model, rows[part], uncertain, seed)
        numbers = np.array([*values, *_intervals(model, refits, values, points)])
        widest = (values[1] - values[0]).argmax(axis=1)
        points = np.insert(points, 0, points[:, np.arange(len(widest)), widest], axis=2)
        found.append(
            (np.insert(numbers, 0, numbers.mean(axis=2), axis=2), points[..., [*uncertain]])
        )
    numbers, places = (np.concatenate(own, axis=1) for own in zip(*found, strict=True))
    least, most, *ends = numbers.reshape(len(numbers), -1)
    at_min, at_max = places.reshape(2, len(least), -1)
    extremes = Extremes(least, most, at_min, at_max, np.zeros(len(least), dtype=bool))
    return extremes, dict(zip(SPAN_INTERVALS, ends, strict=True))


def _search(model: Predicts, rows: Array, uncertain: Uncertain, seed: int) -> tuple[Array, Array]:
    """Values (2, concepts, points) and their inputs. Each place that is tried serves every point.

    A scan comes first. Then the best places so far, of points along the whole curve, are moved.
    """
    k, rng, concept = len(uncertain), np.random.default_rng(seed), np.arange(len(rows))[:, None]
    U = np.tile(scan_points(k, SCANNED * k, seed), (len(rows), 1, 1))
    best: Array = np.array(np.inf)
    places: Array = np.zeros(k)
    for step in [*np.geomspace(FIRST_STEP, LAST_STEP, ROUNDS + 2 * (k - 1)), 0]:
        X = placed(rows, uncertain, U)
        curves = model.predict(X.reshape(-1, rows.shape[1])).reshape(*X.shape[:2], -1)
        at = np.array([curves.argmin(axis=1), curves.argmax(axis=1)])
        signed = np.array([curves.min(axis=1), -curves.max(axis=1)])
        places = np.where((signed < best)[..., None], U[concept, at], places)
        best = np.minimum(signed, best)
        leaders = np.concatenate(list(places), axis=1)
        starts = leaders[
            :, ((np.arange(TRIED * k) + rng.random()) / (TRIED * k) * leaders.shape[1]).astype(int)
        ]
        moves = step * rng.standard_normal((TRIED * k, k)) * (rng.random((TRIED * k, k)) < 1.5 / k)
        U = np.clip(starts + moves, 0, 1)
    points = np.array([placed(rows, uncertain, own) for own in places])
    return np.array([best[0], -best[1]]), points


def _intervals(
    model: WithUncertainty, refits: Sequence[Predicts], values: Array, points: Array
) -> list[Array]:
    """The errors at a span's two ends cancel as far as the folds' models differ alike at both."""
    X, at = np.unique(points.reshape(-1, points.shape[3]), axis=0, return_inverse=True)
    own = at.reshape(values.shape), np.arange(values.shape[2])
    reach, share = DEVIATIONS * model.std(X)[own], 1.0
    if refits:
        shifts = np.array([refit.predict(X)[own] - values for refit in refits])
        apart, each = (np.diff(shifts, axis=1) ** 2).sum(axis=(0, 1)), (shifts**2).sum(axis=(0, 1))
        share = np.sqrt(np.divide(apart, each, out=np.ones_like(each), where=each > 0))
    span, of_span = values[1] - values[0], share * np.hypot(*reach)
    (min_low, max_low), (min_high, max_high) = values - reach, values + reach
    return [min_low, min_high, max_low, max_high, np.maximum(span - of_span, 0), span + of_span]
