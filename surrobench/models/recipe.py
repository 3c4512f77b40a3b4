"""A config's entry under `models`: how to build, tune and fit that model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError, unknown
from surrobench.execution.user_code import UserCode, find_code
from surrobench.metrics import rms
from surrobench.models import MODELS, make_model
from surrobench.seeds import key_of
from surrobench.validation.folds import held_out

if TYPE_CHECKING:
    from surrobench.config.schema import ModelSpec

TUNING_FOLDS = 10
LARGEST_GRID = 10_000


@dataclass(frozen=True)
class Recipe:
    label: str
    model: str | UserCode
    params: dict[str, Any] = field(default_factory=dict)
    tune: dict[str, list[Any]] = field(default_factory=dict)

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
    def grid(self) -> list[dict[str, Any]]:
        keys = sorted(self.tune)
        settings = product(*(self.tune[key] for key in keys))
        return [dict(zip(keys, values, strict=True)) for values in settings]

    def build(self, seed: int, **setting: Any) -> Any:
        if isinstance(self.model, str):
            return make_model(self.model, **({"random_state": seed} | self.params | setting))
        from surrobench.models.external import External

        return External(self.model.load(), self.params | setting, seed)

    def check(self, rows: int, inputs: int) -> None:
        try:
            for setting in self.grid:
                self.build(0, **setting).check(rows, inputs)
        except ValueError as error:  # scikit-learn's, for a parameter out of range
            raise InputError(str(error)) from None

    def fit(
        self,
        X: Array,
        y: Array,
        seed: int,
        categorical: Sequence[int] = (),
        groups: Array | None = None,
    ) -> Any:
        """The fitted model, at the setting of `tune` with the least cross-validated error."""
        best: dict[str, Any] = {}
        if self.tune:
            folds = held_out(np.arange(len(y)) if groups is None else groups, TUNING_FOLDS, seed)

            def error(setting: dict[str, Any]) -> float:
                model = self.build(seed, **setting)
                predicted = predict_folds(lambda t: model.fit(X[t], y[t], categorical), X, folds)
                return np.nan_to_num(rms(predicted - y), nan=np.inf)

            best = min(self.grid, key=error)
        fitted = self.build(seed, **best).fit(X, y, categorical)
        fitted.tuned_ = best
        return fitted


def predict_folds(fit_on: Callable[[Array], Any], X: Array, folds: list[Array]) -> Array:
    """Each row's prediction by `fit_on(the mask of the rows outside its fold)`."""
    predicted = np.empty(len(X))
    for fold in folds:
        predicted[fold] = fit_on(~fold).predict(X[fold])
    return predicted


def recipe_for(spec: "ModelSpec", folder: Path) -> Recipe:
    if spec.name and spec.name not in MODELS:
        raise unknown("model", spec.name, MODELS)
    model = spec.name or find_code(spec.class_ or "", folder)
    recipe = Recipe(spec.title, model, spec.params, spec.tune)
    if recipe.picks_points and spec.tune:
        raise InputError(f"{spec.name} picks its own points, so it has no sample to tune on")
    if prod(map(len, spec.tune.values())) > LARGEST_GRID:
        raise InputError(f"tune may have at most {LARGEST_GRID:,} combinations")
    return recipe
