"""A simulator as its kept runs show it, for a worker, which makes no runs of its own."""

from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.simulators.solver import Solver
from surrobench.store.ledger import Point, point_key


class NotRunYet(Exception):
    """Whoever asked is to start again once these points have been run."""

    def __init__(self, points: list[Point]) -> None:
        self.points = points


@dataclass(frozen=True, eq=False)
class Lookup:
    solver: Solver
    inputs: Inputs
    known: dict[tuple[float | str, ...], float]

    def __call__(self, X: Array) -> Array:
        points = self.solver.points(self.inputs, X)
        if missing := [point for point in points if point_key(point) not in self.known]:
            raise NotRunYet(missing)
        return np.array([self.known[point_key(point)] for point in points])


def look_up_all(lookups: dict[str, Lookup], X: Array) -> dict[str, Array]:
    return {output: lookup(X) for output, lookup in lookups.items()}
