"""Values that a solver writes in place of a result, such as −9999."""

import re

import numpy as np

from surrobench.arrays import Array
from surrobench.tables.audit.fits import sample_rows, standardised

NINES = re.compile(r"-?9\.99+e.*|-9\.9e\+01|-9\.9925e\+02")  # 999, 9.99e99, −99, −999.25
HUGE = 1e20  # from here up, a short number stands for infinity
LARGEST_FLOATS = (3.4e38, 1.79e308)  # to three digits; they stand for it too
FEWEST_LEVELS = 6  # With fewer, an output's values say nothing of how wide a gap may be.
FAR = 10  # ranges of such an output
NEAREST = (5, 10, 20, 40)  # how many values a gap is measured against
ONSET = 1.5  # Values may thin out towards a floor, as they do under a root.
CHANCE_OF_A_GAP, CHANCE_FOR_A_FAMOUS_CODE = 1e-4, 1e-2
WIDER = 3  # than any gap among the results
OFTEN = 3  # times as often as a usual result
CHANCE_FOR_A_MISFIT = 0.2  # enough, if the inputs too say that the runs are ordinary
FOLLOWED = 0.15  # the most of the results' variance that their trend may leave
SHORT = 3  # significant digits


def find_codes(y: Array, X: Array) -> list[float]:
    """Values that look chosen rather than computed, and that the results do not lead up to.

    X are the table's other numbers, for as many of the first rows as have them.
    """
    values, counts = np.unique(y[np.isfinite(y)], return_counts=True)
    suspects = _suspects(values, counts)
    results = np.delete(values, suspects)
    if not len(results):
        return []
    found = zip(values[suspects].tolist(), counts[suspects], strict=True)
    usual = float(np.mean(np.delete(counts, suspects)))
    return [
        value
        for value, count in found
        if _is_code(value, count / usual, results)
        or (count >= OFTEN * usual and _is_misfit(value, results, y[: len(X)], X))
    ]


def _suspects(values: Array, counts: Array) -> list[int]:
    """The positions of famous codes, of 0, and of values that repeat as others do not."""
    if not len(values):
        return []
    is_rounded = np.mean([*map(_is_short, values[:: len(values) // 50 + 1])]) > 0.5
    often = OFTEN * np.quantile(counts, 0.75, method="lower")
    ends = np.r_[: len(values)][np.r_[:5, -5:0] % len(values)]
    return [
        at
        for at in np.union1d(ends, np.argsort(-counts, kind="stable")[:5]).tolist()
        if _is_famous(values[at])
        or values[at] in (0, -1)
        or counts[at] >= often
        or (counts[at] > 1 and _is_short(values[at]) and not is_rounded)
    ]


def _is_code(value: float, repeats: float, results: Array) -> bool:
    """`repeats` is how many times as often as a usual result it occurs."""
    distances, is_famous = np.sort(np.abs(results - value)), _is_famous(value)
    if len(results) < FEWEST_LEVELS:
        return is_famous and bool(distances[0] > FAR * np.abs(results).max())
    if results[0] < value < results[-1]:
        # Among the results, only a famous code that they do not hit by rounding stands out.
        step = np.diff(results).min()
        return is_famous and repeats >= 2 and bool(distances[FEWEST_LEVELS - 1] > 30 * step)
    if value == -1 and results[0] > 0 and (results % 1).any():
        return True
    gaps = np.diff(distances[: len(distances) * 3 // 4 + 1])
    if distances[0] <= WIDER * gaps.max():
        return False
    chance = _chance_of_gap(distances)
    is_usual_code = is_famous or value == -1
    return bool(chance < (CHANCE_FOR_A_FAMOUS_CODE if is_usual_code else CHANCE_OF_A_GAP))


def _chance_of_gap(distances: Array) -> float:
    """If the results ran on to the value, each of the nearest could have fallen into the gap."""
    counts = np.minimum(NEAREST, len(distances) - 1)
    return float(((1 - (distances[0] / distances[counts]) ** ONSET) ** counts).min())


def _is_misfit(value: float, results: Array, y: Array, X: Array) -> bool:
    """Whether a round value lies beyond a gap, in runs where the trend does not head for it."""
    if len(results) < FEWEST_LEVELS or results[0] < value < results[-1] or not _is_short(value):
        return False
    coded, known = y == value, np.isin(y, results)
    if not coded.any() or _chance_of_gap(np.sort(np.abs(results - value))) > CHANCE_FOR_A_MISFIT:
        return False
    X = X[:, np.isfinite(X[coded | known]).all(axis=0)]
    X = X[:, (X[coded] != value).any(axis=0)]  # Other outputs may hold the code too.
    rows = np.r_[np.flatnonzero(known)[sample_rows(known.sum())], np.flatnonzero(coded)]
    U, distances, fitted = standardised(X[rows]), np.abs(y[rows] - value), known[rows]
    terms = np.c_[np.ones(len(U)), U, U**2]
    if (freedom := fitted.sum() - terms.shape[1]) < terms.shape[1]:
        return False
    trend = terms @ np.linalg.lstsq(terms[fitted], distances[fitted])[0]
    left = ((trend - distances)[fitted] ** 2).sum() / freedom
    is_followed = left < FOLLOWED * distances[fitted].var()
    return bool(is_followed and np.median(trend[~fitted]) > np.quantile(trend[fitted], 0.1))


def _is_famous(value: float) -> bool:
    if abs(value) >= HUGE and _is_short(value):
        return True
    is_largest = any(0 <= abs(value) / largest - 1 < 0.01 for largest in LARGEST_FLOATS)
    digits = np.format_float_scientific(value, precision=12, trim="-")
    return is_largest or (abs(value) >= 9 and bool(NINES.fullmatch(digits)))


def _is_short(value: float) -> bool:
    """But for the rounding of single precision, in which 1e30 is 1.00000002e30."""
    return bool(abs(float(f"{value:.{SHORT}g}") - value) <= 1e-7 * abs(value))
