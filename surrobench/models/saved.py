"""All that a model file holds of one model, whatever the file's format."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.models import make_model, name_of, settings_of
from surrobench.models.base import Surrogate
from surrobench.models.protocols import HasLeaveOneOut
from surrobench.models.provenance import Provenance
from surrobench.predictors.surface import Predictor

ONLY_BUILT_IN = "only surrobench's own models can be saved, since a model file holds no code"
FINDINGS = ("chosen", "structure", "evaluations", "pairs", "noise")  # as `chosen_` and so on


@dataclass(frozen=True)
class Saved:
    name: str
    parameters: dict[str, Any]
    findings: dict[str, Any]
    provenance: Provenance
    training_bounds: Array
    predictor: Predictor
    left_out: Array | None = None  # residuals, of the standardised output

    @classmethod
    def of(cls, model: Surrogate, target: str | None = None) -> Self:
        name = name_of(model.base_) if isinstance(model, Surrogate) else None
        if name is None:
            raise InputError(ONLY_BUILT_IN)
        if not hasattr(model, "predictor_"):
            raise InputError("fit the model before saving it")
        model = model.coded()
        findings = {key: vars(model)[f"{key}_"] for key in FINDINGS if f"{key}_" in vars(model)}
        target = model.target_ if target is None else target
        provenance = Provenance(
            model.inputs_, model.runs_, target, model.cv_nrmse_, model.failures_
        )
        settings = settings_of(model.base_)
        saved = cls(name, settings, findings, provenance, model.input_bounds_, model.predictor_)
        if isinstance(model, HasLeaveOneOut) and not model.constant_:
            return replace(saved, left_out=model.leave_one_out() / model.scaling_.y_scale)
        return saved

    @property
    def ranges(self) -> Array:
        """Each input's ends as stated or, where it has none, as in the runs."""
        stated = self.provenance.inputs.bounds
        return np.where(np.isfinite(stated), stated, self.training_bounds)

    def model(self) -> Surrogate:
        model = make_model(self.name, **self.parameters)
        if (runs := self.provenance.runs) and (runs.axis or runs.coarse):
            from surrobench.models.composite import composite_of

            model = composite_of(model, runs)
        model.adopt(self.predictor, self.training_bounds)
        model.describe(self.provenance)
        vars(model).update(
            {f"{key}_": self.findings[key] for key in FINDINGS & self.findings.keys()}
        )
        model.residuals_ = self.left_out
        return model
