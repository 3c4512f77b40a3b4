"""`fit` with a simulator: the runs that make its models most accurate."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from surrobench.arrays import Array
from surrobench.runner.benches import CalledBench
from surrobench.runs import Runs
from surrobench.sequential.accuracy import Accuracy, as_numbers, usual_batch
from surrobench.sequential.loop import Loop
from surrobench.tables.lookup import find_column
from surrobench.tables.patterns import expanded
from surrobench.wording import counted
from surrobench.workflows.workshop import Workshop, budget_of, check_enough

log = logging.getLogger("surrobench")


class _Search:
    """The loop, on numbers. That an output is a curve shows only once a run has succeeded."""

    def __init__(self, workshop: Workshop, question: Accuracy, batch: int, seed: int) -> None:
        self.bench, self.question = workshop.bench, question
        fit = partial(workshop.recipe.fit, {}, seed)
        self.new_loop = partial(Loop, budget=question.budget, batch=batch, seed=seed, fit=fit)
        self.loop = self.new_loop(question)

    def ask(self) -> Array:
        return self.loop.ask()

    def tell(self, runs: Runs) -> None:
        runs = as_numbers(self.asked_of(runs))
        if runs.outputs.keys() != self.loop.runs.outputs.keys():
            runs = as_numbers(self.asked_of(self.bench.run(np.vstack([self.loop.runs.X, runs.X]))))
            self.loop = self.new_loop(replace(self.question, outputs=[*runs.outputs]))
        self.loop.tell(runs)

    def asked_of(self, runs: Runs) -> Runs:
        return replace(runs, outputs={name: runs.outputs[name] for name in self.question.outputs})

    def standing(self) -> str:
        if not self.loop.history:
            return "too few for a model"
        if np.isnan(error := self.loop.history[-1].value):
            return "all alike"
        worst = "the worst" if len(self.loop.runs.outputs) > 1 else "its"
        return f"the model puts {worst} NRMSE at {error:.2g}"


def simulated(
    workshop: Workshop,
    targets: Sequence[str],
    runs: int | None,
    batch: int | None,
    tolerance: float,
    seed: int,
) -> Runs:
    """In the order made, with the outputs that were asked for."""
    bench, budget = workshop.bench, budget_of(workshop.bench, runs)
    question = Accuracy(bench.inputs, ["y"], budget, tolerance)
    if isinstance(bench, CalledBench):
        batch = batch or usual_batch(budget)
        bench.learn_outputs(Loop(question, budget, batch, seed).ask())
    named = (find_column(bench.outputs, x) for x in expanded(targets, bench.outputs, ()))
    question = replace(question, outputs=list(dict.fromkeys(named)) or list(bench.outputs))
    search = _Search(workshop, question, batch or 1, seed)
    made = search.asked_of(workshop.drive(search, search.standing, search.loop))
    check_enough(made, made.outputs)
    if len(made) < budget and search.loop.is_settled:
        log.info("Stopped after %s, since %s.", counted(len(made), "run"), search.standing())
    return made
