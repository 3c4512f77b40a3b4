"""The command span."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from surrobench.analysis.blackbox import Blackbox, Named
from surrobench.analysis.concepts import check_effect_is_known, uncertain_in, with_bounds
from surrobench.analysis.distances import FAR, nearest_run, usual_spacing
from surrobench.analysis.envelopes import envelopes
from surrobench.analysis.intervals import span_intervals
from surrobench.analysis.spans import extremes_of, find_extremes, optimizer_named
from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.inputs.variables import Variable
from surrobench.metrics import extrapolation
from surrobench.models.success import Failures
from surrobench.runs import Runs
from surrobench.search.landscape import placed
from surrobench.studies.fit import Fit
from surrobench.tables.frames import table_of
from surrobench.tables.lookup import find_column
from surrobench.tables.values import encode_inputs
from surrobench.wording import counted
from surrobench.workflows.concepts import distinct_designs, with_middles
from surrobench.workflows.curves import check_figure, plot_envelopes
from surrobench.workflows.new_points import beside, changed_constants, warn_of_extrapolation
from surrobench.workflows.options import (
    FilePath,
    Names,
    Table,
    TableOptions,
    takes_table_options,
)
from surrobench.workflows.sources import (
    Models,
    Source,
    by_target,
    headed,
    is_one_model,
    open_source,
    refuse_table_keywords,
)
from surrobench.workflows.success import COLUMN, least_success, remark_on_narrowed, warn_of_failure

log = logging.getLogger("surrobench")

MANY_CONCEPTS = 2000

Variation = dict[str, Variable | None]


@takes_table_options
def spans(
    model: Table | Models | Blackbox,
    concepts: Any = None,
    uncertain: Any = (),
    bounds: Any = None,
    optimizer: str = "auto",
    evaluations: int = 1000,
    seed: int = 0,
    *,
    targets: Names = (),
    plot: FilePath | None = None,
    against: str | None = None,
    **options: Unpack[TableOptions],
) -> pd.DataFrame:
    """Each concept's least and greatest output as its uncertain inputs vary.

    For a table or a model file, this is what `surrobench span` prints, with intervals. For one
    model or function it is minimum, maximum, span and optimum_proven, and the parameters end
    with `seed`.

    Parameters:
        model: A table (a DataFrame or a path), a model file, models by target; or anything with
            `predict`, or a function of an (n, d) array.
        concepts: A table of designs, or for one model also an array. Default: the runs.
        uncertain: Names, texts such as "t=+-2%", a dict of those; for one model also positions.
        bounds: How the uncertain inputs vary, by name, or one [low, high] or text for each in turn.
            Default: over their range in the runs.
        optimizer: "auto" or "cmaes".
        evaluations: What "cmaes" spends on each extreme.
        seed: Of all randomness.
        targets: The outputs to model. Default, for a model file: all.
        plot: A file to draw the bands in: .svg, .pdf or .png.
        against: The concepts' column along the plot's horizontal axis.
    """
    if against and not plot:
        raise InputError("--against goes with --plot FILE")
    if isinstance(concepts, pd.Series | Mapping):
        concepts = pd.DataFrame([concepts])
    if is_one_model(model := by_target(model)):
        refuse_table_keywords(targets, plot, options)
        return _of_one_model(model, concepts, uncertain, bounds, optimizer, evaluations, seed)
    optimizer_named(optimizer, evaluations, seed)
    if not len(uncertain):
        raise InputError("name at least one uncertain input, with -u")
    with open_source(model, options, targets=targets, uncertain=uncertain, seed=seed) as source:
        varied = with_bounds(source.uncertain, source.stated(bounds, list(source.uncertain)))
        shown, X = _concepts(source, concepts, varied, options.get("encoding"))
        if plot:
            check_figure(plot, None, model, options.get("join"), concepts)
            if against and source.has_curves:
                raise InputError(
                    "a curve's bands are drawn along its steps, so leave out --against"
                )
            against = against and find_column(shown, against)
        if len(X) > MANY_CONCEPTS:
            log.info("%d concepts will take a while; --concepts TABLE picks fewer.", len(X))
        failures = source.failures
        answers = source.inquiry.ask(_columns, X, varied, optimizer, evaluations, failures)
    changed = changed_constants(shown, source.inputs.constants)
    parts = []
    for answered, found in answers:
        concept, point = np.divmod(np.arange(len(found["span"])), len(found["span"]) // len(X))
        found["extrapolation"][changed[concept]] = np.inf
        part = headed(answered, pd.DataFrame(found), point if source.has_curves else None)
        parts.append(beside(shown.iloc[concept], part))
    table = pd.concat(parts, ignore_index=True)
    if plot and source.has_curves:
        plot_envelopes(parts, source.axes, plot)
    elif plot:
        from surrobench.reporting.bands import plot_bands

        plot_bands(table, shown[against] if against else None, Path(plot))
    warn_of_extrapolation(table)
    warn_of_failure(table if failures else {}, "span")
    for answered, found in answers:
        _warn_of_distance(answered.fit, found, len(X))
        if own := failures.get(answered.fit.runs.target):
            remark_on_narrowed(own, answered.fit.runs, (x for x in varied if not varied[x]))
    return table


def _of_one_model(model: Any, concepts: Any, *how: Any) -> pd.DataFrame:
    if concepts is None:
        runs = model.runs_ if isinstance(model, Named) else None
        if runs is None:
            raise InputError("give concepts: this function or model has no runs of its own")
        concepts = runs.inputs.frame(runs.X)
    found = find_extremes(model, concepts, *how)
    columns = {name: getattr(found, name) for name in ("minimum", "maximum", "span")}
    index = concepts.index if isinstance(concepts, pd.DataFrame) else None
    return pd.DataFrame(columns | {"optimum_proven": found.proven}, index=index)


def _concepts(
    source: Source, concepts: Table | None, varied: Variation, encoding: str | None
) -> tuple[pd.DataFrame, Array]:
    """The concepts' columns to show, and their inputs as numbers."""
    inputs, uncertain = source.inputs, uncertain_in(source.fits[0].problem.inputs, varied)
    for model in filter(None, (fit.given for fit in source.fits)):
        check_effect_is_known(model, list(uncertain), inputs)
    _remark_on_whole_numbers(source.fits[0].runs, varied)
    if concepts is None:
        frame = distinct_designs(source, uncertain)
    else:
        frame = table_of(concepts, encoding)
    frame = with_middles(frame, inputs, uncertain)
    return frame, encode_inputs(frame, inputs, inputs.labels, "")


def _remark_on_whole_numbers(runs: Runs, varied: Variation) -> None:
    """A few whole numbers may be a count, or the levels of a sweep; only the user knows which."""
    for name in (name for name in varied if not varied[name] and name not in runs.inputs.labels):
        values = np.unique(runs.X[:, runs.inputs.index(name)])
        if 1 < len(values) <= len(runs) / 2 and (np.diff(values) == 1).all() and not values[0] % 1:
            whole = f"{name}={values[0]:g}..{values[-1]:g}"
            log.info("%s varies between its whole numbers too; -u %s keeps to them.", name, whole)


def _warn_of_distance(fit: Fit, found: dict[str, Array], concepts: int) -> None:
    farthest = np.maximum(found["minimum_distance"], found["maximum_distance"])
    farthest = farthest.reshape(concepts, -1).max(axis=1)
    spacing = usual_spacing(fit.runs)
    if count := int((farthest > FAR * spacing).sum()):
        log.warning(
            "%s: %s an extreme far from every run, by up to %.2g where runs are usually %.2g "
            "apart. Run those points before you rely on them.",
            *(fit.runs.target, counted(count, "concept") + (" has" if count == 1 else " have")),
            *(farthest.max(), spacing),
        )


def _columns(
    fit: Fit,
    concepts: Array,
    varied: Variation,
    optimizer: str,
    evaluations: int,
    failures: Mapping[str, Failures],
) -> dict[str, Array]:
    inputs, uncertain = fit.problem.inputs, uncertain_in(fit.problem.inputs, varied)
    if fit.given is None:  # -i keeps a copy among the inputs.
        check_effect_is_known(fit.model, list(uncertain), inputs)
    search = optimizer_named(optimizer, evaluations, fit.seed)
    nominal = fit.model.predict(concepts)
    if fit.runs.axis:
        found, intervals = envelopes(fit.model, fit.validation, concepts, uncertain, fit.seed)
        nominal = np.c_[nominal.mean(axis=1), nominal].ravel()
    else:
        found = extremes_of(fit.model, concepts, uncertain, search, inputs)
        intervals = span_intervals(fit.model, fit.validation, concepts, uncertain, found, fit.seed)
    columns, each = {"nominal": nominal}, len(nominal) // len(concepts)
    columns |= {name: getattr(found, name) for name in ("minimum", "maximum", "span")}
    columns |= intervals
    for end, places in {"at_min": found.at_min, "at_max": found.at_max}.items():
        for (at, variable), values in zip(uncertain.items(), places.T, strict=True):
            columns[f"{inputs[at]}_{end}"] = inputs.column(inputs[at], values, variable)
    for end, places in {"minimum": found.at_min, "maximum": found.at_max}.items():
        points = concepts.repeat(each, axis=0)
        points[:, [*uncertain]] = places
        columns[f"{end}_distance"] = nearest_run(fit.runs, points)
    if failures:
        own = failures.get(fit.runs.target)
        columns[COLUMN] = least_success(own, concepts, uncertain, search).repeat(each)
    corners = placed(concepts, uncertain, np.outer([0, 1], np.ones(len(uncertain))))
    outside = [extrapolation(X, inputs.bounds) for X in (concepts, *corners.swapaxes(0, 1))]
    farthest = np.max(outside, axis=0).repeat(each)
    return columns | {"optimum_proven": found.proven, "extrapolation": farthest}
