"""The chance of an event, from a surface of its log-odds."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from surrobench.arrays import Array
from surrobench.predictors.surface import Surface


@dataclass(frozen=True)
class Logistic(Surface):
    """1 / (1 + exp(−latent(u))), with u held within [0, 1].

    So beyond the runs, the chance stays what it is at their edge.
    """

    latent: Surface

    def predict(self, U: Array) -> Array:
        return expit(self.latent.predict(np.clip(U, 0, 1)))
