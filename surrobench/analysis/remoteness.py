"""The errors that no held-out row can show: those of places and values that the runs never reached.

far      beyond the reach of every held-out row, an error of up to the output's own deviation
steep    what the model predicts beyond the runs' outputs may be several times as much, or none
"""

import numpy as np
from scipy.spatial import KDTree

from surrobench.analysis.distances import coordinates
from surrobench.arrays import Array
from surrobench.metrics import rms
from surrobench.validation.cross_validation import CrossValidation
from surrobench.validation.labels import some_rows

MOST_ROWS = 2000
AT_TWICE_THE_REACH = 0.25  # of the output's deviation; as a cube, it spares an ordinary corner
NEIGHBOURS = 4  # runs whose held-out errors tell how well the model knows a place
DOUBT_PER_REACH, MOST_DOUBT = 0.5, 2.0  # deviations of the logarithm of a steep rise
ALIKE = 0.5  # a constant among the coordinates, which keeps errors smooth at the table's centre


class RemoteErrors:
    """Each draw varies with the direction from the table's centre; draw 0 is no error."""

    def __init__(self, validation: CrossValidation, draws: int, seed: int) -> None:
        self.runs, rows = validation.runs, some_rows(len(validation.runs), MOST_ROWS)
        U, folds = coordinates(self.runs, self.runs.X[rows]), [f[rows] for f in validation.folds]
        self.tree, self.centre = KDTree(U), U.mean(axis=0)
        held_out = np.concatenate([KDTree(U[~fold]).query(U[fold])[0] for fold in folds])
        self.reach, self.usual = held_out.max() or 1, np.median(held_out) or 1
        self.deviation = rms(self.runs.y - self.runs.y.mean())
        self.misses = abs(validation.residuals[rows]) / (self.deviation or 1)
        self.normal = np.random.default_rng([seed, 1]).normal(size=(2, U.shape[1] + 1, draws))
        self.normal[..., 0] = 0

    def __call__(self, X: Array, predicted: Array) -> Array:
        """Errors (blocks, p, draws) at points (blocks, p, d), given the model's values there."""
        U, predicted = coordinates(self.runs, X.reshape(-1, X.shape[2])), predicted.reshape(-1, 1)
        distances, nearest = self.tree.query(U, k=min(NEIGHBOURS, len(self.misses)))
        excess = np.maximum(distances[:, :1] / self.reach - 1, 0)
        directions = np.c_[U - self.centre, np.full(len(U), ALIKE)]
        far, steep = directions / np.linalg.norm(directions, axis=1, keepdims=True) @ self.normal
        far *= np.minimum(AT_TWICE_THE_REACH * excess**3, 1) * self.deviation

        missed = np.sqrt(self.misses[nearest].max(axis=1, keepdims=True))
        doubt = missed * distances[:, :1] / self.usual + DOUBT_PER_REACH * excess
        steep *= np.minimum(doubt, MOST_DOUBT)
        beyond = predicted - np.clip(predicted, self.runs.y.min(), self.runs.y.max())
        steep = beyond * np.where(steep > 0, np.expm1(steep), np.maximum(steep, -1))
        return (far + steep).reshape(*X.shape[:2], -1)
