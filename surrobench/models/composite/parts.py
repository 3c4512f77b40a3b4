"""Single fits of the base model, each with the error to expect of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from surrobench.arrays import Array
from surrobench.limits import FEWEST_ROWS
from surrobench.metrics import rms
from surrobench.models import name_of
from surrobench.models.base import Surrogate
from surrobench.models.protocols import FitsFamilies, HasLeaveOneOut
from surrobench.validation.folds import held_out

FOLDS = 6  # Only the size of the error is wanted, so a few will do.
FEW_ROWS = 36  # With so few, a model's tuning can make its leave-one-out error ten times too small.


class Part(NamedTuple):
    predictor: Any  # a record
    error: float  # its root mean square at new points


Learn = Callable[[Array, Array, Array | None], Part]  # from X, y and perhaps the rows' families


@dataclass(frozen=True)
class Learner:
    base: Surrogate
    categorical: Sequence[int]

    @property
    def is_free(self) -> bool:
        """Whether it may bring in other kinds of model. One that a user named must stay itself."""
        return name_of(self.base) == "auto"

    def fitted(self, X: Array, y: Array, families: Array | None = None) -> Surrogate:
        model = clone(self.base)
        if families is not None and isinstance(model, FitsFamilies):
            return model.fit_families(X, y, self.categorical, families)  # type: ignore[return-value]
        return model.fit(X, y, self.categorical)

    def part(self, X: Array, y: Array, families: Array | None = None) -> Part:
        model = self.fitted(X, y, families)
        if isinstance(model, HasLeaveOneOut) and len(y) > FEW_ROWS:
            return Part(model.predictor_, rms(model.leave_one_out()))
        residuals = y - y.mean()
        for fold in held_out(np.arange(len(y)) if families is None else families, FOLDS, seed=0):
            if (~fold).sum() >= FEWEST_ROWS:
                residuals[fold] = y[fold] - self.fitted(X[~fold], y[~fold]).predict(X[fold])
        return Part(model.predictor_, rms(residuals))
