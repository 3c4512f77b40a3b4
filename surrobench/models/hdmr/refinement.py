"""Spends the budget in rounds, each on whichever lines, planes and groups of pairs are worst."""

from collections.abc import Sequence
from typing import NamedTuple

from surrobench.models.hdmr.components import Component, Line, Plane
from surrobench.models.hdmr.learners import Learner, Term
from surrobench.models.hdmr.probes import Group, Search
from surrobench.models.hdmr.runs import Runs

NEARLY_WORST = 0.5  # of the greatest urgency; all such tasks share one call of the function
CALM = 0.01  # of the function's spread; below this urgency, runs can be spared for another search


class Goal(NamedTuple):
    """When a component is finished."""

    tolerance: float  # of its error, over the spread of the function
    noises: float  # on top of that, in deviations of the noise
    fewest_points: int


TO_BUDGET = Goal(tolerance=1e-6, noises=0, fewest_points=9)
TO_CONVERGENCE = Goal(tolerance=1e-3, noises=2.5, fewest_points=6)


class Refinement:
    def __init__(self, runs: Runs, learner: Learner, goal: Goal) -> None:
        d = len(runs.axes)
        self.runs, self.goal, self.spread = runs, goal, 0.0
        self.lines = [Line(runs, learner, i) for i in range(d)]
        self.planes: dict[tuple[int, int], Plane] = {}
        self.groups: list[Group] = []
        # Later searches subtract the pairs found before, which under noise would drown the rest.
        self.corners = _corners(d)[: 1 if runs.noise else None]

    def run(self) -> list[Term]:
        self._advance(self.lines)
        self._start_search()
        while self.runs.left:
            tasks: list[Component | Group] = [*self.groups]
            tasks += [part for part in self._components() if self._unfinished(part)]
            tasks.sort(key=lambda task: -task.urgency)
            worst = tasks[0].urgency if tasks else 0.0
            if self.corners and not self.groups and worst <= CALM * self.spread:
                self._start_search()
            elif tasks:
                self._advance([task for task in tasks if task.urgency >= NEARLY_WORST * worst])
            else:
                break
        return self._finish()

    @property
    def tolerance(self) -> float:
        return self.goal.tolerance * self.spread

    def _advance(self, tasks: Sequence[Component | Group]) -> None:
        missing = self.runs.missing(point for task in tasks for point in task.wanted())
        self.runs.evaluate(missing[: self.runs.left])
        self.spread = self.runs.spread()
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

    def _start_search(self) -> None:
        search = Search(self.runs, self.corners.pop(0), tuple(self.planes))
        everything = search.within(range(len(self.lines)))
        missing = self.runs.missing(everything.points)
        if everything.pairs and len(missing) <= self.runs.left:
            self.runs.evaluate(missing)
            self._admit(everything)

    def _admit(self, group: Group) -> None:
        pairs = ((i, j) for i in group.first for j in group.second if i < j)
        if all(pair in self.planes for pair in pairs) or not group.interacts(self.tolerance):
            return
        if group.pairs > 1:
            self.groups.append(group)
        else:
            i, j = group.first[0], group.second[-1]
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


def _corners(d: int) -> list[list[int]]:
    """Where to search, as the end of each input: 0 is the far one, and 1 the near one.

    A pair may interact in only part of its plane, and at one corner pairs may cancel each other.
    Any two inputs differ in some binary digit of their numbers, so these corners of the box visit
    all four corners of every plane.
    """
    digits = [[i >> place & 1 for i in range(d)] for place in range((d - 1).bit_length())]
    return [[end ^ flip for end in ends] for ends in [[0] * d, *digits] for flip in (0, 1)]
