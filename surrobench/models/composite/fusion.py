"""Fine runs, helped by coarse ones as far as held-out fine runs show that they help."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.limits import FEWEST_ROWS
from surrobench.metrics import rms, spread
from surrobench.models.composite.discrepancy import PROBED_ROWS, fit_discrepancy
from surrobench.models.composite.parts import Learn, Learner, Part
from surrobench.predictors.fusion import AtFineLevel, Blend, Corrected, at_level
from surrobench.runs import Runs
from surrobench.validation.twins import on_unit_cube

SHARPNESS = 4  # Shares go as the error to minus this power,
LEAST_SHARE = 0.1  # and a part with less is dropped.
NO_SKILL = 0.8  # the NRMSE of a level whose model tells too little even of its own runs
MARGIN = 1.5  # the factor by which a few fine runs' errors must fall, if it is not to be chance


class Level(NamedTuple):
    runs: Runs
    part: Part


@dataclass(frozen=True)
class Fusion:
    learner: Learner
    learn: Learn  # of numbers or of curves

    def fit(self, runs: Runs, families: Array | None) -> Part:
        """From the level with most runs up, each draws on the one before it that helps most."""
        below: list[Level] = []
        for own in (own for own in runs.coarse if len(own) >= FEWEST_ROWS):
            part = self._helped(own, None, below) if below else self.learn(own.X, own.y, None)
            if part.error < NO_SKILL * spread(own.y):
                below.append(Level(own, _without_noise(part, own.X[:PROBED_ROWS])))
        return self._helped(runs, families, below)

    def _helped(self, runs: Runs, families: Array | None, below: list[Level]) -> Part:
        alone = self.learn(runs.X, runs.y, families)
        each = [Level(level.runs, self._corrected(runs, families, level)) for level in below]
        coarse, helped = min(each, key=lambda level: level.part.error, default=(runs, alone))
        if not MARGIN * helped.error < alone.error:
            return _blend([alone])
        if self.learner.is_free:
            # The level as one more input errs as much, but otherwise. To test it would take folds.
            X = np.vstack([at_level(coarse.X, 0), at_level(runs.X, 1)])
            joint = self.learn(X, np.concatenate([coarse.y, runs.y]), None).predictor
            helped = _blend([helped, Part(AtFineLevel(joint), helped.error)])
        return _blend([alone, helped])

    def _corrected(self, runs: Runs, families: Array | None, level: Level) -> Part:
        """The coarse model, plus a model of what it misses as it is, or rescaled."""
        coarse, is_sampled = level.part, self.learner.is_free and not runs.axis
        if is_sampled and (part := fit_discrepancy(coarse, level.runs.X, runs)):
            return part
        guess, parts = coarse.predictor.predict(runs.X), []
        for scale in (1.0, _slope(runs.X, guess, runs.y)):
            rest = self.learn(runs.X, runs.y - scale * guess, families)
            error = float(np.hypot(scale * coarse.error, rest.error))
            parts.append(Part(Corrected(scale, coarse.predictor, rest.predictor), error))
        return _blend(parts)


def _without_noise(part: Part, X: Array) -> Part:
    """A coarse run's noise is in its model's held-out error, but is not handed on."""
    noise = rms(part.predictor.std(X)) ** 2 - (smooth := rms(part.predictor.std(X, False))) ** 2
    return part._replace(error=float(np.sqrt(max(part.error**2 - noise, smooth**2))))


def _slope(X: Array, guess: Array, y: Array) -> float:
    """Of y on the guess, by least squares; beside a plane in X, if the rows are enough."""
    guess, y = (np.ma.array(own, mask=np.isnan(y)).anom(axis=0).filled(0) for own in (guess, y))
    if len(X) >= 2 * (X.shape[1] + 1):
        U = on_unit_cube(X) - on_unit_cube(X).mean(axis=0)
        guess = guess - U @ np.linalg.lstsq(U, guess)[0]
    return float(np.linalg.lstsq(guess.reshape(-1, 1), y.ravel())[0][0])


def _blend(parts: Sequence[Part]) -> Part:
    errors = np.array([part.error for part in parts]) + np.finfo(float).tiny
    shares = (errors.min() / errors) ** SHARPNESS
    kept = np.flatnonzero(shares >= LEAST_SHARE * shares.sum()).tolist()
    shares = shares[kept] / shares[kept].sum()
    blend = Blend(shares, tuple(parts[at].predictor for at in kept))
    return Part(blend, float(shares @ errors[kept]))
