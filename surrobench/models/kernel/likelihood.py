"""Kriging's concentrated likelihood as a function of x = (log θ₁, ..., log θ_d, log nugget)."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from surrobench.arrays import Array
from surrobench.models.newton.descent import Quadratic
from surrobench.models.newton.information import average_information, whiten
from surrobench.predictors import gaussian_process as gp
from surrobench.predictors import kernels
from surrobench.predictors.kernels import compiled

CORRELATIONS = {"gaussian": kernels.gaussian, "spline": kernels.cubic_spline}
CURVE_TERMS = 6  # the degree of the curves sought in the residuals: up to five bends
CURVE_RIDGE = 1e-9  # an input with few levels has fewer independent curves than terms
NEARLY_ZERO = 1e-30


class Trial(NamedTuple):
    x: Array
    deviance: float  # infinite where the matrix cannot be factored
    correlation: Array
    process: gp.Process | None


class Likelihood:
    def __init__(self, kernel: str, U: Array, z: Array) -> None:
        self.kernel, self.U, self.z = kernel, U, z

    def at(self, x: Array) -> Trial:
        values = np.exp(x)
        R = CORRELATIONS[self.kernel](values[:-1], self.U)
        process = gp.condition(R.copy(), self.z, values[-1])
        return Trial(x, process.deviance if process else np.inf, R, process)

    def cost(self, trial: Trial) -> float:
        return trial.deviance

    def quadratic(self, trial: Trial) -> Quadratic:
        """The deviance's exact gradient, and the average information in place of its Hessian."""
        process, values, spline = trial.process, np.exp(trial.x), self.kernel == "spline"
        assert process is not None
        W, weights = gp.deviance_slopes(process), process.weights
        stretched = self.U * (values[:-1] if spline else np.sqrt(values[:-1]))
        gradient, v = np.zeros(len(values)), np.zeros((len(values), len(weights)))
        columns = np.ascontiguousarray(stretched.T)
        _contract(columns, spline, trial.correlation, W, weights, gradient, v)
        gradient[-1], v[-1] = values[-1] * W.trace(), values[-1] * weights
        return Quadratic(trial.x, gradient, average_information(process, self.z, v).matrix)

    def overlooked(self, trial: Trial) -> Array:
        """For each input, about how much the deviance would fall if the mean were a curve in it.

        This is a score test: under a fit that misses nothing it is χ² with CURVE_TERMS degrees.
        """
        process = trial.process
        assert process is not None
        n, d = self.U.shape
        curves = chebvander(2 * self.U.T - 1, CURVE_TERMS)[:, :, 1:].transpose(0, 2, 1)
        white = whiten(process, curves.reshape(-1, n)).reshape(d, CURVE_TERMS, n)
        gram = white @ white.transpose(0, 2, 1)
        gram += CURVE_RIDGE * gram.max(axis=(1, 2), keepdims=True) * np.eye(CURVE_TERMS)
        scores = curves @ process.weights
        solved = np.linalg.solve(gram, scores[:, :, None])[:, :, 0]
        return (scores * solved).sum(axis=1) / process.variance


@compiled
def _contract(
    columns: Array, spline: bool, R: Array, W: Array, weights: Array, gradient: Array, v: Array
) -> None:
    """Adds Σ W ∘ ∂ₖR to gradient[k] and ∂ₖR α to v[k], from the lower triangles of R and W."""
    for i in range(len(R)):
        own_weight = weights[i]
        for k in range(len(columns)):
            a, total, along_row = columns[k, i], 0.0, 0.0
            for j in range(i):
                x = a - columns[k, j]
                change = R[i, j] * (_spline_elasticity(abs(x)) if spline else -x * x)
                total += change * W[i, j]
                along_row += change * weights[j]
                v[k, j] += change * own_weight
            gradient[k] += 2 * total
            v[k, i] += along_row


@compiled
def _spline_elasticity(x: float) -> float:
    """ξ s′(ξ) / s(ξ). From 1 on it multiplies a correlation of 0, and need only be finite."""
    above = x * x * (90 * x - 30) if x < 0.2 else -3 * x
    below = 1 + x * x * (30 * x - 15) if x < 0.2 else max(1 - x, NEARLY_ZERO)
    return above / below
