"""The lines and planes through the centre, each of which grows a few points at a time."""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from surrobench.arrays import Array
from surrobench.metrics import rms
from surrobench.models.hdmr.learners import Learner, Term, fit_term
from surrobench.models.hdmr.runs import CENTRE, Point, Runs

CORNER = 3  # an interaction is about this many times its usual size at the farthest corner
ZEROS_AHEAD = 2  # nodes on a plane's two lines, beyond those that its own points use

# The node numbers of a plane's points, in an order that resolves low degrees first.
PLANE_NODES = sorted(product(range(24), repeat=2), key=lambda numbers: math.hypot(*numbers))


class Component:
    """`error` is how far the newest points were from what the earlier ones predicted.

    That judges the fit before them. `shrinkage`, its ratio to the error before, looks a step ahead.
    """

    most_points: int
    least_signal: float  # in deviations of the noise; a smaller component is left out

    def __init__(self, runs: Runs, learner: Learner, inputs: list[int], error: float) -> None:
        self.runs, self.learner, self.inputs, self.error = runs, learner, inputs, error
        self.count, self.shrinkage = 0, 1.0
        self.term: Term | None = None

    def _step(self) -> int:
        """How many points to add next. It grows with the count, so that refits are few."""
        raise NotImplementedError

    def _runs_for(self, number: int) -> list[Point]:
        """The runs that this component's point of that number takes, its own last."""
        raise NotImplementedError

    def _data(self) -> tuple[Array, Array]:
        """The places of its points so far, and its values there."""
        raise NotImplementedError

    def _fit(self, places: Array, values: Array) -> Term:
        raise NotImplementedError

    @property
    def urgency(self) -> float:
        """The root of the squared error that a run would remove: misfit, and noise averaged out."""
        misfit = max(self.error - self.runs.noise, 0) * self.shrinkage
        return misfit / math.sqrt(self._step()) + self.runs.noise / (2 * self.count + 1)

    def wanted(self) -> list[Point]:
        numbers = range(self.count, min(self.count + self._step(), self.most_points))
        return [point for number in numbers for point in self._runs_for(number)]

    def advance(self) -> None:
        """Takes in the points that have been run, scores the old fit on them, and refits."""
        known = self.count
        while self.count < self.most_points and not self.runs.missing(self._runs_for(self.count)):
            self.count += 1
        if self.count > known:
            places, values = self._data()
            before, self.error = self.error, rms(values[known:] - self._at(places[known:]))
            self.shrinkage = min(self.error / before, 1) if known and before else 1.0
            self.refit()

    def refit(self) -> None:
        places, values = self._data()
        stands_out = rms(values) > self.least_signal * self.runs.noise + self.runs.rounding
        self.term = self._fit(places, values) if stands_out else None

    def _at(self, places: Array) -> Array:
        return self.term.at(places) if self.term else np.zeros(len(places))

    def _measured(self, count: int) -> Array:
        """f − f₀ at the first points."""
        values = self.runs.values
        return np.array([values[self._runs_for(k)[-1]] for k in range(count)]) - values[CENTRE]


class Line(Component):
    """fᵢ(u) = f(u) − f₀"""

    most_points = 200
    least_signal = 1.5

    def __init__(self, runs: Runs, learner: Learner, i: int) -> None:
        super().__init__(runs, learner, [i], math.inf)
        self.axis = runs.axes[i]

    def effects(self, count: int) -> Array:
        """fᵢ at the first nodes: as measured, or as fitted where that averages out noise."""
        if self.runs.noise:
            return self._at(self.axis.nodes(count)[:, None])
        return self._measured(count)

    def _step(self) -> int:
        return 2 + self.count // 5

    def _runs_for(self, number: int) -> list[Point]:
        return [((self.inputs[0], number),)]

    def _data(self) -> tuple[Array, Array]:
        return self.axis.nodes(self.count)[:, None], self._measured(self.count)

    def _fit(self, places: Array, values: Array) -> Term:
        centre = np.array([[self.axis.centre]])
        term = fit_term(self.learner, self.inputs, places, values, centre, self.runs.noise)
        # Exactly 0 at the centre, or the noise in f₀ would be counted once for each input.
        return replace(term, offset=-float(term.at(centre)[0]))


class Plane(Component):
    """fᵢⱼ(u, v) = f(u, v) − fᵢ(u) − fⱼ(v) − f₀, which is 0 on both of its lines."""

    most_points = 400
    least_signal = 2.0

    def __init__(self, first: Line, second: Line, effect: float) -> None:
        super().__init__(first.runs, first.learner, first.inputs + second.inputs, effect)
        self.lines = first, second

    @property
    def urgency(self) -> float:
        return super().urgency / (CORNER if self.count <= 1 else 1)

    def _step(self) -> int:
        return 2 + self.count // 2 if self.count else 1

    def _runs_for(self, number: int) -> list[Point]:
        first, second = zip(self.inputs, PLANE_NODES[number], strict=True)
        return [(first,), (second,), (first, second)]

    def _data(self) -> tuple[Array, Array]:
        places, values = [], self._measured(self.count)
        for line, numbers in zip(self.lines, np.array(PLANE_NODES[: self.count]).T, strict=True):
            used = numbers.max() + 1
            places.append(line.axis.nodes(used)[numbers])
            values -= line.effects(used)[numbers]
        return np.column_stack(places), values

    def _fit(self, places: Array, values: Array) -> Term:
        count = max(map(max, PLANE_NODES[: self.count])) + 1 + ZEROS_AHEAD
        zeros = np.tile(self.runs.centre[self.inputs], (2 * count + 1, 1))
        zeros[:count, 0], zeros[count:-1, 1] = (line.axis.nodes(count) for line in self.lines)
        return fit_term(self.learner, self.inputs, places, values, zeros, self.runs.noise)
