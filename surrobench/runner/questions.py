"""Asks one question of each target of a table, through a model whose error is known."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.config.schema import Config, VerdictSettings
from surrobench.errors import Failure
from surrobench.execution.tasks import Pool, Progress, Shared, Task
from surrobench.metrics import errors
from surrobench.models.recipe import Recipe
from surrobench.problems.problem import TableProblem
from surrobench.runner.plan import applies, check_model
from surrobench.studies.fit import fit_rows, folds_of, model_seed

log = logging.getLogger("surrobench")


class Choice(NamedTuple):
    problem: TableProblem
    recipe: Recipe
    rmse: float
    nrmse: float


@dataclass
class Inquiry:
    config: Config
    pool: Pool
    progress: Progress

    def choose(self, problems: list[TableProblem], recipes: list[Recipe]) -> list[Choice]:
        """For each target, the model with the least cross-validated error."""
        named = bool(self.config.models)
        pairs = [(p, r) for p in problems for r in recipes if applies(r, p, len(p.target.y), named)]
        for problem, recipe in pairs:
            check_model(recipe, problem.label, len(problem.target.y), problem.dim)
        scored = self.cross_validate(pairs)
        choices = []
        for problem in problems:
            rivals = [choice for choice in scored if choice.problem is problem]
            choices.append(min(rivals, key=lambda choice: choice.rmse))
            _announce(choices[-1], len(rivals))
        return choices

    def cross_validate(self, pairs: list[tuple[TableProblem, Recipe]]) -> list[Choice]:
        """On the folds of `compare`'s first replica, one task a fold."""
        folds = {problem: folds_of(problem.target.groups, self.config, 0) for problem, _ in pairs}
        calls = [(p, r, (fold,)) for p, r in pairs for fold in folds[p]]
        answers = iter(self._map("Folds", _predict_fold, calls))
        choices = []
        for problem, recipe in pairs:
            predicted = np.empty(len(problem.target.y))
            for fold in folds[problem]:
                predicted[fold] = next(answers)
            found = errors(problem.target.y, predicted)
            choices.append(Choice(problem, recipe, found["rmse"], found["nrmse"]))
        return choices

    def ask(
        self,
        choices: list[Choice],
        question: Callable[..., Any],
        details: Sequence[tuple[Any, ...]],
    ) -> list[Any]:
        """question(problem, model, seed, *detail), with each model fitted on all rows."""
        pairs = zip(choices, details, strict=True)
        return self._map(
            "Targets", _answer, [(c.problem, c.recipe, (question, *d)) for c, d in pairs]
        )

    def _map(
        self, stage: str, work: Callable[..., Any], calls: list[tuple[TableProblem, Recipe, tuple]]
    ) -> list[Any]:
        problems = {problem.key: problem for problem, _, _ in calls}
        seed = model_seed(self.config, 0)
        tasks = (
            Task(position, work, (Shared(problem.key), recipe, seed, *rest))
            for position, (problem, recipe, rest) in enumerate(calls)
        )
        answers = {}
        for outcome in self.pool.run(tasks, problems.__getitem__):
            if outcome and outcome.status != "ok":
                problem, recipe, _ = calls[outcome.name]
                raise Failure(f"{recipe.label} on {problem.target.name}: {outcome.value}")
            if outcome:
                answers[outcome.name] = outcome.value
            self.progress(stage, len(answers), len(calls))
        return [answers[position] for position in range(len(calls))]


def _predict_fold(problem: TableProblem, recipe: Recipe, seed: int, fold: Array) -> Array:
    return fit_rows(problem, recipe, seed, ~fold).predict(problem.target.X[fold])


def _answer(
    problem: TableProblem, recipe: Recipe, seed: int, question: Callable[..., Any], *detail: Any
) -> Any:
    return question(problem, fit_rows(problem, recipe, seed), seed, *detail)


def fitted_model(problem: TableProblem, model: Any, seed: int) -> Any:
    return model


def _announce(choice: Choice, rivals: int) -> None:
    target, among = choice.problem.target.name, f", the best of {rivals}," if rivals > 1 else ""
    if np.isnan(choice.nrmse):
        log.warning("%s is constant, so its NRMSE and Sobol indices are undefined.", target)
        return
    error = f"a cross-validated error of {choice.rmse:.3g} (NRMSE {choice.nrmse:.2g})"
    log.info("%s: %s%s has %s.", target, choice.recipe.label, among, error)
    if choice.nrmse > VerdictSettings().good_enough:
        log.warning("%s: that is not good enough to trust what the model says.", target)
