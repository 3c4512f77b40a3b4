"""Shapes in one input that a stationary process learns slowly: kinks, steps and waves."""

import numpy as np

from surrobench.arrays import Array


def kink(u: Array, place: Array, sharpness: Array) -> Array:
    """|u − place|, with its tip rounded over a width of exp(−sharpness)."""
    return np.hypot(u - place, np.exp(-sharpness))


def step(u: Array, place: Array, sharpness: Array) -> Array:
    """A rise of 1 over a width of exp(−sharpness)."""
    return np.tanh((u - place) * np.exp(sharpness)) / 2


def wave(u: Array, phase: Array, frequency: Array) -> Array:
    return np.sin((u - 0.5) * frequency + phase) / 2


FEATURES = {  # each with the names of its two parameters
    "kink": (kink, "kink_place", "kink_sharpness"),
    "step": (step, "step_place", "step_sharpness"),
    "wave": (wave, "phase", "frequency"),
}
