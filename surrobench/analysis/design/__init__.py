"""What is sought of a design, and among which designs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr, ndtri

from surrobench.analysis.design.space import Space
from surrobench.arrays import Array, Evaluate
from surrobench.inputs import Inputs
from surrobench.inputs.copula import EDGE, Correlation
from surrobench.inputs.limit import Limit
from surrobench.inputs.variables import Levels, Range, Variable

SAMPLING_ALLOWANCE = 0.9  # of the failures that are allowed; the rest covers the sampling error


@dataclass(frozen=True)
class Goal:
    output: str
    sign: int = 1  # −1 to maximise
    is_span: bool = False

    @property
    def name(self) -> str:
        return f"{self.output}_span" if self.is_span else self.output


@dataclass(frozen=True)
class DesignProblem:
    """`inputs` says among which values each is chosen.

    One in `scatter` is not chosen, unless it scatters about its own value. A scenario has an entry
    for each of those: a normal score for a distribution, and else a place in [0, 1].
    """

    inputs: Inputs
    goals: tuple[Goal, ...]
    limits: tuple[Limit, ...] = ()
    scatter: Mapping[str, Variable] = field(default_factory=dict)
    reliability: float = 0.999
    correlations: tuple[Correlation, ...] = ()

    @property
    def outputs(self) -> list[str]:
        return list(
            dict.fromkeys([*(x.output for x in self.goals), *(x.output for x in self.limits)])
        )

    @cached_property
    def chosen(self) -> list[str]:
        return [x for x in self.inputs if x not in self.scatter or self.scatter[x].is_relative]

    @cached_property
    def space(self) -> Space:
        """In a design, an input that is not chosen stands at its median."""
        variables = dict(self.inputs.variables)
        for name in variables.keys() - self.chosen:
            middle = float(self.scatter[name].from_unit(np.array([0.5]))[0])
            variables[name] = Range(middle, middle)
            if labels := self.inputs.labels.get(name):
                variables[name] = Levels((labels[int(middle)],), (middle,), True)
        return Space(Inputs(variables))

    @cached_property
    def is_random(self) -> Array:
        """For each entry of a scenario."""
        return np.array([own.is_distribution for own in self.scatter.values()], dtype=bool)

    @property
    def index(self) -> float:
        """Of reliability: the distance of a plane that cuts off the failures which are allowed."""
        return float(-ndtri(SAMPLING_ALLOWANCE * (1 - self.reliability)))

    def points(self, designs: Array, scenarios: Array) -> Array:
        """What the simulator gets. The two are broadcast together, but for their last axes."""
        shape = np.broadcast_shapes(designs.shape[:-1], scenarios.shape[:-1])
        X = np.broadcast_to(designs, (*shape, len(self.inputs))).copy()
        if self.scatter:
            U = np.where(self.is_random, np.clip(ndtr(scenarios), EDGE, 1 - EDGE), scenarios)
            own = X[..., self.scattered]
            X[..., self.scattered] = self._varied.from_unit(np.broadcast_to(U, own.shape), own)
        return X

    def placer(self, scenarios: Array) -> Evaluate:
        """`points` in these scenarios. Most scatter only shifts or scales, which is far quicker."""
        low, high = self.space.inputs.bounds.T
        designs = np.array([low, high, low + (high - low) / 3]).reshape(
            3, *[1] * (scenarios.ndim - 1), -1
        )
        first, last, between = self.points(designs, scenarios)
        slope = (last - first) / np.where(high > low, high - low, np.inf)
        if not np.allclose(first + (last - first) / 3, between, rtol=1e-10, atol=0):
            return partial(self.points, scenarios=scenarios)
        varies = np.isin(np.arange(len(low)), self.scattered)
        return lambda X: np.where(varies, first + slope * (X - low), X)

    def as_designs(self, X: Array) -> Array:
        """Those of which these points are runs."""
        return np.where(np.isin(self.inputs.names, self.chosen), X, self.space.inputs.bounds[:, 0])

    def scenarios(self, U: Array) -> Array:
        """Spread over all that matter, from points of the unit cube."""
        scores = (2 * U - 1) * self.index
        length = np.linalg.norm(scores * self.is_random, axis=-1, keepdims=True)
        return np.where(self.is_random, scores / np.maximum(length / self.index, 1), U)

    def extent(self, rng: Generator) -> Array:
        """Points that reach the ends of all that may be run, and hold every category."""
        counts = [len(labels) for labels in self.inputs.labels.values()]
        even = np.linspace(0, 1, max([32, *counts]) * 2)
        U = rng.permuted(np.tile(even[:, None], len(self.inputs)), axis=0)
        return self.points(self.space.sample(U), self.scenarios(U[:, self.scattered]))

    @cached_property
    def scattered(self) -> list[int]:
        return [self.inputs.index(name) for name in self.scatter]

    @cached_property
    def _varied(self) -> Inputs:
        return replace(Inputs(dict(self.scatter)), correlations=self.correlations)
