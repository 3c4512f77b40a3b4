"""Sobol indices of each fitted model and of the function itself, and its order of interaction.

Inputs that depend on each other get Shapley effects instead, and no order.
"""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from surrobench.analysis import interaction, sobol
from surrobench.analysis.intervals import surrogate_indices
from surrobench.analysis.pickfreeze import index_names
from surrobench.analysis.shapley import check_size, effect_names
from surrobench.analysis.shapley.seen import Sets, as_seen
from surrobench.arrays import Array
from surrobench.config.schema import Config, SensitivitySettings
from surrobench.inputs import Inputs
from surrobench.metrics import rms
from surrobench.runs import Runs
from surrobench.seeds import seed_of
from surrobench.studies.fit import Fit
from surrobench.studies.frames import stacked, standings, table
from surrobench.studies.problem import Problem
from surrobench.studies.results import KEY, Results, Series

COLUMNS = ["index", "inputs", "value", "low", "high"]
ORDER_COLUMNS = ["sum_first", "sum_first_second", "order", "borderline"]


def check(config: Config, problem: Problem) -> None:
    inputs = _inputs(config, problem)
    sobol.check_no_concept(inputs)
    if inputs.correlations or _dependent(config, problem):
        check_size(inputs)


def measure(fit: Fit) -> dict[str, Any]:
    settings, inputs = _settings(fit.config), _inputs(fit.config, fit.problem)
    if not settings.models:
        return {}
    seed = seed_of(fit.config.seed, "sobol", fit.place.replica)
    if fit.problem.simulator and fit.test:
        return _record(sobol.estimate_indices(fit.model, inputs, False, seed, settings.samples))
    dependent = _dependent(fit.config, fit.problem)
    varying = inputs if fit.problem.simulator else as_seen(inputs, fit.runs.X, dependent)
    # With no truth to hold them against, their intervals include the model's own uncertainty.
    return _record(surrogate_indices(fit.model, fit.validation, varying, False, seed))


def truth(config: Config, problem: Problem, design: Runs) -> dict[str, Any]:
    f, inputs, seed = (
        problem.simulator,
        _inputs(config, problem),
        seed_of(config.seed, "true sobol"),
    )
    assert f
    order = {} if inputs.correlations else interaction.interaction_order(f, inputs, seed)._asdict()
    return _record(sobol.estimate_indices(f, inputs, True, seed)) | order


def truth_calls(config: Config, problem: Problem) -> int:
    return sobol.most_calls(problem.dim) + interaction.most_calls(problem.dim)


def _settings(config: Config) -> SensitivitySettings:
    assert config.studies.sensitivity
    return config.studies.sensitivity


def _inputs(config: Config, problem: Problem) -> Inputs:
    is_assumed = _settings(config).assume_independent
    return replace(problem.inputs, correlations=()) if is_assumed else problem.inputs


def _dependent(config: Config, problem: Problem) -> Sets:
    settings = _settings(config)
    return problem.dependent if settings.models and not settings.assume_independent else ()


def _record(indices: list[sobol.Index]) -> dict[str, Any]:
    return {name: [getattr(index, name) for index in indices] for name in COLUMNS[2:]}


def tabulate(results: Results) -> dict[str, pd.DataFrame]:
    truths = results.truths("sensitivity")
    blocks: list[tuple[Any, list[Array]]] = []
    for problem, about in results.problems.items():
        if problem in truths:
            head = (problem, None, None, None, math.nan, "truth", None)
            blocks.append((head, _columns(truths[problem], about.inputs, True)))
        blocks += [
            ((*s.row.key, cell.replica), _columns(cell.record["sensitivity"], about.inputs, False))
            for s in results.series
            if s.row.problem == problem
            for cell in s.done
            if cell.record["sensitivity"]
        ]
    settings = results.config.studies.sensitivity
    series = results.series if settings and settings.models else []
    rows = ((*s.row.key, _error(s, len(results.problems[s.row.problem].inputs))) for s in series)
    errors = table([*KEY, "sobol_rmse"], rows)
    ranked = standings(errors, "sobol_rmse", errors["sobol_rmse"], [s.failed for s in series])
    ordered = {problem: found for problem, found in truths.items() if "order" in found}
    orders = ((problem, *(found[c] for c in ORDER_COLUMNS)) for problem, found in ordered.items())
    return {
        "sobol": stacked([*KEY, "replica"], COLUMNS, blocks),
        "sobol_error": ranked.drop(columns="rmse_ratio"),
        "interaction": table(["problem", *ORDER_COLUMNS], orders).astype({"order": "Int64"}),
    }


def _columns(record: dict[str, Any], inputs: list[str], second_order: bool) -> list[Array]:
    """Only Shapley effects are as few as the inputs."""
    is_shapley = len(record["value"]) == len(inputs)
    return [*_names(tuple(inputs), second_order, is_shapley), *(record[c] for c in COLUMNS[2:])]


@lru_cache(maxsize=2)
def _names(inputs: tuple[str, ...], second_order: bool, is_shapley: bool) -> list[Array]:
    names = effect_names(len(inputs)) if is_shapley else index_names(len(inputs), second_order)
    rows = [(kind, " ".join(inputs[at] for at in own)) for kind, own in names]
    return list(np.array(rows, dtype=object).T)


def _error(series: Series, dim: int) -> float:
    """The RMSE of the total indices or Shapley effects, which come last, over the replicas."""
    errors = []
    for cell in series.done:
        if cell.record["sensitivity"] and "sensitivity" in cell.truth:
            ours, true = cell.record["sensitivity"]["value"], cell.truth["sensitivity"]["value"]
            errors.append(rms(ours[-dim:] - true[-dim:]))
    return float(np.mean(errors)) if errors else math.nan
