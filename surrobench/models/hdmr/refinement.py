"""Spends the budget in rounds, each on whichever lines, planes and groups of pairs are worst."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from numpy.random import Generator

from surrobench.models.hdmr.components import Component, Line, Plane
from surrobench.models.hdmr.learners import Learner, Term
from surrobench.models.hdmr.probes import Group, Search
from surrobench.models.hdmr.runs import Runs

NEARLY_WORST = 0.5  # of the greatest urgency; all such tasks share one call of the function
CORNERS = 4  # a plane's first points


class Goal(NamedTuple):
    """When a component is finished."""

    tolerance: float  # of its error, over the spread of the function
    noises: float  # on top of that, in deviations of the noise
    fewest_points: int


TO_BUDGET = Goal(tolerance=1e-6, noises=0, fewest_points=9)
TO_CONVERGENCE = Goal(tolerance=1e-3, noises=2.5, fewest_points=6)


class Refinement:
    def __init__(self, runs: Runs, learner: Learner, goal: Goal, rng: Generator) -> None:
        d = len(runs.axes)
        self.runs, self.goal, self.tolerance = runs, goal, 0.0
        self.lines = [Line(runs, learner, i) for i in range(d)]
        self.planes: dict[tuple[int, int], Plane] = {}
        self.groups: list[Group] = []
        # A pair may interact in only part of its plane, so later searches look at other corners.
        # They subtract the pairs found before, which under noise would drown what is left.
        mixed = rng.integers(2, size=d)
        later = [] if runs.noise else [[1] * d, mixed.tolist(), (1 - mixed).tolist()]
        self.corners = [[0] * d, *later]

    def run(self) -> list[Term]:
        self._advance(self.lines)
        while self.runs.left:
            while self._search_is_due():
                self._start_search()
            tasks: list[Component | Group] = [*self.groups]
            tasks += filter(self._unfinished, self._components())
            if not tasks:
                break
            tasks.sort(key=lambda task: -task.urgency)
            least = NEARLY_WORST * tasks[0].urgency
            self._advance([task for task in tasks if task.urgency >= least])
        return self._finish()

    def _advance(self, tasks: Sequence[Component | Group]) -> None:
        missing = self.runs.missing(point for task in tasks for point in task.wanted())
        self.runs.evaluate(missing[: self.runs.left])
        self.tolerance = self.goal.tolerance * self.runs.spread()
        for task in tasks:
            if isinstance(task, Component):
                task.advance()
            elif not self.runs.missing(task.wanted()):
                self.groups.remove(task)
                for part in task.parts:
                    self._admit(part)

    def _unfinished(self, component: Component) -> bool:
        if component.count < self.goal.fewest_points:
            return True
        good_enough = self.tolerance + self.goal.noises * self.runs.noise + self.runs.rounding
        may_grow = component.term is not None and component.count < component.most_points
        return may_grow and component.error > good_enough

    def _search_is_due(self) -> bool:
        """Once the last is over, and the planes that it found have been run at their corners."""
        if self.groups or not self.corners or len(self.planes) == math.comb(len(self.lines), 2):
            return False
        return all(plane.count >= CORNERS for plane in self.planes.values())

    def _start_search(self) -> None:
        search = Search(self.runs, self.corners.pop(0), tuple(self.planes))
        everything = search.within(range(len(self.lines)))
        missing = self.runs.missing(everything.points)
        if len(missing) <= self.runs.left:
            self.runs.evaluate(missing)
            self._admit(everything)

    def _admit(self, group: Group) -> None:
        if not group.interacts(self.tolerance):
            return
        i, j = group.first[0], group.second[-1]
        if group.pairs > 1:
            self.groups.append(group)
        elif (i, j) not in self.planes:
            self.planes[i, j] = Plane(self.lines[i], self.lines[j], group.effect)
            self.planes[i, j].advance()

    def _finish(self) -> list[Term]:
        for component in self._components():
            component.advance()  # takes in what was run for others
        if self.runs.noise:
            for plane in self.planes.values():
                if plane.count:
                    plane.refit()  # its values rest on the fits of its lines, which have moved
        return [component.term for component in self._components() if component.term]

    def _components(self) -> list[Component]:
        return [*self.lines, *self.planes.values()]
