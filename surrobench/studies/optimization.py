"""The runs that each model needs to find the best design, when it chooses them itself."""

import math
from typing import Any

import numpy as np
import pandas as pd

from surrobench.analysis.design import DesignProblem, Goal
from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.runs import Runs
from surrobench.sequential.optimum import Optimum
from surrobench.simulators import Simulator
from surrobench.studies import Record, loop_of
from surrobench.studies.looping import Loops, Player
from surrobench.studies.results import Cell, Results

NAME = "optimization"
SLACK = 1e-3  # by which a run may miss a limit of the suite, all of which are relative
EACH = {"runs_needed": "Int64", "runs_made": "Int64", "best": "float", "truth": "float"}


def loop(player: Player) -> Record:
    """It ends once a known optimum is reached."""
    settings, simulator = player.config.studies.optimization, player.problem.simulator
    assert settings and simulator
    problem = DesignProblem(
        simulator.inputs, (Goal(simulator.target, simulator.sense),), simulator.limits
    )
    question = Optimum(problem, settings.guided and player.recipe.model == "auto")
    truth, solved_at = simulator.optimum or (math.nan, math.nan)
    for turn in player.turns(question, settings.runs_for(simulator.dim), settings.batch):
        if ((best := best_so_far(turn.runs, simulator)) <= solved_at).any():
            break
    if not turn.runs.succeeded(simulator.target).any():
        raise InputError(f"none of {len(turn.runs)} runs succeeded")
    runs = np.arange(1.0, len(best) + 1)
    needed = runs[best <= solved_at].min(initial=np.inf)
    about = {"needed": needed, "truth": truth, "sense": simulator.sense}
    return {"runs": runs, "value": best} | about


def best_so_far(runs: Runs, simulator: Simulator) -> Array:
    """After each run, among those that hold the limits; NaN until one does."""
    values, slack = runs.outputs[simulator.target], SLACK if simulator.optimum else 0
    holds = np.isfinite(values)
    for limit in simulator.limits:
        holds &= limit.margin(runs.outputs[limit.output]) >= -slack
    return simulator.sense * np.fmin.accumulate(np.where(holds, simulator.sense * values, np.nan))


def tabulate(results: Results) -> dict[str, pd.DataFrame]:
    loops = Loops(results, NAME)
    each = loops.each(EACH, _outcome)
    senses = [cell.truth[loop_of(NAME)]["sense"] for cell in loops.done.values()]
    costs = each.assign(cost=(each["best"] * senses).fillna(np.inf), sense=senses)
    more = {"best": ("cost", "median"), "truth": ("truth", "max"), "sense": ("sense", "max")}
    summary = loops.summary(costs, **more, otherwise=("cost", "median"))
    summary["best"] = summary["best"].replace(np.inf, np.nan) * summary.pop("sense")
    return {NAME: summary, f"{NAME}_replicas": each, f"{NAME}_progress": loops.progress("value")}


def _outcome(cell: Cell) -> tuple[Any, ...]:
    found = cell.truth[loop_of(NAME)]
    needed = found["needed"] if math.isfinite(found["needed"]) else math.nan
    return needed, found["runs"][-1], found["value"][-1], found["truth"]
