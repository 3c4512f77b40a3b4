"""The kinds of array that are passed around, and boxes of points."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Evaluate = Callable[[Array], Array]  # (n, d) points -> (n,) values

BATCH_NUMBERS = 2**22  # 32 MB of coordinates in one call


def batches(count: int, numbers_each: int) -> Iterator[slice]:
    """Splits `count` items into runs that hold about BATCH_NUMBERS numbers."""
    size = max(1, BATCH_NUMBERS // numbers_each)
    return (slice(start, start + size) for start in range(0, count, size))


def from_unit(U: Array, bounds: Array) -> Array:
    """Points of the unit cube in the box. Rounding never takes them outside it."""
    low, high = bounds.T
    return np.minimum(low + (high - low) * U, high)


def range_of(X: Array) -> Array:
    return np.column_stack([X.min(axis=0), X.max(axis=0)])
