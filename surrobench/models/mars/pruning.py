"""The backward pass: drop the least useful term, again and again, and keep the best set by GCV."""

import math

import numpy as np

from surrobench.arrays import Array
from surrobench.jit import jit
from surrobench.models.mars.basis import Basis, dot, subtract
from surrobench.models.mars.forward import EXACT


def gcv(rss: float, terms: int, rows: int, penalty: float) -> float:
    """(rss / n) / (1 − C / n)², with C = terms + penalty · (terms − 1) / 2."""
    freedom = 1 - (terms + penalty * (terms - 1) / 2) / rows
    return max(rss / rows, EXACT) / freedom**2 if freedom > 0 else math.inf


def prune(basis: Basis, penalty: float) -> tuple[Array, float]:
    """The coefficients, 0 for the terms dropped, and their GCV."""
    count = len(basis)
    coefficients, rises = np.zeros((count, count)), np.zeros(count)
    _drop_one_by_one(basis.R, basis.along, np.zeros((count, count)), coefficients, rises)
    scores = [
        gcv(basis.rss + rise, kept, basis.rows, penalty)
        for kept, rise in enumerate(rises.tolist(), start=1)
    ]
    best = scores.index(min(scores))
    return coefficients[best].copy(), scores[best]


@jit(fastmath=True, error_model="numpy")
def _drop_one_by_one(R: Array, along: Array, T: Array, coefficients: Array, rises: Array) -> None:
    """Fills in, at index k, the coefficients of k + 1 terms and their rise in squared error.

    With tⱼ the rows of R⁻¹, coefficient j is tⱼ · along, and dropping it costs its square over
    tⱼ · tⱼ. Taking tⱼ out of every row then gives the same for the terms that remain.
    """
    count = len(T)
    for j in range(count - 1, -1, -1):
        T[j, j] = 1 / R[j, j]
        for k in range(j + 1, count):
            subtract(T[j], R[j, k] / R[j, j], T[k])
    for kept in range(count - 1, -1, -1):
        weakest, least = 0, 0.0
        for j in range(count):
            coefficients[kept, j] = dot(T[j], along)
            length = dot(T[j], T[j])
            if j and length > 0 and (not weakest or coefficients[kept, j] ** 2 < least * length):
                weakest, least = j, coefficients[kept, j] ** 2 / length
        if kept:
            rises[kept - 1] = rises[kept] + least
            t = T[weakest]
            length = dot(t, t)
            for j in range(count):
                if j != weakest:
                    subtract(T[j], dot(T[j], t) / length, t)
            for j in range(count):
                t[j] = 0.0
