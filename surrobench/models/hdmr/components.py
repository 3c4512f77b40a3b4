"""The lines and planes through the centre, each of which grows a few points at a time.

line:   fᵢ(u)     = f(u) − f₀
plane:  fᵢⱼ(u, v) = f(u, v) − fᵢ(u) − fⱼ(v) − f₀, which is 0 on both of its lines
"""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from surrobench.arrays import Array
from surrobench.metrics import rms
from surrobench.models.hdmr.learners import Learner, Term, fit_term
from surrobench.models.hdmr.runs import CENTRE, Point, Runs

MOST_LINE_POINTS = 200
MOST_PLANE_POINTS = 400
LINE_TUNE = 6
PLANE_TUNE = 6
SIGNAL = 1.5
CORNER = 3
ZEROS = 2
# Node numbers on a plane, in the order that resolves low degrees first.
PLANE_ORDER = sorted(product(range(24), repeat=2), key=lambda nodes: math.hypot(*nodes))


class Component:
    """`error` is how far the newest points were from what the earlier ones predicted."""

    inputs: list[int]
    most_points: int

    def __init__(self, runs: Runs, learner: Learner) -> None:
        self.runs, self.learner = runs, learner
        self.count = 0
        self.error = math.inf
        self.term: Term | None = None

    def step(self) -> int:
        raise NotImplementedError

    def points(self, number: int) -> list[Point]:
        """The runs that this component's point of that number takes."""
        raise NotImplementedError

    def data(self) -> tuple[Array, Array]:
        raise NotImplementedError

    def fit(self, places: Array, values: Array) -> Term:
        raise NotImplementedError

    @property
    def urgency(self) -> float:
        return self.error / self.step() ** 0.5

    def wanted(self) -> list[Point]:
        numbers = range(self.count, min(self.count + self.step(), self.most_points))
        return [point for number in numbers for point in self.points(number)]

    def advance(self) -> None:
        """Takes in the points that have been run, scores the old fit on them, and refits."""
        known = self.count
        while self.count < self.most_points and not self.runs.missing(self.points(self.count)):
            self.count += 1
        if self.count > known:
            places, values = self.data()
            self.error = rms(values[known:] - self.at(places[known:]))
            self.refit(places, values)

    def refit(self, places, values) -> None:
        floor = SIGNAL * self.runs.noise + self.runs.rounding
        self.term = self.fit(places, values) if rms(values) > floor else None

    def at(self, places: Array) -> Array:
        return self.term.at(places) if self.term else np.zeros(len(places))


class Line(Component):
    most_points = MOST_LINE_POINTS

    def __init__(self, runs: Runs, learner: Learner, i: int) -> None:
        super().__init__(runs, learner)
        self.inputs, self.axis = [i], runs.axes[i]

    def step(self) -> int:
        return 2 + self.count // 5

    def points(self, number: int) -> list[Point]:
        return [((self.inputs[0], number),)]

    def data(self) -> tuple[Array, Array]:
        return self.axis.nodes(self.count)[:, None], self._measured(self.count)

    def fit(self, places: Array, values: Array) -> Term:
        centre = np.array([[self.axis.centre]])
        places, values = np.vstack([places, centre]), np.append(values, 0)
        tune = self.count >= LINE_TUNE
        term = fit_term(self.learner, self.inputs, places, values, self.runs.noise, tune)
        return replace(term, offset=-float(term.at(centre)[0]))

    def effects(self, count: int) -> Array:
        """fᵢ at the first nodes: as measured, or as fitted if that averages out noise."""
        return self.at(self.axis.nodes(count)[:, None]) if self.runs.noise else self._measured(count)

    def _measured(self, count: int) -> Array:
        values = self.runs.values
        return np.array([values[self.points(k)[0]] for k in range(count)]) - values[CENTRE]


class Plane(Component):
    most_points = MOST_PLANE_POINTS

    def __init__(self, first: Line, second: Line, effect: float) -> None:
        super().__init__(first.runs, first.learner)
        self.lines, self.inputs, self.error = (first, second), first.inputs + second.inputs, effect

    @property
    def urgency(self) -> float:
        return super().urgency / (CORNER if self.count <= 1 else 1)

    def step(self) -> int:
        return 2 + self.count // 2 if self.count else 1

    def points(self, number: int) -> list[Point]:
        first, second = zip(self.inputs, PLANE_ORDER[number], strict=True)
        return [(first,), (second,), (first, second)]

    def data(self) -> tuple[Array, Array]:
        measured = self.runs.values
        values = np.array([measured[self.points(k)[-1]] for k in range(self.count)])
        values -= measured[CENTRE]
        places = np.empty((self.count, 2))
        for k, numbers in enumerate(np.array(PLANE_ORDER[: self.count]).T):
            line, used = self.lines[k], numbers.max() + 1
            places[:, k] = line.axis.nodes(used)[numbers]
            values -= line.effects(used)[numbers]
        return places, values

    def fit(self, places: Array, values: Array) -> Term:
        count = max(max(PLANE_ORDER[self.count-1]) + 1 + ZEROS, 3)
        on_lines = np.tile(self.runs.centre[self.inputs], (2 * count + 1, 1))
        on_lines[:count, 0], on_lines[count:-1, 1] = (x.axis.nodes(count) for x in self.lines)
        places, values = np.vstack([places, on_lines]), np.append(values, np.zeros(len(on_lines)))
        tune = self.count >= PLANE_TUNE
        return fit_term(self.learner, self.inputs, places, values, self.runs.noise, tune)
