"""The most probable parameters of a structure, by damped Newton steps.

The Hessian is the average information of Gilmour, Thompson and Cullis (1995), Vᵀ C⁻¹ V / σ² with
columns Vₚ = ∂ₚC α. It costs little more than the gradient, and also says how much of each
leave-one-out residual the tuning has absorbed.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack

from surrobench.arrays import Array
from surrobench.models.auto.priors import Beliefs
from surrobench.models.auto.slopes import slopes
from surrobench.models.auto.structure import Runs, Structure
from surrobench.models.auto.warps import unlink
from surrobench.predictors.gaussian_process import TINY, Process, condition, deviance_slopes

SETTLED = 0.3  # a gain in deviance that is not worth another step
RETRIES = 4
MOST_LEVERAGE = 0.8


@dataclass(frozen=True)
class Tuned:
    structure: Structure
    runs: Runs
    process: Process
    cost: float  # −2 log evidence by Laplace's method, but for a constant
    residuals: Array  # leave-one-out, of the unlinked outputs, allowing for the tuning
    deviations: Array  # what the process expects of those residuals
    settled: bool = True  # whether the optimiser stopped of its own accord
    optimism: float = 1.0  # the factor by which the residuals still understate new errors


def conditioned(structure: Structure, runs: Runs) -> Process:
    """Where rounding spoils the factorisation, more noise is assumed."""
    t, noise, _ = structure.observed(runs)
    while np.isfinite(noise).all():
        C = structure.kernel(runs.U)
        C.flat[:: len(t) + 1] += noise
        process = condition(C, t, 0.0)
        if process is not None:
            return process
        noise = 10 * noise
    raise ArithmeticError("the covariance is not finite")


def tune(structure: Structure, runs: Runs, steps: int = 30, fixed: tuple[str, ...] = ()) -> Tuned:
    beliefs = Beliefs(structure.parameters, fixed)
    x = beliefs.pack(structure.parameters)
    process, damping, gain = conditioned(structure, runs), 1.0, np.inf
    for step in range(steps + 1):
        gradient, white = derivatives(structure, process, runs, beliefs.names)
        information = white.T @ white
        if step == steps or gain < SETTLED:
            break
        if step > 1:
            beliefs.learn(x, information)
        before = process.deviance + beliefs.penalty(x)
        gradient += 2 * beliefs.precision @ (x - beliefs.mean)
        held = ((x <= beliefs.low) & (gradient > 0)) | ((x >= beliefs.high) & (gradient < 0))
        gradient[held] = 0
        hessian = information + 2 * beliefs.precision + np.diag(1e12 * held)
        for retry in range(RETRIES):
            move = _damped_step(gradient, hessian, damping, beliefs.stride) / 2**retry
            moved = np.clip(x + move, beliefs.low, beliefs.high)
            trial = structure.having(**beliefs.unpack(moved))
            outcome = conditioned(trial, runs)
            gain = before - outcome.deviance - beliefs.penalty(moved)
            if gain > 0:
                expected = -gradient @ move - move @ hessian @ move / 2
                damping = max(damping * (0.3 if gain > expected / 2 else 1.5), 0.02)
                x, structure, process = moved, trial, outcome
                break
            damping = max(6 * damping, 1)
        else:
            break
    cost = process.deviance + beliefs.penalty(x) + beliefs.occam(information)
    white = white @ np.linalg.inv(_root(information + beliefs.precision))
    left_out = _leave_one_out(structure, process, runs, white)
    return Tuned(structure, runs, process, cost, *left_out, settled=step < steps)


def untuned(structure: Structure, runs: Runs) -> Tuned:
    """Conditioned on more runs than it was tuned on."""
    process, nothing = conditioned(structure, runs), np.zeros((len(runs.v), 0))
    left_out = _leave_one_out(structure, process, runs, nothing)
    return Tuned(structure, runs, process, process.deviance, *left_out)


def derivatives(
    structure: Structure, process: Process, runs: Runs, names: list[str]
) -> tuple[Array, Array]:
    """The deviance's gradient, and L⁻¹ V / σ less what the mean and the variance account for."""
    W = np.ascontiguousarray(deviance_slopes(process))
    found = slopes(structure, runs, W, process.weights, process.variance)
    pushes, gradient = (np.concatenate([found[name][i] for name in names]) for i in (0, 1))
    white = blas.dtrsm(1.0, process.factor.T, pushes.T, trans_a=1) / np.sqrt(process.variance)
    for known in (process.white_ones, process.factor.T @ process.weights):
        white -= np.outer(known, known @ white / max(known @ known, TINY))
    return gradient, white


def _root(matrix: Array) -> Array:
    return np.linalg.cholesky(matrix + np.diag(1e-10 * matrix.diagonal()), upper=True)


def _damped_step(gradient: Array, hessian: Array, damping: float, stride: Array) -> Array:
    """Each parameter is braked so that, alone, it would move no further than stride / damping."""
    brake = np.abs(gradient) / stride + 0.2 / stride**2 + 0.04 * hessian.diagonal()
    move = np.linalg.solve(hessian + np.diag(damping * brake), -gradient)
    return move / max(1, np.abs(move / stride).max() / 2)


def _leave_one_out(
    structure: Structure, process: Process, runs: Runs, tuned: Array
) -> tuple[Array, Array]:
    """eᵢ / (1 − hᵢ), hᵢ being the leverage of row i when the parameters count as coefficients."""
    root, _ = lapack.dtrtri(process.factor.T)
    ones = process.white_ones
    precision = np.maximum((root**2).sum(axis=1) - (root @ ones) ** 2 / (ones @ ones), TINY)
    leverage = np.minimum(((root @ tuned) ** 2).sum(axis=1) / precision, MOST_LEVERAGE)
    t, _, unit = structure.observed(runs)
    v, slope = unlink(unit * (t - process.weights / precision / (1 - leverage)), *structure.link)
    return runs.v - v, unit * slope * np.sqrt(process.variance / precision)
