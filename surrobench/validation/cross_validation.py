"""The one cross-validation: behind errors, tuning, the choice of model and every interval."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol, runtime_checkable

import numpy as np

from surrobench.arrays import Array
from surrobench.limits import FEWEST_ROWS
from surrobench.runs import Runs, check_finite


@runtime_checkable
class Predicts(Protocol):
    def predict(self, X: Array) -> Array: ...


@dataclass(frozen=True, eq=False)
class CrossValidation:
    fit: Callable[[Runs], Predicts]  # tunes afresh, on these runs alone
    runs: Runs
    folds: list[Array]  # for each, a mask of its rows
    _kept: dict[int, Predicts] = field(default_factory=dict, init=False)

    @property
    def is_possible(self) -> bool:
        return bool(min(((~fold).sum() for fold in self.folds), default=0) >= FEWEST_ROWS)

    def predict_fold(self, number: int) -> Array:
        return predictions(self._refit(number), self.runs[self.folds[number]])

    def pooled(self, by_fold: Iterable[Array]) -> Array:
        """The folds' predictions, in the order of the runs."""
        predicted = np.empty(self.runs.y.shape)
        for fold, values in zip(self.folds, by_fold, strict=True):
            predicted[fold] = values
        return predicted

    @cached_property
    def predicted(self) -> Array:
        return self.pooled(map(self.predict_fold, range(len(self.folds))))

    @property
    def residuals(self) -> Array:
        return self.runs.y - self.predicted

    def refits(self) -> list[Predicts]:
        """The model of each fold. Unless this is asked for, only one at a time takes up memory."""
        self._kept.update({number: self._refit(number) for number in range(len(self.folds))})
        return list(self._kept.values())

    def _refit(self, number: int) -> Predicts:
        if number in self._kept:
            return self._kept[number]
        return self.fit(self.runs[~self.folds[number]])


def predictions(model: Predicts, runs: Runs) -> Array:
    values = model.predict(runs.X)
    checked = values.sum(axis=1) if runs.axis else values
    checked = check_finite(checked, runs.X, "the prediction", runs.inputs)
    return values if runs.axis else checked
