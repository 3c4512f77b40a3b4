"""Bases for the models that offer more than `predict`; `protocols` says what each method means."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Protocol, Self, cast

import numpy as np

from surrobench.arrays import Array
from surrobench.models.base import Surrogate
from surrobench.predictors.equation import Levels, Term, write_equation


class WithUncertainty(Surrogate):
    """Its `_fit` returns an UncertainSurface."""

    def predict(self, X: Any, return_std: bool = False) -> Any:
        mean = super().predict(X)
        return (mean, self.std(X)) if return_std else mean

    def std(self, X: Any, noise: bool = True) -> Array:
        points = self._points(X)
        return self.predictor_.std(points, noise)

    def covariance(self, A: Any, B: Any) -> Array:
        points = self._points(A), self._points(B)
        return self.predictor_.covariance(*points)

    def widened(self, factor: float) -> Self:
        """A copy whose `std` is so many times the fit's own."""
        model = copy(self)
        model.predictor_ = replace(self.predictor_, widening=factor)
        return model


class WithLeaveOneOut(Surrogate):
    """Its `_fit` leaves `residuals_`, or, where they cost time, a function that gives them."""

    residuals_: Array | Callable[[], Array]

    def _leave_one_out(self) -> Array:
        return self.residuals_() if callable(self.residuals_) else self.residuals_

    def leave_one_out(self) -> Array:
        return self.scaling_.y_scale * (np.ones(1) if self.constant_ else self._leave_one_out())


class WithExtremes(Surrogate):
    def _extremes(self, U: Array, columns: Array, bounds: Array) -> tuple[Array, Array, Array]:
        raise NotImplementedError

    def extremes(self, X: Any, uncertain: Array, bounds: Array) -> tuple[Array, Array, Array]:
        points = self._points(X)
        U = self.scaling_.to_unit(points)
        places = np.tile(bounds.mean(axis=1), (2, len(U), 1))
        proven = np.ones(len(U), dtype=bool)
        kept, columns, box = self.scaling_.unit_box(uncertain, bounds)
        if len(kept) and not self.constant_:
            *found, proven = self._extremes(U, columns, box)
            low, width = self.scaling_.low[columns], self.scaling_.width[columns]
            places[:, :, kept] = np.clip(low + width * np.array(found), *bounds[kept].T)
        return places[0], places[1], proven


class WithSobolIndices(Surrogate):
    def _sobol(self, bounds: Array) -> tuple[Array, Array, Array] | None:
        raise NotImplementedError

    def sobol_indices(self, bounds: Array) -> tuple[Array, Array, Array] | None:
        if self.constant_ or not np.isnan(self.scaling_.level).all():
            return None
        d = len(bounds)
        kept, _, box = self.scaling_.unit_box(np.arange(d), bounds)
        found = self._sobol(box)
        if found is None:
            return None
        first, second, total = np.zeros(d), np.zeros((d, d)), np.zeros(d)
        first[kept], second[np.ix_(kept, kept)], total[kept] = found
        return first, second, total


class _Products(Protocol):
    def products(self) -> list[Term]: ...


class WithEquation(Surrogate):
    """Its `_fit` returns a surface that is a sum of `products`."""

    def equation(self, names: Sequence[str] = (), levels: Levels = None) -> str:
        names, inputs = list(names) or list(self.inputs_), self.inputs_
        terms = [] if self.constant_ else cast(_Products, self.predictor_.surface).products()
        if levels:
            return write_equation(terms, self.scaling_, names, levels)
        labels = {names[at]: inputs.labels[inputs[at]] for at in inputs.categorical}
        return write_equation(terms, self.coded().scaling_, names, labels)
