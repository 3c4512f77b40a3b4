"""The one fit of a cell, which every study measures."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from surrobench.arrays import Array
from surrobench.config.schema import Config
from surrobench.errors import InputError
from surrobench.models.recipe import Recipe, predict_folds
from surrobench.seeds import seed_of
from surrobench.studies.problem import Problem, TableProblem
from surrobench.validation.folds import held_out


@dataclass(frozen=True)
class Fit:
    config: Config
    problem: Problem
    recipe: Recipe
    replica: int
    seed: int
    model: Any
    X: Array  # for a model that picks its own points, the design that the others got
    y: Array
    test: tuple[Array, Array] | None  # None for a table that is cross-validated

    @cached_property
    def folds(self) -> list[Array]:
        if isinstance(self.problem, TableProblem):
            return folds_of(self.problem.target.groups, self.config, self.replica)
        return folds_of(np.arange(len(self.y)), self.config, self.replica)

    @cached_property
    def held_out(self) -> tuple[Array, Array]:
        """True and predicted values at points that the model was not fitted on."""
        if self.test:
            truth, predicted = self.test[1], self.model.predict(self.test[0])
        else:
            truth, predicted = self.y, predict_folds(self.refit, self.X, self.folds)
        if not np.isfinite(predicted).all():
            raise InputError("the model predicted NaN or infinity")
        return truth, predicted

    def refit(self, rows: Array) -> Any:
        assert isinstance(self.problem, TableProblem)
        return fit_rows(self.problem, self.recipe, self.seed, rows)


def fit_rows(
    problem: TableProblem, recipe: Recipe, seed: int, rows: Array | slice = slice(None)
) -> Any:
    """A model that is tuned and fitted on these rows alone."""
    target = problem.target
    X, y, groups = target.X[rows], target.y[rows], target.groups[rows]
    return recipe.fit(X, y, seed, problem.categorical, groups)


def folds_of(groups: Array, config: Config, replica: int) -> list[Array]:
    return held_out(groups, config.folds, seed_of(config.seed, "folds", replica))


def model_seed(config: Config, replica: int) -> int:
    return seed_of(config.seed, "model", replica)
