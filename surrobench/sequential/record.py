"""What the runs so far rule out: repeats, and the places where the solver fails."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator
from sklearn.linear_model import LogisticRegression

from surrobench.analysis.distances import coordinates
from surrobench.arrays import Array
from surrobench.models.success import Failures
from surrobench.runs import Runs

HOPELESS = 0.5  # of the best chance of success among the candidates
RISKY = 0.9  # likewise
CAUTION = 4  # a power of the chance: one of 0.8 then counts half as much as one of 0.95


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
        chance = self.chance(X)
        return chance * (chance >= HOPELESS * chance.max()) * ~is_among(X, self.runs.X)

    def chance(self, X: Array) -> Array:
        return self.failures.classifier.predict(X) if self.failures else np.ones(len(X))

    def safe_worth(self, X: Array) -> Array:
        """As `worth`, for a question that does as well without runs that are at all risky."""
        worth = self.worth(X)
        worth *= worth >= RISKY * worth.max()
        if not (self.failures and self.succeeded.any()):
            return worth
        # Failures that are too few to prove a region, or to show its corners, still hint at a side.
        tried, asked = (2 * coordinates(self.runs, points) for points in (self.runs.X, X))
        hint = LogisticRegression().fit(tried, self.succeeded).predict_proba(asked)[:, 1]
        return np.asarray(worth * hint**CAUTION)

    @cached_property
    def succeeded(self) -> Array:
        return np.asarray(np.all([self.runs.succeeded(x) for x in self.runs.outputs], axis=0))

    @cached_property
    def failures(self) -> Failures | None:
        return None if self.succeeded.all() else Failures.among(self.runs, self.succeeded)


def is_among(X: Array, others: Array) -> Array:
    known = set(map(tuple, others.tolist()))
    return np.array([tuple(point) in known for point in X.tolist()], dtype=bool)
