"""From a config's names to the problems and models that they stand for."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from surrobench.arrays import Evaluate
from surrobench.config import Origin
from surrobench.config.schema import Config, DatasetSpec, FunctionSpec, ModelSpec
from surrobench.errors import InputError, unknown
from surrobench.execution.user_code import find_code
from surrobench.functions import FUNCTIONS, SUITES, get_function
from surrobench.models import MODELS
from surrobench.models.recipe import Recipe, recipe_for
from surrobench.seeds import key_of
from surrobench.simulators.function import Function
from surrobench.simulators.programs import Command, PythonFunction, command_key, file_key
from surrobench.studies.problem import FunctionProblem, Problem

MOST_UNCERTAIN_BY_DEFAULT = 4


def recipes_of(config: Config, origin: Origin) -> list[Recipe]:
    recipes: dict[str, Recipe] = {}
    every_model = [ModelSpec.model_validate({"name": name}) for name in MODELS]
    for position, spec in enumerate(config.models or every_model):
        with origin.at("models", position):
            recipe = recipe_for(spec, origin.folder)
            if recipe.label == "truth":
                raise InputError("the label 'truth' is kept for the function's own rows")
            if recipe.picks_points and config.models and not config.functions:
                raise InputError(
                    f"{recipe.label} picks its own points, so it needs a function to call; "
                    "it cannot be fitted to a table"
                )
            _add(recipes, recipe)
    return list(recipes.values())


def problems_of(config: Config, origin: Origin) -> list[Problem]:
    problems: dict[str, Problem] = {}
    for position, spec in enumerate(config.functions):
        with origin.at("functions", position):
            for problem in _function_problems(spec, origin.folder):
                _add(problems, problem)
    for position, dataset in enumerate(config.datasets):
        with origin.at("datasets", position):
            for table in _table_problems(dataset, config):
                _add(problems, table)
    return list(problems.values())


def _add(labelled: dict, item: Recipe | Problem) -> None:
    if item.label in labelled:
        raise InputError(f"{item.label!r} is listed twice; give one of them a label of its own")
    labelled[item.label] = item


def _table_problems(spec: DatasetSpec, config: Config) -> list[Problem]:
    from surrobench.runner.datasets import check_independent, load_problems

    if config.studies.span and not spec.uncertain:
        raise InputError("the span study needs this table's `uncertain` inputs")
    dataset, problems = load_problems(spec, config.folds)
    sensitivity = config.studies.sensitivity
    if sensitivity and sensitivity.models and not sensitivity.assume_independent:
        check_independent(dataset, "assume_independent: true under sensitivity")
    return [*problems]


def _function_problems(spec: FunctionSpec, folder: Path) -> Iterator[FunctionProblem]:
    if spec.inputs:
        evaluate, key = _own_function(spec, folder)
        bounds = np.array(list(spec.inputs.values()))
        function = Function(spec.label or spec.name, evaluate, bounds, tuple(spec.inputs))
        yield _problem(spec, function.name, function, key)
        return
    if spec.name not in SUITES and spec.name not in FUNCTIONS:
        raise unknown("function or suite", spec.name, [*SUITES, *FUNCTIONS])
    if spec.name in SUITES and spec.label:
        raise InputError(f"{spec.name} is a suite, and a label is for one function")
    for name in SUITES.get(spec.name, [spec.name]):
        label = spec.label or (f"{name}-{spec.dim}d" if spec.dim else name)
        yield _problem(spec, label, get_function(name, spec.dim), name)


def _own_function(spec: FunctionSpec, folder: Path) -> tuple[Evaluate, str]:
    inputs = tuple(spec.inputs)
    if spec.command:
        return Command(tuple(spec.command), inputs, str(folder)), command_key(spec.command, folder)
    if spec.python:
        code = find_code(spec.python, folder)
        return PythonFunction(code), code.key
    from surrobench.simulators.formula import parse_formula

    return parse_formula(spec.formula or "", inputs), key_of("formula", spec.formula)


def _problem(spec: FunctionSpec, label: str, function: Function, source: str) -> FunctionProblem:
    inputs = function.inputs
    for name in spec.uncertain:
        if name not in inputs:
            raise unknown("uncertain input", name, inputs)
    uncertain = spec.uncertain or inputs[: min(-(-len(inputs) // 2), MOST_UNCERTAIN_BY_DEFAULT)]
    files = [file_key(Path(path)) for path in spec.depends_on]
    costly = bool(spec.python or spec.command)
    return FunctionProblem(
        label=label,
        key=key_of(source, inputs, function.bounds.tolist(), files),
        inputs=inputs,
        uncertain=tuple(sorted(map(inputs.index, uncertain))),
        response=spec.response or next((t for t in function.tags if t != "additive"), None),
        function=function,
        costly=costly,
        knows_truth=not costly if spec.truth is None else spec.truth,
    )
