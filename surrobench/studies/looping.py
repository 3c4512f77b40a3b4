"""A model choosing its own runs: for a study that counts them, or as its design."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.config.schema import Config
from surrobench.errors import InputError
from surrobench.execution.versions import code_key
from surrobench.models.recipe import Recipe
from surrobench.runs import Runs
from surrobench.seeds import digest, key_of, seed_of
from surrobench.sequential.accuracy import Accuracy, usual_batch
from surrobench.sequential.loop import Loop, Question, QuestionOfRuns, Step
from surrobench.store.cache import Cache
from surrobench.studies import Record, loop_of
from surrobench.studies.frames import table
from surrobench.studies.problem import Place, Problem, noise_of
from surrobench.studies.results import Cell, Results
from surrobench.studies.samples import Drawn, runs_of
from surrobench.validation.cross_validation import Predicts
from surrobench.validation.ranks import rank

BY = ["problem", "model"]


class Turn(NamedTuple):
    runs: Runs
    steps: list[Step]  # none before there is a model
    is_settled: bool
    wanted: Array


class Player(NamedTuple):
    config: Config
    recipe: Recipe
    cache: Cache
    problem: Problem
    replica: int

    def turns(
        self,
        question: Question | QuestionOfRuns,
        budget: int,
        batch: int,
        noise: Callable[[Array], Array] = np.zeros_like,
    ) -> Iterator[Turn]:
        """One for each batch, and the last wants nothing. `noise` is added to what the model sees.

        A user's simulator raises NotRunYet at the first runs that it lacks. They are made, and all
        this starts again, so its turns are cached.
        """
        config, recipe, cache, problem, replica = self
        simulator, seed = problem.simulator, seed_of(config.seed, "loop", replica)
        assert simulator
        asked = [code_key(), recipe.key, seed, problem.key, repr(question), budget, batch]

        def fit(runs: Runs) -> Predicts:
            return recipe.fit(recipe.tuned(runs, seed), seed, runs)

        def take(runs: Runs) -> Turn:
            seen = {name: y + noise(y) for name, y in runs.outputs.items()}
            key = key_of(asked, [digest(x.tobytes()) for x in (runs.X, *seen.values())])
            if not simulator.declared or (found := cache.get(key)) is None:
                loop = Loop(question, budget, batch, seed, fit)
                loop.tell(Runs.of(problem.inputs, runs.X, seen))
                found = loop.history, loop.is_settled, loop.ask()
                if simulator.declared:
                    cache.put(key, found)
            return Turn(runs, *found)

        X, outputs = np.empty((0, problem.dim)), {name: np.empty(0) for name in question.outputs}
        while True:
            yield (turn := take(Runs.of(problem.inputs, X, outputs)))
            if not len(turn.wanted):
                return
            with np.errstate(all="ignore"):
                new = simulator.solve_all(turn.wanted)
            for name in (name for name in outputs if np.ndim(new[name]) > 1):
                raise InputError(f"{name} is a curve, and runs are chosen here for numbers only")
            X = np.vstack([X, turn.wanted])
            outputs = {name: np.r_[y, new[name]] for name, y in outputs.items()}


def history(player: Player, question: Question, budget: int, batch: int) -> Record:
    """The columns of Step, and whether the loop stopped by itself."""
    turns = list(player.turns(question, budget, batch))
    if not (steps := [step for turn in turns for step in turn.steps]):
        raise InputError(f"too few of {len(turns[-1].runs)} runs succeeded to fit a model")
    columns = dict(zip(Step._fields, np.array(steps).T, strict=True))
    return columns | {"is_settled": turns[-1].is_settled}


def adaptive_sample(player: Player, place: Place, test: Drawn) -> Array:
    """As `draw` gives one. The model sees the noise that its cell will have."""
    config, problem, simulator = player.config, player.problem, player.problem.simulator
    assert simulator

    def noise(y: Array) -> Array:
        errors, is_ok = np.zeros(len(y)), np.isfinite(y)
        if place.noise and is_ok.any():
            exact = runs_of(simulator, test).y if problem.has_test_design else y[is_ok]
            errors[is_ok] = noise_of(config, place, place.sampling, exact)(y[is_ok]) - y[is_ok]
        return errors

    question = Accuracy(problem.inputs, [simulator.target], place.n, tolerance=0)
    *_, last = player.turns(question, place.n, usual_batch(place.n), noise)
    # Only a user's simulator may fail at a point.
    return np.column_stack(
        [last.runs.X, last.runs.y if simulator.declared else simulator(last.runs.X)]
    )


class Loops:
    """Those of one study. Each is the same for every design, size and noise, and counts once."""

    def __init__(self, results: Results, study: str) -> None:
        self.name = name = loop_of(study)
        looped = (series for series in results.series if name in series.row.truth_keys)
        self.ended = {(s.row.problem, s.row.model, c.replica): c for s in looped for c in s.cells}
        self.done = {key: c for key, c in sorted(self.ended.items()) if name in c.truth}

    def each(
        self, types: dict[str, str], outcome: Callable[[Cell], tuple[Any, ...]]
    ) -> pd.DataFrame:
        rows = ((*key, *outcome(cell)) for key, cell in self.done.items())
        return table([*BY, "replica", *types], rows).astype(types)

    def progress(self, *columns: str) -> pd.DataFrame:
        rows = (
            (*key, int(runs), *values)
            for key, cell in self.done.items()
            for runs, *values in zip(
                *map(cell.truth[self.name].get, ["runs", *columns]), strict=True
            )
        )
        return table([*BY, "replica", "runs", *columns], rows)

    def summary(self, each: pd.DataFrame, **more: tuple[str, str]) -> pd.DataFrame:
        """Medians, in which a loop that never got there counts as the longest.

        The rank is by `runs_needed` where `truth` is known, and then by the column `otherwise`.
        """
        ended = table([*BY, "replica"], self.ended).groupby(BY).size()
        groups = each.assign(needed=each["runs_needed"].astype(float).fillna(np.inf)).groupby(BY)
        found = groups.agg(
            replicas=("replica", "count"),
            runs_needed=("needed", "median"),
            reached=("runs_needed", "count"),
            runs_made=("runs_made", "median"),
            **more,
        ).reindex(ended.index)
        found = found.fillna({"replicas": 0, "reached": 0})
        found.insert(1, "failed", ended - found["replicas"])
        found = found.reset_index()
        is_known = found.groupby("problem")["truth"].transform("count") > 0
        costs = found["runs_needed"].where(is_known, found.pop("otherwise")).to_numpy(float)
        ranks = np.empty(len(found))
        for rows in found.groupby("problem").indices.values():
            ranks[rows] = rank(costs[rows], found["failed"].to_numpy()[rows])
        found["reached"] = found["reached"].where(is_known)
        counts = dict.fromkeys(["replicas", "failed", "reached"], "Int64")
        return found.replace({"runs_needed": {np.inf: np.nan}}).astype(counts).assign(rank=ranks)
