"""Partial variances from swapping one input at a time between two points A and B.

With aᵢ = f(A with xᵢ from B) − f(A) and bᵢ = f(B with xᵢ from A) − f(B):

    first order   Vᵢ  = −E[aᵢ bᵢ] / 2
    second order  Vᵢⱼ = E[aᵢ bⱼ + aⱼ bᵢ] / 2
    total         Tᵢ  = E[aᵢ² + bᵢ²] / 4

These are the estimators of Saltelli (2002) and Jansen (1999), made symmetric in A and B. Only
differences enter, so an offset cancels, an inert input gets exactly 0, and a small index has a
small error.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.metrics import is_constant


@dataclass(frozen=True)
class Swaps:
    inputs: Inputs
    second_order: bool

    @property
    def dim(self) -> int:
        return 2 * len(self.inputs)

    @property
    def calls(self) -> int:
        return calls_per_point(len(self.inputs))

    @property
    def names(self) -> list[tuple[str, tuple[int, ...]]]:
        return index_names(len(self.inputs), self.second_order)

    def drawn(self, count: int, seed: int) -> Array:
        from scipy.stats import qmc

        return self.inputs.from_unit(qmc.Sobol(len(self.inputs), rng=seed).random(count))

    def points(self, U: Array) -> Array:
        return swapped_points(U, self.inputs).reshape(*U.shape[:-1], self.calls, -1)

    def sums(self, U: Array, values: Array) -> Array:
        return variance_sums(values.reshape(*values.shape[:2], 2, -1), self.second_order)

    def halves(self, seed: int) -> list[Self]:
        return []


def index_names(dim: int, second_order: bool) -> list[tuple[str, tuple[int, ...]]]:
    orders = [("first", 1), *([("second", 2)] if second_order else []), ("total", 1)]
    return [(kind, inputs) for kind, size in orders for inputs in combinations(range(dim), size)]


def calls_per_point(dim: int) -> int:
    return 2 * dim + 2


def swapped_points(U: Array, inputs: Inputs) -> Array:
    """From points (..., 2d) of the unit cube: A and B, each followed by its d swaps.

    The shape is (..., 2, 1 + d, d).
    """
    d = len(inputs)
    pair = inputs.from_unit(U.reshape(*U.shape[:-1], 2, d))
    X = np.repeat(pair[..., None, :], d + 1, axis=-2)
    X[..., np.arange(1, d + 1), np.arange(d)] = pair[..., ::-1, :]
    return X


def variance_sums(values: Array, second_order: bool) -> Array:
    """From outputs (r, n, 2, 1 + d), sums over n for V, each Vᵢ, each Vᵢⱼ (i < j) and each Tᵢ."""
    if is_constant(values.ravel()):
        values = np.zeros_like(values)
    A, B = values[:, :, 0], values[:, :, 1]
    a, b = A[..., 1:] - A[..., :1], B[..., 1:] - B[..., :1]
    # Each swap leaves two independent points, so all d + 1 pairs tell of the variance.
    variance = ((A - B) ** 2).mean(axis=2).sum(axis=1, keepdims=True) / 2
    first = -(a * b).sum(axis=1) / 2
    total = (a**2 + b**2).sum(axis=1) / 4
    if not second_order:
        return np.hstack([variance, first, total])
    products = a.mT @ b
    i, j = np.triu_indices(a.shape[2], 1)
    return np.hstack([variance, first, (products[:, i, j] + products[:, j, i]) / 2, total])
