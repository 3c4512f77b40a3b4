"""Growing a forest with scikit-learn's tree builder.

The builder is called directly: on small tables, DecisionTreeRegressor's checks take longer than
the tree itself. A test holds the two equal.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.tree._criterion import MSE
from sklearn.tree._splitter import BestSplitter
from sklearn.tree._tree import DepthFirstTreeBuilder, Tree

from surrobench.arrays import Array
from surrobench.models.forest.trees import Trees

ANY_DEPTH = 2**31 - 1


@dataclass(frozen=True)
class Grower:
    """Whatever the number of trees asked for, the first k are the same."""

    node_size: int
    rows_per_tree: int
    seed: int

    def bags(self, rows: int, trees: int) -> Iterator[Array]:
        """For each tree, how often each row was drawn."""
        random = np.random.default_rng(self.seed)
        draws = min(rows, self.rows_per_tree)
        for _ in range(trees):
            drawn = (random.random(draws) * rows).astype(np.intp)
            yield np.bincount(drawn, minlength=rows).astype(np.float64)

    def grow(self, U: Array, z: Array, trees: int, mtry: int) -> Trees:
        n, d = U.shape
        splitter = BestSplitter(MSE(1, n), mtry, 1, 0.0, np.random.RandomState(self.seed), None)
        builder = DepthFirstTreeBuilder(splitter, self.node_size + 1, 1, 0.0, ANY_DEPTH, 0.0)
        X, y = np.asfortranarray(U, dtype=np.float32), np.ascontiguousarray(z[:, None])
        one_output = np.ones(1, dtype=np.intp)
        grown = [Tree(d, one_output, 1) for _ in range(trees)]
        for tree, bag in zip(grown, self.bags(n, trees), strict=True):
            builder.build(tree, X, y, bag)
        return flatten(grown)

    def out_of_bag(self, forest: Trees, U: Array, z: Array, counts: list[int]) -> Array:
        """Residuals of the first k trees, a row for each k in `counts`.

        A row of the data that all k trees drew is predicted by the mean output, 0.
        """
        total, votes, residuals = np.zeros(len(U)), np.zeros(len(U)), []
        for tree, bag in enumerate(self.bags(len(U), counts[-1])):
            out = np.flatnonzero(bag == 0)
            total[out] += forest.total(U.take(out, axis=0), tree, tree + 1)
            votes[out] += 1
            if tree + 1 in counts:
                residuals.append(z - total / np.maximum(votes, 1))
        return np.array(residuals)


def flatten(grown: list[Tree]) -> Trees:
    left, right, column, threshold, value = (
        np.concatenate([getattr(tree, name) for tree in grown])
        for name in ("children_left", "children_right", "feature", "threshold", "value")
    )
    sizes = [tree.node_count for tree in grown]
    roots = np.cumsum([0, *sizes])
    leaf, itself, offset = left < 0, np.arange(roots[-1]), roots[:-1].repeat(sizes)
    children = np.column_stack([np.where(leaf, itself, side + offset) for side in (left, right)])
    roots, children, column = (a.astype(np.uint32) for a in (roots, children, column.clip(0)))
    return Trees(roots, children, column, _for_doubles(threshold), value.ravel())


def _for_doubles(threshold: Array) -> Array:
    """The greatest u with float32(u) ≤ threshold, which is the test that scikit-learn makes."""
    # Between two floats, rounding goes down as far as the midpoint, and there to the even one.
    below = threshold.astype(np.float32)
    below = np.where(below > threshold, np.nextafter(below, np.float32(-np.inf)), below)
    middle = (below.astype(np.float64) + np.nextafter(below, np.float32(np.inf))) / 2
    return np.where(middle.astype(np.float32) > below, np.nextafter(middle, -np.inf), middle)
