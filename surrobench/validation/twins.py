"""Rows that repeat another row, exactly or nearly."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from surrobench.arrays import Array
from surrobench.inputs.crowding import evened

FARTHEST_TWIN = 2e-3  # per input, on the unit cube
SHARE_OF_USUAL_DISTANCE = 0.02
USUAL_NEIGHBOUR = 4  # not the nearest, which is the twin itself when every row has one


def twin_labels(U: Array) -> Array:
    """One label per row of the unit cube, 0 to k − 1, shared by twins.

    Twins are equal, or far closer to each other than rows usually are to their neighbours.
    """
    farthest = FARTHEST_TWIN * np.sqrt(U.shape[1])
    nearest, _ = KDTree(U).query(U, k=[2], distance_upper_bound=farthest)
    if np.isinf(nearest).all():
        return np.arange(len(U))
    distinct, row_of = np.unique(U, axis=0, return_inverse=True)
    tree, count = KDTree(distinct), len(distinct)
    some = distinct[:: max(1, count // 500)]
    usual = np.median(tree.query(some, k=[min(USUAL_NEIGHBOUR + 1, count)])[0])
    pairs = tree.query_pairs(min(farthest, SHARE_OF_USUAL_DISTANCE * usual), output_type="ndarray")
    spread = evened(distinct)  # Small values may be decades apart.
    pairs = pairs[np.linalg.norm(spread[pairs[:, 0]] - spread[pairs[:, 1]], axis=1) <= farthest]
    links = coo_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=(count, count))
    return connected_components(links, directed=False)[1][row_of.ravel()]


def twins_of(X: Array) -> Array:
    """The same, for rows in any units."""
    return twin_labels(on_unit_cube(X))


def on_unit_cube(X: Array) -> Array:
    width = np.ptp(X, axis=0)
    return (X - X.min(axis=0)) / np.where(width, width, 1)
