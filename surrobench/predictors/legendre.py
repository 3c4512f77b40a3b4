"""Products of Legendre polynomials. A term is a row of degrees, one for each coordinate."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander

from surrobench.arrays import Array
from surrobench.predictors.kernels import compiled
from surrobench.predictors.overriding import overridable
from surrobench.predictors.surface import Surface, in_blocks

BLOCK_ROWS = 1024  # keeps the terms' values in the processor's cache


@dataclass(frozen=True)
class Legendre(Surface):
    """Σ coefficientⱼ Πᵢ sqrt(2k + 1) Pₖ(2uᵢ − 1), with k = terms[j, i]"""

    terms: Array
    coefficients: Array

    def predict(self, U: Array) -> Array:
        return in_blocks(lambda A: self.coefficients @ term_values(self.terms, A), U, BLOCK_ROWS)


def legendre_table(U: Array, degree: int) -> Array:
    """(coordinates, degree + 1, points), orthonormal on [0, 1]."""
    table = legvander(2 * U.T - 1, degree) * np.sqrt(2 * np.arange(degree + 1) + 1)
    return np.ascontiguousarray(table.transpose(0, 2, 1))


@overridable
def term_values(terms: Array, U: Array) -> Array:
    """(terms, points)"""
    values = np.ones((len(terms), len(U)))
    if len(terms):
        _multiply_factors(np.ascontiguousarray(terms), legendre_table(U, terms.max()), values)
    return values


@compiled
def _multiply_factors(terms: Array, table: Array, values: Array) -> None:
    for j in range(len(terms)):
        for i in range(terms.shape[1]):
            degree = terms[j, i]
            if degree:
                for s in range(values.shape[1]):
                    values[j, s] *= table[i, degree, s]
