"""Asks one question of each target of a table, through a model whose error is known."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.config.schema import Config, VerdictSettings
from surrobench.execution.tasks import Pool, Progress, Shared, Task, results_of
from surrobench.metrics import errors
from surrobench.models.recipe import Recipe
from surrobench.runner.plan import applies, check_model
from surrobench.studies.fit import fit_rows, folds_of, model_seed
from surrobench.studies.problem import TableProblem

log = logging.getLogger("surrobench")


class Choice(NamedTuple):
    problem: TableProblem
    recipe: Recipe
    rmse: float
    nrmse: float


class Call(NamedTuple):
    work: Callable[..., Any]  # takes the problem, the recipe, the seed and the rest
    problem: TableProblem
    recipe: Recipe
    rest: tuple[Any, ...]


Pair = tuple[TableProblem, Recipe]


@dataclass
class Inquiry:
    config: Config
    problems: list[TableProblem]
    recipes: list[Recipe]
    pool: Pool
    progress: Progress

    def ask(
        self, question: Callable[..., Any], details: Sequence[tuple[Any, ...]]
    ) -> list[tuple[Choice, Any]]:
        """For each target, its most accurate model and question(problem, model, seed, *detail)."""
        detail_of = dict(zip(self.problems, details, strict=True))

        def asking(pairs: Iterable[Pair]) -> list[Call]:
            return [Call(_answer, p, r, (question, *detail_of[p])) for p, r in pairs]

        pairs = self._pairs()
        # With nothing to choose, the long task of answering need not wait for the folds.
        early = asking(pairs) if len(self.recipes) == 1 else []
        outputs = self._map(early + self._fold_calls(pairs))
        scored = self._scores(pairs, outputs[len(early) :])
        choices = [_best([c for c in scored if c.problem is problem]) for problem in self.problems]
        answers = outputs[: len(early)] or self._map(asking(c[:2] for c in choices))
        return list(zip(choices, answers, strict=True))

    def cross_validate(self, pairs: list[Pair]) -> list[Choice]:
        return self._scores(pairs, self._map(self._fold_calls(pairs)))

    def _pairs(self) -> list[Pair]:
        named = bool(self.config.models)
        every = product(self.problems, self.recipes)
        pairs = [(p, r) for p, r in every if applies(r, p, len(p.target.y), named)]
        for problem, recipe in pairs:
            check_model(recipe, problem.label, len(problem.target.y), problem.dim)
        return pairs

    def _folds(self, problem: TableProblem) -> list[Array]:
        """Those of `compare`'s first replica."""
        return folds_of(problem.target.groups, self.config, 0)

    def _fold_calls(self, pairs: list[Pair]) -> list[Call]:
        return [Call(_predict_fold, p, r, (fold,)) for p, r in pairs for fold in self._folds(p)]

    def _scores(self, pairs: list[Pair], fold_predictions: list[Array]) -> list[Choice]:
        choices, remaining = [], iter(fold_predictions)
        for problem, recipe in pairs:
            predicted = np.empty(len(problem.target.y))
            for fold in self._folds(problem):
                predicted[fold] = next(remaining)
            found = errors(problem.target.y, predicted)
            choices.append(Choice(problem, recipe, found["rmse"], found["nrmse"]))
        return choices

    def _map(self, calls: list[Call]) -> list[Any]:
        problems = {call.problem.key: call.problem for call in calls}
        seed = model_seed(self.config, 0)
        tasks = [
            Task(f"{r.label} on {p.target.name}", work, (Shared(p.key), r, seed, *rest))
            for work, p, r, rest in calls
        ]
        return results_of(self.pool, tasks, problems.__getitem__, "Fits", self.progress)


def _predict_fold(problem: TableProblem, recipe: Recipe, seed: int, fold: Array) -> Array:
    return fit_rows(problem, recipe, seed, ~fold).predict(problem.target.X[fold])


def _answer(
    problem: TableProblem, recipe: Recipe, seed: int, question: Callable[..., Any], *detail: Any
) -> Any:
    return question(problem, fit_rows(problem, recipe, seed), seed, *detail)


def fitted_model(problem: TableProblem, model: Any, seed: int) -> Any:
    return model


def _best(rivals: list[Choice]) -> Choice:
    """Also says which it is, and how far it can be trusted."""
    best = min(rivals, key=lambda choice: choice.rmse)
    target = best.problem.target.name
    if np.isnan(best.nrmse):
        log.warning("%s is constant, so its NRMSE and Sobol indices are undefined.", target)
        return best
    among = f", the best of {len(rivals)}," if len(rivals) > 1 else ""
    error = f"a cross-validated error of {best.rmse:.3g} (NRMSE {best.nrmse:.2g})"
    log.info("%s: %s%s has %s.", target, best.recipe.label, among, error)
    if best.nrmse > VerdictSettings().good_enough:
        log.warning("%s: that is not good enough to trust what the model says.", target)
    return best
