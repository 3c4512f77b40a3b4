"""The oblique directions along which the output varies most."""

import numpy as np

from surrobench.arrays import Array
from surrobench.models.auto.proposals import with_direction
from surrobench.models.auto.structure import Runs, Structure
from surrobench.predictors.gaussian_process import condition
from surrobench.predictors.kernels import gaussian

THETAS = np.geomspace(1.5, 0.4, 14)  # one for each round, on points of total variance 1
NUGGET = 0.005


def turned(structure: Structure, runs: Runs) -> Structure:
    """With one more direction: of the leading active ones, that which its own span least."""
    active = active_directions(structure, runs)[0][: structure.direction_count + 1]
    own = np.linalg.qr(structure["direction"].reshape(-1, runs.U.shape[1]).T)[0]
    return with_direction(structure, max(active - active @ own @ own.T, key=np.linalg.norm))


def slope_of(runs: Runs) -> Array:
    """Of the plane that fits best."""
    return np.linalg.lstsq(runs.U - runs.U.mean(axis=0), runs.v)[0]


def active_directions(structure: Structure, runs: Runs) -> tuple[Array, Array]:
    """Unit directions, strongest first, and their shares of the mean squared gradient.

    They are of the structure's warped inputs and linked output. A Gaussian kernel is fitted, its
    metric is stretched along the fit's gradients, and it is fitted again, so that a faint direction
    grows stronger with every round.
    """
    U, v = structure.coordinates.warped(runs.U), structure.observed(runs)[0]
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
