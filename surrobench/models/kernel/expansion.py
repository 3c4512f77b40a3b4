"""What Kriging, the radial basis interpolants and LSSVR share."""

from collections.abc import Callable

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.models.offers import WithLeaveOneOut

MOST_ROWS = 10_000
MATRICES_HELD = 4
BLOCK_ENTRIES = 2**16  # a block of kernel values this size stays in the processor's cache
FEWEST_BLOCK_ROWS = 128
FEWEST_ROWS_TO_SMOOTH = 6  # with fewer, noise cannot be told from signal


def sharpest(rows: int) -> float:
    """The greatest θh² in exp(−θh²) that tuning may choose, h being the gap between neighbours.

    Past it a fit is spikes on a plain, which a handful of rows is always apt to favour.
    """
    return min(2.0, rows / 5)


class KernelModel(WithLeaveOneOut):
    """f(u) = offset + Σᵢ weightᵢ k(u, pointᵢ). A subclass gives `_kernel` and fits the rest."""

    merges_twins = True

    points_: Array
    weights_: Array
    offset_: float

    def _kernel(self, U: Array) -> Array:
        """k between each row of U and each of `points_`."""
        raise NotImplementedError

    def check(self, rows: int, inputs: int) -> None:
        super().check(rows, inputs)
        if rows > MOST_ROWS:
            gigabytes = MATRICES_HELD * 8 * rows**2 / 1e9
            raise InputError(
                f"a kernel model takes at most {MOST_ROWS:,} rows, and {rows:,} would need about "
                f"{gigabytes:,.1f} GB of memory; use rf, mars, quadratic or linear"
            )

    def _predict(self, U: Array) -> Array:
        return self.offset_ + self._from_kernel(U, lambda K: K @ self.weights_)

    def _from_kernel(self, U: Array, reduce: Callable[[Array], Array]) -> Array:
        """reduce(kernel(U)), a block of rows at a time so that memory stays bounded."""
        rows = max(FEWEST_BLOCK_ROWS, BLOCK_ENTRIES // len(self.points_))
        blocks = (U[start : start + rows] for start in range(0, len(U), rows))
        return np.concatenate([reduce(self._kernel(block)) for block in blocks])
