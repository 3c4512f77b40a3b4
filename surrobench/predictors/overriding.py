"""Lets the symbolic arrays of `surrobench.exporting` pass through the records' own arithmetic.

So a record is written in plain NumPy calls, which such an array can follow. It cannot follow a
compiled loop, nor be copied into a real array, as by `np.array` or `np.c_`.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def overridable(function: Function) -> Function:
    """Of a compiled loop: a symbolic second argument computes it in its own way."""

    @wraps(function)
    def call(first: Any, array: Any, *others: Any) -> Any:
        if hasattr(array, "override"):
            return array.override(call)(first, array, *others)
        return function(first, array, *others)

    return cast(Function, call)
