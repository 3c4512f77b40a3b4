"""Finds the pairs of inputs that interact, by probing groups and halving those that do.

With the inputs of a set S moved off the centre, the excess

    E(S) = f(S) − f₀ − Σ fᵢ

is the sum of fᵢⱼ over the pairs in S, and the pairs between two sets sum to
E(A ∪ B) − E(A) − E(B). Only one half of a group is probed, since the other is what is left. Each
sum is kept as the weights that it gives to runs, from which its noise follows too.
"""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from surrobench.models.hdmr.components import CORNER
from surrobench.models.hdmr.runs import CENTRE, Point, Runs

Weights = Counter[Point]

SIGNIFICANT = 2.0  # deviations. It may be lenient: a plane has to stand out from the noise again.


@dataclass(frozen=True)
class Search:
    runs: Runs
    nodes: list[int]  # the node that each input is moved to
    known: tuple[tuple[int, int], ...]  # pairs found before, whose effects are taken off

    def within(self, inputs: range) -> "Group":
        return Group(self, inputs, inputs, self._excess(*inputs))

    def between(self, a: range, b: range) -> "Group":
        return Group(self, a, b, _less(self._excess(*a, *b), self._excess(*a), self._excess(*b)))

    def _excess(self, *inputs: int) -> Weights:
        weights = Counter([self._point(*inputs)] + [CENTRE] * (len(inputs) - 1))
        weights.subtract(self._point(i) for i in inputs)
        for i, j in filter(set(inputs).issuperset, self.known):
            weights.subtract([self._point(i, j), CENTRE])
            weights.update([self._point(i), self._point(j)])
        return weights

    def _point(self, *inputs: int) -> Point:
        return tuple((i, self.nodes[i]) for i in inputs)


@dataclass(frozen=True, eq=False)
class Group:
    """The pairs between two ranges of inputs, or, if both are the same, within it."""

    search: Search
    first: range
    second: range
    weights: Weights

    @property
    def pairs(self) -> int:
        within = self.first == self.second
        return math.comb(len(self.first), 2) if within else len(self.first) * len(self.second)

    @property
    def points(self) -> list[Point]:
        return [point for point, weight in self.weights.items() if weight]

    @cached_property
    def effect(self) -> float:
        values = self.search.runs.values
        return abs(sum(self.weights[p] * (values[p] - values[CENTRE]) for p in self.points))

    @cached_property
    def urgency(self) -> float:
        """As a component's. The larger the group, the more runs it takes to reach a plane."""
        return self.effect / CORNER / self.pairs**0.25

    def interacts(self, tolerance: float) -> bool:
        runs = self.search.runs
        if runs.noise and self.first == self.second and self.pairs > 1:
            return True  # a sum of so many noisy runs rules nothing out
        variance = sum(w * w / (1 if p else runs.centre_runs) for p, w in self.weights.items())
        rounding = runs.rounding * sum(map(abs, self.weights.values()))
        return self.effect > tolerance + rounding + SIGNIFICANT * runs.noise * math.sqrt(variance)

    def wanted(self) -> list[Point]:
        return [point for part in self.parts for point in part.points]

    @cached_property
    def parts(self) -> list["Group"]:
        search, first, second = self.search, self.first, self.second
        if first == second:
            a, b = _halves(first)
            return [search.within(a), search.within(b), search.between(a, b)]
        if len(first) >= len(second):
            half, rest = ((part, second) for part in _halves(first))
        else:
            half, rest = ((first, part) for part in _halves(second))
        probed = search.between(*half)
        return [probed, Group(search, *rest, _less(self.weights, probed.weights))]


def _halves(inputs: range) -> tuple[range, range]:
    return inputs[: len(inputs) // 2], inputs[len(inputs) // 2 :]


def _less(weights: Weights, *others: Weights) -> Weights:
    rest = weights.copy()
    for other in others:
        rest.subtract(other)
    return rest
