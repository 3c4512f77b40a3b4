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
MOVED = 1.5  # inputs in one step, on average
DEVIATIONS = (
    2.8  # Student's, for 4 degrees: extremes lie at the edges, where errors have long tails
)


def envelopes(
    model: Surrogate, validation: CrossValidation, rows: Array, uncertain: Uncertain, seed: int
) -> tuple[Extremes, dict[str, Array]]:
    """The extremes, and the columns SPAN_INTERVALS: for each concept pooled, then at each point.

    Pooled values are means over the points, and their places are those of the widest point.
    """
    model = calibrated(model, validation)
    assert isinstance(model, WithUncertainty)
    refits = validation.refits() if validation.is_possible else []
    size = 2 * SCANNED * len(uncertain) * (validation.runs.y.shape[1] + rows.shape[1])
    numbers, places = [], []
    for part in batches(len(rows), size):
        values, points = _search(model, rows[part], uncertain, seed)
        found = np.array([*values, *_intervals(model, refits, values, points)])
        numbers.append(np.insert(found, 0, found.mean(axis=2), axis=2))
        widest = points[:, np.arange(values.shape[1]), (values[1] - values[0]).argmax(axis=1)]
        places.append(np.insert(points, 0, widest, axis=2)[..., [*uncertain]])
    least, most, *ends = np.concatenate(numbers, axis=1).reshape(len(found), -1)
    at_min, at_max = np.concatenate(places, axis=1).reshape(2, len(least), -1)
    extremes = Extremes(least, most, at_min, at_max, np.zeros(len(least), dtype=bool))
    return extremes, dict(zip(SPAN_INTERVALS, ends, strict=True))


def _search(model: Predicts, rows: Array, uncertain: Uncertain, seed: int) -> tuple[Array, Array]:
    """Values (2, concepts, points) and their inputs. Each place that is tried serves every point.

    A scan comes first. Then the best places so far, of points along the whole curve, are moved.
    """
    k, rng, concept = len(uncertain), np.random.default_rng(seed), np.arange(len(rows))[:, None]
    U, tried = np.tile(scan_points(k, SCANNED * k, seed), (len(rows), 1, 1)), TRIED * k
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
        spread = (np.arange(tried) + rng.random()) / tried * leaders.shape[1]
        moves = step * rng.standard_normal((tried, k)) * (rng.random((tried, k)) < MOVED / k)
        U = np.clip(leaders[:, spread.astype(int)] + moves, 0, 1)
    points = np.array([placed(rows, uncertain, own) for own in places])
    return np.array([best[0], -best[1]]), points


def _intervals(
    model: WithUncertainty, refits: Sequence[Predicts], values: Array, points: Array
) -> list[Array]:
    """A point's true extreme may lie where another point has the model's, so all those count.

    The errors at a span's two ends cancel as far as the folds' models differ alike at both.
    """
    X, at = np.unique(points.reshape(-1, points.shape[3]), axis=0, return_inverse=True)
    at = at.reshape(values.shape)
    own, (predicted, std) = (at, np.arange(values.shape[2])), model.predict(X, return_std=True)
    lows, highs = predicted - DEVIATIONS * std, predicted + DEVIATIONS * std
    min_low = np.array([lows[np.unique(places)].min(axis=0) for places in at.swapaxes(0, 1)])
    max_high = np.array([highs[np.unique(places)].max(axis=0) for places in at.swapaxes(0, 1)])
    share = 1.0
    if refits:
        shifts = np.array([refit.predict(X)[own] - values for refit in refits])
        apart, each = (np.diff(shifts, axis=1) ** 2).sum(axis=(0, 1)), (shifts**2).sum(axis=(0, 1))
        share = np.sqrt(np.divide(apart, each, out=np.ones_like(each), where=each > 0))
    (least, most), inner = values, DEVIATIONS * std[own]
    span_low = np.maximum(most - least - share * np.hypot(*inner), 0)
    span_high = most - least + share * np.hypot(least - min_low, max_high - most)
    return [min_low, least + inner[0], most - inner[1], max_high, span_low, span_high]
