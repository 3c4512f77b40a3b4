"""What all models share: checks, scaling, a canonical order of rows, and merging of twins."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from surrobench.arrays import Array, range_of
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.limits import FEWEST_ROWS
from surrobench.models.merging import Twins
from surrobench.models.parameters import Rule
from surrobench.models.provenance import Provenance, coded_points, has_names, recoded
from surrobench.models.success import Failures
from surrobench.predictors.scaling import learn_scaling
from surrobench.predictors.surface import ZERO, Predictor, Surface, UncertainSurface
from surrobench.runs import Axis, Runs


class Surrogate(RegressorMixin, BaseEstimator):
    """A scikit-learn regressor in the user's units.

    A subclass works on the unit cube and a standardised output. Its `_fit` returns the surface,
    made of the records in `surrobench.predictors`, and notes what it tuned in `chosen_` (as
    constructor keywords). Or it returns nothing and defines `_predict`, and cannot be saved.
    The classes in `offers` add the optional methods.
    """

    rules: ClassVar[dict[str, Rule]] = {}  # for the constructor's keywords
    merges_twins: ClassVar[bool] = False

    _sample: tuple[Array, Array, Sequence[int]] | None = None  # as `fit` was given it, until named
    _takes_labels = False

    def _fit(self, U: Array, z: Array) -> Surface | None:
        raise NotImplementedError

    def _predict(self, U: Array) -> Array:
        raise NotImplementedError

    def check(self, rows: int, inputs: int) -> None:
        """Refuses bad parameters and data of a size it cannot fit, before any work."""
        for name, rule in self.rules.items():
            if not rule.allows(value := getattr(self, name)):
                raise InputError(f"the {name!r} parameter must be {rule.wording}, not {value!r}")
        if rows < FEWEST_ROWS:
            raise InputError(
                f"too few rows to fit a model: {rows} sample(s), and it takes {FEWEST_ROWS}"
            )

    def fit(self, X: Any, y: Any, categorical: Sequence[int] = ()) -> Self:
        """`categorical` lists the columns of X that hold whole-number category codes."""
        is_clean = _is_clean(X, 2) and _is_clean(y, 1) and len(X) == len(y)
        X, y = validate_data(
            self, X, y, skip_check_array=is_clean, dtype=np.float64, y_numeric=True
        )
        self.check(*X.shape)
        y = y.astype(np.float64)
        self.__dict__.pop("_provenance", None)
        self._sample, self._takes_labels = (X.copy(), y, tuple(categorical)), False
        order = _canonical_order(X, y)
        X, y = X[order], y[order]
        self.scaling_ = learn_scaling(X, y, categorical)
        self.chosen_: dict[str, Any] = {}
        self.adopt(self._fit_predictor(X, y), range_of(X))
        return self

    def adopt(self, predictor: Predictor, input_bounds: Array) -> None:
        """Becomes the fitted model that predicts so."""
        self.predictor_, self.scaling_ = predictor, predictor.scaling
        self.input_bounds_, self.n_features_in_ = input_bounds, len(input_bounds)
        self.constant_ = predictor.is_constant

    def predict(self, X: Any) -> Any:
        points = self._points(X)
        return self.predictor_.predict(points)

    def with_chosen_parameters(self) -> Self:
        """An unfitted copy that skips the tuning."""
        return clone(self).set_params(**self.chosen_)

    @property
    def base_(self) -> "Surrogate":
        """The model that the user named: this one, unless it is made of several fits of that."""
        return self

    @property
    def inputs_(self) -> Inputs:
        return self._provenance.inputs

    @property
    def runs_(self) -> Runs | None:
        """None for cut-HDMR, and for a model from a file of format 1."""
        return self._provenance.runs

    @property
    def target_(self) -> str:
        return self._provenance.target

    @property
    def axis_(self) -> Axis | None:
        """Of a model of a curve: its `name`, `steps`, and `columns`."""
        return self.runs_.axis if self.runs_ else None

    @property
    def cv_nrmse_(self) -> float:
        """NaN if it is not known."""
        return self._provenance.cv_nrmse

    @property
    def failures_(self) -> Failures | None:
        """The runs of its table that failed, and their classifier; None if none did."""
        return self._provenance.failures

    def success_probability(self, X: Any) -> Array:
        """That a run at each point gives this target; 1 if no run of its table failed."""
        if (failures := self.failures_) is None:
            return np.ones(len(self._points(X)))
        points = coded_points(X, failures.inputs) if self._takes_labels else self._points(X)
        return failures.classifier.predict(points)

    def set_aside(self) -> dict[int, int | None]:
        """The inputs that the fit ignores: each with the one it copies, or None if it was constant.

        A file of format 1 may not tell which was copied; such an input is given with itself.
        """
        return dict(self.scaling_.set_aside)

    def named(
        self, runs: Runs, cv_nrmse: float = math.nan, failures: Failures | None = None
    ) -> Self:
        """A copy that knows the `runs` it was fitted to, and takes points as in their table."""
        model = copy(self)
        model.describe(Provenance(runs.inputs, runs, runs.target, cv_nrmse, failures))
        return model

    def coded(self) -> Self:
        """A copy that takes arrays of floats, in which a category is its code in `inputs_`."""
        provenance, model = self._provenance, copy(self)
        if self._sample and provenance.inputs.labels:
            scaling = recoded(self.scaling_, provenance.inputs)
            model.adopt(replace(self.predictor_, scaling=scaling), provenance.inputs.bounds)
        model._sample, model._takes_labels = None, False
        model.__dict__.pop("feature_names_in_", None)
        return model

    def describe(self, provenance: Provenance) -> None:
        """From now on, takes points in the terms of `provenance.inputs`."""
        self._provenance, self._sample, self._takes_labels = provenance, None, True
        if has_names(provenance.inputs):
            self.feature_names_in_ = np.array(provenance.inputs.names, dtype=object)

    @cached_property
    def _provenance(self) -> Provenance:
        """Made on demand, since it takes as long as a small fit."""
        check_is_fitted(self, "predictor_")
        assert self._sample
        X, y, categorical = self._sample
        return Provenance.of_arrays(X, y, getattr(self, "feature_names_in_", ()), categorical)

    def _fit_predictor(self, X: Array, y: Array) -> Predictor:
        if not (self.scaling_.y_scale and len(self.scaling_.source)):
            return Predictor(self.scaling_, ZERO, scatter=1.0)
        U, z = self.scaling_.to_unit(X), self.scaling_.standardise(y)
        twins = Twins.among(U) if self.merges_twins else None
        self.twin_scatter_ = float(np.std(twins.deviations(z))) if twins else 0.0
        surface = self._fit(twins.merged(U), twins.merged(z)) if twins else self._fit(U, z)
        predictor = Predictor(self.scaling_, _OwnCode(copy(self)) if surface is None else surface)
        if twins and isinstance(surface, UncertainSurface):
            residuals, rows = np.zeros(len(y)), twins.rows
            residuals[rows] = (y[rows] - predictor.predict(X[rows])) / self.scaling_.y_scale
            return replace(predictor, scatter=twins.hidden_variance(residuals))
        return predictor

    def _points(self, X: Any) -> Array:
        if not hasattr(self, "predictor_"):
            check_is_fitted(self, "predictor_")
        if self._takes_labels:
            return coded_points(X, self.inputs_)
        return validate_data(self, X, reset=False, skip_check_array=_is_clean(X, 2), dtype=float)


class _OwnCode(Surface):
    """The surface of a subclass that has `_predict` in place of records."""

    def __init__(self, model: Surrogate) -> None:
        self.model = model
        model.__dict__.pop("predictor_", None)  # of an earlier fit

    def predict(self, U: Array) -> Array:
        return self.model._predict(U)


def _is_clean(values: Any, ndim: int) -> bool:
    """Whether scikit-learn's conversion, which costs as much as a small fit, can be skipped."""
    is_plain = type(values) is np.ndarray and values.dtype == np.float64 and values.ndim == ndim
    return bool(is_plain and values.size and np.isfinite(values).all())


def _canonical_order(X: Array, y: Array) -> Array:
    order = np.argsort(X[:, 0])
    has_ties = (np.diff(X[order, 0]) == 0).any()
    return np.lexsort([y, *X.T[::-1]]) if has_ties else order
