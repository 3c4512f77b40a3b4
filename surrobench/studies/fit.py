"""One model on one problem: what every study and every command measures."""

import time
import uuid
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.config.schema import Config
from surrobench.execution.versions import code_key
from surrobench.models.protocols import PicksPoints
from surrobench.models.recipe import Recipe, Setting
from surrobench.runs import Runs
from surrobench.seeds import digest, key_of, seed_of
from surrobench.store.cache import Cache
from surrobench.studies.problem import Evidence, Place, Problem
from surrobench.validation.cross_validation import CrossValidation, predictions
from surrobench.validation.folds import held_out

if TYPE_CHECKING:
    from surrobench.models.base import Surrogate

QUICK_SECONDS = 0.05  # A study has fits like this by the ten thousand, not worth a file each.
PROBED_RUNS = 8


class Timed(NamedTuple):
    model: "Surrogate"  # takes categories as codes
    seconds: float
    setting: Setting  # what `tune` chose


@dataclass(frozen=True)
class Fitter:
    """Tunes and fits a model on the runs that it is given, unless the cache holds that fit."""

    recipe: Recipe
    seed: int
    cache: Cache

    def __call__(self, runs: Runs) -> "Surrogate":
        return self.timed(runs).model

    def timed(self, runs: Runs) -> Timed:
        content = [digest(array.tobytes()) for array in runs.content]
        key = key_of(code_key(), self.recipe.key, self.seed, runs.inputs.categorical, content)
        found = self.cache.get(key)
        if found is None:
            started = time.perf_counter()
            setting = self.recipe.tuned(runs, self.seed)
            model = self.recipe.fit(setting, self.seed, runs)
            found = Timed(model, time.perf_counter() - started, setting)
            if self._is_worth_keeping(found, runs):
                self.cache.put(key, found)
        return found._replace(model=found.model.named(runs).coded())

    def _is_worth_keeping(self, found: Timed, runs: Runs) -> bool:
        """A user's model that has gone wrong is tried again, as any failure is."""
        if self.recipe.is_built_in:
            return found.seconds > QUICK_SECONDS
        return bool(np.isfinite(found.model.predict(runs.X[:PROBED_RUNS])).all())


@dataclass(frozen=True, eq=False)
class Fit:
    """Nothing is fitted until it is asked for."""

    config: Config
    cache: Cache
    problem: Problem
    recipe: Recipe
    place: Place
    evidence: Evidence
    given: "Surrogate | None" = None  # from a model file

    @property
    def runs(self) -> Runs:
        return self.evidence.runs

    @property
    def test(self) -> Runs | None:
        return self.evidence.test

    @cached_property
    def token(self) -> str:
        """Under which a worker keeps it between tasks."""
        return uuid.uuid4().hex

    @cached_property
    def seed(self) -> int:
        return seed_of(self.config.seed, "model", self.place.replica)

    @property
    def model(self) -> "Surrogate":
        return self.timed.model

    @cached_property
    def timed(self) -> Timed:
        if self.given is not None:
            return Timed(self.given.coded(), 0.0, {})
        if not self.recipe.picks_points:
            return self.refit.timed(self.runs)
        model, started = self.recipe.build(self.seed), time.perf_counter()
        assert isinstance(model, PicksPoints) and self.evidence.call
        model.fit_function(self.evidence.call, self.problem.inputs.bounds, self.place.n)
        return Timed(model, time.perf_counter() - started, {})

    @cached_property
    def validation(self) -> CrossValidation:
        return CrossValidation(self.refit, self.runs, self.folds_of(self.runs.groups))

    @cached_property
    def held_out(self) -> tuple[Array, Array]:
        """True and predicted values at points that the model was not fitted on."""
        if self.test is None:
            return self.runs.y, self.validation.predicted
        return self.test.y, predictions(self.model, self.test)

    def folds_of(self, groups: Array) -> list[Array]:
        seed = seed_of(self.config.seed, "folds", self.place.replica)
        return held_out(groups, self.config.folds, seed)

    @cached_property
    def refit(self) -> Fitter:
        return Fitter(self.recipe, self.seed, self.cache)
