"""All that a page says without being asked: each output's model, drivers, errors and rules."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from surrobench.analysis.calibration import calibrated
from surrobench.analysis.shapley import Chains
from surrobench.analysis.shapley.borrowed import lenders_of
from surrobench.analysis.shapley.seen import Sets
from surrobench.analysis.sobol import scheme_of
from surrobench.analysis.trends import trends_of
from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.inputs.variables import Levels, LogRange, Range, Variable, Whole
from surrobench.reporting.explorer.contents import Contents, Output
from surrobench.runs import Runs
from surrobench.studies.fit import Fit
from surrobench.validation.families import ONE_CURVE, are_in_families
from surrobench.workflows.exploring.cautions import cautions_of
from surrobench.workflows.exploring.goals import Probed, as_numbers, goals_of
from surrobench.workflows.exploring.opening import Subject
from surrobench.workflows.sobol import indices_of, varying_in

PROBES = 1024  # from which design rules are learnt: a tenth of them still outlines a box
MOST_WHOLE_STEPS = 100  # A slider over more whole numbers may as well be smooth.
LOGARITHMIC = 100  # the least ratio of an input's ends for which a logarithmic slider is tried


def contents_of(subject: Subject, stated: Inputs, title: str) -> Contents:
    """`stated` are the inputs with their bounds."""
    source = subject.source
    varying = {x.runs.target: varying_in(x, {}, (), source.dependent) for x in source.fits}
    probes = scheme_of(next(iter(varying.values())), False).drawn(PROBES, source.fits[0].seed)
    outputs, probed = [], {}
    for answered, found in source.inquiry.ask(_examine, varying, probes, source.dependent):
        fit, (model, predicted, held_out, indices, trends, lenders) = answered.fit, found
        probed[answered.target] = Probed(fit, probes, predicted)
        model = model.named(fit.runs, answered.nrmse, subject.failures.get(answered.target))
        is_on_one_curve = fit.problem.about.families == ONE_CURVE and are_in_families(fit.runs)
        outputs.append(
            Output(model, fit.recipe.label, held_out, indices, trends, is_on_one_curve, lenders)
        )
    attempts, places = _attempts(outputs)
    inputs = outputs[0].model.inputs_
    codes = attempts.X[:, inputs.categorical] <= inputs.bounds[inputs.categorical, 1]
    is_placed = np.asarray(np.isfinite(attempts.X).all(axis=1) & codes.all(axis=1))
    runs = replace(attempts[is_placed], inputs=inputs)
    sliders = {x: _slider(stated, outputs, x, runs.X[:, at]) for at, x in enumerate(inputs)}
    is_long = any(axis and axis.name for axis in source.axes.values())
    contents = Contents(
        title=title,
        noun="run" if subject.workshop or is_long else "row",
        inputs=Inputs(sliders),
        runs=runs,
        outputs=outputs,
        places={name: (is_placed.cumsum() - 1)[own] for name, own in places.items()},
        limits=subject.limits,
        dependent=source.dependent,
        notes=cautions_of(subject, outputs, attempts, len(runs)),
    )
    return replace(contents, goals=goals_of(contents, probed))


def _examine(
    fit: Fit, varying: dict[str, Inputs | Chains], probes: Array, dependent: Sets
) -> tuple[Any, ...]:
    """The model as `fit` saves it, its and its folds' values at the probes, and its findings."""
    validation, inputs = fit.validation, varying[fit.runs.target]
    held_out = validation.predicted if validation.is_possible else fit.runs.y * np.nan
    trends = np.zeros(len(fit.runs.inputs))
    if isinstance(inputs, Inputs) and not fit.runs.axis:
        trends = trends_of(fit.model, inputs, fit.runs.inputs.categorical, fit.seed)
    model = fit.model if fit.given else calibrated(fit.model, validation)
    models = [fit.model, *(validation.refits() if validation.is_possible else ())]
    predicted = np.array([as_numbers(own.predict(probes)) for own in models])
    indices = indices_of(fit, varying, True, None)[0]
    shares = {x.inputs[0]: x.value for x in indices if x.index == "shapley"}
    sets = [[*map(fit.runs.inputs.index, names)] for names in dependent if shares]
    lenders = dict(lenders_of(fit.model, probes, sets, shares, fit.seed)) if sets else {}
    return model, predicted, held_out, indices, trends, lenders


def _attempts(outputs: Sequence[Output]) -> tuple[Runs, dict[str, Array]]:
    """Every run once, failed or not, and where each output's own stand among them."""
    failures = [own.model.failures_ for own in outputs if own.model.failures_]
    parts: list[Any] = [*(own.runs for own in outputs), *failures]
    rows, X = np.concatenate([x.rows for x in parts]), np.vstack([x.X for x in parts])
    # Models of different tables number different runs alike, so the inputs must agree too.
    keys = np.c_[rows, np.nan_to_num(X, nan=np.inf)]
    _, first, same = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    each = np.split(same.ravel(), np.cumsum([len(x.rows) for x in parts]))
    places, values = {own.name: at for own, at in zip(outputs, each, strict=False)}, {}
    for own in outputs:
        values[own.name] = np.full((len(first), *own.runs.y.shape[1:]), np.nan)
        values[own.name][places[own.name]] = own.runs.y
    inputs = failures[0].inputs if failures else outputs[0].runs.inputs
    return replace(Runs.of(inputs, X[first], values), rows=rows[first]), places


def _slider(stated: Inputs, outputs: Sequence[Output], name: str, column: Array) -> Variable:
    """Over the runs and what is stated, in steps or by factors where either goes so."""
    own, known = stated.variables[name], [x.model.inputs_.variables[name] for x in outputs]
    if name in stated.labels:
        return known[0]
    if isinstance(own, Levels):
        values = tuple(np.union1d(own.values, column).tolist())
        return Levels(tuple(f"{x:g}" for x in values), values, False)
    ranges = known if own.is_relative or own.is_distribution else [*known, own]
    ends = np.r_[column, np.ravel([x.ends for x in ranges])]
    low, high = ends.min(), ends.max()
    is_whole = len(column) and not (np.r_[column, low, high] % 1).any()
    if is_whole and low < high <= low + MOST_WHOLE_STEPS:
        return Whole(low, high)
    if low > 0 and isinstance(own, LogRange):
        return LogRange(low, high)
    if low > 0 and high >= LOGARITHMIC * low and len(column):
        # The scale on which the middle run lies nearer the middle.
        scales = (Range(low, high), LogRange(low, high))
        return min(scales, key=lambda scale: abs(scale.to_unit(np.median(column)) - 0.5))
    return Range(low, high)
