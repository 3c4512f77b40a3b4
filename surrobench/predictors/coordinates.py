"""Maps from the unit cube to the coordinates in which a kernel measures distance."""

from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array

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


def kink(u: Array, place: Array, sharpness: Array) -> Array:
    """|u − place|, with its tip rounded over a width of exp(−sharpness)."""
    return np.hypot(u - place, np.exp(-sharpness))


def step(u: Array, place: Array, sharpness: Array) -> Array:
    """A rise of 1 over a width of exp(−sharpness)."""
    return np.tanh((u - place) * np.exp(sharpness)) / 2


def wave(u: Array, phase: Array, frequency: Array) -> Array:
    return np.sin((u - 0.5) * frequency + phase) / 2


SHAPES = {"kink": kink, "step": step, "wave": wave}


@dataclass(frozen=True)
class Columns:
    """Some of the columns, as they are."""

    columns: tuple[int, ...]

    def __call__(self, U: Array) -> Array:
        return U.take(self.columns, axis=1)


@dataclass(frozen=True)
class Feature:
    """shape(u[columnᵢ], firstᵢ, secondᵢ): what a stationary process would learn slowly."""

    shape: str  # one of SHAPES
    columns: Array
    first: Array
    second: Array

    def __call__(self, U: Array) -> Array:
        return SHAPES[self.shape](U[:, self.columns], self.first, self.second)


@dataclass(frozen=True)
class Coordinates:
    """The warped axes, then (u − ½) · directionⱼ, then the features; each times its scale.

    Input i is warped by bendᵢ. With `bent_directions`, the directions are of the warped inputs.
    """

    axes: Array
    bends: Array  # one for each input, or none
    directions: Array  # end to end
    features: tuple[Feature, ...]
    scales: Array
    bent_directions: bool = False

    def __call__(self, U: Array) -> Array:
        warped = self.warped(U)
        centred = (warped if self.bent_directions else U) - 0.5
        oblique = centred @ self.directions.reshape(-1, U.shape[1]).T
        featured = (feature(U) for feature in self.features)
        return np.hstack([warped[:, self.axes], oblique, *featured]) * self.scales

    def warped(self, U: Array) -> Array:
        return warp(U, self.bends) if len(self.bends) else U
