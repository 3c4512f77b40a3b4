"""A polynomial as a sum of plain products."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from surrobench.arrays import Array
from surrobench.predictors.equation import Factor, Term
from surrobench.predictors.overriding import overridable
from surrobench.predictors.surface import Surface, in_blocks

BLOCK_ENTRIES = 1_000_000


@dataclass(frozen=True)
class Monomials(Surface):
    """offset + Σ coefficientₘ Π (u[j] − centre), over the columns j in row m of `tables`.

    There is a table for each degree, and their rows are counted through.
    """

    offset: float
    centre: float
    tables: tuple[Array, ...]
    coefficients: Array

    @overridable
    def predict(self, U: Array) -> Array:
        if len(self.tables) == 2:
            return self.offset + in_blocks(self._quadratic, U, BLOCK_ENTRIES // U.shape[1])
        rows = max(1, BLOCK_ENTRIES // len(self.coefficients))
        return self.offset + in_blocks(self._sum, U, rows)

    def products(self) -> list[Term]:
        factors = [[Factor(j, self.centre) for j in row] for table in self.tables for row in table]
        return [(self.offset, []), *zip(self.coefficients, factors, strict=True)]

    def _sum(self, U: Array) -> Array:
        return monomial_values(self.tables, U - self.centre) @ self.coefficients

    def _quadratic(self, U: Array) -> Array:
        """As v · (b + A v), which on hundreds of inputs is far faster than forming each product."""
        (singles, pairs), V = self.tables, U - self.centre
        b, A = np.zeros(U.shape[1]), np.zeros((U.shape[1], U.shape[1]))
        b[singles[:, 0]], A[*pairs.T] = np.split(self.coefficients, [len(singles)])
        return np.einsum("ij,ij->i", V, b + V @ A)


def monomial_values(tables: tuple[Array, ...], V: Array) -> Array:
    """(points, monomials)"""
    columns = np.ascontiguousarray(V.T)
    return np.concatenate([reduce(np.multiply, columns[table.T]) for table in tables]).T
