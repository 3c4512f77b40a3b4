"""A guess at the form of the response, as the covariance of a Gaussian process.

    link(y) = constant + product process(coordinates) + Σ βⱼ termⱼ(inputs) + noise

The coordinates are warped inputs, oblique directions, distances from kinks, and waves.
"""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np
from scipy.special import expit

from surrobench.arrays import Array
from surrobench.models.auto.features import FEATURES
from surrobench.models.auto.legendre import term_values
from surrobench.models.auto.product import product_kernel, product_slopes
from surrobench.models.auto.warps import link, warp

NONE = np.zeros(0)
STEP = 1e-5  # of the central differences for maps that cost next to nothing
ROUNDING = 1e-14  # the least noise, relative to the signal, that can be factorised

Slopes = dict[str, tuple[Array, Array]]  # for each parameter: ∂C α, and the deviance's slope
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

    def unscaled_coordinates(self, U: Array) -> Array:
        return np.hstack(
            [
                warp(U[:, self.axes], self["bend"]),
                (U - 0.5) @ self["direction"].reshape(-1, U.shape[1]).T,
                *(self._feature(kind, U) for kind in sorted(self.features)),
            ]
        )

    def coordinates(self, U: Array) -> Array:
        return self.unscaled_coordinates(U) * np.exp(self["scale"])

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

    def slopes(self, runs: Runs, W: Array, alpha: Array, variance: float) -> Slopes:
        """W is as `deviance_slopes` gives it."""
        found = self._process_slopes(runs.U, W, alpha) if self.has_process else {}
        if len(self["trend"]):
            values = term_values(self.terms, runs.U)
            quadratic = 2 * ((values @ W) * values).sum(axis=1) - values**2 @ W.diagonal()
            push = (self.variances * (values @ alpha)) @ values
            floor = ROUNDING * W.trace()
            found["trend"] = push[None], np.array([self.variances @ (quadratic + floor)])
        found["noise"] = _noise_slopes(np.exp(self["noise"]), W, alpha)
        if len(self["raw_noise"]):
            found["raw_noise"] = _noise_slopes(self.observed(runs)[1] - self.even_noise, W, alpha)
        for name in ("skew", "power") * self.has_link:
            up, down = (self.having(**{name: self[name] + h}) for h in (STEP, -STEP))
            by_t, by_noise = np.subtract(up.observed(runs)[:2], down.observed(runs)[:2]) / (
                2 * STEP
            )
            push, slope = _noise_slopes(by_noise, W, alpha)
            found[name] = push - np.sqrt(2) * by_t, slope + 2 * alpha @ by_t / variance
        return found

    def _feature(self, kind: str, U: Array, nudge: tuple[float, float] = (0, 0)) -> Array:
        shape, first, second = FEATURES[kind]
        return shape(U[:, self.features[kind]], self[first] + nudge[0], self[second] + nudge[1])

    def _process_slopes(self, U: Array, W: Array, alpha: Array) -> Slopes:
        Z, d = self.coordinates(U), U.shape[1]
        every, kinds = np.arange(Z.shape[1]), sorted(self.features)
        counts = [len(self.axes), self.direction_count]
        counts += [len(self.features[kind]) for kind in kinds]
        axes, directions, *featured = np.split(every, np.cumsum(counts)[:-1])
        up, down = (warp(U[:, self.axes], self["bend"] + h) for h in (STEP, -STEP))
        moved = {  # for each parameter: the coordinates it moves, and how fast, before scaling
            "scale": (every, Z / np.exp(self["scale"])),
            "bend": (axes, (up - down) / (2 * STEP)),
            "direction": (np.repeat(directions, d), np.tile(U, len(directions))),
        }
        for kind, owners in zip(kinds, featured, strict=True):
            for name, nudge in zip(FEATURES[kind][1:], STEP * np.eye(2), strict=True):
                up, down = self._feature(kind, U, nudge), self._feature(kind, U, -nudge)
                moved[name] = (owners, (up - down) / (2 * STEP))
        owner = np.concatenate([owners for owners, _ in moved.values()])
        moves = np.hstack([speeds for _, speeds in moved.values()]) * np.exp(self["scale"])[owner]
        pushes, slopes = product_slopes(self.shape, Z, owner, moves.T, W, alpha)
        # These move the mean more than the covariance, which doubles their information.
        pushes[3 * len(every) + len(axes) :] *= np.sqrt(2)
        names = ["weight", "roughness", *moved]
        ends = np.cumsum([len(self[name]) for name in names])
        parts = [slice(end - len(self[name]), end) for name, end in zip(names, ends, strict=True)]
        return {name: (pushes[part], slopes[part]) for name, part in zip(names, parts, strict=True)}


def _noise_slopes(change: Array, W: Array, alpha: Array) -> tuple[Array, Array]:
    return (change * alpha)[None], (change * W.diagonal()).sum(keepdims=True)
