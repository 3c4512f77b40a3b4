"""The oblique directions along which the output varies most."""

import numpy as np

from surrobench.arrays import Array
from surrobench.predictors.gaussian_process import condition
from surrobench.predictors.kernels import gaussian

THETAS = np.geomspace(1.5, 0.4, 14)  # one for each round, on points of total variance 1
NUGGET = 0.005


def active_directions(U: Array, v: Array) -> tuple[Array, Array]:
    """Unit directions, strongest first, and their shares of the mean squared gradient.

    A Gaussian kernel is fitted, its metric is stretched along the fit's gradients, and it is fitted
    again, so that a faint direction grows stronger with every round.
    """
    X = U - U.mean(axis=0)
    stretch = np.eye(U.shape[1])
    for theta in THETAS:
        Z = X @ stretch
        Z /= np.sqrt(Z.var(axis=0).sum())
        R = gaussian(theta, Z, Z)
        process = condition(R.copy(), v, NUGGET)
        assert process is not None
        pull = R * process.weights
        gradients = (pull @ Z - pull.sum(axis=1)[:, None] * Z) @ stretch.T
        _, strengths, directions = np.linalg.svd(gradients, full_matrices=False)
        strengths = (strengths + 1e-100) / (strengths[0] + 1e-100)
        stretch = directions.T * np.sqrt(strengths)
    return directions, strengths**2 / (strengths**2).sum()
