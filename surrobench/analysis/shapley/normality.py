"""The Gaussian copula of some columns, and whether it describes them."""

from itertools import combinations

import numpy as np
from scipy.spatial import KDTree
from scipy.special import ndtri
from scipy.stats import rankdata

from surrobench.arrays import Array
from surrobench.validation.labels import some_rows

MOST_ROWS = 1000
ROWS_PER_COLUMN = 3  # Half the rows must still give a correlation matrix of full rank.
TRIALS = 40
DEVIATIONS = 3.0  # of a statistic among the trials; a copula that is wrongly refused costs little
LEAST_VARIANCE = 1e-6  # of the scores, in any direction; with less, one input gives another
TIGHTER = 0.5


def standardised(X: Array) -> Array:
    return (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)


def normal_scores(X: Array) -> Array:
    return standardised(ndtri(rankdata(X, axis=0) / (len(X) + 1)))


def is_plainly_linear(X: Array) -> bool:
    """Whether the values lie much closer to a plane than their scores do, as a mixture's do."""
    return _least_variance(standardised(X)) < TIGHTER * _least_variance(normal_scores(X)) + 1e-9


def fitted_correlations(X: Array) -> list[tuple[int, int, float]]:
    """Rank correlations of the copula whose normal scores are correlated as the columns' are."""
    Z = normal_scores(np.unique(X, axis=0))
    ranks = 6 / np.pi * np.arcsin((1 - LEAST_VARIANCE) * Z.T @ Z / len(Z) / 2)
    return [(a, b, float(ranks[a, b])) for a, b in combinations(range(X.shape[1]), 2)]


def copula_fits(X: Array) -> bool:
    """Whether these rows look like samples of their size from the copula that is fitted to them."""
    X = np.unique(X, axis=0)
    X = X[some_rows(len(X), MOST_ROWS)]
    Z, rng = normal_scores(X), np.random.default_rng(0)
    if len(X) < ROWS_PER_COLUMN * X.shape[1] or _least_variance(Z) < LEAST_VARIANCE:
        return False
    root = np.linalg.cholesky(Z.T @ Z / len(Z))
    values = np.sort(standardised(X), axis=0)

    def drawn() -> Array:
        """The columns' own values, paired as the copula has it."""
        order = (rng.standard_normal(Z.shape) @ root.T).argsort(axis=0).argsort(axis=0)
        return np.take_along_axis(values, order, axis=0)

    new = np.vstack([drawn() for _ in range(1 + MOST_ROWS // 2 // len(X))])
    trials = np.array([_oddness(drawn(), new) for _ in range(TRIALS)])
    is_usual = _oddness(standardised(X), new) < trials.mean(axis=0) + DEVIATIONS * trials.std(
        axis=0
    )
    return bool(is_usual.all() and _least_variance(standardised(X)) > _least_variance(Z) / 10)


def _oddness(X: Array, new: Array) -> Array:
    """How curved, ring-like and clumped the whitened scores are, and how far `new` lies from X."""
    Z = normal_scores(X)
    variances, directions = np.linalg.eigh(Z.T @ Z / len(Z))
    W = Z @ (directions / np.sqrt(np.maximum(variances, LEAST_VARIANCE))) @ directions.T
    curved = max(abs(standardised(W * column[:, None]).T @ W).max() for column in W.T) / len(W)
    ringed = abs(np.tril(np.corrcoef(abs(W).T), -1)).max()
    clumped = -np.log(KDTree(W).query(W, k=[3])[0] + LEAST_VARIANCE).mean()
    return np.array([curved, ringed, clumped, np.mean(KDTree(X).query(new)[0] ** 2)])


def _least_variance(Z: Array) -> float:
    return float(np.linalg.eigvalsh(Z.T @ Z / len(Z))[0])
