"""What the runs so far rule out: repeats, and the places where the solver fails."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from surrobench.arrays import Array
from surrobench.models.success import Failures
from surrobench.runs import Runs

HOPELESS = 0.5  # of the best chance of success among the candidates


@dataclass(frozen=True)
class Record:
    runs: Runs
    seed: int
    left: float = np.inf  # the runs that may still be made

    @property
    def rng(self) -> Generator:
        """The same for the same number of runs."""
        return np.random.default_rng([self.seed, len(self.runs)])

    @property
    def failed(self) -> Array:
        return self.runs.X[~self.succeeded]

    def worth(self, X: Array) -> Array:
        """The chance that a run at each point succeeds; 0 if that is slim, or if it was run."""
        chance = self.failures.classifier.predict(X) if self.failures else np.ones(len(X))
        return chance * (chance >= HOPELESS * chance.max()) * ~is_among(X, self.runs.X)

    @cached_property
    def succeeded(self) -> Array:
        return np.asarray(np.all([self.runs.succeeded(x) for x in self.runs.outputs], axis=0))

    @cached_property
    def failures(self) -> Failures | None:
        return None if self.succeeded.all() else Failures.among(self.runs, self.succeeded)


def is_among(X: Array, others: Array) -> Array:
    known = set(map(tuple, others.tolist()))
    return np.array([tuple(point) in known for point in X.tolist()], dtype=bool)
