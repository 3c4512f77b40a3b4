"""What is sought of a design, and among which designs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr, ndtri

from surrobench.analysis.design.space import Space
from surrobench.arrays import Array, Evaluate
from surrobench.inputs import Inputs
from surrobench.inputs.copula import EDGE, Correlation
from surrobench.inputs.distributions import ONLY_POSITIVE, Distribution
from surrobench.inputs.limit import Limit
from surrobench.inputs.variables import Amount, Levels, Range, Variable

SAMPLING_ALLOWANCE = 0.85  # of the failures that are allowed; the rest covers the sampling error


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
        return self.placer(scenarios)(designs)

    def placer(self, scenarios: Array) -> Evaluate:
        """From designs to their points in these scenarios."""
        U = np.where(self.is_random, np.clip(ndtr(scenarios), EDGE, 1 - EDGE), scenarios)
        U = self._varied.copula.correlated(U) if self.correlations else U
        shifts = [_placer(own, U[..., at]) for at, own in enumerate(self._about_one)]

        def place(designs: Array) -> Array:
            X = designs + np.zeros((*scenarios.shape[:-1], 1))
            for column, shift in zip(self.scattered, shifts, strict=True):
                X[..., column] = shift(X[..., column])
            return X

        return place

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

    @cached_property
    def _about_one(self) -> list[tuple[Variable, Amount | None]]:
        """A law that only shifts or scales with a design is made once, since SciPy takes long."""
        found: list[tuple[Variable, Amount | None]] = []
        for own in self.scatter.values():
            if isinstance(own, Distribution) and own.is_relative:
                is_whole = own.low == -np.inf and own.high == np.inf
                if is_whole and (own.std.is_share or own.family not in ONLY_POSITIVE):
                    found.append((own.about(np.array(1.0)), Amount(1, own.std.is_share)))
                    continue
            found.append((own, None))
        return found


def _placer(law: tuple[Variable, Amount | None], u: Array) -> Evaluate:
    variable, size = law
    if variable.is_relative:
        return lambda own: variable.about(own).from_unit(u)
    values = variable.from_unit(u)
    return lambda own: own + size.of(own) * (values - 1) if size else values
