"""The search for Kriging's θ and nugget: Newton steps from the best of a few starts."""

import numpy as np

from surrobench.arrays import Array
from surrobench.models.kernel.expansion import FEWEST_ROWS_TO_SMOOTH, sharpest
from surrobench.models.kernel.likelihood import Likelihood, Trial
from surrobench.models.kernel.system import ROUNDING
from surrobench.models.newton.descent import Box, descend
from surrobench.models.newton.trust_region import FIRST_RADIUS, TrustRegion

# Roughness is θ as the Gaussian correlation has it. Starts pair a nugget with the roughness over
# the mean squared distance between rows.
STARTS = ((1.0, 1e-2), (0.1, 1e-4), (0.01, 1e-8), (4.0, 1e-2))
ROUGH_STARTS = (12.0, 36.0, 108.0, 324.0, 972.0)  # on from the roughest, threefold each
LEAST_ROUGHNESS = 1e-9  # as good as inert
GREATEST_NUGGET = 10.0  # as good as pure noise
SPLINE_ROUGHNESS = 12  # the spline correlation is closest to exp(−12 (θΔ)²)
LEAST_THETA = 1e-100  # stands for a given 0, which has no logarithm
LEAST_GAP = 1e-9  # closer values of an input are one level

RESTARTS = 3  # each costs as much as the first descent
SIGNIFICANT = 18.0  # of `Likelihood.overlooked`; chance reaches it once in 160
RESTART_ROUGHNESS, RESTART_NUGGET = 3.0, 1e-4  # room for a bend or two, and for a misfit of 1%
RESTART_GAIN = 1  # in deviance; less is the same optimum, found again

MOST_STEPS = 60  # a safeguard: the tolerance usually ends a descent long before
NUGGET_STRIDE = 2.5  # over that of log roughness: the nugget has many more decades to cross


def least_nugget(rows: int) -> float:
    """Below this, rounding decides the likelihood."""
    return ROUNDING * rows


class Search:
    """Maximises the likelihood over whichever of θ and the nugget is None."""

    def __init__(self, likelihood: Likelihood, theta: Array | None, nugget: float | None) -> None:
        n, d = likelihood.U.shape
        self.likelihood, self.spline = likelihood, likelihood.kernel == "spline"
        # The spline's θ goes as the root of the roughness.
        stride = np.append(np.full(d, 0.5 if self.spline else 1.0), NUGGET_STRIDE)
        low = self._point(np.full(d, LEAST_ROUGHNESS), least_nugget(n))
        high = self._point(sharpest(n) / _usual_gaps(likelihood.U) ** 2, GREATEST_NUGGET)
        if theta is not None:
            low[:-1] = high[:-1] = np.log(np.maximum(theta, LEAST_THETA))
        if nugget is not None or n < FEWEST_ROWS_TO_SMOOTH:
            low[-1] = high[-1] = np.log(max(nugget or 0, least_nugget(n)))
        self.box = Box(low, high, stride)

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
            found = best if start is None else self._descend(start)
            if found.deviance > best.deviance - RESTART_GAIN:
                break
            best = found
        return best

    def _point(self, roughness: Array, nugget: float) -> Array:
        theta = np.sqrt(roughness / SPLINE_ROUGHNESS) if self.spline else roughness
        return np.log(np.append(theta, nugget))

    def _at(self, x: Array) -> Trial:
        return self.likelihood.at(self.box.clip(x))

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
        x[k], x[-1] = max(x[k] + FIRST_RADIUS * self.box.stride[k], rough), max(x[-1], noisy)
        start = self._at(x)
        return start if start.deviance < trial.deviance + gains[k] else None

    def _descend(self, trial: Trial) -> Trial:
        return descend(self.likelihood, trial, TrustRegion(self.box), MOST_STEPS)[0]


def _usual_gaps(U: Array) -> Array:
    """The median gap between the distinct values of each input."""
    gaps = np.sort(np.diff(np.sort(U, axis=0), axis=0), axis=0)
    repeats = (gaps < LEAST_GAP).sum(axis=0)
    return np.maximum(gaps[(repeats + len(gaps) - 1) // 2, np.arange(U.shape[1])], LEAST_GAP)
