"""Each concept's span under the uncertain inputs, by the model and by the function itself."""

import math
from typing import Any

import numpy as np
import pandas as pd

from surrobench.analysis import spans
from surrobench.arrays import Array, range_of
from surrobench.config.schema import Config, SpanSettings
from surrobench.metrics import rms
from surrobench.seeds import seed_of
from surrobench.studies.fit import Fit
from surrobench.studies.frames import stacked, standings, table
from surrobench.studies.problem import FunctionProblem, Problem, TableProblem
from surrobench.studies.results import KEY, Cell, Results, Series

COLUMNS = ["concept", "minimum", "maximum", "span", "optimum_proven", "true_span"]


def measure(fit: Fit) -> dict[str, Any]:
    settings = _settings(fit.config)
    numbers, concepts, box = _concepts_and_box(fit.config, fit.problem, fit.X)
    found = spans.find_extremes(
        *(fit.model, concepts, fit.problem.uncertain, box),
        *(settings.optimizer, settings.evaluations, fit.seed),
    )
    return {
        "concept": numbers,
        "minimum": found.minimum,
        "maximum": found.maximum,
        "proven": found.proven,
    }


def truth(config: Config, problem: FunctionProblem, design: Array) -> dict[str, Any]:
    _, concepts, box = _concepts_and_box(config, problem, design)
    seed = seed_of(config.seed, "true span")
    return {
        "span": spans.true_extremes(problem.function, concepts, problem.uncertain, box, seed).span
    }


def truth_calls(config: Config, problem: FunctionProblem) -> int:
    return spans.most_calls(_settings(config).concepts, len(problem.uncertain))


def _settings(config: Config) -> SpanSettings:
    assert config.studies.span
    return config.studies.span


def _concepts_and_box(config: Config, problem: Problem, X: Array) -> tuple[Array, Array, Array]:
    """The concepts' numbers, their rows, and the bounds of the uncertain inputs."""
    settings, seed = _settings(config), seed_of(config.seed, "concepts")
    uncertain = list(problem.uncertain)
    if isinstance(problem, FunctionProblem):
        box = range_of(X) if settings.box == "data" else problem.function.bounds
        concepts = problem.points(config.test_sampling, settings.concepts, seed)
        return np.arange(len(concepts)), concepts, box[uncertain]
    assert isinstance(problem, TableProblem)
    rows = np.sort(np.random.default_rng(seed).permutation(len(X))[: settings.concepts])
    return problem.target.rows[rows], X[rows], range_of(X)[uncertain]


def tabulate(results: Results) -> dict[str, pd.DataFrame]:
    series = results.series
    summary = table([*KEY, "span_mean", "span_rmse", "relative"], map(_summary, series))
    relative = summary.pop("relative")
    blocks = (((*s.row.key, c.replica), _columns(c)) for s in series for c in s.done)
    return {
        "span": standings(summary, "span_rmse", relative, [s.failed for s in series]),
        "span_concepts": stacked([*KEY, "replica"], COLUMNS, blocks),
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


def _summary(series: Series) -> tuple[Any, ...]:
    if not series.done:
        return (*series.row.key, math.nan, math.nan, math.nan)
    mean = (series.values("span", "maximum") - series.values("span", "minimum")).mean()
    return (*series.row.key, mean, *np.mean([span_error(cell) for cell in series.done], axis=0))
