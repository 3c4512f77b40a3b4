"""Other outputs left among the inputs, which would let a model cheat."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.tables.audit.fits import (
    Regressions,
    are_stratified,
    chance_of,
    sample_rows,
    unevenness,
)
from surrobench.tables.audit.power_laws import find_power_laws
from surrobench.tables.audit.roles import CHANCE_OF_A_FALSE_ALARM, RELATED, Roles, sources_of

DETERMINED = 0.15  # the most that a fit on the other columns may leave unexplained
EXACT = 0.02  # With more, a column that follows just one other may be a correlated input.
PURE_BLOCK = 4  # outputs side by side, which speak for a column among them


def find_outputs(
    X: Array, Y: Array, categorical: Sequence[int], places: Array, target_places: Array
) -> tuple[list[int], list[int]]:
    """The columns of X that are outputs, and those that may be. `places` are in the user's table.

    One clear case is needed. Once there is one, weaker signs are enough for the other columns.
    """
    rows = sample_rows(len(X))
    rows = rows[np.unique(X[rows], axis=0, return_index=True)[1]]
    sample, count = X[rows], X.shape[1]
    if count < 2 or len(rows) < 6:
        return [], []
    spread, stratified = unevenness(sample), are_stratified(sample)
    # A design sets its inputs to a few levels, or spreads them more evenly than chance does.
    few = np.array([len(np.unique(column)) <= len(rows) / 4 for column in sample.T])
    free = [at for at in range(count) if at not in categorical and not stratified[at]]
    is_reversed = target_places.mean() < np.median(places) and target_places.min() < places.min()
    lateness = -places if is_reversed else places
    laws, unsure, factors = find_power_laws(sample, np.isin(range(count), free) & ~few, lateness)
    free = [at for at in free if at not in laws | unsure]
    roles = Roles(Regressions(sample, categorical), free, np.where(few, 0, spread), lateness)
    roles.inputs -= laws | unsure
    fits = roles.sort()

    def is_beyond(column: int, outputs: Array) -> bool:
        """Whether an output stands between the column and all that determines it."""
        sources, own = places[sources_of(fits[column])], places[column]
        return bool(((outputs[:, None] - own) * (outputs[:, None] - sources) < 0).all(axis=1).any())

    def is_clear(column: int) -> bool:
        unexplained = min(roles.least_unexplained[column], fits[column].unexplained)
        if is_beyond(column, target_places):
            return unexplained <= (DETERMINED if few[column] else RELATED)
        if few[column]:
            return False
        first, *more = sources_of(fits[column])
        is_correlated = not (more or few[first]) or roles.rivals(column)
        if is_correlated and fits[column].unexplained > EXACT:
            return _is_idle(X, Y, column)
        is_telling = unexplained <= DETERMINED and _goes_with(sample[:, column], Y[rows])
        return is_telling or _is_idle(X, Y, column)

    clear = [*laws, *filter(is_clear, fits)]
    if not clear:
        return [], sorted(unsure)
    outputs = np.r_[target_places, places[clear]]
    suspects = [column for column in fits if not few[column] or is_beyond(column, outputs)]
    outputs = np.r_[target_places, places[[*suspects, *laws]]]
    block = _block_of_outputs(outputs, np.r_[target_places, places])
    is_pure = len(outputs) >= max(PURE_BLOCK, 2 / 3 * len(block))
    needed = {source for column in suspects for source in sources_of(fits[column])}
    sure, doubtful = set(laws), unsure
    for column in suspects:
        rivals = roles.rivals(column)
        if not rivals or (places[column] in block and not np.isin(places[rivals], block).any()):
            sure.add(column)
        else:
            doubtful |= {column, *rivals}
    for column in set(free) - {*suspects} - factors:
        if places[column] in block and spread[column] > 1 and not few[column]:
            if is_pure or _is_idle(X, Y, column):
                sure.add(column)
            elif column not in needed:
                doubtful.add(column)
    # The points of a curve rival each other, but all follow from the columns before the first.
    start = ((-1 if is_reversed else 1) * np.r_[target_places, places[[*sure]]]).min()
    before, after = (np.flatnonzero(side).tolist() for side in (lateness < start, lateness > start))
    is_curve = len(sure) >= PURE_BLOCK - 1 and len({*after} - sure - doubtful) <= len(after) / 10
    for column in doubtful & {*after} if is_curve else ():
        fit = roles.regressions.fit(column, before)
        if fit.unexplained <= DETERMINED and fit.chance < CHANCE_OF_A_FALSE_ALARM:
            sure.add(column)
    return sorted(sure), sorted(doubtful - sure)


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
