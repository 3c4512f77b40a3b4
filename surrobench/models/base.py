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
from surrobench.models import FEWEST_ROWS
from surrobench.models.parameters import Rule
from surrobench.models.provenance import Provenance, coded_points, has_names
from surrobench.predictors.scaling import learn_scaling
from surrobench.runs import Runs
from surrobench.validation.twins import twin_labels


class Surrogate(RegressorMixin, BaseEstimator):
    """A scikit-learn regressor in the user's units.

    A subclass works on the unit cube and a standardised output. It defines `_fit` and `_predict`,
    and records what it tuned in `chosen_` (as constructor keywords). The classes in `offers` add
    the optional methods.
    """

    rules: ClassVar[dict[str, Rule]] = {}  # for the constructor's keywords
    merges_twins: ClassVar[bool] = False

    _sample: tuple[Array, Array, Sequence[int]] | None = None  # as `fit` was given it, until named
    _takes_labels = False

    def _fit(self, U: Array, z: Array) -> None:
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
        vars(self).pop("_provenance", None)
        self._sample, self._takes_labels = (X.copy(), y, tuple(categorical)), False
        order = _canonical_order(X, y)
        X, y = X[order], y[order]
        self.input_bounds_ = range_of(X)
        self.scaling_ = learn_scaling(X, y, categorical)
        self.chosen_: dict[str, Any] = {}
        self.constant_ = not (self.scaling_.y_scale and len(self.scaling_.source))
        if not self.constant_:
            U, z = self.scaling_.to_unit(X), self.scaling_.standardise(y)
            if self.merges_twins:
                U, z, self.twin_scatter_ = _merge_twins(U, z)
            self._fit(U, z)
        return self

    def predict(self, X: Any) -> Any:
        U = self._unit(X)
        return self.scaling_.restore(np.zeros(len(U)) if self.constant_ else self._predict(U))

    def with_chosen_parameters(self) -> Self:
        """An unfitted copy that skips the tuning."""
        return clone(self).set_params(**self.chosen_)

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
    def cv_nrmse_(self) -> float:
        """NaN if it is not known."""
        return self._provenance.cv_nrmse

    def set_aside(self) -> dict[int, int | None]:
        """The inputs that the fit ignores: each with the one it copies, or None if it was constant.

        A file of format 1 may not tell which was copied; such an input is given with itself.
        """
        return dict(self.scaling_.set_aside)

    def named(self, runs: Runs, cv_nrmse: float = math.nan) -> Self:
        """A copy that knows the `runs` it was fitted to, and takes points as in their table."""
        model = copy(self)
        model._describe(Provenance(runs.inputs, runs, runs.target, cv_nrmse))
        return model

    def coded(self) -> Self:
        """A copy that takes arrays of floats, in which a category is its code in `inputs_`."""
        provenance, model = self._provenance, copy(self)
        if self._sample and provenance.inputs.labels:
            level = self.scaling_.level.copy()
            for at in np.flatnonzero(~np.isnan(level)):
                labels = provenance.inputs.labels[provenance.inputs[self.scaling_.source[at]]]
                level[at] = labels.index(str(int(level[at])))
            model.scaling_ = replace(self.scaling_, level=level)
            model.input_bounds_ = provenance.inputs.bounds
        model._sample, model._takes_labels = None, False
        vars(model).pop("feature_names_in_", None)
        return model

    def _describe(self, provenance: Provenance) -> None:
        self._provenance, self._sample, self._takes_labels = provenance, None, True
        if has_names(provenance.inputs):
            self.feature_names_in_ = np.array(provenance.inputs.names, dtype=object)

    @cached_property
    def _provenance(self) -> Provenance:
        """Made on demand, since it takes as long as a small fit."""
        check_is_fitted(self, "scaling_")
        if self._sample is None:
            return Provenance(Inputs.of_box(self.input_bounds_))
        X, y, categorical = self._sample
        return Provenance.of_arrays(X, y, getattr(self, "feature_names_in_", ()), categorical)

    def _unit(self, X: Any) -> Array:
        if not hasattr(self, "scaling_"):
            check_is_fitted(self, "scaling_")
        if self._takes_labels:
            return self.scaling_.to_unit(coded_points(X, self.inputs_))
        X = validate_data(self, X, reset=False, skip_check_array=_is_clean(X, 2), dtype=np.float64)
        return self.scaling_.to_unit(X)


def _is_clean(values: Any, ndim: int) -> bool:
    """Whether scikit-learn's conversion, which costs as much as a small fit, can be skipped."""
    is_plain = type(values) is np.ndarray and values.dtype == np.float64 and values.ndim == ndim
    return bool(is_plain and values.size and np.isfinite(values).all())


def _canonical_order(X: Array, y: Array) -> Array:
    order = np.argsort(X[:, 0])
    has_ties = (np.diff(X[order, 0]) == 0).any()
    return np.lexsort([y, *X.T[::-1]]) if has_ties else order


def _merge_twins(U: Array, z: Array) -> tuple[Array, Array, float]:
    """Also gives how far merging moved the outputs, as a root mean square."""
    labels = twin_labels(U)
    counts = np.bincount(labels)
    if len(counts) == len(U):
        return U, z, 0.0
    means = np.column_stack([np.bincount(labels, column) for column in U.T]) / counts[:, None]
    merged = np.bincount(labels, z) / counts
    return means, merged, float(np.std(z - merged[labels]))
