"""Each concept's span under the uncertain inputs, by the model and by the function itself."""

import math
from typing import Any

import numpy as np
import pandas as pd

from surrobench.analysis import spans
from surrobench.analysis.concepts import uncertain_in
from surrobench.analysis.intervals import SPAN_INTERVALS, span_intervals
from surrobench.arrays import Array
from surrobench.config.schema import Config, SpanSettings
from surrobench.inputs import Inputs
from surrobench.metrics import rms
from surrobench.runs import Runs
from surrobench.search.landscape import Uncertain
from surrobench.seeds import seed_of
from surrobench.studies.fit import Fit
from surrobench.studies.frames import stacked, standings, table
from surrobench.studies.problem import Problem
from surrobench.studies.results import KEY, Cell, Results, Series

COLUMNS = ["concept", "minimum", "maximum", "span", "optimum_proven", "true_span"]


def check(config: Config, problem: Problem) -> None:
    _uncertain(config, problem, _typical_design(problem))


def measure(fit: Fit) -> dict[str, Any]:
    settings, problem = _settings(fit.config), fit.problem
    numbers, concepts = problem.concepts(fit.config, settings.concepts)
    uncertain = _uncertain(fit.config, problem, fit.runs.X)
    optimizer = spans.optimizer_named(settings.optimizer, settings.evaluations, fit.seed)
    found = spans.extremes_of(fit.model, concepts, uncertain, optimizer, problem.inputs)
    record = {
        "concept": numbers,
        "minimum": found.minimum,
        "maximum": found.maximum,
        "proven": found.proven,
    }
    if problem.simulator and fit.test:
        return record
    # With no truth to hold them against, spans get intervals.
    return record | span_intervals(fit.model, fit.validation, concepts, uncertain, found, fit.seed)


def truth(config: Config, problem: Problem, design: Runs) -> dict[str, Any]:
    assert problem.simulator
    _, concepts = problem.concepts(config, _settings(config).concepts)
    uncertain = _uncertain(config, problem, design.X)
    optimizer = spans.exhaustive(seed_of(config.seed, "true span"))
    return {"span": spans.extremes_of(problem.simulator, concepts, uncertain, optimizer).span}


def truth_calls(config: Config, problem: Problem) -> int:
    uncertain = _uncertain(config, problem, _typical_design(problem))
    return spans.most_calls(_settings(config).concepts, uncertain)


def _settings(config: Config) -> SpanSettings:
    assert config.studies.span
    return config.studies.span


def _uncertain(config: Config, problem: Problem, design: Array) -> Uncertain:
    inputs = problem.inputs
    if _settings(config).box == "data":
        seen = Inputs.of_columns(design, inputs).variables
        inputs = inputs.having({x: seen[x] for x in inputs if inputs.variables[x].count == np.inf})
    return uncertain_in(inputs, problem.uncertain)


def _typical_design(problem: Problem) -> Array:
    return problem.inputs.from_unit(np.outer([0.25, 0.75], np.ones(problem.dim)))


def tabulate(results: Results) -> dict[str, pd.DataFrame]:
    series = results.series
    summary = table([*KEY, "span_mean", "span_rmse", "relative"], map(_summary, series))
    relative = summary.pop("relative")
    cells = [(s.row.key, cell) for s in series for cell in s.done]
    intervals = SPAN_INTERVALS * any(SPAN_INTERVALS[0] in c.record["span"] for _, c in cells)
    blocks = (((*key, c.replica), _columns(c) + _optional(c, intervals)) for key, c in cells)
    return {
        "span": standings(summary, "span_rmse", relative, [s.failed for s in series]),
        "span_concepts": stacked([*KEY, "replica"], COLUMNS + intervals, blocks),
    }


def span_error(cell: Cell) -> tuple[float, float]:
    """The RMSE of the cell's spans, in the output's units and over the true spans' own size."""
    *_, span, _, true = _columns(cell)
    error = rms(span - true)
    return error, error / (rms(true) or 1.0)


def _columns(cell: Cell) -> list[Array]:
    found = cell.record["span"]
    span = found["maximum"] - found["minimum"]
    true = cell.truth["span"]["span"] if "span" in cell.truth else np.full(len(span), np.nan)
    return [found["concept"], found["minimum"], found["maximum"], span, found["proven"], true]


def _optional(cell: Cell, names: list[str]) -> list[Array]:
    found = cell.record["span"]
    return [found.get(name, np.full(len(found["concept"]), np.nan)) for name in names]


def _summary(series: Series) -> tuple[Any, ...]:
    if not series.done:
        return (*series.row.key, math.nan, math.nan, math.nan)
    mean = (series.values("span", "maximum") - series.values("span", "minimum")).mean()
    return (*series.row.key, mean, *np.mean([span_error(cell) for cell in series.done], axis=0))
