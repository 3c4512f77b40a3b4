"""Radial basis interpolants."""

from functools import partial

import numpy as np

from surrobench.arrays import Array
from surrobench.metrics import rms
from surrobench.models.kernel.expansion import KernelModel
from surrobench.models.kernel.line_search import best_scale, epsilon_range
from surrobench.models.kernel.system import Solution, solve
from surrobench.models.parameters import NONE, NOT_NEGATIVE, POSITIVE, SEED
from surrobench.predictors.expansion import Expansion, Kernel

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

    def _fit(self, U: Array, z: Array) -> Expansion:
        solutions: dict[float, Solution] = {}
        free = getattr(self, "twin_scatter_", 0.0)

        def error(epsilon: float) -> float:
            found = solve(_gaussian(epsilon)(U), z, self.smoothing)
            solutions[epsilon] = found
            # On a flat kernel the ridge that guards against rounding begins to smooth. Charging
            # for the misfit that it leaves keeps the model an interpolant. As much as merging
            # twins has already cost is free: outputs that disagree are not exact.
            misfit = (found.ridge - self.smoothing) * rms(found.weights)
            return rms(found.residuals) + MISFIT_PENALTY * max(misfit - free, 0.0)

        if self.epsilon is None:
            epsilon = best_scale(error, *epsilon_range(U), len(U) <= MOST_ROWS_TO_SCAN)
            self.chosen_["epsilon"] = epsilon
        else:
            epsilon = float(self.epsilon)
            error(epsilon)
        weights, tail, self.residuals_, _ = solutions[epsilon]
        return Expansion(_gaussian(epsilon), U, weights, float(tail[0]))


def _gaussian(epsilon: float) -> Kernel:
    return Kernel("gaussian_less_one", epsilon**2)


class ThinPlateRBF(KernelModel):
    """Σ αᵢ rᵢ² log rᵢ plus a plane, which is level in directions that the rows do not span."""

    rules = {"smoothing": NOT_NEGATIVE, "random_state": SEED}

    def __init__(self, smoothing: float = 0.0, random_state: int | None = None) -> None:
        self.smoothing = smoothing
        self.random_state = random_state

    def _fit(self, U: Array, z: Array) -> Expansion:
        surface, residuals = _thin_plate(U, z, self.smoothing)
        self.residuals_ = partial(thin_plate_residuals, U, z, self.smoothing, residuals)
        return surface


def _thin_plate(U: Array, z: Array, smoothing: float) -> tuple[Expansion, Array]:
    """The fit, and those of its leave-one-out residuals that have a closed form."""
    centre, kernel = U.mean(axis=0), Kernel("thin_plate")
    spanned, spreads, directions = np.linalg.svd(U - centre, full_matrices=False)
    rank = int((spreads > DEPENDENT * spreads[0]).sum())
    basis = np.column_stack([np.full(len(U), len(U) ** -0.5), spanned[:, :rank]])
    weights, tail, residuals, _ = solve(kernel(U), z, smoothing, basis)
    slopes = (tail @ spanned[:, :rank] / spreads[:rank]) @ directions[:rank]
    return Expansion(kernel, U, weights, float(tail.mean() - centre @ slopes), slopes), residuals


def thin_plate_residuals(U: Array, z: Array, smoothing: float, closed_form: Array) -> Array:
    """A row that alone spans a direction has no closed form, and is refitted."""
    residuals = closed_form.copy()
    for row in np.flatnonzero(np.isnan(residuals)):
        rest, _ = _thin_plate(np.delete(U, row, axis=0), np.delete(z, row), smoothing)
        residuals[row] = z[row] - rest.predict(U[[row]])[0]
    return residuals
