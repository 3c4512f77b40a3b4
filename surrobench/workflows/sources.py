"""From a table or a model file to the fits that can answer questions about it."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

from surrobench.analysis.blackbox import Blackbox, in_order
from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.inputs.notation import Specs, assignments, is_by_name, variables_of
from surrobench.inputs.variables import Variable
from surrobench.models import storage
from surrobench.models.base import Surrogate
from surrobench.models.recipe import recipe_of
from surrobench.models.success import Failures
from surrobench.runner.engine import Engine, open_engine
from surrobench.runner.failures import failures_by_target
from surrobench.runner.inquiry import Candidate, Inquiry
from surrobench.runner.plan import make_plan
from surrobench.runs import Runs
from surrobench.studies.fit import Fit
from surrobench.studies.problem import Evidence, Place, TableProblem
from surrobench.tables.dataset import Dataset, dependent_inputs
from surrobench.tables.lookup import find_column
from surrobench.tables.patterns import expanded
from surrobench.workflows.curves import Axes, point_columns
from surrobench.workflows.options import Table, given, reshuffled, split, table_config

log = logging.getLogger("surrobench")

Models = Mapping[str, Surrogate]  # by target

FOR_SAVED_MODELS = {"targets", "uncertain", "encoding", "folds", "seed", "timeout"}


@dataclass(frozen=True)
class Source:
    inquiry: Inquiry
    dataset: Dataset | None  # None for saved models

    @property
    def fits(self) -> list[Fit]:
        """One for each target."""
        return [rivals[0] for rivals in self.inquiry.rivals.values()]

    @property
    def inputs(self) -> Inputs:
        return self.dataset.inputs if self.dataset else self.fits[0].problem.inputs

    @property
    def axes(self) -> Axes:
        return {fit.runs.target: fit.runs.axis for fit in self.fits}

    @property
    def has_curves(self) -> bool:
        return any(self.axes.values())

    @property
    def uncertain(self) -> dict[str, Variable | None]:
        return self.fits[0].problem.uncertain

    def stated(self, bounds: Specs | None, in_turn: Sequence[str]) -> dict[str, Variable]:
        """Under the inputs' exact names. Bounds without names are for those `in_turn`."""
        if not is_by_name(bounds):
            return in_order(bounds, in_turn)
        return {find_column(self.inputs, x): v for x, v in variables_of(bounds or {}).items()}

    @cached_property
    def failures(self) -> dict[str, Failures]:
        """Of each target that some runs did not give."""
        if self.dataset:
            return failures_by_target(self.dataset.attempts)
        saved = {fit.runs.target: fit.given and fit.given.failures_ for fit in self.fits}
        return {target: failures for target, failures in saved.items() if failures}

    @cached_property
    def dependent(self) -> list[tuple[str, ...]]:
        runs = self.fits[0].runs
        return self.dataset.dependent if self.dataset else dependent_inputs(runs) if runs else []


def is_one_model(given: object) -> TypeGuard[Blackbox]:
    """Or one function: neither a table nor saved models."""
    return not isinstance(given, str | os.PathLike | pd.DataFrame | Mapping)


def by_target(source: Any) -> Any:
    """A model of a curve answers as it would from a file."""
    is_curve = isinstance(source, Surrogate) and source.base_ is not source and source.axis_
    return {source.target_: source} if is_curve else source


def refuse_table_keywords(*given: object) -> None:
    if any(given):
        raise InputError(
            "these keywords are for a table, a model file or {target: model}; one model alone "
            "is not cross-validated"
        )


def is_model_file(source: object) -> bool:
    """One that is named so but damaged is not then mistaken for a table."""
    if not isinstance(source, str | os.PathLike):
        return False
    return Path(source).suffix == ".sbm" or storage.is_model_file(source)


@contextmanager
def open_source(source: Table | Models, options: Mapping[str, Any], **own: Any) -> Iterator[Source]:
    """`options` are TableOptions; `own` are the targets, the uncertain inputs and the seed."""
    stated, resources = split(options)
    stated |= given(own)
    if isinstance(source, Mapping) or is_model_file(source):
        models = source if isinstance(source, Mapping) else storage.load_all(source)
        with open_engine(resources, needs_workers="timeout" in stated) as engine:
            yield Source(Inquiry(engine, _saved_fits(models, stated, engine)), None)
        return
    plan = make_plan(*table_config(source, {"models": "auto"} | stated))
    plan.check_models()
    config = reshuffled(plan).config if len(plan.recipes) > 1 else plan.config
    with open_engine(resources, config.has_users_code, "timeout" in stated) as engine:
        rivals: dict[str, list[Fit]] = {}
        for entry in plan.entries:
            evidence = entry.problem.evidence(config, entry.place(0), False, None, None)
            fit = Fit(config, engine.cache, entry.problem, entry.recipe, entry.place(0), evidence)
            rivals.setdefault(fit.runs.target, []).append(fit)
        yield Source(Inquiry(engine, rivals), plan.datasets[0])


def _saved_fits(models: Models, stated: dict[str, Any], engine: Engine) -> dict[str, list[Fit]]:
    for key in stated.keys() - FOR_SAVED_MODELS:
        raise InputError(
            f"a saved model takes no option for its {key.replace('_', ' ')}; fit it again"
        )
    config, _ = table_config("saved", {"targets": list(models)} | stated)
    spec, fits = config.datasets[0], {}
    for target in (find_column(models, typed) for typed in expanded(spec.targets, models, ())):
        model, recipe = models[target], recipe_of(models[target])
        inputs, first = model.inputs_, next(iter(models.values())).inputs_
        if (inputs.names, inputs.labels) != (first.names, first.labels):
            raise InputError(f"the model of {target} has other inputs than the first; ask it alone")
        if model.runs_ is None:
            log.warning(
                "%s: this model holds no runs, so there are no intervals, and nothing is known of "
                "how its inputs were spread. Fit the table again to get them.",
                target,
            )
        known = model.runs_ or Runs.of(inputs, np.empty((0, len(inputs))), {target: np.empty(0)})
        runs = replace(known.called(target), inputs=inputs)
        varied = assignments(spec.uncertain, inputs).items()
        uncertain = {find_column(inputs, typed): variable for typed, variable in varied}
        problem = TableProblem(label=target, key="", inputs=inputs, uncertain=uncertain, runs=runs)
        place = Place("cv", len(runs), 0.0)
        fits[target] = [Fit(config, engine.cache, problem, recipe, place, Evidence(runs), model)]
    return fits


def headed(answered: Candidate, table: pd.DataFrame, points: Array | None = None) -> pd.DataFrame:
    """With first columns that say what was predicted, by what, and how well.

    Where there are curves, `points` says which point each row is about, from 1, or 0 for them all.
    """
    head: dict[str, object] = {"target": answered.target}
    if points is not None:
        head |= point_columns(answered.target, answered.fit.runs.axis, points)
    head |= {"model": answered.fit.recipe.label, "cv_nrmse": answered.nrmse}
    return pd.concat([pd.DataFrame(head, index=table.index), table], axis=1)


def as_models(source: Any) -> Any:
    """A fitted model or a model file, as models by target. Any other source stays as it is."""
    if isinstance(source, Surrogate):
        return {source.target_: source}
    return storage.load_all(source) if is_model_file(source) else source
