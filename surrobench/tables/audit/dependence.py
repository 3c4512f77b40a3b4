"""Inputs that depend on each other, so that they cannot be varied one at a time."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from surrobench.arrays import Array
from surrobench.tables.audit.fits import (
    Regressions,
    are_stratified,
    chance_of,
    ranks,
    sample_rows,
    standardised,
)
from surrobench.tables.audit.shapes import shaped_links

MOST_LEVELS = 30
CHANCE_OF_A_FALSE_ALARM = 1e-4
LINEAR_TOLERANCE = 1e-3  # of a column's variance, since files round their numbers
SMOOTH_TOLERANCE = 0.05
CORRELATED = 0.5  # At this, the variance of a + b is half as much again as Sobol indices assume.
CHANCE_OF_A_FALSE_CORRELATION = 1e-3  # for one table
ROWS_OF_A_SHORT_DESIGN = 5  # for each input; with fewer, a Sobol sequence has correlated columns
FEW_LEVELS = 10
FEWEST_TO_CHOOSE = 5  # With rows for fewer columns, some choice of them fits a circle by chance.
FEW_RUNS = 6  # So few may be a list to choose from, and their ranks agree by chance.
TYPED_DIGITS = 3  # A list of materials has short numbers, and a sampler draws long ones.


def find_copies(X: Array, categorical: Sequence[int]) -> dict[int, int]:
    """For each column that repeats an earlier one, perhaps in other units, that earlier one."""
    sample = standardised(X[sample_rows(len(X))])
    copies: dict[int, int] = {}
    for copy, original in np.argwhere(np.tril(np.abs(sample.T @ sample) > 1 - 1e-10, -1)).tolist():
        if copy in copies or original in copies or {copy, original} & set(categorical):
            continue
        pair = standardised(X[:, [copy, original]])
        if abs(pair[:, 0] @ pair[:, 1]) > 1 - 1e-10:
            copies[copy] = original
    return copies


def dependent_sets(X: Array, categorical: Sequence[int]) -> list[list[int]]:
    """Sets of columns that are correlated, tied by a relation, or come in few combinations."""
    sample = np.unique(X[sample_rows(len(X), 3000)], axis=0)
    is_numeric = ~np.isin(np.arange(X.shape[1]), categorical)
    links = _links(sample, is_numeric)
    for fixed in _fixed_in_runs(sample, is_numeric & links.any(axis=1)):
        # The rows of one run are one witness.
        found = _links(np.unique(sample[:, fixed], axis=0), is_numeric[fixed])
        if not (found & ~np.eye(len(found), dtype=bool)).any():
            links[np.ix_(fixed & is_numeric, fixed)] = False
    labels = connected_components(links, directed=False)[1]
    shared = np.flatnonzero(np.bincount(labels) > 1)
    return [np.flatnonzero(labels == label).tolist() for label in shared]


def _links(X: Array, is_numeric: Array) -> Array:
    links = _lookup_links(X)
    if is_numeric.sum() > 1:
        few = X[sample_rows(len(X))][:, is_numeric]
        related = _linear_links(few)
        if len(few) > FEW_RUNS:
            related |= _smooth_links(few) | _correlated_links(few)
            related |= _quadric_links(few) | shaped_links(few)
        links[np.ix_(is_numeric, is_numeric)] |= related
    return links


def _fixed_in_runs(X: Array, is_linked: Array) -> Iterator[Array]:
    """Masks of the columns that stay as they are for as long as a linked one does."""
    seen = np.zeros(X.shape[1], dtype=bool)
    for column in (at for at in np.flatnonzero(is_linked) if not seen[at]):
        _, first, codes = np.unique(X[:, column], return_index=True, return_inverse=True)
        fixed = (X[first[codes]] == X).all(axis=0)
        if 2 < len(first) < len(X) and (len(first) > FEW_RUNS or _is_sweep(X[first], X, fixed)):
            seen |= fixed
            yield fixed


def _is_sweep(runs: Array, X: Array, fixed: Array) -> bool:
    """Whether a few sets of values were drawn at random, or all step through one other input."""
    is_drawn = np.mean([float(f"{v:.{TYPED_DIGITS}g}") != v for v in runs[:, fixed].flat]) > 0.75
    return bool(is_drawn) or ((~fixed).sum() == 1 and 2 * len(np.unique(X[:, ~fixed])) <= len(X))


def _lookup_links(X: Array) -> Array:
    """Pairs in which each of one column's few levels goes with a single value of the other."""
    rows, count = X.shape
    links = np.zeros((count, count), dtype=bool)
    found = [np.unique(column, return_index=True, return_inverse=True) for column in X.T]
    few = [at for at in range(count) if 1 < len(found[at][0]) <= MOST_LEVELS]
    agreement = np.array([((np.bincount(found[at][2]) / rows) ** 2).sum() for at in few])
    values = X[:, few]
    for column in few:
        levels, first, codes = found[column]
        follows = (values[:50] == values[first[codes[:50]]]).all(axis=0)
        follows[follows] = (values[:, follows] == values[:, follows][first[codes]]).all(axis=0)
        chance = agreement ** (rows - len(levels)) * len(few) ** 2
        links[column, few] = follows & (chance < CHANCE_OF_A_FALSE_ALARM)
    return links


def _correlated_links(X: Array) -> Array:
    """Pairs whose ranks are correlated strongly, and by more than chance."""
    rows, count = X.shape
    order, links = ranks(X), np.zeros((count, count), dtype=bool)
    correlations = np.tril(order.T @ order, -1)
    if rows < ROWS_OF_A_SHORT_DESIGN * count:
        correlations[np.ix_(*[are_stratified(X)] * 2)] = 0
    levels = np.array([len(np.unique(column)) for column in X.T])
    for one, other in np.argwhere(np.abs(correlations) >= CORRELATED):
        # Rows of one family repeat a pair of values, and are one witness. Levels repeat anyway.
        pairs, most = len(np.unique(X[:, one] + 1j * X[:, other])), levels[[one, other]].max()
        witnesses = rows if most <= FEW_LEVELS and pairs > 1.5 * most else pairs
        chance = chance_of(1 - correlations[one, other] ** 2, 1, witnesses - 2)
        links[one, other] = chance * count * (count - 1) / 2 < CHANCE_OF_A_FALSE_CORRELATION
    return links


def _linear_links(X: Array) -> Array:
    """Each column that is a weighted sum of earlier ones, with those."""
    rows, count = X.shape
    columns, links = standardised(X), np.zeros((count, count), dtype=bool)
    # Gram-Schmidt, keeping each basis vector's recipe in terms of the columns.
    basis, recipes, size = np.zeros((rows, rows)), np.zeros((rows, count)), 0
    for column in range(count):
        shares = basis[:size] @ columns[:, column]
        residual = columns[:, column] - shares @ basis[:size]
        left, weights = float(residual @ residual), shares @ recipes[:size]
        if left > LINEAR_TOLERANCE:
            basis[size], recipes[size] = residual, -weights
            recipes[size, column] = 1
            basis[size] /= np.sqrt(left)
            recipes[size] /= np.sqrt(left)
            size += 1
        elif chance_of(left, size, rows - 1 - size) * count < CHANCE_OF_A_FALSE_ALARM:
            links[column] = np.abs(weights) > max(np.sqrt(left), 1e-4)
    return links


def _quadric_links(X: Array) -> Array:
    """Columns on a circle or a sphere, whose squares and themselves sum to a constant."""
    links = np.zeros((X.shape[1],) * 2, dtype=bool)
    U = standardised(X)
    has_tail = len(X) * (U**4).sum(axis=0) > 3  # A normal's kurtosis: one row would decide the fit.
    curved = np.flatnonzero(~has_tail & [len(np.unique(column)) > 3 for column in X.T])
    if len(curved) > (most := len(X) // 4) >= FEWEST_TO_CHOOSE:
        squares = standardised(U[:, curved] ** 2)
        likeness = np.abs(squares.T @ squares - np.eye(len(curved))).max(axis=0)
        curved = curved[np.argsort(-likeness)[:most]]
    if 1 < len(curved) <= most:
        found = _linear_links(np.c_[U[:, curved], U[:, curved] ** 2])
        links[np.ix_(curved, curved)] = found[len(curved) :, len(curved) :]
    return links


def _smooth_links(X: Array) -> Array:
    """Each column that a regression on the others nearly explains, with those that count."""
    count = X.shape[1]
    regressions, links = Regressions(X), np.zeros((count, count), dtype=bool)
    for column in np.flatnonzero(~are_stratified(X)).tolist():
        if len(np.unique(X[:, column])) <= len(X) / 4:
            continue  # a polynomial can pass through a few levels by chance
        fit = regressions.fit(column, range(count))
        if fit.unexplained < SMOOTH_TOLERANCE and fit.chance * count < CHANCE_OF_A_FALSE_ALARM:
            links[column] = fit.weights > 0.05 * fit.weights.max()
    return links
