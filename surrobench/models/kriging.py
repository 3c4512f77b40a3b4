"""Ordinary Kriging."""

from numbers import Real

import numpy as np
from scipy.optimize import minimize
from sklearn.utils._param_validation import Interval, StrOptions

from surrobench.arrays import Array
from surrobench.models import gaussian_process as gp
from surrobench.models import kernels
from surrobench.models.kernel_model import KernelModel

KERNELS = {
    "gaussian": (kernels.gaussian, kernels.gaussian_gradient),
    "spline": (kernels.cubic_spline, kernels.cubic_spline_gradient),
}


class Kriging(KernelModel):
    """A Gaussian process with a constant mean; θ and the nugget maximise the likelihood."""

    _parameter_constraints = {
        "kernel": [StrOptions(set(KERNELS))],
        "theta": [Interval(Real, 0, None, closed="neither"), "array-like", None],
        "nugget": [Interval(Real, 0, None, closed="left"), None],
        "random_state": ["random_state"],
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

    def _fit(self, U: Array, z: Array) -> None:
        correlation, gradient = KERNELS[self.kernel]
        d = U.shape[1]

        def objective(x: Array) -> tuple[float, Array]:
            theta, nugget = np.exp(x[:-1]), np.exp(x[-1])
            R = correlation(theta, U)
            process = gp.condition(R.copy(), z, nugget)
            assert process
            W = gp.deviance_slopes(process)
            slopes = np.append(2 * gradient(theta, U, W * R), nugget * W.trace())
            return process.deviance / len(z), slopes / len(z)

        bounds = np.log([(1e-6, 1e3)] * d + [(1e-11, 10)])
        if self.theta is not None:
            bounds[:-1] = np.log(np.ones(d) * self.theta)[:, None]
        if self.nugget is not None:
            bounds[-1] = np.log(max(self.nugget, 1e-11))
        start = np.clip(np.log([0.5 / d] * d + [1e-3]), *bounds.T)
        found = minimize(objective, start, jac=True, bounds=bounds, tol=1e-4, method="L-BFGS-B")
        self.theta_, self.nugget_ = np.exp(found.x[:-1]), float(np.exp(found.x[-1]))
        self.chosen_ = {"theta": self.theta_.tolist(), "nugget": self.nugget_}
        process = gp.condition(correlation(self.theta_, U), z, self.nugget_)
        assert process
        self.process_ = process
        self.points_, self.weights_, self.offset_ = U, process.weights, process.mean

    def _kernel(self, U: Array) -> Array:
        return KERNELS[self.kernel][0](self.theta_, U, self.points_)

    def _std(self, U: Array) -> Array:
        return np.sqrt(self._from_kernel(U, lambda r: gp.error_variance(self.process_, r)))

    def _covariance(self, A: Array, B: Array) -> Array:
        between = KERNELS[self.kernel][0](self.theta_, A, B)
        return gp.error_covariance(self.process_, self._kernel(A), self._kernel(B), between)

    def _leave_one_out(self) -> Array:
        return gp.leave_one_out(self.process_)
