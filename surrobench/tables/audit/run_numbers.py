"""Columns that number the runs. A swept input may count too, so its name or effect must tell."""

import math
import re

import numpy as np
from scipy.special import chdtrc

from surrobench.arrays import Array
from surrobench.tables.audit.fits import Regressions, chance_of, ranks, sample_rows

_RUN = r"run|sim|simulation|job|trial|experiment|exp"
_THING = rf"({_RUN}|case|sample|design|row|point|test|dp|model)"
_COUNTER = r"(id|no|nr|num|number|index|idx|#)"
ID_NAME = re.compile(rf"({_THING}[ _-]?)?{_COUNTER}\.?|{_THING}|.*[ _]id|unnamed: \d+|name|label")
RUN_NAME = re.compile(rf"({_RUN})([ _-]?{_COUNTER}\.?)?|id")  # never that of a category

FEWEST_RUNS = 5  # for a column that repeats to pass for a run number without such a name
EXPLAINED = 0.15  # the most that the other inputs may leave of a target, if a counter is to go
CHANCE_OF_A_FALSE_EFFECT = 1e-3
LAGS = 5


def numbers_the_runs(name: str, X: Array, at: int, is_categorical: bool) -> bool:
    """By its name or, in a long table, by the inputs that are set once for each of its values."""
    values = X[:, at]
    if (values[:50] % 1).any() or (values % 1).any():
        return False
    ids, first, run = np.unique(values, return_index=True, return_inverse=True)
    is_named = bool(ID_NAME.fullmatch(name.lower()))
    if len(ids) > max(len(X) / 2, 2):
        return is_named
    if RUN_NAME.fullmatch(name.lower()):
        return True
    is_counter = not is_categorical and len(ids) >= FEWEST_RUNS and counts_up(ids)
    if not is_named and not (is_counter and (np.diff(values) >= 0).all()):
        return False
    is_setting = (X[first[run]] == X).all(axis=0) & (np.arange(X.shape[1]) != at)
    settings = X[first][:, is_setting]
    if is_named:
        return is_setting.any() and len(np.unique(settings, axis=0)) > max(len(ids) / 2, 1)
    # What is computed from a swept input rises or falls with it.
    order = ranks(np.c_[ids, settings])
    return bool((np.abs(order[:, 0] @ order[:, 1:]) < 0.9).sum() >= 2)


def counts_up(values: Array) -> bool:
    """From 0 or 1 in steps of 1, but for the gaps that failed runs leave."""
    if values[0] not in (0, 1):
        return False
    steps = np.diff(values)
    return bool((steps >= 1).all() and not (steps % 1).any() and (steps == 1).mean() >= 0.7)


def may_have_effect(X: Array, Y: Array, column: int) -> bool:
    """Losing an input is the worse mistake, so the others must explain every target without it."""
    if _is_grid(np.delete(X, column, axis=1)):
        return False  # the counter stands in for the grid's slowest input
    count = X.shape[1]
    others = set(range(count)) - {column}
    for y in Y.T:
        rows = np.flatnonzero(np.isfinite(y))
        rows = rows[sample_rows(len(rows))]
        if len(rows) < count + 4:
            return True
        regressions = Regressions(np.c_[X[rows], y[rows]])
        without, full = regressions.fit(count, others), regressions.fit(count, range(count))
        gain = min(without.unexplained - full.unexplained, full.weights[column])
        chances = (
            chance_of(1 - gain / max(without.unexplained, 1e-6), 1, len(rows) - count - 1),
            regressions.fit(count, [column]).chance,
            _chance_of_waves(regressions.residuals(count, others)),
        )
        if without.unexplained > EXPLAINED or min(chances) < CHANCE_OF_A_FALSE_EFFECT:
            return True
    return False


def _is_grid(X: Array) -> bool:
    """Whether the rows are all different, and hold most combinations of the columns' levels."""
    levels = [len(np.unique(values)) for values in X.T]
    is_full = max(levels) <= len(X) / 2 and math.prod(levels) <= 1.5 * len(X)
    return is_full and len(np.unique(X, axis=0)) == len(X)


def _chance_of_waves(residuals: Array) -> float:
    """Box and Pierce's test, which sees a resonance or a ripple that no cubic follows."""
    lagged = np.array([residuals[lag:] @ residuals[:-lag] for lag in range(1, LAGS + 1)])
    correlations = lagged / max(residuals @ residuals, 1e-9)
    return float(chdtrc(LAGS, len(residuals) * correlations @ correlations))
