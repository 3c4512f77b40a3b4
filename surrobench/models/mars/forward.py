"""The forward pass: add the pair of hinges that lowers the error most, until little is gained."""

import math
from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array
from surrobench.models.mars.basis import Basis
from surrobench.models.mars.knots import ALPHA, best_child

MOST_KNOTS = 1000  # for one parent and input
MOST_KNOTS_IN_ALL = 10_000_000
EXACT = 1e-22  # a mean squared residual of the standardised output that is only rounding


@dataclass
class Search:
    """The data, sorted once for all folds and degrees, and the settings of the forward pass."""

    U: Array
    z: Array
    max_terms: int
    threshold: float
    minspan: int | None
    endspan: int | None

    def __post_init__(self) -> None:
        n, d = self.U.shape
        self.inputs = np.ascontiguousarray(self.U.T)
        order = np.argsort(-self.inputs, axis=1)
        self.descending = np.take_along_axis(self.inputs, order, axis=1)
        self.order = order.astype(np.uint32)
        self.capacity = min(self.max_terms, n)
        knots = min(MOST_KNOTS, MOST_KNOTS_IN_ALL // (self.capacity * d), n // (self.minspan or 1))
        self.tables = np.empty((self.capacity, d, 3, knots + 2))
        self.work = np.empty(n, dtype=np.uint32), np.empty((4, n + 1))

    def forward(self, training: Array, degree: int) -> Basis:
        basis = Basis(self.inputs, self.z, training, self.capacity)
        least_gain = max(self.threshold * basis.rss, EXACT * basis.rows)
        seen = 0
        while seen < len(basis) < self.capacity and basis.rss > least_gain:
            parents = [m for m, order in enumerate(basis.degrees) if order < degree]
            children = {m: self._best_child(basis, m, seen if m < seen else 0) for m in parents}
            parent = max(parents, key=lambda m: children[m][0])
            gain, column, knot, line, hinge = children[parent]
            sides = [0] if not hinge else [1, -1] if line else [1]
            seen = len(basis)
            if gain > least_gain and seen + len(sides) <= self.capacity:
                for side in sides:
                    basis.add(parent, column, knot, side)
        return basis

    def all_linear(self, training: Array) -> Basis:
        basis = Basis(self.inputs, self.z, training, len(self.inputs) + 1)
        for column in range(len(self.inputs)):
            basis.add(0, column, 0.0, 0)
        return basis

    def _best_child(self, basis: Basis, m: int, seen: int) -> tuple[float, int, float, bool, bool]:
        friedman = int(3 + math.log2(len(self.inputs) / ALPHA))
        endspan = self.endspan or max(1, min(friedman, basis.rows // 2 - 1))
        return best_child(
            basis.values[m], basis.uses[m], self.order, self.descending,
            basis.residuals, basis.Q, basis.along, seen, len(basis),
            self.tables[m], self.minspan or 0, endspan, *self.work,
        )  # fmt: skip
