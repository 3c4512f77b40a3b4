"""`propagate` with a simulator: the runs that answer the request, and the answer."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import pandas as pd

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.runner.benches import CalledBench
from surrobench.runner.failures import failures_by_target
from surrobench.runs import Runs
from surrobench.sequential.loop import Loop
from surrobench.sequential.risk import Risk
from surrobench.sequential.scatter import Scatter
from surrobench.tables.lookup import find_column
from surrobench.tables.patterns import expanded
from surrobench.workflows.risk_request import NO_CURVES, Request
from surrobench.workflows.risks import Findings, findings_of, worded
from surrobench.workflows.scattering import Concepts, concepts_of, varied_in_simulator
from surrobench.workflows.workshop import Workshop, as_made, budget_of, check_enough, table_of_runs


class _Search:
    """The loop, on those outputs that are numbers: a curve shows only once a run has succeeded."""

    def __init__(
        self, workshop: Workshop, request: Request, concepts: Concepts, budget: int, batch: int
    ) -> None:
        outputs = workshop.bench.outputs
        self.request, self.concepts = request, concepts
        self.limits = request.limits_on(outputs) or workshop.limits
        typed = (find_column(outputs, x) for x in expanded(request.targets, outputs, ()))
        self.named = list(dict.fromkeys([*typed, *(limit.output for limit in self.limits)]))
        self.targets = self.named if request.targets else list(outputs)
        fit = partial(workshop.recipe.fit, {}, request.seed)
        self.new_loop = partial(Loop, budget=budget, batch=batch, seed=request.seed, fit=fit)
        self.loop = self.new_loop(self._question())

    def ask(self) -> Array:
        return self.loop.ask()

    def tell(self, runs: Runs) -> None:
        if curves := [name for name in self.targets if runs.outputs[name].ndim > 1]:
            self._leave_out(curves)
        self.loop.tell(runs)

    def standing(self) -> str:
        if not self.loop.history:
            return "too few for a model"
        what = "failure probability" if self.limits else f"mean of {self.targets[0]}"
        where = " in the least settled concept" * (len(self.concepts.each) > 1)
        return f"{what} {worded(*self.loop.history[-1][1:])}{where}"

    def _leave_out(self, curves: Collection[str]) -> None:
        self.targets = [name for name in self.targets if name not in curves]
        for name in (name for name in curves if name in self.named or not self.targets):
            raise InputError(NO_CURVES.format(name))
        earlier, self.loop = self.loop.runs, self.new_loop(self._question())
        self.loop.tell(earlier)

    def _question(self) -> Risk | Scatter:
        if self.limits:
            return Risk(self.concepts.each, self.limits, self.request.tolerance)
        return Scatter(self.concepts.each, self.targets, self.request.tolerance)


def simulated(
    workshop: Workshop, request: Request, runs: int | None, batch: int
) -> tuple[Findings, Loop, pd.DataFrame]:
    """With the loop as it ended, and the runs in their order."""
    bench, table, seed = workshop.bench, request.concepts, request.seed
    varied = varied_in_simulator(bench.inputs, request.uncertain, workshop.uncertain, table)
    concepts = concepts_of(bench.inputs, varied, request.correlations, table)
    budget = budget_of(bench, runs)
    if isinstance(bench, CalledBench) and not bench.outputs:
        bench.learn_outputs(Loop(Scatter(concepts.each, ["y"]), budget, seed=seed).ask())
    search = _Search(workshop, request, concepts, budget, batch)
    made = workshop.drive(search, search.standing, search.loop)
    check_enough(made, search.targets)
    attempts = as_made(replace(made, outputs={x: made.outputs[x] for x in search.targets}))
    inquiry, failures = workshop.inquiry(attempts), failures_by_target(attempts)
    findings = findings_of(inquiry, failures, concepts, search.limits, seed, search.loop.beliefs)
    return findings, search.loop, table_of_runs(made)
