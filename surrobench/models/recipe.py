"""A config's entry under `models`: how to build, tune and fit that model."""

import math
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from surrobench.errors import InputError, unknown
from surrobench.execution.user_code import UserCode, find_code
from surrobench.metrics import rms
from surrobench.models import MODELS, make_model, name_of, parameters_of, settings_of
from surrobench.models.protocols import FitsFamilies
from surrobench.runs import Runs
from surrobench.seeds import key_of
from surrobench.validation.choice import Standing, best_first
from surrobench.validation.cross_validation import CrossValidation
from surrobench.validation.folds import held_out

if TYPE_CHECKING:
    from surrobench.config.schema import ModelSpec
    from surrobench.models.base import Surrogate

TUNING_FOLDS = 10
LARGEST_GRID = 10_000

Setting = dict[str, Any]


@dataclass(frozen=True)
class Recipe:
    label: str
    model: str | UserCode
    params: Setting = field(default_factory=dict)
    tune: dict[str, list[Any]] = field(default_factory=dict)

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.model, str)

    @property
    def key(self) -> str:
        model = self.model if isinstance(self.model, str) else self.model.key
        return key_of(model, self.params, self.tune)

    @property
    def picks_points(self) -> bool:
        return isinstance(self.model, str) and MODELS[self.model].picks_points

    @property
    def effort(self) -> int:
        fits = TUNING_FOLDS * len(self.grid) if self.tune else 1
        return fits * (MODELS[self.model].effort if isinstance(self.model, str) else 1)

    @property
    def grid(self) -> list[Setting]:
        keys = sorted(self.tune)
        settings = product(*(self.tune[key] for key in keys))
        return [dict(zip(keys, values, strict=True)) for values in settings]

    def build(self, seed: int, **setting: Any) -> "Surrogate":
        if isinstance(self.model, str):
            return make_model(self.model, **({"random_state": seed} | self.params | setting))
        from surrobench.models.external import External

        return External(self.model.load(), self.params | setting, seed)

    def check(self, rows: int, inputs: int) -> None:
        for setting in self.grid:
            self.build(0, **setting).check(rows, inputs)

    def tuned(self, runs: Runs, seed: int) -> Setting:
        """The setting of `tune` with the least cross-validated error."""
        grid = self.grid
        return grid[best_first([self._trial(s, runs, seed) for s in grid])[0] if grid[1:] else 0]

    def fit(self, setting: Setting, seed: int, runs: Runs) -> "Surrogate":
        from surrobench.validation.families import are_in_families  # loads SciPy

        model = self.build(seed, **setting)
        if runs.axis or runs.coarse:
            from surrobench.models.composite import composite_of

            return composite_of(model, runs).fit_runs(runs)
        if isinstance(model, FitsFamilies):
            labels = runs.groups if are_in_families(runs) else None
            return model.fit_families(runs.X, runs.y, runs.inputs.categorical, labels)
        return model.fit(runs.X, runs.y, runs.inputs.categorical)

    def _trial(self, setting: Setting, runs: Runs, seed: int) -> Standing:
        folds = held_out(runs.groups, TUNING_FOLDS, seed)
        validation = CrossValidation(partial(self.fit, setting, seed), runs, folds)
        try:
            return 0, rms(validation.residuals)
        except Exception:  # A user's class may fail in any way; that setting loses.
            return 1, math.nan


def recipe_for(spec: "ModelSpec", folder: Path) -> Recipe:
    if spec.name and spec.name not in MODELS:
        raise unknown("model", spec.name, MODELS)
    model = spec.name or find_code(spec.class_ or "", folder)
    recipe = Recipe(spec.title, model, spec.params, spec.tune)
    if recipe.picks_points and spec.tune:
        raise InputError(f"{spec.name} picks its own points, so it has no sample to tune on")
    if math.prod(map(len, spec.tune.values())) > LARGEST_GRID:
        raise InputError(f"tune may have at most {LARGEST_GRID:,} combinations")
    return recipe


def recipe_of(model: "Surrogate") -> Recipe:
    """How one of our own models is fitted again."""
    from surrobench.models.base import Surrogate

    model = model.base_ if isinstance(model, Surrogate) else model
    if (name := name_of(model)) is None:
        raise InputError(f"expected one of surrobench's own models, not {type(model).__name__}")
    defaults = parameters_of(name)
    given = {key: value for key, value in settings_of(model).items() if key != "random_state"}
    plain = {
        key: value.tolist() if hasattr(value, "tolist") else value for key, value in given.items()
    }
    return Recipe(
        name, name, {key: value for key, value in plain.items() if value != defaults[key]}
    )
