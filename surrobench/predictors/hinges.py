"""A sum of products of hinges, as MARS fits it."""

from dataclasses import dataclass

import numpy as np
from numba.extending import register_jitable

from surrobench.arrays import Array
from surrobench.jit import jit
from surrobench.predictors.equation import Factor, Term
from surrobench.predictors.overriding import overridable
from surrobench.predictors.surface import Surface

BLOCK = 256


@dataclass(frozen=True)
class Hinges(Surface):
    """Σ coefficientₘ termₘ(u)

    Term 0 is 1, and term m is term parent[m] times Factor(column[m], knot[m], side[m]).
    """

    parent: Array
    column: Array
    knot: Array
    side: Array
    coefficients: Array

    @overridable
    def predict(self, U: Array) -> Array:
        U, total, weights = np.ascontiguousarray(U), np.zeros(len(U)), self.coefficients
        values = np.ones((len(weights), min(BLOCK, len(U))))
        _add_terms(self.parent, self.column, self.knot, self.side, weights, U, values, total)
        return total

    def products(self) -> list[Term]:
        """The terms that pruning kept, each as its coefficient and all its factors."""
        factors: list[list[Factor]] = [[]]
        for m in range(1, len(self.coefficients)):
            last = Factor(int(self.column[m]), float(self.knot[m]), int(self.side[m]))
            factors.append([*factors[self.parent[m]], last])
        kept = np.flatnonzero(self.coefficients)
        return [(float(self.coefficients[m]), factors[m]) for m in kept]


@register_jitable
def factor_values(u: Array, knot: float, side: int) -> Array:
    return np.maximum(0.0, side * (u - knot)) if side else u - knot


@jit()
def _add_terms(
    parent: Array,
    column: Array,
    knot: Array,
    side: Array,
    coefficients: Array,
    U: Array,
    values: Array,
    total: Array,
) -> None:
    for start in range(0, len(U), BLOCK):
        block, out = U[start : start + BLOCK], total[start : start + BLOCK]
        for i in range(len(block)):
            out[i] = coefficients[0]
        for m in range(1, len(coefficients)):
            base, own, weight = values[parent[m]], values[m], coefficients[m]
            j, t, s = column[m], knot[m], side[m]
            for i in range(len(block)):
                own[i] = base[i] * factor_values(block[i, j], t, s)
                out[i] += weight * own[i]
