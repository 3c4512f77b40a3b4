"""The members' shares in the prediction, and the scale of its standard deviation."""

import numpy as np
from scipy.optimize import nnls

from surrobench.arrays import Array
from surrobench.predictors.gaussian_process import TINY

RIDGE = 0.1  # as if this share of each member's residuals were its own, which evens the shares
CONTENDERS = 2  # the greatest error, over the least, that earns a share on its own merit
KEENNESS = 6  # of those shares, which fall as this power of the mean absolute residual
FEW_ROWS = 100  # with more, the ridge falls and the keenness rises in proportion
LEAST_SHARE = 0.05
MOST_MEMBERS = 5
WITNESSES, WITNESSES_SHARE = 5, 0.3


def shares(residuals: Array) -> Array:
    """Non-negative and summing to 1. One row of residuals for each member.

    Half goes to the mix that makes the pooled residual least. A few wild rows decide that, so the
    other half goes by each member's own usual error.
    """
    sizes = np.sqrt((residuals**2).sum(axis=1)) + 1e-150
    evidence = max(1, residuals.shape[1] / FEW_ROWS)
    usual = np.abs(residuals).mean(axis=1) + 1e-150
    usual[sizes > CONTENDERS * sizes.min()] = np.inf
    merits = (usual.min() / usual) ** (KEENNESS * evidence)
    found = (_least_pooled(residuals, sizes, RIDGE / evidence) + merits / merits.sum()) / 2
    found[np.argsort(-found, kind="stable")[MOST_MEMBERS:]] = 0
    found[found < min(LEAST_SHARE, found.max())] = 0
    return found / found.sum()


def _least_pooled(residuals: Array, sizes: Array, ridge: float) -> Array:
    kept = np.flatnonzero(sizes < 30 * sizes.min())
    system = np.vstack([residuals[kept].T, np.diag(np.sqrt(ridge) * sizes[kept])]) / sizes.min()
    found = nnls(np.vstack([system, np.ones(len(kept))]), np.r_[np.zeros(len(system)), 1])[0]
    return np.bincount(kept, found / found.sum(), len(residuals))


def doubts(shares: Array, residuals: Array, plain: int) -> Array:
    """The members' weights in the variance. The runners-up and the `plain` one have a say too.

    The winners were picked for their residuals, and are often sure where the others see trouble.
    Each of those counts as if it were as accurate as the stack.
    """
    squares = np.mean(residuals**2, axis=1) + TINY
    heard = np.union1d(np.argsort(squares, kind="stable")[:WITNESSES], plain)
    accuracy = np.minimum(np.mean((shares @ residuals) ** 2) / squares[heard], 1)
    return shares + np.bincount(heard, WITNESSES_SHARE * accuracy / len(heard), len(shares))


def calibration(residuals: Array, variances: Array) -> float:
    """The factor on the variance that suits the residuals.

    It is the geometric mean of two: one puts 95% of them within 1.96 deviations, and the other,
    which heeds the few beyond, gives them a mean square of 1.
    """
    squares = residuals**2 / (variances + TINY)
    by_quantile = np.quantile(squares, 0.95, method="weibull") / 1.96**2
    return float(np.sqrt(by_quantile) * np.sqrt(squares.mean()))
