"""The search for Kriging's θ and nugget: Newton steps from the best of a few starts."""

import numpy as np

from surrobench.arrays import Array
from surrobench.models.kernel.expansion import FEWEST_ROWS_TO_SMOOTH, sharpest
from surrobench.models.kernel.likelihood import Likelihood, Trial
from surrobench.models.kernel.system import ROUNDING
from surrobench.predictors.kernels import compiled

# Roughness is θ as the Gaussian correlation has it. Starts pair a nugget with the roughness over
# the mean squared distance between rows.
STARTS = ((1.0, 1e-2), (0.1, 1e-4), (0.01, 1e-8), (4.0, 1e-2))
ROUGH_STARTS = (12.0, 36.0, 108.0, 324.0, 972.0)
LEAST_ROUGHNESS = 1e-9
GREATEST_NUGGET = 10.0

RESTARTS = 3
SIGNIFICANT = 18.0  # of `Likelihood.overlooked`; chance reaches it once in 160
RESTART_ROUGHNESS, RESTART_NUGGET = 3.0, 1e-4

MOST_STEPS = 60
TOLERANCE = 0.2  # of the deviance; 1 is one standard error in a parameter
FIRST_RADIUS, WIDEST_RADIUS = 1.5, 3.0  # in log roughness
NUGGET_STRIDE = 2.5


def least_nugget(rows: int) -> float:
    """Below this, rounding decides the likelihood."""
    return ROUNDING * rows


class Search:
    """Maximises the likelihood over whichever of θ and the nugget is None."""

    def __init__(self, likelihood: Likelihood, theta: Array | None, nugget: float | None) -> None:
        n, d = likelihood.U.shape
        self.likelihood, self.spline = likelihood, likelihood.kernel == "spline"
        self.strides = np.append(np.full(d, 0.5 if self.spline else 1.0), NUGGET_STRIDE)
        most = sharpest(n) / _usual_gaps(likelihood.U) ** 2
        self.low = self._point(np.full(d, LEAST_ROUGHNESS), least_nugget(n))
        self.high = self._point(most, GREATEST_NUGGET)
        if theta is not None:
            self.low[:-1] = self.high[:-1] = np.log(np.maximum(theta, 1e-100))
        if nugget is not None or n < FEWEST_ROWS_TO_SMOOTH:
            self.low[-1] = self.high[-1] = np.log(max(nugget or 0, least_nugget(n)))

    def best(self) -> Trial:
        n, d = self.likelihood.U.shape
        spread = 2 * self.likelihood.U.var(axis=0).sum()
        # Dense rows can resolve wiggles that every smooth start would put down to noise.
        resolved = [(a, RESTART_NUGGET) for a in ROUGH_STARTS if a / spread < n ** (2 / d)]
        starts = [*STARTS, *resolved]
        points = (self._point(np.full(d, a / spread), nugget) for a, nugget in starts)
        best = min(map(self._at, points), key=lambda trial: trial.deviance)
        if best.process is None:
            return best
        best = self._descend(best)
        for _ in range(RESTARTS):
            start = self._restart(best)
            if start is None or (found := self._descend(start)).deviance > best.deviance - 1:
                break
            best = found
        return best

    def _point(self, roughness: Array, nugget: float) -> Array:
        """The spline correlation is closest to exp(−12 (θΔ)²)."""
        return np.log(np.append(np.sqrt(roughness / 12) if self.spline else roughness, nugget))

    def _at(self, x: Array) -> Trial:
        return self.likelihood.at(np.minimum(np.maximum(x, self.low), self.high))

    def _restart(self, trial: Trial) -> Trial | None:
        """A start that is rough in an input whose effect the fit has overlooked, if there is one.

        That is the usual false optimum: a wiggle is put down to noise, or to other inputs, and
        no small change of θ would reveal it.
        """
        gains = self.likelihood.overlooked(trial)
        k = int(gains.argmax())
        if not gains[k] > SIGNIFICANT:
            return None
        x, (rough, noisy) = trial.x.copy(), self._point(np.array(RESTART_ROUGHNESS), RESTART_NUGGET)
        x[k], x[-1] = max(x[k] + FIRST_RADIUS * self.strides[k], rough), max(x[-1], noisy)
        start = self._at(x)
        return start if start.deviance < trial.deviance + gains[k] else None

    def _descend(self, trial: Trial) -> Trial:
        """Newton's method in a box-shaped trust region."""
        radius, last_step, last_gradient = FIRST_RADIUS, None, None
        for _ in range(MOST_STEPS):
            gradient, hessian = self.likelihood.derivatives(trial)
            if last_step is not None:
                hessian = _match_secant(hessian, last_step, gradient - last_gradient)
            gain = 0.0
            while not gain > 0:
                reach, step = radius * self.strides, np.zeros(len(gradient))
                down = np.maximum(self.low - trial.x, -reach)
                up = np.minimum(self.high - trial.x, reach)
                _minimise_quadratic(hessian, gradient.copy(), down, up, step)
                promised = -step @ (gradient + 0.5 * hessian @ step)
                if not promised > TOLERANCE / 2:
                    return trial
                found = self._at(trial.x + step)
                gain = trial.deviance - found.deviance
                if gain < 0.25 * promised:
                    radius = 0.4 * np.abs(step / self.strides).max()
                elif gain > 0.6 * promised:
                    radius = min(2 * radius, WIDEST_RADIUS)
            trial, last_step, last_gradient = found, step, gradient
            if gain < TOLERANCE and promised < 2 * TOLERANCE:
                break
        return trial


def _usual_gaps(U: Array) -> Array:
    """The median gap between the distinct values of each input."""
    gaps = np.sort(np.diff(np.sort(U, axis=0), axis=0), axis=0)
    repeats = (gaps < 1e-9).sum(axis=0)
    return np.maximum(gaps[(repeats + len(gaps) - 1) // 2, np.arange(U.shape[1])], 1e-9)


def _match_secant(hessian: Array, step: Array, change: Array) -> Array:
    """One BFGS update, with Powell's damping, so that the last step's curvature is the real one."""
    expected = hessian @ step
    assumed, seen = step @ expected, step @ change
    if not assumed > 1e-9:
        return hessian
    if seen < 0.2 * assumed:
        share = 0.8 * assumed / (assumed - seen)
        change, seen = share * change + (1 - share) * expected, 0.2 * assumed
    return hessian + change[:, None] * (change / seen) - expected[:, None] * (expected / assumed)


@compiled
def _minimise_quadratic(hessian: Array, slope: Array, low: Array, high: Array, step: Array) -> None:
    """Moves `step` to the least of gᵀs + sᵀHs / 2 in a box, a coordinate at a time."""
    for _ in range(200):
        moved = 0.0
        for k in range(len(step)):
            free = step[k] - slope[k] / max(hessian[k, k], 1e-12)
            change = min(max(free, low[k]), high[k]) - step[k]
            step[k] += change
            moved = max(moved, abs(change))
            for other in range(len(step)):
                slope[other] += hessian[k, other] * change
        if moved < 1e-3:
            break
