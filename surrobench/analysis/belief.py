"""What is known of one output: the model's prediction, its error, and the noise of a new run.

The error has four parts:

    own       the model's `std`, enlarged if held-out rows show that it is too sure; or, for a model
              without one, the spread of the errors learnt from its refits
    beyond    what it predicts beyond the runs' outputs may be twice as much, or none
    outside   outside the runs' box, an error that grows to the outputs' whole range
    few       a fit to hardly more runs than a plane needs may be exact by chance
"""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import stdtrit

from surrobench.analysis.blackbox import evaluator
from surrobench.analysis.distances import coordinates
from surrobench.analysis.posterior import calibration
from surrobench.analysis.resampled import ResampledErrors
from surrobench.arrays import Array, range_of
from surrobench.models.protocols import HasCovariance, HasStd
from surrobench.runs import Runs
from surrobench.validation.cross_validation import CrossValidation, Predicts
from surrobench.validation.families import are_in_families

LEAST_FREEDOM, MOST_FREEDOM = 2, 8  # of Student's law; a wrong shape always gives heavy tails
DRAWS = 48  # of resampled errors, which tell their deviation to a tenth
NEAR_THE_BOX = 0.1  # of an input's range; a design's own rows fall so far short of its box
FEW_RUNS, FADING = 0.2, 0.6  # a share of the outputs' deviation, and its factor for each spare run
FAINT_NOISE = 1e-4  # of the outputs' range: a nugget that only steadies the arithmetic
KNOTS = 64  # the runs at which the noise is read
REMOTE_LENGTH = 0.5  # of each input's range, over which errors that are not the model's own persist


class Belief:
    """`model` takes coded arrays. `reach` is NaN if nothing tells its error."""

    def __init__(
        self,
        model: Predicts,
        runs: Runs | None,
        validation: CrossValidation | None = None,
        seed: int = 0,
    ) -> None:
        self.model, self.runs, self.predict = model, runs, evaluator(model)
        self.scale, self.resampled = 1.0, None
        if validation and validation.is_possible:
            if isinstance(model, HasCovariance):
                self.scale = calibration(validation)[0]
            if not isinstance(model, HasStd) or are_in_families(validation.runs):
                self.resampled = ResampledErrors(model, validation, DRAWS, seed)
        self.is_known = bool(runs and (isinstance(model, HasStd) or self.resampled))
        self.freedom = _freedom(runs) if runs else LEAST_FREEDOM
        student = stdtrit(min(self.freedom, MOST_FREEDOM), 0.975)
        self.reach = float(student) if self.is_known else np.nan

    def __call__(self, X: Array) -> tuple[Array, Array, Array]:
        """The prediction, the deviation of its error, and that of a new run's noise."""
        mean = self.predict(X)
        return mean, self.deviation(X, mean), self.noise(mean)

    @property
    def is_flat(self) -> bool:
        """Whether all runs gave the same value, and so show no trend."""
        return bool(self.runs and not np.ptp(self.runs.y))

    def deviation(self, X: Array, mean: Array) -> Array:
        own = self.model.std(X, False) if isinstance(self.model, HasStd) else 0
        return np.hypot(self.scale * own, self._further(X, mean))

    def noise(self, mean: Array) -> Array:
        """It varies with the prediction alone, so it is read off the runs, and costs nothing."""
        return np.interp(mean, *self._noise_at_runs)

    def covariance(self, X: Array) -> Array:
        """Of the errors at these points."""
        assert self.runs
        further, U = self._further(X, self.predict(X)), coordinates(self.runs, X) / REMOTE_LENGTH
        total = np.outer(further, further) * np.exp(-cdist(U, U, "sqeuclidean") / U.shape[1])
        if isinstance(self.model, HasCovariance):
            total += self.scale**2 * self.model.covariance(X, X)
        return total

    @cached_property
    def _noise_at_runs(self) -> tuple[Array, Array]:
        if not (self.runs and isinstance(self.model, HasStd)):
            return np.zeros(1), np.zeros(1)
        X = self.runs.X[self.runs.y.argsort()[np.linspace(0, len(self.runs) - 1, KNOTS, dtype=int)]]
        variances = self.model.std(X) ** 2 - self.model.std(X, False) ** 2
        variances[variances < (FAINT_NOISE * np.ptp(self.runs.y)) ** 2] = 0
        order = (mean := self.predict(X)).argsort()
        return mean[order], np.sqrt(variances[order])

    def _further(self, X: Array, mean: Array) -> Array:
        """The deviation of the errors that the model's `std` leaves out."""
        if not (self.runs and self.is_known):
            return np.zeros(len(X))
        y, (low, high) = self.runs.y, range_of(self.runs.X).T
        beyond = (mean - np.clip(mean, y.min(), y.max())) / self.reach
        excess = np.maximum(low - X, X - high) / np.where(high > low, high - low, np.inf)
        outside = np.ptp(y) * (np.maximum(excess - NEAR_THE_BOX, 0) ** 2).sum(axis=1)
        variance = beyond**2 + outside**2 + (FEW_RUNS * y.std() * FADING**self.freedom) ** 2
        if self.resampled:
            variance += (self.resampled(X[None])[0] ** 2).mean(axis=1)
        return np.sqrt(variance)


def _freedom(runs: Runs) -> int:
    """What a plane through the runs would leave."""
    varying = int((np.ptp(runs.X, axis=0) > 0).sum())
    return max(len(np.unique(runs.groups)) - varying - 1, LEAST_FREEDOM)


Beliefs = Mapping[str, Belief]  # by output
