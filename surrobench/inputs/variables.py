"""The ways in which one input can vary. Each maps [0, 1] to its values, and back."""

from dataclasses import astuple, dataclass, field
from typing import Any, Self

import numpy as np

from surrobench.arrays import Array

Number = Any  # a float or, about several concepts, an array with an entry for each


@dataclass(frozen=True)
class Variable:
    def from_unit(self, u: Array) -> Array:
        """The values that a share u of all lie below."""
        raise NotImplementedError

    def to_unit(self, x: Array) -> Array:
        raise NotImplementedError

    @property
    def ends(self) -> tuple[Number, Number]:
        raise NotImplementedError

    @property
    def count(self) -> float:
        """How many values it can take."""
        return np.inf

    @property
    def is_relative(self) -> bool:
        """Whether it has values only `about` a concept."""
        return False

    @property
    def is_distribution(self) -> bool:
        """Whether it was said to scatter by some law, as against offering values to choose from."""
        return False

    def about(self, own: Array) -> "Variable":
        """How it varies for concepts that have these values of their own."""
        return self

    @property
    def key(self) -> Any:
        return [type(self).__name__, *astuple(self)]


@dataclass(frozen=True)
class Interval(Variable):
    low: Number
    high: Number

    @property
    def ends(self) -> tuple[Number, Number]:
        return self.low, self.high


@dataclass(frozen=True)
class Range(Interval):
    is_uniform: bool = field(default=False, compare=False)  # said to scatter so, not to be chosen

    @property
    def is_distribution(self) -> bool:
        return self.is_uniform

    def from_unit(self, u: Array) -> Array:
        return np.minimum(self.low + (self.high - self.low) * u, self.high)

    def to_unit(self, x: Array) -> Array:
        return (x - self.low) / np.where(self.high > self.low, self.high - self.low, np.inf)

    @property
    def key(self) -> Any:
        """A simulator's stored values are found under this."""
        return [self.low, self.high]


@dataclass(frozen=True)
class LogRange(Interval):
    def from_unit(self, u: Array) -> Array:
        return np.clip(self.low ** (1 - u) * self.high**u, self.low, self.high)

    def to_unit(self, x: Array) -> Array:
        return Range(np.log(self.low), np.log(self.high)).to_unit(np.log(x))


@dataclass(frozen=True)
class Whole(Interval):
    """Each whole number has an equal slice of [0, 1]."""

    def from_unit(self, u: Array) -> Array:
        return np.minimum(self.low + np.floor(u * self.count), self.high)

    def to_unit(self, x: Array) -> Array:
        return (x - self.low + 0.5) / self.count

    @property
    def count(self) -> float:
        return self.high - self.low + 1


@dataclass(frozen=True)
class Levels(Variable):
    """Numbers that stand for themselves or, if `is_categorical`, for labels that have no order."""

    labels: tuple[str, ...]
    values: tuple[float, ...]  # rising
    is_categorical: bool

    @classmethod
    def categories(cls, labels: tuple[str, ...]) -> Self:
        return cls(labels, tuple(map(float, range(len(labels)))), True)

    def from_unit(self, u: Array) -> Array:
        return np.array(self.values)[Whole(0, self.count - 1).from_unit(u).astype(int)]

    def to_unit(self, x: Array) -> Array:
        return (np.searchsorted(self.values, x) + 0.5) / self.count

    @property
    def ends(self) -> tuple[Number, Number]:
        return self.values[0], self.values[-1]

    @property
    def count(self) -> float:
        return len(self.values)


@dataclass(frozen=True)
class Amount:
    """A size in the input's units, or as a share of some value."""

    size: float
    is_share: bool

    def of(self, value: Number) -> Number:
        return self.size * (np.abs(value) if self.is_share else 1)


@dataclass(frozen=True)
class Tolerance(Variable):
    reach: Amount

    @property
    def is_relative(self) -> bool:
        return True

    def about(self, own: Array) -> Variable:
        return Range(own - self.reach.of(own), own + self.reach.of(own))
