"""The members' shares in the prediction, and the scale of its standard deviation."""

import numpy as np
from scipy.optimize import nnls

from surrobench.arrays import Array
from surrobench.predictors.gaussian_process import TINY
from surrobench.predictors.mixture import pooled_variance

RIDGE = 0.1  # as if this share of each member's residuals were its own, which evens the shares
LEAST_SHARE = 0.08
MOST_MEMBERS = 4


def shares(residuals: Array) -> Array:
    """Non-negative, summing to 1, and making the pooled residual least. One row for each member."""
    sizes = np.sqrt((residuals**2).sum(axis=1)) + 1e-150
    kept = np.flatnonzero(sizes < 30 * sizes.min())
    ridge = np.sqrt(RIDGE * min(1, 100 / residuals.shape[1]))  # more rows need less of it
    while True:
        system = np.vstack([residuals[kept].T, np.diag(ridge * sizes[kept])]) / sizes.min()
        goal = np.r_[np.zeros(len(system)), 1]
        found = nnls(np.vstack([system, np.ones(len(kept))]), goal)[0]
        found /= found.sum()
        if found.min() >= LEAST_SHARE and len(kept) <= MOST_MEMBERS:
            return np.bincount(kept, found, len(residuals))
        kept = np.delete(kept, found.argmin())


def calibration(shares: Array, residuals: Array, variances: Array) -> float:
    """The factor on the variance that puts 95% of the residuals within 1.96 deviations."""
    squares = (shares @ residuals) ** 2 / (pooled_variance(shares, residuals, variances) + TINY)
    return float(np.quantile(squares, 0.95, method="weibull") / 1.96**2)
