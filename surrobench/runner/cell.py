"""What a worker does for one cell: fit once, and let each study measure that fit."""

import json
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.config.schema import Config
from surrobench.metrics import rms
from surrobench.models import MODELS
from surrobench.models.recipe import Recipe
from surrobench.runner.samples import Sample, points_and_values
from surrobench.seeds import seed_of
from surrobench.studies import studies_of, study
from surrobench.studies.fit import Fit, fit_rows, model_seed
from surrobench.studies.problem import FunctionProblem, Problem, TableProblem


class Place(NamedTuple):
    sampling: str
    n: int
    noise: float
    replica: int


class Setup(NamedTuple):
    fit_model: Callable[[int], Any]  # takes the seed
    X: Array
    y: Array
    test: tuple[Array, Array] | None


def run_cell(
    config: Config, problem: Problem, recipe: Recipe, place: Place, training: Any, test: Any
) -> dict[str, Any]:
    if isinstance(problem, FunctionProblem):
        setup = _on_function(config, problem, recipe, place, training, test)
    else:
        assert isinstance(problem, TableProblem)
        setup = _on_table(problem, recipe)
    seed, started = model_seed(config, place.replica), time.perf_counter()
    model = setup.fit_model(seed)
    fitted = time.perf_counter()
    fit = Fit(config, problem, recipe, place.replica, seed, model, setup.X, setup.y, setup.test)
    _ = fit.held_out if fit.test else model.predict(fit.X)  # Refitting folds is not predicting.
    params = recipe.params | getattr(model, "tuned_", {}) | model.chosen_
    record: dict[str, Any] = {
        "fit": {
            "fit_seconds": fitted - started,
            "predict_seconds": time.perf_counter() - fitted,
            "evaluations": getattr(model, "evaluations_", place.n),
            "params": json.dumps(params, sort_keys=True),
        }
    }
    for name in studies_of(config):
        if hasattr(study(name), "measure"):
            record[name] = study(name).measure(fit)
    return record


def _on_table(problem: TableProblem, recipe: Recipe) -> Setup:
    t = problem.target
    test = None if t.X_test is None or t.y_test is None else (t.X_test, t.y_test)
    return Setup(partial(fit_rows, problem, recipe), t.X, t.y, test)


def _on_function(
    config: Config,
    problem: FunctionProblem,
    recipe: Recipe,
    place: Place,
    training: Sample | Array | None,
    test: Array,
) -> Setup:
    f, held_out = problem.function, points_and_values(problem, test)
    noisy = _noise(config, place, recipe, held_out[1])
    X, y = points_and_values(problem, np.empty((0, f.dim + 1)) if training is None else training)
    if not recipe.picks_points:
        y = noisy(y)
        return Setup(partial(recipe.fit, X, y), X, y, held_out)

    def fit_model(seed: int) -> Any:
        return recipe.build(seed).fit_function(lambda points: noisy(f(points)), f.bounds, place.n)

    return Setup(fit_model, X, y, held_out)


def _noise(config: Config, place: Place, recipe: Recipe, exact: Array) -> Callable[[Array], Array]:
    """Adds N(0, (noise · σ)²), with the same draws for every model on one design."""
    if not place.noise:
        return lambda values: values
    design = None if recipe.picks_points else place.sampling
    rng = np.random.default_rng(seed_of(config.seed, "noise", design, place.n, place.replica))
    sigma = place.noise * rms(exact - exact.mean())
    return lambda values: values + sigma * rng.standard_normal(len(values))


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
