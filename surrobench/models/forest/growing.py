"""Growing a forest: a tree for each bootstrap sample, and the error on the rows left out."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array
from surrobench.models.forest.splitting import grow_tree
from surrobench.predictors.trees import Trees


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
        columns, z = np.array(U.T, order="C"), np.array(z)  # one layout, so one compilation
        order = columns.argsort(axis=1).astype(np.uint32)
        (random,) = np.random.default_rng(self.seed).spawn(1)  # apart from the bags' stream
        grown = []
        for bag in self.bags(len(U), trees):
            drawn = order.compress((bag > 0).take(order).ravel()).reshape(len(order), -1)
            grown.append(grow_tree(columns, z, bag, drawn, mtry, self.node_size, random))
        children, column, threshold, value = map(np.concatenate, zip(*grown, strict=True))
        sizes = [len(nodes[0]) for nodes in grown]
        roots = np.cumsum([0, *sizes], dtype=np.uint32)
        return Trees(roots, children + roots[:-1].repeat(sizes)[:, None], column, threshold, value)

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
