"""Values that a solver writes in place of a result, such as −9999."""

import re

import numpy as np
from scipy.special import ndtr

from surrobench.arrays import Array
from surrobench.tables.audit.fits import ranks, sample_rows
from surrobench.tables.audit.trend import foretold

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
CHANCE_FOR_A_MISFIT = 1e-2  # of the gap, and of the runs' seeming so ordinary
ORDINARY = 0.35  # the least share of results that are foretold nearer to the value than its runs
FORETOLD, FOLLOWED = 0.7, 0.15  # the variance of the results that a fair and a clear trend leave
RUNS_FOR_AN_INPUT = 3
MANY_LEVELS, COARSE = 50, 10  # of an output that is no count; of an input
SOME_GAP = 0.2  # as a chance
SAMPLE = 200  # runs with the value, and runs without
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
    """Whether a round value stands in runs that the other runs foretell to be ordinary.

    At a true floor, they are foretold to come as near to it as the nearest results do.
    """
    coded, known = y == value, np.isin(y, results)
    levels = len(np.unique(y[known]))
    if levels < np.clip(known.sum() / 2, FEWEST_LEVELS, MANY_LEVELS) or not _is_short(value):
        return False
    X = X[:, np.isfinite(X[coded | known]).all(axis=0)]
    for column in (column for column in X.T if len(np.unique(column)) <= COARSE):
        coded &= np.isin(column, column[known])  # At another level, anything may happen.
    X = X[:, (X[coded] != value).any(axis=0)]  # Other outputs may hold the code too.
    if not X.size:
        return False
    # Twins would foretell each other, and are one witness.
    good = np.flatnonzero(known)[np.unique(y[known], return_index=True)[1]]
    bad = np.flatnonzero(coded)[np.unique(X[coded], axis=0, return_index=True)[1]]
    good, bad = (rows[sample_rows(len(rows), SAMPLE)] for rows in (good, bad))
    order = ranks(np.r_[y[good], value][:, None])[:, 0]
    order = order[:-1] - order[-1]
    guess = foretold(X[np.r_[good, bad]], order)
    left = ((guess[: len(good)] - order) ** 2).mean() / order.var()
    is_inside = results[0] < value < results[-1]
    away = np.abs(guess) if is_inside else guess * np.sign(order[0])
    is_further = away[len(good) :, None] > away[: len(good)]
    nearest = np.argsort(np.abs(order))[: max(4, len(good) // 4)]
    gap = _chance_of_gap(np.sort(np.abs(results - value)))
    if coded.sum() < known.sum() and len(good) >= RUNS_FOR_AN_INPUT * X.shape[1]:
        is_telling = left < FORETOLD
    else:  # The trend is carried far, or rests on little.
        is_telling = left < FOLLOWED and gap < SOME_GAP
    chance = gap * _chance_of_lead(is_further[:, nearest])
    return bool(is_telling and chance < CHANCE_FOR_A_MISFIT and is_further.mean() > ORDINARY)


def _chance_of_lead(wins: Array) -> float:
    """Mann and Whitney's test, from the outcome of each comparison between two samples."""
    return float(ndtr((0.5 - wins.mean()) / np.sqrt((sum(wins.shape) + 1) / 12 / wins.size)))


def _is_famous(value: float) -> bool:
    if abs(value) >= HUGE and _is_short(value):
        return True
    is_largest = any(0 <= abs(value) / largest - 1 < 0.01 for largest in LARGEST_FLOATS)
    digits = np.format_float_scientific(value, precision=12, trim="-")
    return is_largest or (abs(value) >= 9 and bool(NINES.fullmatch(digits)))


def _is_short(value: float) -> bool:
    """But for the rounding of single precision, in which 1e30 is 1.00000002e30."""
    return bool(abs(float(f"{value:.{SHORT}g}") - value) <= 1e-7 * abs(value))
