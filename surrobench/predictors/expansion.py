"""A weighted sum of one kernel, centred on many points."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from surrobench.arrays import Array
from surrobench.predictors import kernels
from surrobench.predictors.coordinates import Columns, Coordinates
from surrobench.predictors.overriding import overridable
from surrobench.predictors.product import product_kernel
from surrobench.predictors.radial import radial_kernel
from surrobench.predictors.surface import Surface, in_blocks

BLOCK_ENTRIES = 2**16  # a block of kernel values this size stays in the processor's cache
FEWEST_BLOCK_ROWS = 128

FORMULAS: dict[str, Callable[..., Array]] = {
    "gaussian": kernels.gaussian,
    "gaussian_less_one": partial(kernels.gaussian, less=1.0),
    "cubic_spline": kernels.cubic_spline,
    "thin_plate": lambda _, A, B: kernels.thin_plate(A, B),
    "linear_spline": kernels.linear_spline,
    "product": product_kernel,
    "radial": radial_kernel,
}


@dataclass(frozen=True)
class Kernel:
    formula: str  # one of FORMULAS
    parameters: Array | float | None = None  # that formula's first argument

    @overridable
    def __call__(self, A: Array, B: Array | None = None) -> Array:
        """Between the rows of A and those of B, or, without B, the lower triangle for A and A."""
        return FORMULAS[self.formula](self.parameters, A, B)


@dataclass(frozen=True)
class Expansion(Surface):
    """offset + slopes · z + Σ weightᵢ kernel(z, pointᵢ), where z is coordinates(u), or else u."""

    kernel: Kernel
    points: Array
    weights: Array
    offset: float = 0.0
    slopes: Array | None = None
    coordinates: Columns | Coordinates | None = None

    def predict(self, U: Array) -> Array:
        Z, rows = self.coordinates(U) if self.coordinates else U, block_rows(self.points)
        total = self.offset + in_blocks(self._sum, Z, rows)
        return total if self.slopes is None else total + Z @ self.slopes

    def _sum(self, Z: Array) -> Array:
        return self.kernel(Z, self.points) @ self.weights


def block_rows(points: Array) -> int:
    """How many rows of a kernel with these points to form at once."""
    return max(FEWEST_BLOCK_ROWS, BLOCK_ENTRIES // len(points))
