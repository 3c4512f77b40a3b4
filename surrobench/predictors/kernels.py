"""Kernels between the rows of A and the rows of B, or, without B, the lower triangle for A and A.

The compiled loops run along the points of B, held input by input, so that they vectorise.
"""

import math
from collections.abc import Callable

import numpy as np

from surrobench.arrays import Array
from surrobench.jit import jit

# Fused multiply-add and reordered sums, but none of the assumptions about NaN and infinity.
compiled = jit(fastmath={"contract", "reassoc", "nsz"}, error_model="numpy")

LOG_2_HIGH, LOG_2_LOW = 0.6931471803691238, 1.9082149292705877e-10
EXPM1_SERIES = tuple(1 / math.factorial(power) for power in range(13, 0, -1))
LARGEST_EXPONENT = 100.0  # exp(−100) counts as 0; far less would breed slow subnormal numbers


def squared_distances(A: Array, B: Array | None = None) -> Array:
    return _pairwise(_squared_distances, A, B)


def gaussian(theta: Array | float, A: Array, B: Array | None = None, less: float = 0.0) -> Array:
    """Π exp(−θᵢ Δᵢ²) − less. With less = 1, a flat kernel keeps the digits that 1 would take."""
    root = np.sqrt(theta)
    K = squared_distances(A * root, None if B is None else B * root)
    exponentiate(K, B is None, less)
    return K


def cubic_spline(theta: Array, A: Array, B: Array | None = None) -> Array:
    """Π s(θᵢ |Δᵢ|), s(ξ) = 1 − 15ξ² + 30ξ³ up to 0.2, 1.25 (1 − ξ)³ up to 1, then 0."""
    return _pairwise(_cubic_spline, A * theta, None if B is None else B * theta)


def thin_plate(A: Array, B: Array | None = None) -> Array:
    """r² log r"""
    K = squared_distances(A, B)
    _half_x_log_x(K, B is None)
    return K


def linear_spline(scale: float, A: Array, B: Array | None = None) -> Array:
    """Π (1 + uv + uv·m − (u + v) m²/2 + m³/3) − 1, m = max(0, min(u, v)), on inputs times `scale`.

    At a small scale the product is 1 and a little, so the 1 is never added in.
    """
    return _pairwise(_linear_spline, A * scale, None if B is None else B * scale)


def _pairwise(loop: Callable[..., None], A: Array, B: Array | None) -> Array:
    columns = np.ascontiguousarray((A if B is None else B).T)
    K = np.zeros((len(A), columns.shape[1]))
    loop(np.ascontiguousarray(A), columns, B is None, K)
    return K


@compiled
def _squared_distances(A: Array, columns: Array, triangle: bool, K: Array) -> None:
    for i in range(len(A)):
        end = i + 1 if triangle else K.shape[1]
        for k in range(len(columns)):
            a = A[i, k]
            for j in range(end):
                K[i, j] += (a - columns[k, j]) ** 2


@jit(fastmath={"contract"}, error_model="numpy")
def exponentiate(K: Array, triangle: bool, less: float) -> None:
    """K ← exp(−K) − less. The library's exp takes one number at a time on most processors.

    exp(x) = 2ᵏ (1 + expm1(x − k log 2)), with 2ᵏ written straight into a float's exponent.
    """
    for i in range(len(K)):
        for j in range(i + 1 if triangle else K.shape[1]):
            x = -min(K[i, j], LARGEST_EXPONENT)
            k = np.rint(x * (1 / LOG_2_HIGH))
            rest = x - k * LOG_2_HIGH - k * LOG_2_LOW
            series = 0.0
            for coefficient in EXPM1_SERIES:
                series = series * rest + coefficient
            bits = np.float64(k + (2.0**52 + 1023)).view(np.int64) << 52
            power = np.int64(bits).view(np.float64)
            K[i, j] = power * (series * rest) + (power - less)


@compiled
def _half_x_log_x(K: Array, triangle: bool) -> None:
    for i in range(len(K)):
        for j in range(i + 1 if triangle else K.shape[1]):
            K[i, j] *= 0.5 * math.log(max(K[i, j], 1e-300))


@compiled
def _cubic_spline(A: Array, columns: Array, triangle: bool, K: Array) -> None:
    for i in range(len(A)):
        end = i + 1 if triangle else K.shape[1]
        for j in range(end):
            K[i, j] = 1.0
        for k in range(len(columns)):
            a = A[i, k]
            for j in range(end):
                K[i, j] *= _spline(abs(a - columns[k, j]))


@compiled
def _spline(x: float) -> float:
    left = max(1 - x, 0.0)
    return 1 + x * x * (30 * x - 15) if x < 0.2 else 1.25 * left * left * left


@compiled
def _linear_spline(A: Array, columns: Array, triangle: bool, K: Array) -> None:
    for i in range(len(A)):
        end = i + 1 if triangle else K.shape[1]
        for k in range(len(columns)):
            u = A[i, k]
            for j in range(end):
                v = columns[k, j]
                m = max(0.0, min(u, v))
                term = u * v + m * (u * v + m * (m * (1 / 3) - 0.5 * (u + v)))
                K[i, j] += term * (1 + K[i, j])
