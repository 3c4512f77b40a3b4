"""Trees as flat arrays, and what they predict."""

from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array
from surrobench.jit import jit
from surrobench.predictors.overriding import overridable
from surrobench.predictors.surface import Surface

BLOCK = 4096  # rows that pass through one tree before the next, so that both stay in the cache
LANES = 16  # rows that descend side by side, so that the processor need not guess branches


@dataclass(frozen=True)
class Trees(Surface):
    """The mean of trees. Tree t is the nodes roots[t] to roots[t + 1] − 1.

    From node i, a point u goes to children[i, int(u[column[i]] > threshold[i])].
    A leaf is its own child, and predicts value[i].
    """

    roots: Array
    children: Array
    column: Array
    threshold: Array
    value: Array

    def __len__(self) -> int:
        return len(self.roots) - 1

    def first(self, count: int) -> "Trees":
        nodes = (self.children, self.column, self.threshold, self.value)
        return Trees(self.roots[: count + 1], *(array[: self.roots[count]] for array in nodes))

    @overridable
    def predict(self, U: Array) -> Array:
        return self.total(U, 0, len(self)) / len(self)

    def total(self, U: Array, start: int, stop: int) -> Array:
        """The summed predictions of trees start to stop − 1."""
        total, lanes = np.zeros(len(U)), np.empty(LANES, dtype=np.uint32)
        nodes = (self.children, self.column, self.threshold, self.value)
        _add_leaves(self.roots[start:stop], *nodes, np.ascontiguousarray(U), lanes, total)
        return total


@jit()
def _add_leaves(
    roots: Array,
    children: Array,
    column: Array,
    threshold: Array,
    value: Array,
    U: Array,
    lanes: Array,
    total: Array,
) -> None:
    for block in range(0, len(U), BLOCK):
        for root in roots:
            for start in range(block, min(block + BLOCK, len(U)), LANES):
                width = min(LANES, len(U) - start)
                for i in range(width):
                    lanes[i] = root
                moved = True
                while moved:
                    moved = False
                    for i in range(width):
                        node = lanes[i]
                        right = U[np.uint64(start + i), column[node]] > threshold[node]
                        child = children[node, np.uint64(right)]
                        lanes[i] = child
                        moved |= child != node
                for i in range(width):
                    total[start + i] += value[lanes[i]]
