"""Spends the budget in rounds, each on whatever lines, planes and groups are worst."""

from typing import NamedTuple

from numpy.random import Generator

from surrobench.models.hdmr.components import Component, Line, Plane
from surrobench.models.hdmr.learners import Learner, Term
from surrobench.models.hdmr.probes import Group, Search, within
from surrobench.models.hdmr.runs import Point, Runs

NEARLY_WORST = 0.5


class Goal(NamedTuple):
    """When a component is finished."""

    tolerance: float  # of its error, over the spread of the function
    noises: float  # and on top of that, over the noise
    fewest_points: int


TO_BUDGET = Goal(1e-6, 0, 9)
TO_CONVERGENCE = Goal(1e-3, 2.5, 6)


class Refinement:
    def __init__(self, runs: Runs, learner: Learner, goal: Goal, rng: Generator) -> None:
        self.runs, self.goal = runs, goal
        self.lines = [Line(runs, learner, i) for i in range(len(runs.axes))]
        self.planes: dict[tuple[int, int], Plane] = {}
        self.groups: list[Group] = []
        d = len(self.lines)
        mixed = rng.integers(2, size=d)
        self.corners = [[0] * d] + ([] if runs.noise else [[1] * d, mixed.tolist(), (1 - mixed).tolist()])
        self.tolerance = 0.0

    def run(self) -> list[Term]:
        self._advance(self.lines)
        while self.runs.left:
            self._search_when_due()
            tasks = [*filter(self._unfinished, self._components()), *self.groups]
            if not tasks:
                break
            tasks.sort(key=lambda task: -task.urgency)
            self._advance([t for t in tasks if t.urgency >= NEARLY_WORST * tasks[0].urgency])
        if self.runs.noise:
            for plane in self.planes.values():
                if plane.count:
                    plane.refit(*plane.data())
        return [part.term for part in self._components() if part.term]

    def _components(self) -> list[Component]:
        return [*self.lines, *self.planes.values()]

    def _unfinished(self, part: Component) -> bool:
        if part.count < self.goal.fewest_points:
            return True
        if part.term is None: return False
        good_enough = self.tolerance + self.goal.noises * self.runs.noise + 4 * self.runs.rounding
        return part.error > good_enough and part.count < part.most_points

    def _advance(self, tasks) -> None:
        self.runs.evaluate(self.runs.missing(p for t in tasks for p in t.wanted())[: self.runs.left])
        self.tolerance = self.goal.tolerance * self.runs.spread()
        for task in tasks:
            if isinstance(task, Component):
                task.advance()
            elif not self.runs.missing(task.wanted()):
                self.groups = [g for g in self.groups if g is not task]
                for part in task.parts:
                    self._admit(part)

    def _search_when_due(self) -> None:
        d = len(self.lines)
        while self.corners and not self.groups and len(self.planes) < d * (d - 1) // 2 and all(p.count >= 4 for p in self.planes.values()):
            everything = within(Search(self.runs, self.corners.pop(0), frozenset(self.planes)), range(d))
            missing = self.runs.missing(p for p, w in everything.weights.items() if w)
            if len(missing) <= self.runs.left:
                self.runs.evaluate(missing)
                self._admit(everything)

    def _admit(self, group: Group) -> None:
        if not group.pairs or not group.interacts(self.tolerance):
            return
        if group.pairs > 1 or group.first == group.second:
            self.groups.append(group)
        elif (pair := (group.first[0], group.second[0])) not in self.planes:
            self.planes[pair] = Plane(self.lines[pair[0]], self.lines[pair[1]], group.effect)
            self.planes[pair].advance()
