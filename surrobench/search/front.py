"""Pareto fronts of goals that are all to be least: a row a design, and a column a goal."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from surrobench.arrays import Array

BETWEEN = 0.7  # A middle with a third row nearer than this share of its own lies off the front.


def undominated(values: Array) -> Array:
    """Their rows, by the first goal. Of equal ones, the first."""
    left, kept = np.lexsort(values.T[::-1]), []
    while len(left):
        kept.append(left[0])
        left = left[(values[left] < values[left[0]]).any(axis=1)]
    return np.array(kept, dtype=int)


def open_boxes(front: Array, reference: Array) -> tuple[Array, Array]:
    """The lower and upper corners of disjoint boxes, which fill what the front does not dominate.

    Each point cuts the part that it dominates out of every box, a goal at a time.
    """
    low, high = np.full((1, len(reference)), -np.inf), reference[None].astype(float)
    for point in front[front[:, 0].argsort()]:
        is_cut = (point < high).all(axis=1)
        parts, rest, top = [(low[~is_cut], high[~is_cut])], low[is_cut], high[is_cut]
        for goal, value in enumerate(point):
            below = top.copy()
            below[:, goal] = value
            parts.append((rest[is_left := rest[:, goal] < value], below[is_left]))
            rest[:, goal] = np.maximum(rest[:, goal], value)
        low, high = map(np.vstack, zip(*parts, strict=True))
    return low, high


def hypervolume(front: Array, reference: Array) -> float:
    """Of all that it dominates, up to the reference."""
    if not len(front := front[(front < reference).all(axis=1)]):
        return 0.0
    ideal, (low, high) = front.min(axis=0), open_boxes(front, reference)
    left = np.maximum(high - np.maximum(low, ideal), 0).prod(axis=1).sum()
    return float((reference - ideal).prod() - left)


def spread_out(values: Array, count: int, first: Sequence[int] = ()) -> Array:
    """So many rows: the `first`, or the best in each goal, and then each far from those before."""
    U = values / np.where(np.ptp(values, axis=0) > 0, np.ptp(values, axis=0), 1)
    rows = list(first or dict.fromkeys(values.argmin(axis=0).tolist()))
    if len(values) <= count:
        return np.arange(len(values))
    while len(rows) < count:
        rows.append(int(cdist(U, U[rows]).min(axis=1).argmax()))
    return np.sort(rows)


def widest_gap(values: Array, tried: Array) -> Array | None:
    """Of the middles between two rows, that farthest from all rows and from those `tried`.

    None if there is no gap.
    """
    if len(values) < 2:
        return None
    first, second = np.triu_indices(len(values), 1)
    middles, sizes = (values[first] + values[second]) / 2, np.ptp(values, axis=0) + 1e-300
    room = cdist(middles / sizes, np.vstack([values, tried]) / sizes).min(axis=1)
    room *= room > BETWEEN * np.linalg.norm((middles - values[first]) / sizes, axis=1)
    return middles[room.argmax()] if room.any() else None
