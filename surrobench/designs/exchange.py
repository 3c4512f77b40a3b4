"""Pushes the points of a Latin hypercube apart by exchanging coordinates between them.

It lowers the energy Σ distance⁻³² over all pairs (the φₚ criterion of Morris and Mitchell), which
the closest pairs dominate. An exchange keeps the hypercube Latin and moves two points, so it is
judged in O(n), and no matrix of distances is kept.
"""

import numpy as np
from numpy.random import Generator

from surrobench.arrays import Array
from surrobench.jit import jit

Single = np.float32  # twice as many fit in a vector register

TRIALS_PER_POINT = 40
FEWEST_TRIALS = 5000
MOST_WORK = 10**10  # trials × n × dim
SOFTENING = Single(0.02)  # added to squared distances near 1, so that energies cannot overflow
FAR = Single(100)  # and a cap on them, so that energies cannot underflow, which is slow

compiled = jit(fastmath=True, error_model="numpy")


def spread_out(slices: Array, rng: Generator) -> Array:
    """Better (n, dim) slice numbers, each column still a permutation of 0, 1, ..., n − 1."""
    n, dim = slices.shape
    trials = min(max(TRIALS_PER_POINT * n, FEWEST_TRIALS), MOST_WORK // (n * dim))
    spacing = n ** (1 - 1 / dim) * (dim / 6) ** 0.5  # about the least distance that can be reached
    columns = np.ascontiguousarray(slices.T / spacing, dtype=Single)
    _exchange(columns, rng.integers(n, size=trials))
    return np.rint(columns.T * spacing)


@compiled
def _exchange(columns: Array, partners: Array) -> None:
    """Pairs the most crowded point with each of `partners`, and makes every exchange that helps."""
    dim, n = columns.shape
    to_i, to_j = np.empty(n, Single), np.empty(n, Single)
    crowding = np.empty(n, Single)
    for i in range(n):
        _measure(columns, i, i, to_i)
        crowding[i] = _crowding(to_i)
    for j in partners:
        i = _largest(crowding)
        if i == j:
            continue
        _measure(columns, i, j, to_i)
        _measure(columns, j, i, to_j)
        energy = _crowding(to_i) + _crowding(to_j)
        for k in range(dim):
            column = columns[k]
            a, b = column[i], column[j]
            exchanged = _energy_if_exchanged(column, a, b, to_i, to_j)
            if exchanged < energy:
                energy = exchanged
                for m in range(n):
                    change = (b - a) * (a + b - column[m] - column[m])
                    to_i[m] += change
                    to_j[m] -= change
                column[i], column[j] = b, a
        crowding[i], crowding[j] = _crowding(to_i), _crowding(to_j)


@compiled
def _measure(columns: Array, i: int, j: int, squares: Array) -> None:
    """Squared distances from point i, with i and j put far away: no exchange changes those two."""
    for m in range(len(squares)):
        squares[m] = SOFTENING
    for k in range(len(columns)):
        here = columns[k, i]
        for m in range(len(squares)):
            step = columns[k, m] - here
            squares[m] += step * step
    squares[i] = squares[j] = 1e9


@compiled
def _energy_if_exchanged(column: Array, a: Single, b: Single, to_i: Array, to_j: Array) -> Single:
    total = Single(0)
    for m in range(len(column)):
        change = (b - a) * (a + b - column[m] - column[m])
        total += _energy(to_i[m] + change) + _energy(to_j[m] - change)
    return total


@compiled
def _crowding(squares: Array) -> Single:
    total = Single(0)
    for m in range(len(squares)):
        total += _energy(squares[m])
    return total


@compiled
def _energy(square: Single) -> Single:
    power = Single(1) / (square if square < FAR else FAR)
    for _ in range(4):
        power *= power
    return power


@compiled
def _largest(values: Array) -> int:
    best = 0
    for m in range(len(values)):
        if values[m] > values[best]:
            best = m
    return best
