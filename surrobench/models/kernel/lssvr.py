"""Least-squares support vector regression (Suykens and Vandewalle, 1999)."""

import math

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.metrics import rms
from surrobench.models.kernel.expansion import FEWEST_ROWS_TO_SMOOTH, KernelModel
from surrobench.models.kernel.line_search import best_scale, epsilon_range
from surrobench.models.kernel.system import RidgePath, largest_entry, least_ridge, solve
from surrobench.models.parameters import NONE, POSITIVE, SEED
from surrobench.predictors.expansion import Expansion, Kernel

MOST_ROWS_TO_SCAN = 64
GREATEST_RIDGE = 100  # over the kernel's largest entry
COARSE_RIDGES = 15
FINE_RIDGES = np.array([-0.6, -0.4, -0.2, 0.2, 0.4, 0.6])  # in steps of the coarse grid
LARGEST_ENTRY = 1e100


class LSSVR(KernelModel):
    """Solves [[0, 1ᵀ], [1, K + I/γ]] [b; α] = [0; z].

    γ and the kernel's one size minimise the leave-one-out error. The weights sum to zero, so
    K − 1 stands for K, which is more precise.
    """

    gamma: float | None
    size_name: str  # the constructor's keyword for the kernel's size

    def _kernel(self, size: float) -> Kernel:
        raise NotImplementedError

    def _size_range(self, U: Array) -> tuple[float, float, float]:
        """The least, first and greatest size to try."""
        raise NotImplementedError

    def _fit(self, U: Array, z: Array) -> Expansion:
        gammas: dict[float, float] = {}

        def error(size: float) -> float:
            K = self._kernel(size)(U)
            if self.gamma is not None:
                gammas[size] = self.gamma
                return rms(solve(K, z, 1 / self.gamma).residuals)
            gammas[size], least = _best_gamma(K, z)
            return least

        size = getattr(self, self.size_name)
        if size is None:
            size = best_scale(error, *self._size_range(U), len(U) <= MOST_ROWS_TO_SCAN)
            self.chosen_[self.size_name] = size
        elif self.gamma is None:
            error(size)
        kernel, gamma = self._kernel(float(size)), float(self.gamma or gammas[size])
        if self.gamma is None:
            self.chosen_["gamma"] = gamma
        weights, tail, self.residuals_, _ = solve(kernel(U), z, 1 / gamma)
        return Expansion(kernel, U, weights, float(tail[0]))


class GaussianLSSVR(LSSVR):
    """LSSVR with the kernel exp(−(r / width)²)."""

    size_name = "width"
    rules = {"width": POSITIVE | NONE, "gamma": POSITIVE | NONE, "random_state": SEED}

    def __init__(
        self,
        width: float | None = None,
        gamma: float | None = None,
        random_state: int | None = None,
    ) -> None:
        self.width = width
        self.gamma = gamma
        self.random_state = random_state

    def _kernel(self, size: float) -> Kernel:
        return Kernel("gaussian_less_one", size**-2.0)

    def _size_range(self, U: Array) -> tuple[float, float, float]:
        low, start, high = epsilon_range(U)
        return 1 / high, 1 / start, 1 / low


class SplineLSSVR(LSSVR):
    """LSSVR with the linear spline kernel, on inputs multiplied by `scale`."""

    size_name = "scale"
    rules = {"scale": POSITIVE | NONE, "gamma": POSITIVE | NONE, "random_state": SEED}

    def __init__(
        self,
        scale: float | None = None,
        gamma: float | None = None,
        random_state: int | None = None,
    ) -> None:
        self.scale = scale
        self.gamma = gamma
        self.random_state = random_state

    def check(self, rows: int, inputs: int) -> None:
        super().check(rows, inputs)
        if self.scale is not None and self.scale > _greatest_scale(inputs):
            raise InputError(
                f"scale {self.scale:g} overflows the spline kernel on {inputs} inputs; "
                f"keep it under {_greatest_scale(inputs):.2g}"
            )

    def _kernel(self, size: float) -> Kernel:
        return Kernel("linear_spline", size)

    def _size_range(self, U: Array) -> tuple[float, float, float]:
        return 0.01, 0.1, min(1.0, _greatest_scale(U.shape[1]))


def _greatest_scale(inputs: int) -> float:
    """Keeps (1 + s² + s³/3)^inputs, the kernel's largest entry, under LARGEST_ENTRY."""
    room = (LARGEST_ENTRY ** (1 / inputs) - 1) * 3 / 4
    return min(room ** (1 / 2), room ** (1 / 3))


def _best_gamma(K: Array, z: Array) -> tuple[float, float]:
    """The γ of least leave-one-out error, and that error."""
    largest = largest_entry(K)
    low, high = least_ridge(len(z), largest), GREATEST_RIDGE * largest
    if len(z) < FEWEST_ROWS_TO_SMOOTH:
        return 1 / low, rms(solve(K, z, low).residuals)
    path, step = RidgePath(K, z), (high / low) ** (1 / (COARSE_RIDGES - 1))
    coarse = low * step ** np.arange(COARSE_RIDGES)
    errors = path.errors(coarse)
    fine = np.clip(coarse[errors.argmin()] * step**FINE_RIDGES, low, high)
    ridges, errors = np.append(coarse, fine), np.append(errors, path.errors(fine))
    return 1 / float(ridges[errors.argmin()]), math.sqrt(errors.min())
