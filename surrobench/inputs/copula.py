"""Rank correlations between inputs, through a Gaussian copula."""

from collections.abc import Sequence

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.wording import listed

Correlation = tuple[str, str, float]
EDGE = 1e-16  # shares are kept this far from 0 and 1, whose normal scores are infinite


def check_pairs(correlations: Sequence[Correlation]) -> None:
    if not all(np.shape(pair) == (3,) for pair in correlations):
        raise InputError('correlations must be a list such as [("a", "b", 0.3)]')


class Copula:
    """Normal scores with the correlation 2 sin(π ρ / 6) have the rank correlation ρ."""

    def __init__(self, names: Sequence[str], correlations: Sequence[Correlation]) -> None:
        linked = [name for name in names if any(name in pair[:2] for pair in correlations)]
        self.columns = [names.index(name) for name in linked]
        matrix, seen = np.eye(len(linked)), set[tuple[str, str]]()
        for a, b, rank in correlations:
            if a == b or {(a, b), (b, a)} & seen:
                raise InputError(f"{a} and {b} need to be two inputs, whose pair is given once")
            if not -1 < rank < 1:
                raise InputError(f"the correlation of {a} and {b} must lie between -1 and 1")
            seen.add((a, b))
            i, j = linked.index(a), linked.index(b)
            matrix[i, j] = matrix[j, i] = 2 * np.sin(np.pi * rank / 6)
        try:
            self.root = np.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:
            raise InputError(
                f"the correlations of {listed(linked)} cannot exist together; a pair that is not "
                "listed counts as 0"
            ) from None

    def correlated(self, U: Array) -> Array:
        return self._mixed(U, self.root)

    def independent(self, U: Array) -> Array:
        return self._mixed(U, np.linalg.inv(self.root))

    def _mixed(self, U: Array, matrix: Array) -> Array:
        from scipy.special import ndtr, ndtri

        mixed, scores = U.copy(), ndtri(np.clip(U[..., self.columns], EDGE, 1 - EDGE))
        mixed[..., self.columns] = np.clip(ndtr(scores @ matrix.T), EDGE, 1 - EDGE)
        return mixed
