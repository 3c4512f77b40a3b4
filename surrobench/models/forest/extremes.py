"""Exact extremes of a forest over a box.

The thresholds cut each uncertain input into cells, numbered from 0. With the other inputs fixed,
each tree is a few leaves, and each leaf a box of cell numbers; `branching` searches those.
"""

import numpy as np

from surrobench.arrays import Array
from surrobench.jit import jit
from surrobench.models.climbing import climb
from surrobench.models.forest.branching import highest_cell
from surrobench.predictors.scaling import Scaling
from surrobench.predictors.trees import Trees

MOST_WORK = 200_000_000  # nodes × trees × uncertain inputs, after which an extreme is not proven


def find_extremes(
    trees: Trees, scaling: Scaling, U: Array, columns: Array, bounds: Array
) -> tuple[Array, Array, Array]:
    grids, place, cut = _cells(trees, scaling, columns, bounds)
    whole = np.array([[0] * len(grids), [len(grid) - 1 for grid in grids]], dtype=np.int32)
    leaves = (len(trees.value) + len(trees)) // 2
    largest = int(np.diff(trees.roots).max())
    boxes, values = np.empty((leaves, *whole.shape), dtype=np.int32), np.empty(leaves)
    starts = np.zeros(len(trees) + 1, dtype=np.int64)
    pending = np.empty(largest, dtype=np.int64), np.empty((largest, *whole.shape), dtype=np.int32)
    nodes = (trees.roots, trees.children, trees.column, trees.threshold, trees.value)
    cells, proven = np.empty((2, len(U), len(grids)), dtype=int), np.empty((2, len(U)), dtype=bool)
    budget = MOST_WORK // (len(trees) * len(grids))
    for i, row in enumerate(np.ascontiguousarray(U)):
        _list_leaves(*nodes, place, cut, row, whole, *pending, boxes, values, starts)
        tree = np.arange(len(trees)).repeat(np.diff(starts))
        rising = np.argsort(values[: len(tree)])
        for side, (sign, order) in enumerate([(-1, rising), (1, rising[::-1])]):
            order = order[
                np.argsort(tree[order].astype(np.min_scalar_type(len(trees))), kind="stable")
            ]
            cells[side, i], proven[side, i] = highest_cell(
                boxes.take(order, axis=0), sign * values[order], starts, whole, budget
            )
    places = np.stack([grid[cells[:, :, j]] for j, grid in enumerate(grids)], axis=-1)
    for found, sure, sign in zip(places, proven, (-1, 1), strict=True):
        found[~sure] = climb(trees.predict, sign, U[~sure], columns, grids, found[~sure])
    return places[0], places[1], proven[0] & proven[1]


def _cells(
    trees: Trees, scaling: Scaling, columns: Array, bounds: Array
) -> tuple[list[Array], Array, Array]:
    """The middles of each input's cells; and for each node, its input's place among `columns`
    (−1 if it is fixed) and the last cell that goes left."""
    inner = trees.children[:, 0] != trees.children[:, 1]
    place, cut = np.full((2, len(inner)), -1, dtype=np.int32)
    grids = []
    for j, (column, (low, high)) in enumerate(zip(columns, bounds, strict=True)):
        nodes = np.flatnonzero(inner & (trees.column == column))
        thresholds = trees.threshold[nodes]
        inside = np.unique(thresholds[(low <= thresholds) & (thresholds < high)])
        edges = np.concatenate([[low], inside, [high]])
        middles = edges[:-1] / 2 + edges[1:] / 2
        # A cell may be thinner than the user's units can tell: judge it by where its middle lands.
        origin, width = scaling.low[column], scaling.width[column]
        landed = np.clip((origin + width * middles - origin) / width, low, high)
        place[nodes], cut[nodes] = j, np.searchsorted(landed, thresholds, side="right") - 1
        grids.append(middles)
    return grids, place, cut


@jit()
def _list_leaves(
    roots: Array,
    children: Array,
    column: Array,
    threshold: Array,
    value: Array,
    place: Array,
    cut: Array,
    row: Array,
    whole: Array,
    nodes: Array,
    regions: Array,
    boxes: Array,
    values: Array,
    starts: Array,
) -> None:
    """Fills in the boxes and values of the leaves that the row can reach, tree t's from starts[t].

    `nodes` and `regions` are a stack of the subtrees that are still to be walked.
    """
    count = 0
    for tree in range(len(roots) - 1):
        top, nodes[0] = 0, roots[tree]
        for j in range(whole.shape[1]):
            regions[0, 0, j], regions[0, 1, j] = whole[0, j], whole[1, j]
        while top >= 0:
            node = nodes[top]
            left, right, split = children[node, 0], children[node, 1], place[node]
            if left == right:
                for j in range(whole.shape[1]):
                    boxes[count, 0, j], boxes[count, 1, j] = regions[top, 0, j], regions[top, 1, j]
                values[count] = value[node]
                count, top = count + 1, top - 1
            elif split < 0:
                nodes[top] = right if row[column[node]] > threshold[node] else left
            elif regions[top, 1, split] <= cut[node]:
                nodes[top] = left
            elif regions[top, 0, split] > cut[node]:
                nodes[top] = right
            else:
                for j in range(whole.shape[1]):
                    regions[top + 1, 0, j] = regions[top, 0, j]
                    regions[top + 1, 1, j] = regions[top, 1, j]
                nodes[top], regions[top, 0, split] = right, cut[node] + 1
                top += 1
                nodes[top], regions[top, 1, split] = left, cut[node]
        starts[tree + 1] = count
