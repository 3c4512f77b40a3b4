"""Numba's compiler, with its cache wherever one can be kept."""

from collections.abc import Callable
from typing import Any

from numba import njit


def jit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # Both the installation and the home folder are read-only.
            return njit(**options)(function)

    return decorate
