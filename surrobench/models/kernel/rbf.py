"""Radial basis interpolants."""

import numpy as np

from surrobench.arrays import Array
from surrobench.metrics import rms
from surrobench.models.kernel.expansion import KernelModel
from surrobench.models.kernel.line_search import best_scale, epsilon_range
from surrobench.models.kernel.system import Solution, solve
from surrobench.models.parameters import NONE, NOT_NEGATIVE, POSITIVE, SEED
from surrobench.predictors import kernels

MISFIT_PENALTY = 100
MOST_ROWS_TO_SCAN = 1000
DEPENDENT = 1e-7  # a direction in which the rows spread this much less than in the widest


class GaussianRBF(KernelModel):
    """Σ αᵢ exp(−(ε rᵢ)²) plus a constant; ε minimises the leave-one-out error."""

    rules = {"epsilon": POSITIVE | NONE, "smoothing": NOT_NEGATIVE, "random_state": SEED}

    def __init__(
        self, epsilon: float | None = None, smoothing: float = 0.0, random_state: int | None = None
    ) -> None:
        self.epsilon = epsilon
        self.smoothing = smoothing
        self.random_state = random_state

    def _fit(self, U: Array, z: Array) -> None:
        solutions: dict[float, Solution] = {}
        free = getattr(self, "twin_scatter_", 0.0)

        def error(epsilon: float) -> float:
            found = solve(kernels.gaussian(epsilon**2, U, less=1.0), z, self.smoothing)
            solutions[epsilon] = found
            # On a flat kernel the ridge that guards against rounding begins to smooth. Charging
            # for the misfit that it leaves keeps the model an interpolant. As much as merging
            # twins has already cost is free: outputs that disagree are not exact.
            misfit = (found.ridge - self.smoothing) * rms(found.weights)
            return rms(found.residuals) + MISFIT_PENALTY * max(misfit - free, 0.0)

        if self.epsilon is None:
            self.epsilon_ = best_scale(error, *epsilon_range(U), len(U) <= MOST_ROWS_TO_SCAN)
            self.chosen_["epsilon"] = self.epsilon_
        else:
            self.epsilon_ = float(self.epsilon)
            error(self.epsilon_)
        self.weights_, tail, self.residuals_, _ = solutions[self.epsilon_]
        self.points_, self.offset_ = U, float(tail[0])

    def _kernel(self, U: Array) -> Array:
        return kernels.gaussian(self.epsilon_**2, U, self.points_, less=1.0)

    def _leave_one_out(self) -> Array:
        return self.residuals_


class ThinPlateRBF(KernelModel):
    """Σ αᵢ rᵢ² log rᵢ plus a plane, which is level in directions that the rows do not span."""

    rules = {"smoothing": NOT_NEGATIVE, "random_state": SEED}

    def __init__(self, smoothing: float = 0.0, random_state: int | None = None) -> None:
        self.smoothing = smoothing
        self.random_state = random_state

    def _fit(self, U: Array, z: Array) -> None:
        centre = U.mean(axis=0)
        spanned, spreads, directions = np.linalg.svd(U - centre, full_matrices=False)
        rank = int((spreads > DEPENDENT * spreads[0]).sum())
        basis = np.column_stack([np.full(len(U), len(U) ** -0.5), spanned[:, :rank]])
        self.weights_, tail, self.residuals_, _ = solve(
            kernels.thin_plate(U), z, self.smoothing, basis
        )
        self.slopes_ = (tail @ spanned[:, :rank] / spreads[:rank]) @ directions[:rank]
        self.points_, self.outputs_ = U, z
        self.offset_ = float(tail.mean() - centre @ self.slopes_)

    def _kernel(self, U: Array) -> Array:
        return kernels.thin_plate(U, self.points_)

    def _predict(self, U: Array) -> Array:
        return super()._predict(U) + U @ self.slopes_

    def _leave_one_out(self) -> Array:
        """A row that alone spans a direction has no closed form, and is refitted."""
        residuals = self.residuals_.copy()
        for row in np.flatnonzero(np.isnan(residuals)):
            rest = ThinPlateRBF(self.smoothing)
            rest._fit(np.delete(self.points_, row, axis=0), np.delete(self.outputs_, row))
            residuals[row] = self.outputs_[row] - rest._predict(self.points_[[row]])[0]
        return residuals
