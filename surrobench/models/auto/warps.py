"""Monotone maps that straighten skewed inputs and outputs. None depends on units or offsets."""

import numpy as np

from surrobench.arrays import Array

FURTHEST = 3.0  # an output may pass the training range by a factor of up to exp(3)
NOT_ZERO = 1e-30  # the formulas are continuous through 0, but cannot be evaluated there


def warp(u: Array, bend: Array) -> Array:
    """log(1 + (exp(b) − 1) u) / b, which keeps 0 and 1 in place.

    With b = log(high / low) this is the logarithm of the raw value; b = 0 changes nothing, and
    b < 0 stretches the upper end. Half way to the logarithm's pole it goes on as a straight line.
    """
    bend = np.where(bend == 0, NOT_ZERO, bend)
    growth = np.expm1(bend) * u
    curved = np.maximum(growth, np.exp(np.minimum(bend, 0)) / 2 - 1)
    return (np.log1p(curved) + (growth - curved) / (1 + curved)) / bend


def link(v: Array, bend: float, power: float) -> tuple[Array, Array]:
    """(exp(p · warp(v, b)) − 1) / p for outputs v in [0, 1], and its slope.

    This is the Box-Cox transform with exponent p / b of a shifted output. Written so, it passes
    smoothly through b = 0, where it is an exponential, from one side's shifts to the other's.
    """
    bend, power = bend or NOT_ZERO, power or NOT_ZERO
    warped = np.log1p(np.expm1(bend) * v) / bend
    slope = np.exp((power - bend) * warped) * np.expm1(bend) / bend
    return np.expm1(power * warped) / power, slope


def unlink(t: Array, bend: float, power: float) -> tuple[Array, Array]:
    """The inverse of `link`, held short of its poles, and its slope."""
    bend, power = bend or NOT_ZERO, power or NOT_ZERO
    warped = np.log1p(np.maximum(power * t, np.expm1(min(power, 0) - 2 * FURTHEST))) / power
    warped = np.minimum(bend * warped, max(bend, 0) + FURTHEST) / bend
    slope = np.exp((bend - power) * warped) * bend / np.expm1(bend)
    return np.expm1(bend * warped) / np.expm1(bend), slope
