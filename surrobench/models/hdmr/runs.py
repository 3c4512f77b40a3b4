"""The runs of the function made so far, all on one grid through the cut centre.

Each input has a sequence of nodes. A point is named by the (input, node number) of each input that
is off the centre, so () is the centre, and lines, planes and probes share their runs exactly.
"""

from collections.abc import Iterable

import numpy as np
from numpy.random import Generator

from surrobench.arrays import Array, Evaluate
from surrobench.metrics import ROUNDING, is_constant, rms

Point = tuple[tuple[int, int], ...]
CENTRE: Point = ()

CANDIDATES = np.linspace(0, 1, 1025)
MARGIN = 0.03  # the farthest that an axis's first two nodes lie inside the box
FEWEST_CENTRE_RUNS, MOST_CENTRE_RUNS = 4, 12  # under noise


class Axis:
    """Leja nodes: each maximises the product of its distances to the centre and the earlier ones.

    Any number of them interpolate stably. The first two, at the far and the near end, lie a random
    way inside the box, so that no symmetry of the function hides an effect.
    """

    def __init__(self, centre: float, rng: Generator) -> None:
        low, high = MARGIN * rng.random(2)
        self.centre = centre
        self._product = np.abs(CANDIDATES - centre)
        self._nodes: list[float] = []
        for end in sorted([low, 1 - high], key=lambda end: -abs(end - centre)):
            self._add(end)

    def node(self, number: int) -> float:
        while len(self._nodes) <= number:
            self._add(CANDIDATES[self._product.argmax()])
        return self._nodes[number]

    def nodes(self, count: int) -> Array:
        self.node(count - 1)
        return np.array(self._nodes[:count])

    def _add(self, node: float) -> None:
        self._nodes.append(float(node))
        self._product *= 4 * np.abs(CANDIDATES - node)  # 4 keeps the product near 1


class Runs:
    """Calls f, a function on the unit cube. `noise` is the deviation between runs at the centre."""

    def __init__(self, f: Evaluate, centre: Array, budget: int, rng: Generator) -> None:
        self.f, self.centre, self.budget = f, centre, budget
        self.axes = [Axis(middle, rng) for middle in centre.tolist()]
        self.values: dict[Point, float] = {}
        self.used = 0
        self._measure_centre()

    @property
    def left(self) -> int:
        return self.budget - self.used

    @property
    def rounding(self) -> float:
        """The error of one value that comes of the centre's size alone."""
        return ROUNDING * abs(self.values[CENTRE])

    def spread(self) -> float:
        """The typical distance of a value from the centre's."""
        return rms(np.array([*self.values.values()]) - self.values[CENTRE])

    def evaluate(self, points: list[Point]) -> None:
        if points:
            self.values.update(zip(points, self._call(points).tolist(), strict=True))

    def missing(self, points: Iterable[Point]) -> list[Point]:
        return [point for point in dict.fromkeys(points) if point not in self.values]

    def _measure_centre(self) -> None:
        """Two runs tell whether there is noise. Only then are more spent, to learn its size."""
        repeats = self._call([CENTRE] * 2)
        wanted = min(max(self.budget // 12, FEWEST_CENTRE_RUNS), MOST_CENTRE_RUNS)
        more = min(wanted - 2, self.left - 2 * len(self.axes))  # the lines' ends come first
        noisy = not is_constant(repeats)
        if noisy and more > 0:
            repeats = np.append(repeats, self._call([CENTRE] * more))
        self.centre_runs = count = len(repeats)
        self.values[CENTRE] = mean = float(repeats.mean())
        self.noise = rms(repeats - mean) * (count / (count - 1)) ** 0.5 if noisy else 0.0

    def _call(self, points: list[Point]) -> Array:
        U = np.tile(self.centre, (len(points), 1))
        for row, point in zip(U, points, strict=True):
            for i, number in point:
                row[i] = self.axes[i].node(number)
        self.used += len(points)
        return self.f(U)
