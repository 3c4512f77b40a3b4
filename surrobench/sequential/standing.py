"""How the runs stand as designs, by models that are fitted when they are first needed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from surrobench.analysis.design import DesignProblem
from surrobench.analysis.design.merit import CERTAIN, FAINT, SURE, Merit, Scores
from surrobench.analysis.design.outlook import Believed, Outlook
from surrobench.arrays import Array
from surrobench.limits import FEWEST_ROWS
from surrobench.models.guide import View, fit_guide
from surrobench.models.guide.boundary import fit_boundary
from surrobench.search.front import undominated
from surrobench.sequential.loop import Fitter, belief_in
from surrobench.sequential.record import Record

TWIN = 1e-6  # runs so near each other differ only by noise
AGREEING = 0.02  # of the noise that a model sees: twins that differ by less show that there is none
MOST_FITTED = 200  # runs, since the guide is tuned anew for each that is chosen
FAILING_SHARE = 0.1  # of the runs, beyond which no risk is taken
CREDIT = 15  # runs to come, which count towards that share already
# Deviations inside the solver's edge: for a run, and for a design that must hold under scatter.
SAFE, ROBUST = 1.2, 1.65


@dataclass(frozen=True)
class Standing:
    problem: DesignProblem
    record: Record
    fit: Fitter | None  # None for the guide

    @cached_property
    def extent(self) -> Array:
        return np.vstack([self.problem.extent(np.random.default_rng(0)), self.record.runs.X])

    @cached_property
    def views(self) -> list[View]:
        """The first is on the inputs as they are."""
        categorical = self.problem.inputs.categorical
        plain, logged = (View.of(self.extent, categorical, x) for x in (False, True))
        return [plain, logged] if logged.floors.any() else [plain]

    def distances(self, A: Array, B: Array) -> Array:
        """An input's range counts as 1."""
        return cdist(self.views[0](A), self.views[0](B)) / 2

    @cached_property
    def merit(self) -> Merit:
        outlooks = {name: self._outlook(name) for name in self.problem.outputs}
        X, succeeded = self.record.runs.X[self._fitted], self.record.succeeded[self._fitted]
        solver = None if succeeded.all() else fit_boundary(X, succeeded, self.views[-1])
        return Merit(self.problem, outlooks, solver, self.record.seed)

    @cached_property
    def twins(self) -> list[list[int]]:
        rows = np.flatnonzero(self.record.succeeded)
        tree = KDTree(self.views[0](self.record.runs.X[rows]) / 2)
        return rows[tree.query_pairs(TWIN, output_type="ndarray")].tolist()

    @cached_property
    def may_fail(self) -> float:
        """How many more runs may be lost to the solver's edge. Failures at random do not count."""
        record, lost = self.record, 0
        if self.merit.solver:
            mean, deviation = self.merit.solver.outlook(record.runs.X[~record.succeeded])
            lost = int((-mean < SURE * deviation).sum())
        allowed = FAILING_SHARE * (len(record.runs) + min(record.left, CREDIT)) - lost
        return min(allowed, 0) if record.is_wary else allowed

    @property
    def noisy(self) -> list[str]:
        return [name for name, outlook in self.merit.outlooks.items() if outlook.is_noisy]

    @cached_property
    def rows(self) -> Array:
        """Of the runs that succeeded, and are of a design that may be chosen."""
        is_design = self.problem.space.holds(self.problem.as_designs(self.record.runs.X))
        return np.flatnonzero(self.record.succeeded & is_design)

    @property
    def designs(self) -> Array:
        return self.problem.as_designs(self.record.runs.X[self.rows])

    @property
    def safe(self) -> float:
        return ROBUST if self.problem.scatter else SAFE

    @cached_property
    def scores(self) -> Scores:
        """Of those designs. Without scatter or noise, a run's own values are exact."""
        merit, problem = self.merit, self.problem
        if not len(self.rows):
            none = np.empty((0, len(merit.columns)))
            return Scores(none, none, np.empty(0))
        if problem.scatter:
            return self._studied()
        scores = merit(self.designs)
        is_exact = [not side.outlook.is_noisy for side in merit.sides]
        mean = np.where(is_exact, self.seen, scores.mean)
        return Scores(
            mean, np.where(is_exact, FAINT, scores.deviation), np.full(len(mean), CERTAIN)
        )

    @cached_property
    def seen(self) -> Array:
        return self.merit.of_outputs(self.record.runs[self.rows].outputs)

    @cached_property
    def excess(self) -> Array:
        """By how much each design misses its worst limit and margin; at most 0 if it holds."""
        return self._excess(self.scores)

    @cached_property
    def front(self) -> Array:
        """Among the designs: the best that hold."""
        return self._front(self.scores)

    @cached_property
    def leaders(self) -> Array:
        """The front or, if nothing holds, the nearest."""
        return self.front if len(self.front) else self.excess.argsort()[:1]

    def _front(self, scores: Scores) -> Array:
        held = np.flatnonzero(self._excess(scores) <= 0)
        return held[undominated(scores.mean[held, : self.merit.goals])]

    def _excess(self, scores: Scores) -> Array:
        margins = SURE * np.where(scores.deviation > FAINT, scores.deviation, 0)
        limited = (scores.mean + margins)[:, self.merit.goals :]
        return np.column_stack([limited, self.safe - scores.safety]).max(axis=1)

    def _studied(self) -> Scores:
        """A design leads only once its own worst scenarios have been sought."""
        studied = np.zeros(len(self.designs), dtype=bool)
        while len(new := [x for x in self._front(self.merit(self.designs)) if not studied[x]]):
            studied[new] = True
            self.merit.study(self.designs[new])
        return self.merit(self.designs)

    @cached_property
    def _fitted(self) -> Array:
        """Of too many runs, half are those nearest to the best as they came out, and half any."""
        runs, goals = self.record.runs, self.problem.goals
        if len(runs) <= MOST_FITTED:
            return np.arange(len(runs))
        broken = ~self.record.succeeded * (len(self.problem.limits) + 1)
        broken += sum(x.margin(runs.outputs[x.output]) < 0 for x in self.problem.limits)
        rows = np.flatnonzero(broken == broken.min())
        values = np.column_stack([x.sign * runs.outputs[x.output][rows] for x in goals])
        best = runs.X[rows[undominated(values)]][:MOST_FITTED]
        near, far = np.split(self.distances(runs.X, best).min(axis=1).argsort(), [MOST_FITTED // 2])
        return np.sort(np.r_[near, far[np.linspace(0, len(far) - 1, len(near), dtype=int)]])

    def _outlook(self, name: str) -> Outlook:
        runs = self.record.runs.only(name)
        if self.fit:
            return Believed(belief_in(runs, self.fit), runs.X)
        if len(some := self.record.runs[self._fitted].only(name)) >= FEWEST_ROWS:
            runs = some
        bounds = np.array([x.bound for x in self.problem.limits if x.output == name])
        guide = fit_guide(runs.X, runs.y, self.views, bounds)
        gaps = [np.ptp(guide.link(self.record.runs.outputs[name][pair])) for pair in self.twins]
        is_smooth = gaps and max(gaps) < AGREEING * guide.noise
        return replace(guide, is_noisy=guide.is_noisy and not is_smooth)
