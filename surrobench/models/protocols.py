"""What a model may offer. Callers ask with `isinstance`, and never look at a model's name."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, Self, runtime_checkable

from numpy.typing import ArrayLike

from surrobench.arrays import Array, Evaluate


@runtime_checkable
class HasStd(Protocol):
    def std(self, X: Any, noise: bool = True) -> Array:
        """The deviation of a new run from the prediction; `noise=False` leaves the noise out."""


@runtime_checkable
class HasCovariance(Protocol):
    def covariance(self, A: Any, B: Any) -> Array:
        """Of the prediction's errors between two sets of points, without noise."""


@runtime_checkable
class HasLeaveOneOut(Protocol):
    def leave_one_out(self) -> Array:
        """Residuals at the chosen parameters, in no particular order; merged twins have one."""


@runtime_checkable
class HasExtremes(Protocol):
    def extremes(self, X: Any, uncertain: Array, bounds: Array) -> tuple[Array, Array, Array]:
        """Where in `bounds` the `uncertain` inputs make each row's prediction least and greatest.

        Returns the two (rows, uncertain) arrays of places, and whether each row's pair is proven.
        """


@runtime_checkable
class HasSobolIndices(Protocol):
    def sobol_indices(self, bounds: Array) -> tuple[Array, Array, Array] | None:
        """First-order (d,), second-order (d, d) and total (d,) indices of uniform inputs.

        None where this fit has no closed form.
        """


@runtime_checkable
class HasEquation(Protocol):
    def equation(
        self, names: Sequence[str] = (), levels: Mapping[str, Sequence[str]] | None = None
    ) -> str:
        """The prediction in the user's units, one term a line; by default in its own names."""


@runtime_checkable
class PicksPoints(Protocol):
    def fit_function(self, f: Evaluate, bounds: ArrayLike, budget: int) -> Self:
        """`f` maps (n, d) points to (n,) values, and `bounds` is (d, 2)."""

    def most_evaluations(self, budget: int, inputs: int) -> int:
        """An upper bound on the points at which `fit_function` calls the function."""


@runtime_checkable
class FitsFamilies(Protocol):
    def fit_families(
        self, X: Array, y: Array, categorical: Sequence[int], labels: Array | None
    ) -> Self:
        """`fit`, so as to predict a new family. Rows with equal `labels`, if any, are one."""
