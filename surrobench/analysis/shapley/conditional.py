"""Draws of b dependent inputs, given 0, 1, ... b of them: chains of the shape (n, b + 1, b).

Both kinds take a donor D, and move it along the regression on the known inputs u until it meets A:

    X = D + Σ[:, u] Σ[u, u]⁻¹ (A − D)[u]

For the normal scores of a copula that is exact, with any donor. In a table, the donor is a row
near to A in u (Broto, Bachoc and Depecker, 2020), so that the move is short.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from surrobench.analysis.shapley.normality import is_plainly_linear, normal_scores, standardised
from surrobench.arrays import Array, batches
from surrobench.inputs import Inputs
from surrobench.inputs.copula import EDGE
from surrobench.tables.audit.dependence import MOST_LEVELS

MOST_ROWS = 1024  # among which a neighbour is sought
NEIGHBOURS, ROWS_PER_NEIGHBOUR = 4, 16  # More steady the estimate, but lie further off.
RIDGE = 1e-6  # Inputs that determine each other have no inverse covariance.
OTHER_LEVEL = 1e6  # a squared distance, far beyond any between standardised numbers


def has_levels(X: Array) -> Array:
    """For each column: whether it takes a few values, again and again."""
    return np.array([len(np.unique(column)) <= min(MOST_LEVELS, len(X) / 2) for column in X.T])


def copula_chain(inputs: Inputs, first: Array, second: Array, keys: Array) -> Array:
    """Of the correlated inputs, from two points of their cube, taken in the order of `keys`."""
    root, variables = inputs.copula.root, [*inputs.variables.values()]
    A, D = (ndtri(np.clip(U, EDGE, 1 - EDGE))[:, None] @ root.T for U in (first, second))
    shares = np.clip(ndtr(D + _moves(root @ root.T, keys, A - D)), EDGE, 1 - EDGE)
    each = enumerate(inputs.copula.columns)
    return np.stack([variables[column].from_unit(shares[..., at]) for at, column in each], axis=-1)


def row_chain(
    X: Array, first: Array, second: Array, keys: Array, rng: np.random.Generator
) -> Array:
    """From the rows X. `first` picks A, and `second` the donor when nothing is known."""
    is_level = has_levels(X)
    if not is_level.all():
        X = np.unique(X, axis=0)  # A sweep's rows are not each other's neighbours.
    X = X[rng.permutation(len(X))[:MOST_ROWS]]
    X = X[np.lexsort(X.T[::-1])]  # so that evenly spread picks give evenly spread rows
    is_linear = is_plainly_linear(X)
    Z = standardised(X) if is_linear else normal_scores(X)
    own, stranger = ((picks * len(X)).astype(int) for picks in (first, second))
    donors = np.empty((len(own), X.shape[1] + 1), dtype=int)
    donors[:, 0], donors[:, -1] = stranger, own
    for part in batches(len(own), 16 * len(X)):
        donors[part, 1:-1] = _nearest(Z, is_level, own[part], stranger[part], keys[part])
    D, covariance = Z[donors], Z.T @ Z / len(Z) + RIDGE * np.eye(X.shape[1])
    moves = _moves(covariance, keys, Z[own, None] - D)
    if is_linear:  # The whole move is cut short at a column's end, which keeps a sum exact.
        room = np.clip(D + moves, Z.min(axis=0), Z.max(axis=0)) - D
        is_moved = abs(moves) > RIDGE
        moves *= np.divide(room, moves, out=np.ones_like(D), where=is_moved).min(2, keepdims=True)
    scales = zip((D + moves).T, np.sort(Z, axis=0).T, np.sort(X, axis=0).T, strict=True)
    return np.where(is_level, X[donors], np.array([np.interp(*scale) for scale in scales]).T)


def _nearest(Z: Array, is_level: Array, own: Array, start: Array, keys: Array) -> Array:
    """For 1 to b − 1 known inputs, a near other row that has the same levels, or else `own`.

    Of the nearest few, the one that lies as far through them as `start` does through all.
    """
    each, found, count = np.arange(len(own)), [], min(NEIGHBOURS, 1 + len(Z) // ROWS_PER_NEIGHBOUR)
    distances = np.zeros((len(own), len(Z)))
    if not is_level.all():
        distances[each, own] = OTHER_LEVEL / 2
    for known in keys.argsort(axis=1).T[:-1]:
        gaps = (Z.T[known] - Z[own, known, None]) ** 2
        levels = is_level[known]
        gaps[levels] = OTHER_LEVEL * (gaps[levels] > 0)
        distances += gaps
        least = np.partition(distances, count - 1, axis=1)[:, :count]
        reach = np.minimum(least.max(axis=1), least.min(axis=1) + OTHER_LEVEL / 4)
        near = (distances <= reach[:, None]).cumsum(axis=1, dtype=np.int16)
        found.append((near > near[:, -1:] * (start[:, None] + 0.5) / len(Z)).argmax(axis=1))
    return np.array(found).T


def _moves(covariance: Array, keys: Array, gaps: Array) -> Array:
    """With the inputs in order and Σ = L Lᵀ, the move for k of them is L[:, :k] (L⁻¹ gap)[:k]."""
    order, b = keys.argsort(axis=1), keys.shape[1]
    L = np.linalg.cholesky(covariance[order[:, :, None], order[:, None]])
    whitened = np.linalg.solve(L, np.take_along_axis(gaps, order[:, None], axis=2).mT).mT
    moves = (whitened * np.tri(b + 1, b, -1)) @ L.mT
    return np.take_along_axis(moves, order.argsort(axis=1)[:, None], axis=2)
