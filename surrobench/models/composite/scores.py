"""Fitting the scores of a curve's components, one after another."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.metrics import rms
from surrobench.models import make_model
from surrobench.models.composite.parts import Learner, Part
from surrobench.models.protocols import HasLeaveOneOut, HasStd
from surrobench.predictors.surface import Predictor
from surrobench.validation.labels import some_rows

LEADS = (1, 3)  # how many of the first scores a later one may read
GAIN = 0.9  # More freedom flatters the leave-one-out error, so it must cut that to this.
SEARCHES = 4  # by `auto`, which takes sixty times as long as Kriging
WORTH_A_SEARCH = 0.3  # a component's error, over that of all before it
TUNED_ROWS, CONDITIONED_ROWS = 200, 1200  # of Kriging, which so stays quick on a large table


@dataclass
class Scores:
    """Each is fitted by the base model, on the inputs alone."""

    learner: Learner
    columns: Array  # the inputs, and the scores kept so far as they are predicted
    families: Array | None
    kept: list[Part] = field(default_factory=list)

    @property
    def X(self) -> Array:
        return self.columns[:, : self.columns.shape[1] - len(self.kept)]

    def keep(self, part: Part) -> None:
        self.columns = np.c_[self.columns, part.predictor.predict(self.columns)]
        self.kept.append(part)

    def fit(self, rows: Array, y: Array) -> Part:
        X, families = self.X[rows], None if self.families is None else self.families[rows]
        model = self.learner.fitted(X, y, families)
        if isinstance(model, HasLeaveOneOut):
            error = rms(model.leave_one_out())
        else:  # Folds would take too long, so this is too low; the bands are widened later.
            error = rms(y - model.predict(X))
        if isinstance(model, HasStd) or model.constant_:
            return Part(model.predictor_, error)
        return Part(replace(model.predictor_, scatter=(error / model.scaling_.y_scale) ** 2), error)


@dataclass
class ChainedScores(Scores):
    """Each is fitted by Kriging, which may read the first scores; the most telling by the base.

    A curve has few degrees of freedom, such as a peak's place and height. The first scores capture
    those, and the later ones, however they oscillate in the inputs, are smooth in them.
    """

    searches: int = SEARCHES  # that are left

    def fit(self, rows: Array, y: Array) -> Part:
        best = plain = self._kriged(rows, y, 0)
        for leads in sorted({min(count, len(self.kept)) for count in LEADS} - {0}):
            if (led := self._kriged(rows, y, leads)).error < GAIN * best.error:
                best = led
        before = np.linalg.norm([part.error for part in self.kept])
        if self.searches and best.error > WORTH_A_SEARCH * before:
            searched = super().fit(rows, y)
            is_futile = self.kept and searched.error > GAIN * plain.error  # as on noise
            self.searches = 0 if is_futile else self.searches - 1
            if best is plain or searched.error < best.error:
                return searched
        return best

    def _kriged(self, rows: Array, y: Array, leads: int) -> Part:
        d, categorical = self.X.shape[1], self.learner.categorical
        X, some = self.columns[rows, : d + leads], some_rows(len(y), TUNED_ROWS)
        model = make_model("krg-ga").fit(X[some], y[some], categorical)
        if len(some) < len(y) and not model.constant_:
            some = some_rows(len(y), CONDITIONED_ROWS)
            with suppress(InputError):  # A level that only these rows have has no parameter.
                model = model.with_chosen_parameters().fit(X[some], y[some], categorical)
        passed_on = self._passed_on(model.predictor_, X) if leads else 0.0
        return Part(model.predictor_, float(np.hypot(rms(model.leave_one_out()), passed_on)))

    def _passed_on(self, predictor: Predictor, X: Array) -> float:
        """The error that comes of the leading scores' own, which are known in the runs alone."""
        X, d = X[some_rows(len(X), TUNED_ROWS)], self.X.shape[1]
        sizes = [0.0] * d + [part.error for part in self.kept[: X.shape[1] - d]]
        moved = X + sizes * np.random.default_rng(0).standard_normal(X.shape)
        return rms(predictor.predict(moved) - predictor.predict(X))
