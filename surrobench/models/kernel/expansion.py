"""What Kriging, the radial basis interpolants and LSSVR share."""

from surrobench.errors import InputError
from surrobench.models.offers import WithLeaveOneOut

MOST_ROWS = 10_000
MATRICES_HELD = 4
FEWEST_ROWS_TO_SMOOTH = 6  # with fewer, noise cannot be told from signal


def sharpest(rows: int) -> float:
    """The greatest θh² in exp(−θh²) that tuning may choose, h being the gap between neighbours.

    Past it a fit is spikes on a plain, which a handful of rows is always apt to favour.
    """
    return min(2.0, rows / 5)


class KernelModel(WithLeaveOneOut):
    """f(u) = offset + Σᵢ weightᵢ k(u, pointᵢ)."""

    merges_twins = True

    def check(self, rows: int, inputs: int) -> None:
        super().check(rows, inputs)
        if rows > MOST_ROWS:
            gigabytes = MATRICES_HELD * 8 * rows**2 / 1e9
            raise InputError(
                f"a kernel model takes at most {MOST_ROWS:,} rows, and {rows:,} would need about "
                f"{gigabytes:,.1f} GB of memory; use rf, mars, quadratic or linear"
            )
