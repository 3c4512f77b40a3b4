"""Fits one line or plane with one of the project's kernel models."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from surrobench.arrays import Array
from surrobench.metrics import rms
from surrobench.models.kernel.expansion import KernelModel
from surrobench.models.kernel.kriging import Kriging
from surrobench.models.kernel.lssvr import GaussianLSSVR
from surrobench.models.kernel.rbf import GaussianRBF
from surrobench.predictors.coordinates import Columns
from surrobench.predictors.expansion import Expansion
from surrobench.predictors.posterior import Posterior
from surrobench.predictors.scaling import Scaling
from surrobench.predictors.surface import Sum

FEWEST_POINTS_TO_TUNE = 6
FLAT_THETA = 0.2  # the fit is then close to the polynomial of least degree
NOISY_THETA = 2.0  # a flatter kernel would lose all curvature to the ridge
SHARPNESS = 0.3  # √θ times the gap between points
FEWEST_FOR_SHARP = 10  # points along one input
KERNEL_VARIANCE = 10  # over that of the values: a smooth kernel shows little of its range
ENDLESS_GAMMA = 1e16

UNSCALED = {
    d: Scaling(np.arange(d), np.full(d, np.nan), np.zeros(d), np.ones(d), 0.0, 1.0) for d in (1, 2)
}

# A learner makes a model with the kernel exp(−θr²), or with θ = None one that tunes itself. The
# ridge suits the noise that was measured, and is 0 without any.
Learner = Callable[[float | None, float], KernelModel]


def _kriging(theta: float | None, ridge: float) -> KernelModel:
    return Kriging(theta=theta, nugget=None if ridge and not theta else ridge)


def _rbf(theta: float | None, ridge: float) -> KernelModel:
    return GaussianRBF(epsilon=theta**0.5 if theta else None, smoothing=ridge)


def _lssvr(theta: float | None, ridge: float) -> KernelModel:
    if theta is None:
        return GaussianLSSVR()
    return GaussianLSSVR(width=theta**-0.5, gamma=1 / ridge if ridge else ENDLESS_GAMMA)


LEARNERS: dict[str, Learner] = {"kriging": _kriging, "rbf": _rbf, "lssvr": _lssvr}


@dataclass(frozen=True)
class Term:
    """offset + scale · expansion(u[inputs])"""

    inputs: list[int]
    expansion: Expansion
    scale: float
    offset: float = 0.0

    def at(self, places: Array) -> Array:
        return self.offset + self.scale * self.expansion.predict(places)


def sum_of(terms: list[Term]) -> Sum:
    def cut(term: Term) -> Sum:
        expansion = replace(term.expansion, coordinates=Columns(tuple(term.inputs)))
        return Sum(term.offset, (term.scale,), (expansion,))

    return Sum(0.0, (1.0,) * len(terms), tuple(map(cut, terms)))


def fit_term(
    learner: Learner, inputs: list[int], places: Array, values: Array, zeros: Array, noise: float
) -> Term:
    """Through `values` at `places`, and through 0 at `zeros`.

    Tuning errs towards spikes on a handful of points, and can take a fast wiggle for noise. So the
    tuned model competes, by leave-one-out, with a smooth one and a sharp one.
    """
    scale = rms(values)
    U, z = np.vstack([places, zeros]), np.append(values / scale, np.zeros(len(zeros)))
    ridge = (noise / scale) ** 2 / KERNEL_VARIANCE
    best = _fitted(learner(NOISY_THETA if noise else FLAT_THETA, ridge), U, z)
    if len(values) >= FEWEST_POINTS_TO_TUNE:
        across = len(U) ** (1 / len(inputs))
        thetas = [None, (SHARPNESS * across) ** 2] if across >= FEWEST_FOR_SHARP else [None]
        rivals = [_fitted(learner(theta, ridge), U, z) for theta in thetas]
        best = min(best, *rivals, key=lambda fit: rms(fit[0]._leave_one_out()))
    return Term(inputs, best[1], scale)


def _fitted(model: KernelModel, U: Array, z: Array) -> tuple[KernelModel, Expansion]:
    """`fit` without its checks and scaling, which take longer than so small a fit."""
    model.n_features_in_, model.scaling_ = U.shape[1], UNSCALED[U.shape[1]]
    model.chosen_ = {}
    surface = model._fit(U, z)
    expansion = surface.mean if isinstance(surface, Posterior) else surface
    assert isinstance(expansion, Expansion)
    return model, expansion
