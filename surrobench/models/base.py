"""What all models share: checks, scaling, a canonical order of rows, and merging of twins."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from surrobench.arrays import Array, range_of
from surrobench.errors import InputError
from surrobench.models import FEWEST_ROWS
from surrobench.predictors.scaling import learn_scaling
from surrobench.validation.twins import twin_labels


def _offered(hook: str) -> Callable[[Any], Any]:
    """Makes a public method exist only on the models that define `hook`."""
    return available_if(lambda model: hasattr(model, hook))


class Surrogate(RegressorMixin, BaseEstimator):
    """A scikit-learn regressor in the user's units.

    A subclass works on the unit cube and a standardised output. It defines `_fit` and `_predict`,
    records what it tuned in `chosen_` (as constructor keywords), and may define these:

    _std(U)                          the standard deviation of the error of `_predict`
    _covariance(A, B)                the covariance of those errors between two sets of points
    _leave_one_out()                 residuals, at the chosen parameters, without refitting
    _extremes(U, columns, bounds)    see `extremes`
    _sobol(bounds)                   see `sobol_indices`
    """

    merges_twins: ClassVar[bool] = False

    def _fit(self, U: Array, z: Array) -> None:
        raise NotImplementedError

    def _predict(self, U: Array) -> Array:
        raise NotImplementedError

    def check(self, rows: int, inputs: int) -> None:
        """Refuses bad parameters and data of a size it cannot fit, before any work."""
        self._validate_params()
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
        order = _canonical_order(X, y)
        X, y = X[order], y[order].astype(np.float64)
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

    def predict(self, X: Any, return_std: bool = False) -> Any:
        U = self._unit(X)
        mean = self.scaling_.restore(np.zeros(len(U)) if self.constant_ else self._predict(U))
        return (mean, self.std(X)) if return_std else mean

    def with_chosen_parameters(self) -> Self:
        """An unfitted copy that skips the tuning."""
        return clone(self).set_params(**self.chosen_)

    @_offered("_std")
    def std(self, X: Any) -> Array:
        U = self._unit(X)
        return self.scaling_.y_scale * (np.ones(len(U)) if self.constant_ else self._std(U))

    @_offered("_covariance")
    def covariance(self, A: Any, B: Any) -> Array:
        """The covariance of the prediction's errors, without observation noise."""
        if self.constant_:
            return np.zeros((len(A), len(B)))
        return self.scaling_.y_scale**2 * self._covariance(self._unit(A), self._unit(B))

    @_offered("_leave_one_out")
    def leave_one_out(self) -> Array:
        """Residuals, in no particular order, and one for each set of merged twins."""
        return self.scaling_.y_scale * (np.ones(1) if self.constant_ else self._leave_one_out())

    @_offered("_extremes")
    def extremes(self, X: Any, uncertain: Array, bounds: Array) -> tuple[Array, Array, Array]:
        """Where in `bounds` the `uncertain` inputs make each row's prediction least and greatest.

        Returns the two (rows, uncertain) arrays of places, and whether each row's pair is proven.
        """
        U = self._unit(X)
        places = np.tile(bounds.mean(axis=1), (2, len(U), 1))
        proven = np.ones(len(U), dtype=bool)
        kept, columns, box = self.scaling_.unit_box(uncertain, bounds)
        if len(kept) and not self.constant_:
            *found, proven = self._extremes(U, columns, box)
            low, width = self.scaling_.low[columns], self.scaling_.width[columns]
            places[:, :, kept] = np.clip(low + width * np.array(found), *bounds[kept].T)
        return places[0], places[1], proven

    @_offered("_sobol")
    def sobol_indices(self, bounds: Array) -> tuple[Array, Array, Array] | None:
        """Closed-form first-order (d,), second-order (d, d) and total (d,) indices.

        None where this fit has no closed form.
        """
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

    def _unit(self, X: Any) -> Array:
        if not hasattr(self, "scaling_"):
            check_is_fitted(self, "scaling_")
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
