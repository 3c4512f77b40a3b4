"""Models made of several fits of one base model: of a curve, and of coarse and fine runs."""

from functools import partial
from typing import Any, Self

from surrobench.arrays import Array, range_of
from surrobench.errors import InputError
from surrobench.models.base import Surrogate
from surrobench.models.composite.curves import fit_curve
from surrobench.models.composite.fusion import Fusion
from surrobench.models.composite.parts import Learner
from surrobench.models.offers import WithUncertainty
from surrobench.models.provenance import Provenance
from surrobench.predictors.scaling import learn_scaling
from surrobench.runs import Runs
from surrobench.validation.families import are_in_families


class Composite(Surrogate):
    """Made by `surrobench.fit`. For a curve, `predict` and `std` give a row for each point of X."""

    def __init__(self, base: Surrogate) -> None:
        self.base = base

    @property
    def base_(self) -> Surrogate:
        return self.base

    def fit(self, X: Any, y: Any, categorical: Any = ()) -> Self:
        raise InputError("a model of curves, or of coarse and fine runs, is made by surrobench.fit")

    def fit_runs(self, runs: Runs) -> Self:
        learner = Learner(self.base, runs.inputs.categorical)
        learn = partial(fit_curve, learner) if runs.axis else learner.part
        families = runs.groups if are_in_families(runs) else None
        part = (
            Fusion(learner, learn).fit(runs, families)
            if runs.coarse
            else learn(runs.X, runs.y, families)
        )
        self.adopt(part.predictor, range_of(runs.all_X))
        self.describe(Provenance(runs.inputs, runs, runs.target))
        return self

    def adopt(self, predictor: Any, input_bounds: Array) -> None:
        self.predictor_, self.constant_, self.chosen_ = predictor, False, {}
        self.input_bounds_, self.n_features_in_ = input_bounds, len(input_bounds)

    def set_aside(self) -> dict[int, int | None]:
        assert self.runs_
        X = self.runs_.all_X
        return dict(learn_scaling(X, X[:, 0], self.inputs_.categorical).set_aside)


class UncertainComposite(Composite, WithUncertainty):
    pass


def composite_of(base: Surrogate, runs: Runs) -> Composite:
    """A curve has a band whatever the base."""
    has_std = runs.axis or isinstance(base, WithUncertainty)
    return UncertainComposite(base) if has_std else Composite(base)
