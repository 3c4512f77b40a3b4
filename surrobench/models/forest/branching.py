"""Branch and bound for the cell where a sum of trees is highest.

No cell of a region is higher than the sum of each tree's best leaf in it. Where those leaves share
a cell, it attains that bound. Where they do not, some input has leaves that lie wholly apart, and a
cut between them lowers the bound on both sides.
"""

import numpy as np
from numba.extending import register_jitable

from surrobench.arrays import Array
from surrobench.jit import jit

DEEPEST = 1000


def highest_cell(
    boxes: Array, values: Array, starts: Array, whole: Array, budget: int
) -> tuple[Array, bool]:
    """The best cell found within `budget` nodes, and whether it is proven.

    Leaf i spans the cells boxes[i, 0] to boxes[i, 1]. Tree t's leaves begin at starts[t], and are
    sorted by falling value.
    """
    regions = np.empty((DEEPEST, *whole.shape), dtype=np.int32)
    leaders = np.empty((DEEPEST, len(starts) - 1), dtype=np.uint32)
    bounds = np.empty(DEEPEST)
    regions[0], leaders[0], bounds[0] = whole, starts[:-1], values[starts[:-1]].sum()
    cell = whole[0].copy()
    return cell, _search(boxes, values, regions, leaders, bounds, budget, whole.copy(), cell)


@jit()
def _search(
    boxes: Array,
    values: Array,
    regions: Array,
    leaders: Array,
    bounds: Array,
    budget: int,
    shared: Array,
    cell: Array,
) -> bool:
    """Depth first, on a stack of regions, each with its trees' best leaves and their sum."""
    best, top = -np.inf, 0
    while top >= 0:
        if bounds[top] <= best:
            top -= 1
            continue
        if budget <= 0 or top + 2 >= len(bounds):
            return False
        budget -= 1
        split, cut = _conflict(boxes, leaders[top], regions[top], shared)
        if split < 0:
            best = bounds[top]
            for j in range(len(cell)):
                cell[j] = (shared[0, j] + shared[1, j]) // 2
            continue
        for side in range(2):
            half = top + 1 + side
            _copy(regions, leaders, bounds, top, half)
            regions[half, side, split] = cut + 1 - side
            bounds[half] = _narrow(
                boxes, values, leaders[half], regions[half], split, bounds[top], best
            )
        # The more promising half goes on top.
        if bounds[top + 2] <= bounds[top + 1]:
            _copy(regions, leaders, bounds, top + 2, top)
        else:
            _copy(regions, leaders, bounds, top + 1, top)
            _copy(regions, leaders, bounds, top + 2, top + 1)
        top += 1
    return True


@register_jitable
def _conflict(boxes: Array, leaders: Array, region: Array, shared: Array) -> tuple[int, int]:
    """The input and cut that part most pairs of leaders; or −1, and their overlap in `shared`."""
    split, cut, most = -1, 0, 0
    for j in range(region.shape[1]):
        low, high = region[0, j], region[1, j]
        for leaf in leaders:
            low, high = max(low, boxes[leaf, 0, j]), min(high, boxes[leaf, 1, j])
        shared[0, j], shared[1, j] = low, high
        if low > high:
            middle = (low + high) // 2
            above = below = 0
            for leaf in leaders:
                above += boxes[leaf, 0, j] > middle
                below += boxes[leaf, 1, j] <= middle
            if above * below > most:
                split, cut, most = j, middle, above * below
    return split, cut


@register_jitable
def _narrow(
    boxes: Array,
    values: Array,
    leaders: Array,
    region: Array,
    split: int,
    bound: float,
    best: float,
) -> float:
    """Replaces the leaders that a cut has shut out. Returns the new bound, or one under `best`."""
    for tree in range(len(leaders)):
        leaf = leaders[tree]
        if boxes[leaf, 0, split] > region[1, split] or boxes[leaf, 1, split] < region[0, split]:
            successor, outside = np.uint64(leaf), True
            while outside:
                successor += np.uint64(1)
                outside = False
                for j in range(region.shape[1]):
                    outside |= boxes[successor, 0, j] > region[1, j]
                    outside |= boxes[successor, 1, j] < region[0, j]
            leaders[tree] = successor
            bound -= values[leaf] - values[successor]
            if bound <= best:
                break
    return bound


@register_jitable
def _copy(regions: Array, leaders: Array, bounds: Array, source: int, target: int) -> None:
    bounds[target] = bounds[source]
    for j in range(regions.shape[2]):
        regions[target, 0, j], regions[target, 1, j] = regions[source, 0, j], regions[source, 1, j]
    for tree in range(leaders.shape[1]):
        leaders[target, tree] = leaders[source, tree]
