"""A model choosing its own runs, for a study that counts them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.config.schema import Config, LoopSettings
from surrobench.errors import InputError
from surrobench.execution.versions import code_key
from surrobench.models.recipe import Recipe
from surrobench.runs import Runs
from surrobench.seeds import digest, key_of, seed_of
from surrobench.sequential.loop import Loop, Question, Step
from surrobench.store.cache import Cache
from surrobench.studies import Record
from surrobench.studies.problem import Problem
from surrobench.validation.cross_validation import Predicts


class Player(NamedTuple):
    config: Config
    recipe: Recipe
    cache: Cache
    problem: Problem
    replica: int


class Turn(NamedTuple):
    steps: list[Step]  # none before there is a model
    is_settled: bool
    wanted: Array


def history(player: Player, question: Question, settings: LoopSettings) -> Record:
    """The columns of Step, and whether the loop stopped by itself.

    A user's simulator raises NotRunYet at the first runs that it lacks. They are made, and all this
    starts again, so its turns are cached.
    """
    config, recipe, cache, problem, replica = player
    simulator, (output,) = problem.simulator, question.outputs
    assert simulator
    seed = seed_of(config.seed, "loop", replica)

    def fit(runs: Runs) -> Predicts:
        return recipe.fit(recipe.tuned(runs, seed), seed, runs)

    def turn(X: Array, y: Array) -> Turn:
        loop = Loop(question, settings.runs, settings.batch, seed, fit)
        loop.tell(Runs.of(problem.inputs, X, {output: y}))
        return Turn(loop.history, loop.is_settled, loop.ask())

    asked = [code_key(), recipe.key, seed, problem.key, settings.model_dump(), problem.goal]
    take = _cached(turn, cache, asked) if simulator.declared else turn
    X, y, steps = np.empty((0, problem.dim)), np.empty(0), list[Step]()
    while True:
        steps += (last := take(X, y)).steps
        if not len(last.wanted):
            break
        with np.errstate(all="ignore"):
            X, y = np.vstack([X, last.wanted]), np.r_[y, simulator.solve(last.wanted)]
    if not steps:
        raise InputError(f"too few of {len(X)} runs succeeded to fit a model")
    columns = dict(zip(Step._fields, np.array(steps).T, strict=True))
    return columns | {"is_settled": last.is_settled}


def _cached(
    turn: Callable[[Array, Array], Turn], cache: Cache, asked: list[object]
) -> Callable[[Array, Array], Turn]:
    def take(X: Array, y: Array) -> Turn:
        key = key_of(asked, digest(X.tobytes()), digest(y.tobytes()))
        if (found := cache.get(key)) is None:
            cache.put(key, found := turn(X, y))
        return found

    return take
