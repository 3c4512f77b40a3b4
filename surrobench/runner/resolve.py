"""From a config's names to the problems and models that they stand for."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from surrobench.config import Origin
from surrobench.config.schema import Config, FunctionSpec, ModelSpec
from surrobench.errors import InputError, unknown
from surrobench.functions import NAMES, SUITES, get_function
from surrobench.inputs import Inputs
from surrobench.inputs.limit import parse_limits
from surrobench.inputs.notation import assignments, parse
from surrobench.models import MODELS
from surrobench.models.recipe import Recipe, recipe_for
from surrobench.seeds import key_of
from surrobench.simulators import Simulator
from surrobench.studies import LOOPING
from surrobench.studies.problem import Problem, SimulatorProblem

if TYPE_CHECKING:
    from surrobench.tables.dataset import Dataset

Labelled = TypeVar("Labelled", Recipe, Problem)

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


def problems_of(config: Config, origin: Origin) -> tuple[list[Problem], list["Dataset"]]:
    problems: dict[str, Problem] = {}
    datasets = []
    for position, spec in enumerate(config.functions):
        with origin.at("functions", position):
            simulators = simulators_of(spec, config, origin.folder)
            for problem in (_problem(spec, config, x) for s in simulators for x in s.by_output()):
                _check_studies(config, problem)
                _add(problems, problem)
    for position, table in enumerate(config.datasets):
        from surrobench.runner.datasets import load_problems

        with origin.at("datasets", position):
            dataset, targets = load_problems(table, config, origin)
            datasets.append(dataset)
            for target in targets:
                _check_studies(config, target)
                _add(problems, target)
    return list(problems.values()), datasets


def _add(labelled: dict[str, Labelled], item: Labelled) -> None:
    if item.label in labelled:
        raise InputError(f"{item.label!r} is listed twice; give one of them a label of its own")
    labelled[item.label] = item


def _check_studies(config: Config, problem: Problem) -> None:
    """Before any run is paid for. Plain ranges always serve, and spare the imports."""
    if problem.inputs.is_box and not any(problem.uncertain.values()) and not problem.dependent:
        return
    from surrobench.studies import sensitivity, span

    if config.studies.span:
        span.check(config, problem)
    if config.studies.sensitivity:
        sensitivity.check(config, problem)


def simulators_of(spec: FunctionSpec, config: Config, folder: Path) -> Iterator[Simulator]:
    for simulator in _simulators(spec, config, folder):
        limits, is_named = simulator.limits, simulator.has_named_outputs
        outputs = simulator.outputs if is_named else {spec.name, simulator.name}
        if spec.limits:
            limits = parse_limits(spec.limits, outputs)
        if not is_named:  # The one output goes by the label.
            limits = tuple(replace(limit, output=simulator.name) for limit in limits)
        if spec.limits or spec.correlations:
            simulator = replace(simulator, failure_probability=math.nan, optimum=None)
        if goal := spec.minimize or spec.maximize:
            if goal not in outputs:
                raise unknown("output", goal, outputs)
            simulator = simulator.seeking(goal, 1 if spec.minimize else -1)
        yield replace(simulator, limits=limits)


def _simulators(spec: FunctionSpec, config: Config, folder: Path) -> Iterator[Simulator]:
    if spec.formula:
        from surrobench.simulators.formula import parse_formula

        inputs = _own_inputs(spec)
        formula = parse_formula(spec.formula, inputs)
        yield Simulator(spec.label or spec.name, inputs, formula, source=spec.formula)
        return
    if spec.inputs:
        from surrobench.simulators.declared import declare

        yield Simulator.of(declare(spec, _own_inputs(spec), folder, config.timeout))
        return
    if spec.name not in SUITES and spec.name not in NAMES:
        raise unknown("function or suite", spec.name, [*SUITES, *NAMES])
    if spec.name in SUITES and spec.label:
        raise InputError(f"{spec.name} is a suite, and a label is for one function")
    for name in SUITES.get(spec.name, [spec.name]):
        label = spec.label or (f"{name}-{spec.dim}d" if spec.dim else name)
        function = get_function(name, spec.dim)
        inputs = replace(function.inputs, correlations=tuple(spec.correlations))
        yield replace(function, name=label, inputs=inputs, source=name)


def _own_inputs(spec: FunctionSpec) -> Inputs:
    variables = {name: parse(f"inputs.{name}", given) for name, given in spec.inputs.items()}
    for name in (name for name, variable in variables.items() if variable.is_relative):
        raise InputError(
            f"inputs.{name}: give its range here, and its tolerance about each concept under "
            "`uncertain`"
        )
    return Inputs(variables, tuple(spec.correlations))


def _problem(spec: FunctionSpec, config: Config, simulator: Simulator) -> Problem:
    inputs, declared = simulator.inputs, simulator.declared
    first_half = inputs[: min(-(-len(inputs) // 2), MOST_UNCERTAIN_BY_DEFAULT)]
    uncertain = assignments(spec.uncertain or first_half, inputs)
    for name in uncertain.keys() - inputs:
        raise unknown("uncertain input", name, inputs)
    # Whoever counts a simulator's runs has not asked for a thousand more.
    is_counted = declared and any(getattr(config.studies, name) for name in LOOPING)
    is_tested = not (spec.command or is_counted) or "test_size" in config.model_fields_set
    return SimulatorProblem(
        label=simulator.name,
        key=key_of(simulator.source, simulator.output, inputs.names, inputs.key, is_tested),
        has_test_design=is_tested,
        inputs=inputs,
        uncertain={name: uncertain[name] for name in inputs if name in uncertain},
        response=spec.response or next((t for t in simulator.tags if t != "additive"), None),
        simulator=simulator,
        knows_truth=not declared if spec.truth is None else spec.truth,
    )
