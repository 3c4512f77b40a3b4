"""Damped Newton steps, after Levenberg and Marquardt: (H + damping · diag(brake)) s = −g.

    brake = |g| / stride + FLAT_BRAKE / stride² + CURVED_BRAKE · diag(H)

The first term lets no parameter, alone, move further than stride / damping.
"""

from collections.abc import Iterator

import numpy as np

from surrobench.arrays import Array
from surrobench.models.newton.descent import Box, Quadratic

FLAT_BRAKE = 0.2  # keeps a parameter with no slope or curvature from being dragged by the others
CURVED_BRAKE = 0.04  # keeps parameters that nearly cancel from running far in opposite senses
LONGEST_STEP = 2  # in strides, since light damping brakes next to nothing
HELD = 1e12  # a curvature that pins a parameter to the bound that it presses on

FULL_DAMPING = 1.0  # at the start and after a failure, when the model has earned no trust
LEAST_DAMPING = 0.02  # nearly Newton's own step, yet a few failures from caution
GOOD = 0.5  # the share of its promise that a step must gain for the damping to ease
AFTER_GOOD, AFTER_POOR, AFTER_FAILURE = 0.3, 1.5, 6  # factors on the damping
TRIES = 4  # from one point, each halved once more; after that the descent gives up
SETTLED = 0.3  # a gain in deviance that is not worth another step


class Damping:
    def __init__(self, box: Box) -> None:
        self.box, self.damping = box, FULL_DAMPING

    def steps(self, model: Quadratic) -> Iterator[tuple[Array, float]]:
        (x, gradient, hessian), (low, high, stride) = model, self.box
        held = ((x <= low) & (gradient > 0)) | ((x >= high) & (gradient < 0))
        gradient, hessian = np.where(held, 0, gradient), hessian + np.diag(HELD * held)
        brake = np.abs(gradient) / stride + FLAT_BRAKE / stride**2
        brake += CURVED_BRAKE * hessian.diagonal()
        for failures in range(TRIES):
            step = np.linalg.solve(hessian + np.diag(self.damping * brake), -gradient)
            step /= max(1, np.abs(step / stride).max() / LONGEST_STEP) * 2**failures
            yield step, Quadratic(x, gradient, hessian).gain(step)

    def adapt(self, step: Array, gain: float, promised: float) -> None:
        if gain > 0:
            factor = AFTER_GOOD if gain > GOOD * promised else AFTER_POOR
            self.damping = max(factor * self.damping, LEAST_DAMPING)
        else:
            self.damping = max(AFTER_FAILURE * self.damping, FULL_DAMPING)

    def is_settled(self, gain: float, promised: float) -> bool:
        return gain < SETTLED
