"""The error that no held-out row can show: that of points farther from the runs than any was."""

import numpy as np
from scipy.spatial import KDTree

from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.metrics import rms
from surrobench.validation.cross_validation import CrossValidation
from surrobench.validation.labels import some_rows

MOST_ROWS = 2000
AT_TWICE_THE_REACH = 0.25  # of the output's deviation; as a cube, it spares an ordinary corner


class RemoteErrors:
    """0 within the reach of the held-out rows, and rising to the output's own deviation."""

    def __init__(self, validation: CrossValidation, draws: int, seed: int) -> None:
        runs, rows = validation.runs, some_rows(len(validation.runs), MOST_ROWS)
        self.to_unit = Inputs.of_columns(runs.X).to_unit
        U, folds = self.to_unit(runs.X[rows]), [fold[rows] for fold in validation.folds]
        self.tree = KDTree(U)
        self.reach = max(KDTree(U[~fold]).query(U[fold])[0].max(initial=0) for fold in folds)
        self.sizes = rms(runs.y - runs.y.mean()) * np.random.default_rng([seed, 1]).normal(
            size=draws
        )
        self.sizes[0] = 0

    def __call__(self, X: Array) -> Array:
        """Errors (blocks, p, draws) at points (blocks, p, d)."""
        distances = self.tree.query(self.to_unit(X.reshape(-1, X.shape[2])))[0]
        excess = np.maximum(distances / (self.reach or 1) - 1, 0).reshape(*X.shape[:2], 1)
        return np.minimum(AT_TWICE_THE_REACH * excess**3, 1) * self.sizes
