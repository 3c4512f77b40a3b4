"""Finds the pairs of inputs that interact, by probing groups and halving those that do.

With the inputs of a set S moved off the centre, the excess

    E(S) = f(S) − f₀ − Σ fᵢ

is the sum of fᵢⱼ over the pairs in S. The pairs between two sets sum to E(A ∪ B) − E(A) − E(B).
Halving A then takes one run, since the other half is what is left. Each such sum is kept as the
weights that it gives to runs, from which its noise follows too.
"""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from surrobench.models.hdmr.runs import CENTRE, Point, Runs

Weights = Counter[Point]
SIGMAS = 2.5
POWER = 0.5
GROUP = 5


@dataclass(frozen=True)
class Search:
    runs: Runs
    nodes: list[int]  # the node that each input is moved to
    known: frozenset[tuple[int, int]]  # pairs found before, whose effects are taken off

    def point(self, *inputs: int) -> Point:
        return tuple((i, self.nodes[i]) for i in inputs)

    def excess(self, *inputs: int) -> Weights:
        weights = Counter({self.point(*inputs): 1, CENTRE: len(inputs) - 1})
        weights.subtract(self.point(i) for i in inputs)
        members = set(inputs)
        for i, j in self.known:
            if i in members and j in members:
                weights.subtract([self.point(i, j), CENTRE])
                weights.update([self.point(i), self.point(j)])
        return weights


@dataclass(frozen=True)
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

    @cached_property
    def effect(self) -> float:
        values = self.search.runs.values
        centre = values[CENTRE]
        return abs(sum(w * (values[point] - centre) for point, w in self.weights.items() if w))

    @property
    def urgency(self) -> float:
        return self.effect / self.pairs**POWER / GROUP

    def interacts(self, tolerance: float) -> bool:
        runs = self.search.runs
        if runs.noise and self.first == self.second:
            return self.pairs > 0  # so noisy a sum rules nothing out
        squares = sum(w * w / (1 if point else runs.centre_runs) for point, w in self.weights.items())
        rounding = runs.rounding * sum(map(abs, self.weights.values()))
        return self.effect > tolerance + rounding + SIGMAS * runs.noise * squares**0.5

    def wanted(self) -> list[Point]:
        return [point for part in self.parts for point, w in part.weights.items() if w]

    @cached_property
    def parts(self) -> list["Group"]:
        first, second = self.first, self.second
        if first == second:
            a, b = _halves(first)
            return [within(self.search, a), within(self.search, b), self._between(a, b)]
        if len(first) >= len(second):
            (a, other_a), (b, other_b) = _halves(first), (second, second)
        else:
            (a, other_a), (b, other_b) = (first, first), _halves(second)
        probed = self._between(a, b)
        return [probed, Group(self.search, other_a, other_b, _less(self.weights, probed.weights))]

    def _between(self, a: range, b: range) -> "Group":
        excess = self.search.excess
        return Group(self.search, a, b, _less(excess(*a, *b), excess(*a), excess(*b)))


def within(search: Search, inputs: range) -> Group:
    return Group(search, inputs, inputs, search.excess(*inputs))


def _halves(inputs: range) -> tuple[range, range]:
    return inputs[: len(inputs) // 2], inputs[len(inputs) // 2 :]


def _less(weights: Weights, *others: Weights) -> Weights:
    rest = weights.copy()
    for other in others:
        rest.subtract(other)
    return rest
