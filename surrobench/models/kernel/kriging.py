"""Ordinary Kriging."""

from functools import partial

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.models.kernel.expansion import KernelModel
from surrobench.models.kernel.likelihood import CORRELATIONS, Likelihood
from surrobench.models.kernel.likelihood_search import Search, least_nugget
from surrobench.models.offers import WithUncertainty
from surrobench.models.parameters import LIST, NONE, NOT_NEGATIVE, POSITIVE, SEED, one_of
from surrobench.predictors import gaussian_process as gp
from surrobench.predictors.expansion import Expansion, Kernel
from surrobench.predictors.posterior import Posterior, Prior

FORMULAS = {"gaussian": "gaussian", "spline": "cubic_spline"}


class Kriging(KernelModel, WithUncertainty):
    """A Gaussian process with a constant mean; θ and the nugget maximise the likelihood.

    `theta` is one number for all inputs, or one for each, on the unit cube. `nugget` is the
    variance of the noise over that of the process.
    """

    rules = {
        "kernel": one_of(*CORRELATIONS),
        "theta": POSITIVE | LIST | NONE,
        "nugget": NOT_NEGATIVE | NONE,
        "random_state": SEED,
    }

    def __init__(
        self,
        kernel: str = "gaussian",
        theta: float | list[float] | None = None,
        nugget: float | None = None,
        random_state: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.theta = theta
        self.nugget = nugget
        self.random_state = random_state

    def check(self, rows: int, inputs: int) -> None:
        super().check(rows, inputs)
        if self.theta is None:
            return
        theta = np.asarray(self.theta, dtype=object)
        numbers = all(NOT_NEGATIVE.allows(value) for value in theta.flat)
        if not (numbers and theta.ndim <= 1 and theta.any()):
            raise InputError(f"theta must hold numbers from 0 to 1e30, not all 0: {self.theta}")

    def _fit(self, U: Array, z: Array) -> Posterior:
        theta, nugget, process = self._given_theta(U.shape[1]), self.nugget, None
        if theta is None or nugget is None:
            best = Search(Likelihood(self.kernel, U, z), theta, nugget).best()
            values = np.exp(best.x)
            theta, nugget, process = values[:-1], float(values[-1]), best.process
        nugget = max(nugget, least_nugget(len(z)))
        while process is None:
            process = gp.condition(CORRELATIONS[self.kernel](theta, U), z, nugget)
            nugget *= 1 if process else 10
        if self.theta is None:
            self.chosen_["theta"] = self._per_input(theta).tolist()
        if self.nugget is None:
            self.chosen_["nugget"] = nugget
        self.residuals_ = partial(gp.leave_one_out, process)
        kernel, signal = Kernel(FORMULAS[self.kernel], theta), process.variance
        mean = Expansion(kernel, U, process.weights, process.mean)
        factor, white_ones = process.factor, process.white_ones
        return Posterior(mean, Prior(kernel), U, factor, white_ones, signal, signal * nugget)

    def _given_theta(self, columns: int) -> Array | None:
        if self.theta is None:
            return None
        theta = np.array(self.theta, dtype=float).ravel()
        if len(theta) in (1, columns):
            return theta * np.ones(columns)
        if len(theta) == self.n_features_in_:
            return theta[self.scaling_.source]
        raise InputError(
            f"theta has {len(theta)} values; give one, or one for each of the "
            f"{self.n_features_in_} inputs"
        )

    def _per_input(self, theta: Array) -> Array:
        """With 0 for inputs that were set aside. A categorical input keeps a value a level."""
        if not np.isnan(self.scaling_.level).all():
            return theta
        return np.bincount(self.scaling_.source, theta, minlength=self.n_features_in_)
