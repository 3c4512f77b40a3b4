"""What the runs so far rule out: repeats, and the places where the solver fails."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from surrobench.analysis.distances import coordinates
from surrobench.arrays import Array
from surrobench.models.success import Failures
from surrobench.models.success.laplace import Mode, best_mode
from surrobench.runs import Runs

HOPELESS = 0.5  # of the best chance of success among the candidates
RISKY = 0.9  # likewise, to one that is wary


@dataclass(frozen=True)
class Record:
    """One that `is_wary` also keeps to the safe side of failures too few to prove a region."""

    runs: Runs
    seed: int
    left: float = np.inf  # the runs that may still be made
    pending: Array | None = None
    is_wary: bool = False

    @property
    def rng(self) -> Generator:
        """The same for the same number of runs."""
        return np.random.default_rng([self.seed, len(self.runs)])

    @property
    def failed(self) -> Array:
        """With the pending runs: near neither is a further run of use."""
        failed = self.runs.X[~self.succeeded]
        return failed if self.pending is None else np.vstack([failed, self.pending])

    def worth(self, X: Array) -> Array:
        """The chance that a run at each point succeeds; 0 if that is slim, or if it was run."""
        chance, is_new = self.chance(X), ~is_among(X, np.vstack([self.runs.X, self.failed]))
        least = (RISKY if self.is_wary else HOPELESS) * chance.max()
        return np.asarray(chance * (chance >= least) * is_new)

    def chance(self, X: Array) -> Array:
        if not self.failures:
            return np.ones(len(X))
        return self.failures.classifier.predict(X) * self.wariness(X)

    def wariness(self, X: Array) -> Array:
        """The chance by a power law of the inputs, over that of a usual good run; at most 1.

        The classifier sees few inputs, and so is too sure in the corners of a failing region.
        """
        if not (self.is_wary and self.failures and self.succeeded.any()):
            return np.ones(len(X))
        plane, usual = self._plane
        return np.minimum(plane.chance(self._logged(X)) / usual, 1)

    @cached_property
    def succeeded(self) -> Array:
        return np.asarray(np.all([self.runs.succeeded(x) for x in self.runs.outputs], axis=0))

    @cached_property
    def failures(self) -> Failures | None:
        return None if self.succeeded.all() else Failures.among(self.runs, self.succeeded)

    @cached_property
    def _plane(self) -> tuple[Mode, float]:
        plane = best_mode(U := self._logged(self.runs.X), self.succeeded)
        return plane, float(np.median(plane.chance(U[self.succeeded])))

    def _logged(self, X: Array) -> Array:
        """Centred coordinates, of the logarithm for each input that is positive in every run."""
        least = self.runs.X.min(axis=0)
        columns = np.setdiff1d(np.flatnonzero(least > 0), self.runs.inputs.categorical).astype(int)
        both = np.vstack([self.runs.X, X])
        both[:, columns] = np.log(np.maximum(both[:, columns], least[columns] / 10))
        U, count = coordinates(replace(self.runs, X=both[: len(self.runs)]), both), len(self.runs)
        return 2 * (U[count:] - U[:count].mean(axis=0)) / np.sqrt(X.shape[1])


def is_among(X: Array, others: Array) -> Array:
    known = set(map(tuple, others.tolist()))
    return np.array([tuple(point) in known for point in X.tolist()], dtype=bool)
