"""Other outputs left among the inputs, which would let a model cheat."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.tables.audit.fits import (
    Fit,
    Regressions,
    are_stratified,
    chance_of,
    sample_rows,
    unevenness,
)

DETERMINED = 0.15  # the most that a fit on the other columns may leave unexplained
RELATED = 0.7
CHANCE_OF_A_FALSE_ALARM = 1e-3  # for one table


def find_outputs(
    X: Array, Y: Array, categorical: Sequence[int], places: Array, target_places: Array
) -> list[int]:
    """The columns of X that look like outputs. `places` are positions in the user's table.

    One clear case is needed. Once there is one, weaker signs are enough for the other columns.
    """
    rows = sample_rows(len(X))
    rows = rows[np.unique(X[rows], axis=0, return_index=True)[1]]
    sample, count = X[rows], X.shape[1]
    if count < 2 or len(rows) < 6:
        return []
    regressions = Regressions(sample, categorical)
    spread, stratified = unevenness(sample), are_stratified(sample)
    # A design sets its inputs to a few levels, or spreads them more evenly than chance does.
    few = np.array([len(np.unique(column)) <= len(rows) / 4 for column in sample.T])
    free = [at for at in range(count) if at not in categorical and not stratified[at]]
    fits = _peel(regressions, free, (spread < 1.4) | few, places, target_places)

    def is_beyond(column: int, outputs: Array) -> bool:
        """Whether an output stands between the column and all that determines it."""
        weights = fits[column].weights
        sources = places[weights >= 0.2 * weights.max()]
        own = places[column]
        return bool(((outputs[:, None] - own) * (outputs[:, None] - sources) < 0).all(axis=1).any())

    def is_clear(column: int) -> bool:
        unexplained = fits[column].unexplained
        if is_beyond(column, target_places):
            return unexplained <= (DETERMINED if few[column] else RELATED)
        if few[column]:
            return False
        if unexplained <= DETERMINED and _goes_with(sample[:, column], Y[rows]):
            return True
        return _is_idle(X, Y, column)

    clear = [column for column in fits if is_clear(column)]
    if not clear:
        return []
    outputs = np.r_[target_places, places[clear]]
    suspects = [column for column in fits if not few[column] or is_beyond(column, outputs)]
    uneven = [column for column in free if spread[column] > 1 and not few[column]]
    block = _block_of_outputs(np.r_[target_places, places[suspects]], np.r_[target_places, places])
    return sorted({*suspects, *(column for column in uneven if places[column] in block)})


def _peel(
    regressions: Regressions, free: list[int], designed: Array, places: Array, targets: Array
) -> dict[int, Fit]:
    """Take out related columns, the likeliest output first, until the rest are independent.

    If y = a + b, any two of them determine the third. But y is determined best, is spread less
    like a designed input, and tends to stand on the targets' side of the table.
    """
    remaining = set(range(regressions.columns))
    side = -1 if targets.mean() < np.median(places) and targets.min() < places.min() else 1
    latest = {column: regressions.fit(column, remaining) for column in free}
    fresh, peeled = set(latest), {}
    while related := [column for column in latest if _is_related(latest[column], len(free))]:
        pool = [column for column in related if not designed[column]] or related
        least = min(latest[column].unexplained for column in pool)
        near = [column for column in pool if latest[column].unexplained <= 2.5 * least + 0.01]
        column = max(near, key=lambda column: side * places[column])
        if column in fresh:
            peeled[column], fresh = latest.pop(column), set()
            remaining.remove(column)
        else:
            latest[column] = regressions.fit(column, remaining)
            fresh.add(column)
    # An output may have been explained by others that are now out; its true sources matter.
    final = {column: regressions.fit(column, remaining) for column in peeled}
    return {
        column: Fit(fit.unexplained, fit.chance, final[column].weights)
        if _is_related(final[column], len(free))
        else fit
        for column, fit in peeled.items()
    }


def _is_related(fit: Fit, tried: int) -> bool:
    return fit.unexplained <= RELATED and fit.chance * tried < CHANCE_OF_A_FALSE_ALARM


def _goes_with(column: Array, Y: Array) -> bool:
    for y in Y.T:
        known = np.isfinite(y)
        if known.sum() > 3:
            pair = Regressions(np.c_[column[known], y[known]]).ranks
            if chance_of(1 - (pair[:, 0] @ pair[:, 1]) ** 2, 1, known.sum() - 2) < 0.05:
                return True
    return False


def _is_idle(X: Array, Y: Array, column: int) -> bool:
    """Whether runs repeat in all but this column, with equal targets: so it is with run times."""
    rows = sample_rows(len(X), 5000)
    others = np.delete(X[rows], column, axis=1)
    whole, designs, results = (
        len(pd.DataFrame(values).drop_duplicates())
        for values in (X[rows], others, np.c_[others, Y[rows]])
    )
    return whole - designs >= 5 and results - designs <= 0.05 * (whole - designs)


def _block_of_outputs(outputs: Array, places: Array) -> Array:
    """The columns from the first output to the table's end, or the reverse, if most are outputs."""
    for block in (places[places >= outputs.min()], places[places <= outputs.max()]):
        if len(block) < len(places) and len(block) <= 2 * len(outputs):
            return block
    return places[:0]
