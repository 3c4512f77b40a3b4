"""`optimize` with a simulator: the runs that find the best design, and the best of those runs."""

import logging
from functools import partial

import numpy as np
import pandas as pd

from surrobench.analysis.design import DesignProblem
from surrobench.analysis.design.merit import Scores
from surrobench.arrays import Array
from surrobench.errors import Failure, InputError
from surrobench.limits import FEWEST_ROWS
from surrobench.runner.benches import CalledBench
from surrobench.runs import Runs
from surrobench.sequential.confirming import unconfirmed
from surrobench.sequential.loop import Loop
from surrobench.sequential.optimum import Optimum, Progress
from surrobench.wording import counted
from surrobench.workflows.best_designs import PAIRS_FOR_A_MEAN, Chosen
from surrobench.workflows.design_request import NO_CURVES, DesignRequest
from surrobench.workflows.workshop import Workshop, budget_of, table_of_runs

log = logging.getLogger("surrobench")


class _Search:
    def __init__(self, loop: Loop, problem: DesignProblem) -> None:
        self.loop, self.problem, self.ask = loop, problem, loop.ask

    def tell(self, runs: Runs) -> None:
        for name in (name for name in self.problem.outputs if runs.outputs[name].ndim > 1):
            raise InputError(NO_CURVES.format(name))
        self.loop.tell(runs)

    def standing(self) -> str:
        if not self.loop.history:
            return "too few for a model"
        if np.isnan(best := self.loop.history[-1].value):
            return "no design holds yet"
        return f"the best {self.problem.goals[0].name} is {best:.6g}"


def simulated(
    workshop: Workshop,
    request: DesignRequest,
    runs: int | None,
    batch: int,
    seed: int,
    is_guided: bool,
) -> tuple[Chosen, Loop, pd.DataFrame]:
    """With the loop as it ended, and the runs in their order."""
    bench, budget = workshop.bench, budget_of(workshop.bench, runs)

    def loop_for(problem: DesignProblem) -> Loop:
        fit = partial(workshop.recipe.fit, {}, seed)
        return Loop(Optimum(problem, is_guided), budget, batch, seed, fit)

    def problem_on(outputs: list[str]) -> DesignProblem:
        return request.problem(bench.inputs, outputs, workshop.uncertain, workshop.limits)

    if isinstance(bench, CalledBench) and not bench.outputs:
        bench.learn_outputs(loop_for(problem_on(request.named)).ask())
    search = _Search(loop := loop_for(problem := problem_on([*bench.outputs])), problem)
    made = workshop.drive(search, search.standing, loop)
    if not loop.history:
        count = min(made.succeeded(name).sum() for name in problem.outputs)
        raise Failure(
            f"{count} of {counted(len(made), 'run')} succeeded, and a model takes at least "
            f"{FEWEST_ROWS}"
        )
    return _chosen(loop, made), loop, table_of_runs(made)


def _chosen(loop: Loop, made: Runs) -> Chosen:
    assert isinstance(progress := loop.answer, Progress)
    standing, problem = progress.standing, progress.standing.problem
    if not len(standing.rows):
        raise Failure(f"of {counted(len(made), 'run')}, no good one is within the bounds{_MORE}")
    _remark(loop, progress)
    best, merit = standing.leaders, standing.merit.apart()
    designs, scores = standing.designs[best], Scores(*(own[best] for own in standing.scores))
    others, runs = dict[str, tuple[Array, Array]](), pd.DataFrame()
    if problem.scatter:
        if not len(standing.front):  # Only designs that may hold have had their scenarios sought.
            merit.study(designs)
        merit.refine_means(PAIRS_FOR_A_MEAN)
        scores = merit(designs)
    else:
        numbers = {name: y for name, y in made.outputs.items() if y.ndim == 1}
        exact = [name for name in numbers if name not in standing.noisy]
        others = {x: (numbers[x][standing.rows[best]], np.zeros(len(best))) for x in exact}
        runs = pd.DataFrame(numbers).iloc[standing.rows]
    is_run = np.ones(len(best), dtype=bool)
    return Chosen(merit, designs, scores, is_run, bool(len(standing.front)), others, runs)


def _remark(loop: Loop, progress: Progress) -> None:
    runs = counted(len(loop.runs), "run")
    if len(loop.runs) < loop.budget and loop.is_settled:
        log.info("Nothing more is to be gained after %s.", runs)
    elif not progress.is_precise:
        log.info("After %s, a better design may remain%s.", runs, _MORE)
    for name in progress.standing.noisy:
        log.info("%s seems noisy, so it is judged by the model, and not by single runs.", name)
    if len(unconfirmed(progress.proposals)):
        log.warning("The design was run, but not yet in the scenarios that decide it%s.", _MORE)


_MORE = "; a higher --runs goes on"
