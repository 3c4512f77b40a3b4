"""Names for the kinds of array that are passed around."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Evaluate = Callable[[Array], Array]  # (n, d) points -> (n,) values
