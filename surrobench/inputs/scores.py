"""Standard normal space: an independent normal score for each input that varies."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.inputs.copula import EDGE


@dataclass(frozen=True, eq=False)
class Scores:
    inputs: Inputs

    @cached_property
    def is_fixed(self) -> Array:
        low, high = self.inputs.bounds.T
        return np.asarray(low == high)

    @cached_property
    def columns(self) -> Array:
        """A fixed input that is correlated still passes its score on. There is always one."""
        linked = [
            any(name in pair[:2] for pair in self.inputs.correlations) for name in self.inputs
        ]
        return np.flatnonzero(~self.is_fixed | linked) if not self.is_fixed.all() else np.arange(1)

    @property
    def dim(self) -> int:
        return len(self.columns)

    def points(self, Z: Array) -> Array:
        U = np.full((len(Z), len(self.inputs)), 0.5)
        U[:, self.columns] = np.clip(ndtr(Z), EDGE, 1 - EDGE)
        return self.inputs.from_unit(U)

    def of(self, X: Array) -> Array:
        """A point outside the support counts as at its edge."""
        U = self.inputs.to_unit(np.clip(X, *self.inputs.bounds.T))
        return ndtri(np.clip(U[:, self.columns], EDGE, 1 - EDGE))

    def holds(self, X: Array) -> Array:
        """Which points have the values of the fixed inputs."""
        is_held = np.isclose(X, self.inputs.bounds[:, 0], atol=0)[:, self.is_fixed]
        return np.asarray(is_held.all(axis=1))
