"""The most probable parameters of a structure, by damped Newton steps.

The average information, which stands for the Hessian, also says how much of each leave-one-out
residual the tuning has absorbed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import blas

from surrobench.arrays import Array
from surrobench.metrics import rms
from surrobench.models.auto.priors import Beliefs
from surrobench.models.auto.slopes import slopes
from surrobench.models.auto.structure import Runs, Structure
from surrobench.models.newton.damping import Damping
from surrobench.models.newton.descent import Quadratic, descend
from surrobench.models.newton.information import Information, average_information
from surrobench.predictors import gaussian_process as gp
from surrobench.predictors.gaussian_process import Process
from surrobench.predictors.link import unlink

MOST_STEPS = 30  # of one attempt; the search goes on only with its best candidate
STEPS_BEFORE_LEARNING = 2  # a start has all inputs alike, which is no evidence that they are
MOST_LEVERAGE = 0.8  # enlarges a residual fivefold; nearer 1, a first-order estimate blows up
FEW_SPARE, NONE_SPARE = 1 / 3, 1e-4  # shares of the rows that the tuning cannot follow
MORE_NOISE = 10  # crosses the decades that rounding can span in a few factorisations
JITTER = 1e-10  # on the diagonal, relative to it, so that rounding cannot spoil a factorisation


@dataclass(frozen=True)
class Tuned:
    structure: Structure
    runs: Runs
    process: Process
    cost: float  # −2 log evidence by Laplace's method, but for a constant
    residuals: Array  # leave-one-out, of the unlinked outputs, allowing for the tuning
    deviations: Array  # what the process expects of those residuals
    optimism: float  # the factor by which the residuals still understate new errors
    settled: bool = True  # whether the optimiser stopped of its own accord

    @property
    def error(self) -> float:
        return self.optimism * rms(self.residuals)


class Trial:
    """A structure conditioned on the runs. `names` are those of its free parameters."""

    def __init__(self, structure: Structure, runs: Runs, names: Sequence[str] = ()) -> None:
        self.structure, self.runs, self.names = structure, runs, names
        self.t, noise, self.unit = structure.observed(runs)
        self.process = _conditioned(structure, runs.U, self.t, noise)

    @cached_property
    def x(self) -> Array:
        return np.concatenate([self.structure[name] for name in self.names])

    @cached_property
    def derivatives(self) -> tuple[Array, Information]:
        """The deviance's gradient, and its average information."""
        process, W = self.process, np.ascontiguousarray(gp.deviance_slopes(self.process))
        found = slopes(self.structure, self.runs, W, process.weights, process.variance)
        pushes, gradient = (np.concatenate([found[n][i] for n in self.names]) for i in (0, 1))
        return gradient, average_information(process, self.t, pushes)


class Posterior:
    """−2 log posterior of a structure's parameters, under beliefs that it learns on the way."""

    def __init__(self, structure: Structure, runs: Runs, beliefs: Beliefs) -> None:
        self.structure, self.runs, self.beliefs, self.steps = structure, runs, beliefs, 0

    def at(self, x: Array) -> Trial:
        structure = self.structure.having(**self.beliefs.unpack(x))
        return Trial(structure, self.runs, self.beliefs.names)

    def cost(self, trial: Trial) -> float:
        return trial.process.deviance + self.beliefs.penalty(trial.x)

    def quadratic(self, trial: Trial) -> Quadratic:
        gradient, (information, _) = trial.derivatives
        x, beliefs = trial.x, self.beliefs
        if self.steps >= STEPS_BEFORE_LEARNING:
            beliefs.learn(x, information)
        self.steps += 1
        curvature = 2 * beliefs.precision
        return Quadratic(x, gradient + curvature @ (x - beliefs.mean), information + curvature)


def tune(
    structure: Structure, runs: Runs, steps: int = MOST_STEPS, fixed: tuple[str, ...] = ()
) -> Tuned:
    beliefs = Beliefs(structure.parameters, fixed)
    posterior = Posterior(structure, runs, beliefs)
    start = Trial(structure, runs, beliefs.names)
    best, taken = descend(posterior, start, Damping(beliefs.box), steps)
    _, (information, factor) = best.derivatives
    cost = posterior.cost(best) + beliefs.occam(information)
    absorbed = factor.T @ np.linalg.inv(_root(information + beliefs.precision))
    left_out = _leave_one_out(best, absorbed)
    return Tuned(best.structure, runs, best.process, cost, *left_out, settled=taken < steps)


def untuned(structure: Structure, runs: Runs) -> Tuned:
    """Conditioned on more runs than it was tuned on."""
    trial = Trial(structure, runs)
    left_out = _leave_one_out(trial, np.zeros((len(runs.v), 0)))
    return Tuned(structure, runs, trial.process, trial.process.deviance, *left_out)


def _conditioned(structure: Structure, U: Array, t: Array, noise: Array) -> Process:
    """Where rounding spoils the factorisation, more noise is assumed."""
    while np.isfinite(noise).all():
        C = structure.kernel(U)
        C.flat[:: len(t) + 1] += noise
        process = gp.condition(C, t, 0.0)
        if process is not None:
            return process
        noise = MORE_NOISE * noise
    raise ArithmeticError("the covariance is not finite")


def _root(matrix: Array) -> Array:
    return np.linalg.cholesky(matrix + np.diag(JITTER * matrix.diagonal()), upper=True)


def _leave_one_out(trial: Trial, absorbed: Array) -> tuple[Array, Array, float]:
    """eᵢ / (1 − hᵢ), hᵢ being the leverage of row i when the parameters count as coefficients.

    The columns of `absorbed` are the directions, in whitened outputs, that the tuning can follow.
    Where that is nearly all of them, the residuals are small by construction, hence the optimism.
    """
    process, unit = trial.process, trial.unit
    precision = gp.left_out_precision(process)
    followed = blas.dtrsm(1.0, process.factor.T, absorbed)
    leverage = (followed**2).sum(axis=1) / precision
    predicted = trial.t - process.weights / precision / (1 - np.minimum(leverage, MOST_LEVERAGE))
    optimism = FEW_SPARE / float(np.clip(1 - leverage.mean(), NONE_SPARE, FEW_SPARE))
    v, slope = unlink(unit * predicted, *trial.structure.link)
    return trial.runs.v - v, unit * slope * np.sqrt(process.variance / precision), optimism
