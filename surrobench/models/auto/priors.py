"""What is believed of the parameters before any data are seen.

Parameters of one kind scatter about a level that they share. How widely is learned too, so inputs
that act alike pool their evidence, and inputs that differ are set free.
"""

from typing import NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.models.newton.descent import Box

BELIEF = 2.0  # the first guess at a scatter counts as this many observations


class Prior(NamedTuple):
    mean: float
    shared: float  # the deviation of the level
    own: float  # the first guess at the scatter about it
    low: float
    high: float
    stride: float  # the usual step of the optimiser


# Inputs and outputs are scaled to [0, 1], so one table serves all data. The bounds lie where a
# parameter has reached its limiting form, or where rounding takes over.
PRIORS = {
    "weight": Prior(0, 4, 1.5, -16, 9, 2),  # logit
    "roughness": Prior(-1, 3, 1, -12, 14, 2),  # log
    "scale": Prior(0, 1.5, 0.5, -7, 4, 0.7),  # log of 1 / length
    "bend": Prior(0, 0.5, 0.5, -14, 14, 0.7),
    "direction": Prior(0, 0, 0.5, -9, 9, 0.2),
    "kink_place": Prior(0.5, 0, 0.3, 0, 1, 0.03),
    "kink_sharpness": Prior(5, 0, 2, 2, 12, 1),
    "step_place": Prior(0.5, 0, 0.3, 0, 1, 0.03),
    "step_sharpness": Prior(4, 0, 2, 1.5, 9, 1),
    "frequency": Prior(20, 0, 30, 1, 200, 1),
    "phase": Prior(0, 0, 10, -20, 20, 0.3),
    "trend": Prior(0, 0, 10, -20, 25, 2),  # log of the terms' variance over the process's
    "noise": Prior(-12, 0, 10, -34, 8, 4),  # log, likewise
    "raw_noise": Prior(-12, 0, 10, -34, 8, 4),
    "skew": Prior(0, 0, 2, -9, 9, 0.7),
    "power": Prior(0, 0, 1.5, -8, 12, 0.7),
}
POOLED = ("weight", "roughness", "scale", "bend")


class Beliefs:
    """A normal prior on all the free parameters of a structure, laid end to end."""

    def __init__(self, parameters: dict[str, Array], fixed: tuple[str, ...]) -> None:
        self.names = [n for n in PRIORS if len(parameters.get(n, ())) and n not in fixed]
        sizes = [len(parameters[name]) for name in self.names]
        edges = np.cumsum([0, *sizes])
        self.parts = {name: slice(*edges[i : i + 2]) for i, name in enumerate(self.names)}
        table = np.repeat([PRIORS[name] for name in self.names], sizes, axis=0)
        self.mean, _, _, low, high, stride = table.T
        self.box = Box(low, high, stride)
        self.precision = np.zeros((edges[-1], edges[-1]))
        self.scatter: dict[str, float] = {}
        for name in self.names:
            seen = parameters[name].std() if name in POOLED else 0
            self._set_scatter(name, max(PRIORS[name].own, seen))

    def unpack(self, x: Array) -> dict[str, Array]:
        return {name: x[part] for name, part in self.parts.items()}

    def penalty(self, x: Array) -> float:
        return float((x - self.mean) @ self.precision @ (x - self.mean))

    def occam(self, information: Array) -> float:
        """Twice the log of the factor by which the data have narrowed the prior."""
        after, before = information / 2 + self.precision, self.precision
        return float(np.linalg.slogdet(after)[1] - np.linalg.slogdet(before)[1])

    def learn(self, x: Array, information: Array) -> None:
        """MacKay's update of each scatter: squared deviations over how many the data determine."""
        uncertainty = np.linalg.inv(information / 2 + self.precision)
        for name in filter(self.parts.__contains__, POOLED):
            part = self.parts[name]
            block, count = uncertainty[part, part], len(x[part])
            unsure = (block.trace() - block.sum() / count) / self.scatter[name] ** 2
            squares = count * x[part].var() + BELIEF * PRIORS[name].own ** 2
            self._set_scatter(name, np.sqrt(squares / (max(count - 1 - unsure, 0) + BELIEF)))

    def _set_scatter(self, name: str, scatter: float) -> None:
        """The block of the precision is the inverse of scatter² I + shared² 1 1ᵀ."""
        part, shared = self.parts[name], PRIORS[name].shared ** 2
        count = part.stop - part.start
        together = shared / (scatter**2 + count * shared)
        self.precision[part, part] = (np.eye(count) - together) / scatter**2
        self.scatter[name] = scatter
