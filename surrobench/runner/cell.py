"""What a worker does for one cell: fit once, and let each study measure that fit."""

import json
import time
from typing import Any

from surrobench.config.schema import Config
from surrobench.designs import ADAPTIVE
from surrobench.models.recipe import Recipe
from surrobench.runner.engine import warm_up
from surrobench.simulators.lookup import NotRunYet
from surrobench.store.cache import Cache
from surrobench.studies import MEASURED, Record, measuring, studies_of, with_loop, with_truth
from surrobench.studies.fit import Fit
from surrobench.studies.problem import Place, Problem
from surrobench.studies.samples import Drawn, runs_of

WANTED = "wanted"  # in place of a record, from a model that picks points which have not been run


def run_cell(
    config: Config,
    recipe: Recipe,
    cache: Cache,
    problem: Problem,
    place: Place,
    training: Drawn,
    test: Drawn,
) -> dict[str, Record]:
    try:
        if place.sampling == ADAPTIVE:
            from surrobench.studies.looping import Player, adaptive_sample

            player = Player(config, recipe, cache, problem, place.replica)
            training = adaptive_sample(player, place, test)
            place = place._replace(n=len(training))  # fewer only if there are no more points
        evidence = problem.evidence(config, place, recipe.picks_points, training, test)
        fit = Fit(config, cache, problem, recipe, place, evidence)
        model, started = fit.model, time.perf_counter()
    except NotRunYet as wanted:
        return {WANTED: {"points": wanted.points}}
    _ = fit.held_out if fit.test else model.predict(fit.runs.X)  # Refitting is not predicting.
    about = {
        "fit_seconds": fit.timed.seconds,
        "predict_seconds": time.perf_counter() - started,
        "evaluations": getattr(model, "evaluations_", place.n),
        "failed_runs": place.n - len(fit.runs)
        if problem.simulator and not recipe.picks_points
        else 0,
        "params": json.dumps(recipe.params | fit.timed.setting | model.chosen_, sort_keys=True),
    }
    names = (name for name in studies_of(config) if name in MEASURED)
    return {"fit": about} | {name: measuring(name).measure(fit) for name in names}


def warm_up_cell(config: Config, recipe: Recipe, *_: Any) -> None:
    for name in MEASURED.intersection(studies_of(config)):
        measuring(name)
    warm_up(config, recipe)


def run_loop(
    config: Config, recipe: Recipe, cache: Cache, problem: Problem, name: str, replica: int
) -> Record:
    from surrobench.studies.looping import Player

    try:
        return with_loop(name).loop(Player(config, recipe, cache, problem, replica))
    except NotRunYet as wanted:
        return {WANTED: {"points": wanted.points}}


def run_truth(config: Config, problem: Problem, name: str, training: Drawn) -> Record:
    assert problem.simulator
    return with_truth(name).truth(config, problem, runs_of(problem.simulator, training))
