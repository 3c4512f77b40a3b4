"""Inputs that scatter. Each family is given by the variable's own mean and standard deviation."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import optimize, special, stats

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.inputs.variables import Amount, Interval, Number, Variable

WEIBULL_SHAPES = (0.05, 1e7)  # which give a deviation from 1e-7 to 4e5 times the mean


def normal(mean: Number, std: Number) -> Any:
    return stats.norm(mean, std)


def lognormal(mean: Number, std: Number) -> Any:
    """log x is normal, with the variance log(1 + (std / mean)²)."""
    variance = np.log1p((std / mean) ** 2)
    return stats.lognorm(np.sqrt(variance), scale=mean * np.exp(-variance / 2))


def gumbel(mean: Number, std: Number) -> Any:
    """Of greatest values: std = π scale / √6, and mean = mode + γ scale."""
    scale = std * math.sqrt(6) / math.pi
    return stats.gumbel_r(mean - np.euler_gamma * scale, scale)


def weibull(mean: Number, std: Number) -> Any:
    """From 0, with the shape k at which Γ(1 + 2/k) / Γ(1 + 1/k)² = 1 + (std / mean)²."""

    def shape_for(variation: float) -> float:
        def excess(k: float) -> float:
            ratio = special.gammaln(1 + 2 / k) - 2 * special.gammaln(1 + 1 / k)
            return ratio - math.log1p(variation**2)

        if not excess(WEIBULL_SHAPES[0]) > 0 > excess(WEIBULL_SHAPES[1]):
            raise InputError(f"no Weibull law has a deviation of {variation:g} times its mean")
        return optimize.brentq(excess, *WEIBULL_SHAPES)

    shape = np.vectorize(shape_for)(std / mean)
    return stats.weibull_min(shape, scale=mean / special.gamma(1 + 1 / shape))


FAMILIES: dict[str, Callable[[Number, Number], Any]] = {
    family.__name__: family for family in (normal, lognormal, gumbel, weibull)
}
ONLY_POSITIVE = ("lognormal", "weibull")


class Scatter(Variable):
    @property
    def is_distribution(self) -> bool:
        return True


@dataclass(frozen=True)
class Distribution(Scatter):
    """The mean and the deviation are those before it is cut off at `low` and `high`."""

    family: str
    mean: Number  # None: each concept's own value
    std: Amount
    low: float = -math.inf
    high: float = math.inf

    def __post_init__(self) -> None:
        if self.is_relative:
            return
        if self.family in ONLY_POSITIVE and np.min(self.mean) <= 0:
            raise InputError(f"a {self.family} mean must be above 0, not {np.min(self.mean):g}")
        if np.min(self.std.of(self.mean)) <= 0:
            raise InputError("the standard deviation must be above 0")
        if np.any(self._kept[0] == self._kept[1]):
            raise InputError("low= and high= cut off the whole distribution")

    def from_unit(self, u: Array) -> Array:
        first, last = self._kept
        share = first + (last - first) * u
        values = self._law.isf(share) if self._is_upper_tail else self._law.ppf(share)
        return np.clip(values, self.low, self.high)

    def to_unit(self, x: Array) -> Array:
        first, last = self._kept
        return (self._share(x) - first) / (last - first)

    @property
    def ends(self) -> tuple[Number, Number]:
        return max(self.low, 0.0 if self.family in ONLY_POSITIVE else -math.inf), self.high

    @property
    def is_relative(self) -> bool:
        return self.mean is None

    def about(self, own: Array) -> Variable:
        return replace(self, mean=own) if self.is_relative else self

    @cached_property
    def _law(self) -> Any:
        return FAMILIES[self.family](self.mean, self.std.of(self.mean))

    @property
    def _is_upper_tail(self) -> bool:
        """There shares are counted from above, since one near 1 has no digits left."""
        return bool(np.all(self.low > self.mean))

    def _share(self, x: Number) -> Array:
        return self._law.sf(x) if self._is_upper_tail else self._law.cdf(x)

    @cached_property
    def _kept(self) -> tuple[Array, Array]:
        return self._share(self.low), self._share(self.high)


@dataclass(frozen=True)
class Triangular(Interval, Scatter):
    mode: float

    def from_unit(self, u: Array) -> Array:
        return self._law.ppf(u)

    def to_unit(self, x: Array) -> Array:
        return self._law.cdf(x)

    @cached_property
    def _law(self) -> Any:
        width = self.high - self.low
        return stats.triang((self.mode - self.low) / width, self.low, width)
