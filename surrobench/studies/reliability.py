"""The runs that each model needs for a failure probability, when it chooses them itself."""

import math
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
from surrobench.studies.frames import table
from surrobench.studies.looping import Player, history
from surrobench.studies.problem import Problem
from surrobench.studies.results import Cell, Results
from surrobench.validation.ranks import rank

NAME = "reliability"
TRUE_ESTIMATES = 16  # Each is within about 1.5%, so their mean is well within a tolerance of 5%.
BY = ["problem", "model"]
EACH = {
    **dict.fromkeys(["runs_needed", "runs_made"], "Int64"),
    "settled": "bool",
    **dict.fromkeys(["value", "low", "high", "truth"], "float"),
    "held": "boolean",
}
OVER_REPLICAS = {
    "replicas": ("replica", "count"),
    "runs_needed": ("needed", "median"),
    "reached": ("runs_needed", "count"),
    "runs_made": ("runs_made", "median"),
    "settled": ("settled", "sum"),
    "held": ("held", "sum"),
    "truth": ("truth", "max"),
    "to_settle": ("to_settle", "median"),
}


def loop(player: Player) -> Record:
    settings, problem = _settings(player.config), player.problem
    return history(player, Risk([problem.inputs], problem.limits, settings.tolerance), settings)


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
    """A loop is the same for every design, size and noise level, so it is listed once."""
    tolerance = _settings(results.config).tolerance
    looped = (series for series in results.series if loop_of(NAME) in series.row.truth_keys)
    cells = {(s.row.problem, s.row.model, cell.replica): cell for s in looped for cell in s.cells}
    done = sorted(key for key, cell in cells.items() if loop_of(NAME) in cell.truth)
    rows = ((*key, *_outcome(cells[key], tolerance)) for key in done)
    each = table([*BY, "replica", *EACH], rows).astype(EACH)
    ended = table([*BY, "replica"], cells).groupby(BY).size()
    return {NAME: _summary(each, ended), "reliability_replicas": each}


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


def _summary(each: pd.DataFrame, ended: pd.Series) -> pd.DataFrame:
    """Medians, in which a loop that never got there counts as the longest."""
    each = each.assign(
        needed=each["runs_needed"].astype(float).fillna(np.inf),
        to_settle=each["runs_made"].astype(float).where(each["settled"], np.inf),
    )
    found = each.groupby(BY).agg(**OVER_REPLICAS).reindex(ended.index)
    found = found.fillna(dict.fromkeys(["replicas", "reached", "settled", "held"], 0))
    found.insert(1, "failed", ended - found["replicas"])
    found = found.reset_index()
    is_known = found.groupby("problem")["truth"].transform("count") > 0
    costs = found["runs_needed"].where(is_known, found.pop("to_settle")).to_numpy(float)
    ranks = np.empty(len(found))
    for rows in found.groupby("problem").indices.values():
        ranks[rows] = rank(costs[rows], found["failed"].to_numpy()[rows])
    found[["reached", "held"]] = found[["reached", "held"]].where(is_known, axis=0)
    counts = dict.fromkeys(["replicas", "failed", "reached", "settled", "held"], "Int64")
    return found.replace({"runs_needed": {np.inf: np.nan}}).astype(counts).assign(rank=ranks)
