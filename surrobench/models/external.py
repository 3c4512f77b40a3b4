"""Any scikit-learn regressor, given the same scaled data as the built-in models."""

import inspect
from typing import Any

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError, unknown
from surrobench.models.base import Surrogate


class External(Surrogate):
    def __init__(self, cls: Any, params: dict[str, Any], random_state: int | None = None) -> None:
        self.cls = cls
        self.params = params
        self.random_state = random_state

    def check(self, rows: int, inputs: int) -> None:
        super().check(rows, inputs)
        try:
            regressor = self._regressor()
        except (TypeError, ValueError) as error:
            raise InputError(str(error)) from None
        if not (hasattr(regressor, "fit") and hasattr(regressor, "predict")):
            raise InputError(f"{self.cls.__name__} needs the methods fit(X, y) and predict(X)")
        if getattr(regressor.fit, "__module__", "").startswith("sklearn."):
            _check_parameters(regressor)

    def _regressor(self) -> Any:
        keywords = inspect.signature(self.cls).parameters
        if not any(keyword.kind is keyword.VAR_KEYWORD for keyword in keywords.values()):
            for key in self.params.keys() - keywords.keys():
                raise unknown(f"{self.cls.__name__} parameter", key, keywords)
        seed = {"random_state": self.random_state} if "random_state" in keywords else {}
        return self.cls(**(seed | self.params))

    def _fit(self, U: Array, z: Array) -> None:
        self.regressor_ = self._regressor()
        self.regressor_.fit(U, z)

    def _predict(self, U: Array) -> Array:
        predicted = np.asarray(self.regressor_.predict(U), dtype=float)
        if predicted.size != len(U):
            raise InputError(f"predict gave {predicted.size} values for {len(U)} points")
        return predicted.ravel()


def _check_parameters(regressor: Any) -> None:
    """scikit-learn checks parameters before data, with an error that is of both these kinds."""
    try:
        regressor.fit(np.empty((0, 1)), np.empty(0))
    except Exception as error:  # any other is about the empty data
        if isinstance(error, ValueError) and isinstance(error, TypeError):
            raise InputError(str(error)) from None
