"""The models that fit one line or plane, and their settings while the points are few."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array
from surrobench.metrics import rms
from surrobench.models.kernel_model import KernelModel
from surrobench.models.kriging import Kriging
from surrobench.models.lssvr import GaussianLSSVR
from surrobench.models.rbf import GaussianRBF
from surrobench.models.scaling import Scaling

SMOOTH_THETA = 0.5
NOISY_THETA = 2.0
AMPLITUDE = 10
LEAST_RIDGE = 1e-12
UNSCALED = {d: Scaling(np.arange(d), np.full(d, np.nan), np.zeros(d), np.ones(d), 0, 1) for d in (1, 2)}
KN = 0
LN = 0


def _kriging(theta: float | None, ridge: float) -> KernelModel:
    return Kriging(theta=theta, nugget=ridge if theta or (ridge == LEAST_RIDGE and KN==0) or KN==1 else None)


def _rbf(theta: float | None, ridge: float) -> KernelModel:
    return GaussianRBF(epsilon=theta and theta**0.5, smoothing=ridge)


def _lssvr(theta: float | None, ridge: float) -> KernelModel:
    return GaussianLSSVR(width=theta and theta**-0.5, gamma=1 / ridge if theta or LN else None)


Learner = Callable[[float | None, float], KernelModel]
LEARNERS: dict[str, Learner] = {"kriging": _kriging, "rbf": _rbf, "lssvr": _lssvr}


@dataclass(frozen=True)
class Term:
    """offset + scale · model(u[inputs])"""

    inputs: list[int]
    model: KernelModel
    offset: float
    scale: float

    def at(self, places: Array) -> Array:
        return self.offset + self.scale * self.model._predict(places)


def fit_term(
    learner: Learner, inputs: list[int], places: Array, values: Array, noise: float, tune: bool
) -> Term:
    scale = rms(values)
    ridge = max((noise / scale) ** 2 / AMPLITUDE, LEAST_RIDGE)
    model = learner(None if tune else NOISY_THETA if noise else SMOOTH_THETA, ridge)
    model.chosen_, model.scaling_ = {}, UNSCALED[len(inputs)]
    model.n_features_in_ = len(inputs)
    model._fit(places, values / scale)
    return Term(inputs, model, 0.0, scale)
