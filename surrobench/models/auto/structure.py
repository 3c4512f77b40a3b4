"""A guess at the form of the response, as the covariance of a Gaussian process.

    link(y) = constant + product process(coordinates) + Σ βⱼ termⱼ(inputs) + noise

The coordinates are warped inputs, oblique directions, and features: kinks, steps and waves.
"""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np
from scipy.special import expit

from surrobench.arrays import Array
from surrobench.models.auto.features import FEATURES
from surrobench.models.auto.legendre import term_values
from surrobench.models.auto.product import product_kernel
from surrobench.models.auto.warps import link, warp

NONE = np.zeros(0)
ROUNDING = 1e-14  # the least noise, relative to the signal, that can be factorised

_no_inputs = partial(np.zeros, 0, dtype=np.int64)


@dataclass(frozen=True)
class Runs:
    U: Array
    v: Array  # the outputs, scaled to [0, 1]
    anchor: Array  # a guess at each output that did not use it

    def __getitem__(self, rows: slice | Array) -> "Runs":
        return Runs(self.U[rows], self.v[rows], self.anchor[rows])


@dataclass(frozen=True)
class Structure:
    """`parameters` holds those of priors.PRIORS that this structure has."""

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

    @property
    def has_process(self) -> bool:
        return len(self["weight"]) > 0

    @property
    def has_link(self) -> bool:
        return len(self["skew"]) > 0

    @property
    def direction_count(self) -> int:
        return len(self["weight"]) - len(self.axes) - sum(map(len, self.features.values()))

    @property
    def is_separable(self) -> bool:
        """Whether the output is a sum of products of smooth functions of one input each."""
        return not self.has_link and len(self["weight"]) == len(self.axes)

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

    def coefficients(self, centres: Array, weights: Array) -> Array:
        """Of the terms, in the prediction Σ weightᵣ kernel(x, centreᵣ)."""
        return self.variances * (term_values(self.terms, centres) @ weights)

    def coordinates(self, U: Array) -> Array:
        warped = warp(U[:, self.axes], self["bend"])
        oblique = (U - 0.5) @ self["direction"].reshape(-1, U.shape[1]).T
        features = [self._feature(kind, U) for kind in sorted(self.features)]
        return np.hstack([warped, oblique, *features]) * np.exp(self["scale"])

    def process_kernel(self, A: Array, B: Array | None = None) -> Array:
        if not self.has_process:
            return np.zeros((len(A), len(A if B is None else B)))
        others = None if B is None else self.coordinates(B)
        return product_kernel(self.shape, self.coordinates(A), others)

    def kernel(self, A: Array, B: Array | None = None) -> Array:
        """Without B, only the lower triangle is right."""
        K = self.process_kernel(A, B)
        if len(self.terms):
            values = term_values(self.terms, A)
            K += (values.T * self.variances) @ (values if B is None else term_values(self.terms, B))
        return K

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

    def _feature(self, kind: str, U: Array) -> Array:
        shape, first, second = FEATURES[kind]
        return shape(U[:, self.features[kind]], self[first], self[second])
