"""Steps to the least of the quadratic model within a box-shaped trust region."""

from collections.abc import Iterator

import numpy as np

from surrobench.arrays import Array
from surrobench.models.newton.descent import Box, Quadratic
from surrobench.predictors.kernels import compiled

TOLERANCE = 0.2  # of the deviance; 1 is one standard error in a parameter
FIRST_RADIUS, WIDEST_RADIUS = 1.5, 3.0  # in strides
POOR, GOOD = 0.25, 0.6  # shares of the promised gain, by which the model is judged
SHRINK, GROW = 0.4, 2  # the next radius, over a poor step's length or a good step's radius
LEAST_CURVATURE = 0.2  # Powell's share of the assumed one; it keeps the Hessian positive definite
FLAT_STEP, FLAT_PARAMETER = 1e-9, 1e-12  # curvatures too small to divide by
MOST_SWEEPS = 200  # ends the zigzag along a narrow valley; a step short of the least still gains
STILL = 1e-3  # a move in a logarithm that changes no fit


class TrustRegion:
    def __init__(self, box: Box) -> None:
        self.box, self.radius = box, FIRST_RADIUS
        self.last: tuple[Array, Array] | None = None  # a step, and the gradient before it

    def steps(self, model: Quadratic) -> Iterator[tuple[Array, float]]:
        if self.last is not None:
            step, gradient = self.last
            hessian = _match_secant(model.hessian, step, model.gradient - gradient)
            model = model._replace(hessian=hessian)
        while True:
            reach, step = self.radius * self.box.stride, np.zeros(len(model.x))
            down = np.maximum(self.box.low - model.x, -reach)
            up = np.minimum(self.box.high - model.x, reach)
            _minimise_quadratic(model.hessian, model.gradient.copy(), down, up, step)
            promised = model.gain(step)
            if not promised > TOLERANCE / 2:
                return
            self.last = step, model.gradient
            yield step, promised

    def adapt(self, step: Array, gain: float, promised: float) -> None:
        if not gain >= POOR * promised:
            self.radius = SHRINK * np.abs(step / self.box.stride).max()
        elif gain > GOOD * promised:
            self.radius = min(GROW * self.radius, WIDEST_RADIUS)

    def is_settled(self, gain: float, promised: float) -> bool:
        """A small gain from a large promise shows only that the region was too wide."""
        return gain < TOLERANCE and promised < 2 * TOLERANCE


def _match_secant(hessian: Array, step: Array, change: Array) -> Array:
    """One BFGS update, with Powell's damping, so that the last step's curvature is the real one."""
    expected = hessian @ step
    assumed, seen = step @ expected, step @ change
    if not assumed > FLAT_STEP:
        return hessian
    if seen < LEAST_CURVATURE * assumed:
        share = (1 - LEAST_CURVATURE) * assumed / (assumed - seen)
        change, seen = share * change + (1 - share) * expected, LEAST_CURVATURE * assumed
    return hessian + change[:, None] * (change / seen) - expected[:, None] * (expected / assumed)


@compiled
def _minimise_quadratic(hessian: Array, slope: Array, low: Array, high: Array, step: Array) -> None:
    """Moves `step` to the least of gᵀs + sᵀHs / 2 in a box, a coordinate at a time."""
    for _ in range(MOST_SWEEPS):
        moved = 0.0
        for k in range(len(step)):
            free = step[k] - slope[k] / max(hessian[k, k], FLAT_PARAMETER)
            change = min(max(free, low[k]), high[k]) - step[k]
            step[k] += change
            moved = max(moved, abs(change))
            for other in range(len(step)):
                slope[other] += hessian[k, other] * change
        if moved < STILL:
            break
