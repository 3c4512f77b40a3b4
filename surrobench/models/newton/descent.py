"""Newton's method in a box: the objective gives a quadratic model, and a rule the steps on it.

Kriging's rule is a trust region and `auto`'s is damping. On 41 problems, `auto` in a trust region
was as accurate on average, but 4% to 15% slower, and over twice as far off on some.
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from surrobench.arrays import Array


class Box(NamedTuple):
    low: Array
    high: Array
    stride: Array  # how far each parameter can usually move before the quadratic model fails

    def clip(self, x: Array) -> Array:
        return np.minimum(np.maximum(x, self.low), self.high)


class Quadratic(NamedTuple):
    """The cost near x, as gᵀs + sᵀHs / 2 more than at x."""

    x: Array
    gradient: Array
    hessian: Array

    def gain(self, step: Array) -> float:
        return float(-step @ (self.gradient + 0.5 * self.hessian @ step))


Point = TypeVar("Point")


class Objective(Protocol[Point]):
    """A point keeps its factorisation, which serves both its cost and its derivatives."""

    def at(self, x: Array) -> Point: ...

    def cost(self, point: Point) -> float: ...

    def quadratic(self, point: Point) -> Quadratic:
        """Asked once at each point that a step starts from. It may revise the costs."""


class StepRule(Protocol):
    box: Box

    def steps(self, model: Quadratic) -> Iterator[tuple[Array, float]]:
        """Ever more cautious steps, each with the gain that it promises."""

    def adapt(self, step: Array, gain: float, promised: float) -> None: ...

    def is_settled(self, gain: float, promised: float) -> bool: ...


def descend(
    objective: Objective[Point], point: Point, rule: StepRule, most_steps: int
) -> tuple[Point, int]:
    """The lowest point reached, and the number of steps to it."""
    for taken in range(most_steps):
        model = objective.quadratic(point)
        cost = objective.cost(point)
        for step, promised in rule.steps(model):
            found = objective.at(rule.box.clip(model.x + step))
            gain = cost - objective.cost(found)
            rule.adapt(step, gain, promised)
            if gain > 0:
                break
        else:
            return point, taken
        point = found
        if rule.is_settled(gain, promised):
            return point, taken + 1
    return point, most_steps
