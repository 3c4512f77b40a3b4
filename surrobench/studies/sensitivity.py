"""Sobol indices of each fitted model and of the function itself, and its order of interaction."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from surrobench.analysis import interaction, sobol
from surrobench.analysis.intervals import surrogate_indices
from surrobench.arrays import Array
from surrobench.config.schema import Config, SensitivitySettings
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.inputs.observed import as_observed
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
    try:
        sobol.check_varies_alone(_inputs(config, problem))
    except InputError as error:
        raise InputError(f"{error}; or give assume_independent: true under sensitivity") from None


def measure(fit: Fit) -> dict[str, Any]:
    settings, inputs = _settings(fit.config), _inputs(fit.config, fit.problem)
    if not settings.models:
        return {}
    seed = seed_of(fit.config.seed, "sobol", fit.place.replica)
    if fit.problem.simulator and fit.test:
        return _record(sobol.estimate_indices(fit.model, inputs, False, seed, settings.samples))
    inputs = inputs if fit.problem.simulator else as_observed(inputs, fit.runs.X)
    # With no truth to hold them against, their intervals include the model's own uncertainty.
    return _record(surrogate_indices(fit.model, fit.validation, inputs, False, seed))


def truth(config: Config, problem: Problem, design: Runs) -> dict[str, Any]:
    f, inputs, seed = (
        problem.simulator,
        _inputs(config, problem),
        seed_of(config.seed, "true sobol"),
    )
    assert f
    order = interaction.interaction_order(f, inputs, seed)
    return _record(sobol.estimate_indices(f, inputs, True, seed)) | order._asdict()


def truth_calls(config: Config, problem: Problem) -> int:
    return sobol.most_calls(problem.dim) + interaction.most_calls(problem.dim)


def _settings(config: Config) -> SensitivitySettings:
    assert config.studies.sensitivity
    return config.studies.sensitivity


def _inputs(config: Config, problem: Problem) -> Inputs:
    is_assumed = _settings(config).assume_independent
    return replace(problem.inputs, correlations=()) if is_assumed else problem.inputs


def _record(indices: list[sobol.Index]) -> dict[str, Any]:
    return {name: [getattr(index, name) for index in indices] for name in COLUMNS[2:]}


def tabulate(results: Results) -> dict[str, pd.DataFrame]:
    truths = results.truths("sensitivity")
    blocks: list[tuple[Any, list[Array]]] = []
    for problem, about in results.problems.items():
        if problem in truths:
            head = (problem, None, None, None, math.nan, "truth", None)
            blocks.append((head, _columns(truths[problem], _names(about.inputs, True))))
        names = _names(about.inputs, False)
        blocks += [
            ((*s.row.key, cell.replica), _columns(cell.record["sensitivity"], names))
            for s in results.series
            if s.row.problem == problem
            for cell in s.done
            if cell.record["sensitivity"]
        ]
    settings = results.config.studies.sensitivity
    series = results.series if settings and settings.models else []
    errors = table([*KEY, "sobol_rmse"], ((*s.row.key, _error(s)) for s in series))
    ranked = standings(errors, "sobol_rmse", errors["sobol_rmse"], [s.failed for s in series])
    orders = ((problem, *(found[c] for c in ORDER_COLUMNS)) for problem, found in truths.items())
    return {
        "sobol": stacked([*KEY, "replica"], COLUMNS, blocks),
        "sobol_error": ranked.drop(columns="rmse_ratio"),
        "interaction": table(["problem", *ORDER_COLUMNS], orders).astype({"order": "Int64"}),
    }


def _names(inputs: list[str], second_order: bool) -> list[Array]:
    dim = len(inputs)
    unused = np.zeros(2 * dim + second_order * math.comb(dim, 2))
    indices = sobol.label(dim, second_order, unused, unused, unused)
    names = [(index.index, " ".join(inputs[i] for i in index.inputs)) for index in indices]
    return list(np.array(names, dtype=object).T)


def _columns(record: dict[str, Any], names: list[Array]) -> list[Array]:
    return [*names, *(record[name] for name in COLUMNS[2:])]


def _error(series: Series) -> float:
    """The RMSE of the total indices, which come last, averaged over the replicas."""
    errors = []
    for cell in series.done:
        if cell.record["sensitivity"] and "sensitivity" in cell.truth:
            ours, true = cell.record["sensitivity"]["value"], cell.truth["sensitivity"]["value"]
            dim = len(ours) // 2
            errors.append(rms(ours[-dim:] - true[-dim:]))
    return float(np.mean(errors)) if errors else math.nan
