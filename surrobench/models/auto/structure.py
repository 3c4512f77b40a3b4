"""A guess at the form of the response, as the covariance of a Gaussian process.

    link(y) = constant + product process(coordinates) + Σ βⱼ termⱼ(inputs) + noise

The coordinates are warped inputs, oblique directions, and features: kinks, steps and waves.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
from scipy.special import expit

from surrobench.arrays import Array
from surrobench.predictors.coordinates import Coordinates, Feature, kink, step, wave
from surrobench.predictors.expansion import Kernel
from surrobench.predictors.link import link
from surrobench.predictors.posterior import Prior

NONE = np.zeros(0)
ROUNDING = 1e-14  # the least noise, relative to the signal, that can be factorised
FEATURES = {  # each with the names of its two parameters
    "kink": (kink, "kink_place", "kink_sharpness"),
    "step": (step, "step_place", "step_sharpness"),
    "wave": (wave, "phase", "frequency"),
}

_no_inputs = partial(np.zeros, 0, dtype=np.int64)


@dataclass(frozen=True)
class Runs:
    U: Array
    v: Array  # the outputs, scaled to [0, 1]
    anchor: Array  # a guess at each output that did not use it
    zero: float | None = None  # where 0 lies on that scale, for an output that must stay above it

    def __getitem__(self, rows: slice | Array) -> "Runs":
        return Runs(self.U[rows], self.v[rows], self.anchor[rows], self.zero)


@dataclass(frozen=True)
class Structure:
    """`parameters` holds those of priors.PRIORS that this structure has.

    It may also hold a `first_bend`, which is not tuned, and to which `bend` is added.
    """

    parameters: dict[str, Array]
    axes: Array = field(default_factory=_no_inputs)
    features: dict[str, Array] = field(default_factory=dict)  # for each kind, the inputs
    terms: Array = field(default_factory=_no_inputs)
    term_variances: Array = field(default_factory=partial(np.zeros, 0))

    def __getitem__(self, name: str) -> Array:
        return self.parameters.get(name, NONE)

    def having(self, **parameters: object) -> Self:
        added = {name: np.array(value, dtype=float).ravel() for name, value in parameters.items()}
        return replace(self, parameters=self.parameters | added)

    def link_alone(self) -> "Structure":
        return Structure({"skew": self["skew"], "power": self["power"]})

    def borrowing(self, other: "Structure") -> Self:
        """With the other's warps and link."""
        shared = {"bend", "first_bend", "skew", "power"} & other.parameters.keys()
        return self.having(**{name: other[name] for name in shared})

    @property
    def has_process(self) -> bool:
        return len(self["scale"]) > 0

    @property
    def is_radial(self) -> bool:
        """A radial kernel has no weights, and one roughness."""
        return self.has_process and not len(self["weight"])

    @property
    def has_link(self) -> bool:
        return len(self["skew"]) > 0

    @property
    def direction_count(self) -> int:
        return len(self["scale"]) - len(self.axes) - sum(map(len, self.features.values()))

    @property
    def link(self) -> tuple[float, float]:
        """The output's bend and power."""
        return (self["skew"][0], self["power"][0]) if self.has_link else (0.0, 0.0)

    @property
    def shape(self) -> Array:
        """Of the product kernel."""
        return np.array([expit(self["weight"]), np.exp(self["roughness"])])

    @property
    def variances(self) -> Array:
        """Of the terms' coefficients."""
        return self.term_variances * np.exp(self["trend"].sum())

    @cached_property
    def coordinates(self) -> Coordinates:
        features = tuple(
            Feature(kind, columns, self[FEATURES[kind][1]], self[FEATURES[kind][2]])
            for kind, columns in sorted(self.features.items())
        )
        scales = np.exp(self["scale"])
        bends = self["bend"] + self.parameters.get("first_bend", 0)
        return Coordinates(self.axes, bends, self["direction"], features, scales, True)

    @cached_property
    def kernel(self) -> Prior:
        terms = (self.terms, self.variances) if len(self.terms) else (None, None)
        if not self.has_process:
            return Prior(None, None, *terms)
        if self.is_radial:
            radial = Kernel("radial", float(np.exp(self["roughness"][0])))
            return Prior(radial, self.coordinates, *terms)
        return Prior(Kernel("product", self.shape), self.coordinates, *terms)

    def observed(self, runs: Runs) -> tuple[Array, Array, float]:
        """The linked outputs, their noise variances, and the unit that makes the Jacobian 1.

        Noise is even in the linked output. With `raw_noise`, a part is even in the raw one, and the
        link is made straight about each run's anchor, as in a generalised linear model.
        """
        anchor = runs.anchor if len(self["raw_noise"]) else runs.v
        t, slope = link(anchor, *self.link)
        unit = float(np.exp(np.log(slope).mean()))
        noise = np.exp(self["raw_noise"]).sum() * (slope / unit) ** 2 + self.even_noise
        return (t + slope * (runs.v - anchor)) / unit, noise, unit

    @property
    def even_noise(self) -> float:
        return float(np.exp(self["noise"][0]) + ROUNDING * (1 + self.variances.sum()))
