"""What a worker does for one cell: fit once, and let each study measure that fit."""

import json
import time
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.config.schema import Config
from surrobench.metrics import rms
from surrobench.models import MODELS
from surrobench.models.recipe import Recipe
from surrobench.problems.problem import FunctionProblem, Problem, TableProblem
from surrobench.runner.samples import Sample, points_and_values
from surrobench.seeds import seed_of
from surrobench.studies import studies_of, study
from surrobench.studies.fit import Fit, fit_rows, model_seed


class Place(NamedTuple):
    sampling: str
    n: int
    noise: float
    replica: int


def run_cell(
    config: Config, problem: Problem, recipe: Recipe, place: Place, training: Any, test: Any
) -> dict[str, Any]:
    seed = model_seed(config, place.replica)
    if isinstance(problem, FunctionProblem):
        held_out = points_and_values(problem, test)
        X, y, fit_model = _on_function(config, problem, recipe, place, training, held_out[1], seed)
    else:
        assert isinstance(problem, TableProblem)
        X, y, target = problem.target.X, problem.target.y, problem.target
        held_out = None if target.X_test is None else (target.X_test, target.y_test)  # type: ignore[assignment]
        fit_model = lambda: fit_rows(problem, recipe, seed)  # noqa: E731
    started = time.perf_counter()
    fit = Fit(config, problem, recipe, place.replica, seed, fit_model(), X, y, held_out)
    fitted = time.perf_counter()
    _ = fit.held_out if held_out else fit.model.predict(X)
    params = recipe.params | getattr(fit.model, "tuned_", {}) | fit.model.chosen_
    record: dict[str, Any] = {
        "fit": {
            "fit_seconds": fitted - started,
            "predict_seconds": time.perf_counter() - fitted,
            "evaluations": getattr(fit.model, "evaluations_", place.n),
            "params": json.dumps(params, sort_keys=True),
        }
    }
    for name in studies_of(config):
        if hasattr(study(name), "measure"):
            record[name] = study(name).measure(fit)
    return record


def _on_function(
    config: Config,
    problem: FunctionProblem,
    recipe: Recipe,
    place: Place,
    training: Sample | Array | None,
    test_values: Array,
    seed: int,
) -> tuple[Array, Array, Any]:
    """The design, its noisy values, and a call that fits the model."""
    f = problem.function
    add_noise = lambda values: values  # noqa: E731
    if place.noise:
        design = None if recipe.picks_points else place.sampling
        rng = np.random.default_rng(seed_of(config.seed, "noise", design, place.n, place.replica))
        sigma = place.noise * rms(test_values - test_values.mean())
        add_noise = lambda values: values + sigma * rng.standard_normal(len(values))  # noqa: E731
    X, y = np.empty((0, f.dim)), np.empty(0)
    if training is not None:
        X, y = points_and_values(problem, training)
    if recipe.picks_points:
        model = recipe.build(seed)
        return X, y, lambda: model.fit_function(lambda P: add_noise(f(P)), f.bounds, place.n)
    y = add_noise(y)
    return X, y, lambda: recipe.fit(X, y, seed)


def run_truth(config: Config, problem: FunctionProblem, name: str, training: Any) -> dict[str, Any]:
    design = None if training is None else points_and_values(problem, training)[0]
    return study(name).truth(config, problem, design)


def warm_up(config: Config, problem: Problem, recipe: Recipe, *_: Any) -> None:
    """Imports and compilation count neither towards the timeout nor towards `fit_seconds`."""
    for name in studies_of(config):
        study(name)
    if isinstance(recipe.model, str):
        _fit_something_small(recipe.model, config.studies.span is not None)
    else:
        recipe.build(0)


@cache
def _fit_something_small(name: str, with_spans: bool) -> None:
    X = np.random.default_rng(0).random((24, 2))
    box = np.array([[0.0, 1.0], [0.0, 1.0]])
    model = Recipe(name, name).build(0)

    def f(X: Array) -> Array:
        return np.exp(X[:, 0]) * np.abs(X[:, 1] - 0.3)

    if MODELS[name].picks_points:
        model.fit_function(f, box, len(X))
    else:
        model.fit(X, f(X))
    model.predict(X)
    if with_spans and hasattr(model, "extremes"):
        model.extremes(X[:1], np.arange(2), box)
