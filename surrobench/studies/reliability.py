"""The runs that each model needs for a failure probability, when it chooses them itself."""

import math
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from surrobench.analysis.belief import Belief
from surrobench.analysis.failure import NEGLIGIBLE, failure_probabilities, most_calls
from surrobench.arrays import Array
from surrobench.config.schema import Config, ReliabilitySettings
from surrobench.runs import Runs
from surrobench.seeds import seed_of
from surrobench.sequential.risk import Risk
from surrobench.studies import Record, loop_of
from surrobench.studies.looping import Loops, Player, history
from surrobench.studies.problem import Problem
from surrobench.studies.results import Cell, Results

NAME = "reliability"
TRUE_ESTIMATES = 16  # Each is within about 1.5%, so their mean is well within a tolerance of 5%.
EACH = {
    **dict.fromkeys(["runs_needed", "runs_made"], "Int64"),
    "settled": "bool",
    **dict.fromkeys(["value", "low", "high", "truth"], "float"),
    "held": "boolean",
}


def loop(player: Player) -> Record:
    settings, problem = _settings(player.config), player.problem
    question = Risk([problem.inputs], problem.limits, settings.tolerance)
    return history(player, question, settings.runs, settings.batch)


def truth(config: Config, problem: Problem, design: Runs) -> Record:
    """NaN for a probability too small to resolve."""
    assert problem.simulator
    if math.isnan(value := problem.simulator.failure_probability):
        beliefs = {
            problem.limits[0].output: Belief(SimpleNamespace(predict=problem.simulator), None)
        }
        seeds = (seed_of(config.seed, "true probability", at) for at in range(TRUE_ESTIMATES))
        found = (failure_probabilities(beliefs, problem.limits, problem.inputs, s) for s in seeds)
        value = float(np.mean([estimates[-1].value for estimates in found]))
    return {"probability": value if value > 2 * NEGLIGIBLE else math.nan}


def truth_calls(config: Config, problem: Problem) -> int:
    return TRUE_ESTIMATES * most_calls(len(problem.limits))


def _settings(config: Config) -> ReliabilitySettings:
    assert config.studies.reliability
    return config.studies.reliability


def tabulate(results: Results) -> dict[str, pd.DataFrame]:
    loops = Loops(results, NAME)
    each = loops.each(EACH, partial(_outcome, tolerance=_settings(results.config).tolerance))
    to_settle = each["runs_made"].astype(float).where(each["settled"], np.inf)
    sums = {name: (name, "sum") for name in ("settled", "held")}
    summary = loops.summary(
        each.assign(to_settle=to_settle),
        **sums,
        truth=("truth", "max"),
        otherwise=("to_settle", "median"),
    )
    summary[[*sums]] = summary[[*sums]].fillna(0).astype("Int64")
    summary["held"] = summary["held"].where(summary["reached"].notna())
    progress = loops.progress("value", "low", "high")
    return {NAME: summary, f"{NAME}_replicas": each, f"{NAME}_progress": progress}


def runs_needed(runs: Array, values: Array, true: float, tolerance: float) -> float:
    """From which on the estimate stayed within the tolerance; NaN if it did not end there."""
    stays = np.logical_and.accumulate((abs(values - true) <= tolerance * true)[::-1])[::-1]
    return float(runs[stays.argmax()]) if stays[-1] else math.nan


def _outcome(cell: Cell, tolerance: float) -> tuple[Any, ...]:
    found, true = cell.truth[loop_of(NAME)], cell.truth.get(NAME, {}).get("probability", math.nan)
    made, value, low, high = (found[name][-1] for name in ("runs", "value", "low", "high"))
    needed = runs_needed(found["runs"], found["value"], true, tolerance)
    held = None if math.isnan(true) else bool(low <= true <= high)
    return needed, made, found["is_settled"], value, low, high, true, held
