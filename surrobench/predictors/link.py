"""A monotone map that straightens a skewed output. It depends on no unit or offset."""

from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array
from surrobench.predictors.coordinates import NOT_ZERO
from surrobench.predictors.gaussian_process import TINY
from surrobench.predictors.surface import UncertainSurface

FURTHEST = 3.0  # an output may pass the training range by a factor of up to exp(3)
DISTRUST = 1.5  # over 1, so that near a pole the trust falls faster than the output grows


@dataclass(frozen=True)
class Link(UncertainSurface):
    """unlink(unit · latent(u), bend, power), held within `reach` of [0, 1].

    For the errors, the link is taken as straight near each prediction. No deviation passes `reach`.
    """

    latent: UncertainSurface
    unit: float
    bend: float
    power: float
    reach: float
    noise: float  # the variance of that which is added after the link
    steepest: float = 1e300  # its slope at any of the runs

    def predict(self, U: Array) -> Array:
        return self.restore(self.latent.predict(U))[0]

    def with_trust(self, U: Array) -> tuple[Array, Array]:
        """The trust is 1, but where the link magnifies an error more than it did at any run."""
        v, slope = self.restore(self.latent.predict(U))
        return v, (self.steepest / np.maximum(slope, self.steepest)) ** DISTRUST

    def variance(self, U: Array, noise: bool) -> Array:
        variance = self.latent.variance(U, noise)
        return self._slope(U, variance) ** 2 * variance + noise * self.noise

    def covariance(self, A: Array, B: Array) -> Array:
        a, b = (self._slope(U, self.latent.variance(U, noise=False)) for U in (A, B))
        return a[:, None] * self.latent.covariance(A, B) * b

    def restore(self, t: Array) -> tuple[Array, Array]:
        """The output for a latent value, and how fast it moves with that value."""
        v, slope = unlink(self.unit * t, self.bend, self.power)
        return np.clip(v, -self.reach, 1 + self.reach), self.unit * slope

    def _slope(self, U: Array, variance: Array) -> Array:
        most = self.reach / np.sqrt(variance + TINY)
        return np.minimum(self.restore(self.latent.predict(U))[1], most)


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
