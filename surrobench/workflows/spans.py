"""The command span."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from surrobench.analysis.blackbox import Blackbox, Named, in_order
from surrobench.analysis.concepts import check_effect_is_known, uncertain_in, with_bounds
from surrobench.analysis.intervals import span_intervals
from surrobench.analysis.spans import extremes_of, find_extremes, optimizer_named
from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.inputs.notation import Specs, variables_of
from surrobench.inputs.variables import Variable
from surrobench.metrics import extrapolation
from surrobench.search.landscape import placed
from surrobench.studies.fit import Fit
from surrobench.tables.frames import table_of
from surrobench.tables.lookup import find_column, folded
from surrobench.tables.values import encode_inputs
from surrobench.workflows.new_points import beside, changed_constants, warn_of_extrapolation
from surrobench.workflows.options import (
    FilePath,
    Names,
    Table,
    TableOptions,
    check_destination,
    takes_table_options,
)
from surrobench.workflows.sources import (
    Models,
    Source,
    by_columns,
    headed,
    is_one_model,
    open_source,
)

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
    if is_one_model(model):
        if targets or plot or options:
            raise InputError("for a plot or intervals, give the model as {target: model}")
        return _of_one_model(model, concepts, uncertain, bounds, optimizer, evaluations, seed)
    optimizer_named(optimizer, evaluations, seed)
    if not len(uncertain):
        raise InputError("name at least one uncertain input, with -u")
    with open_source(model, options, targets=targets, uncertain=uncertain, seed=seed) as source:
        varied = with_bounds(source.uncertain, _named_bounds(source, bounds))
        shown, X = _concepts(source, concepts, varied, options.get("encoding"))
        if plot:
            from surrobench.reporting.bands import check_plot

            check_destination(Path(plot), model, options.get("join"), concepts)
            check_plot(Path(plot))
            against = against and find_column(shown, against)
        if len(X) > MANY_CONCEPTS:
            log.info("%d concepts will take a while; --concepts TABLE picks fewer.", len(X))
        answers = source.inquiry.ask(_columns, X, varied, optimizer, evaluations)
    parts = [beside(shown, headed(answered, pd.DataFrame(found))) for answered, found in answers]
    table = pd.concat(parts, ignore_index=True)
    if plot:
        from surrobench.reporting.bands import plot_bands

        plot_bands(table, shown[against] if against else None, Path(plot))
    warn_of_extrapolation(table)
    return table


def _of_one_model(model: Any, concepts: Any, *how: Any) -> pd.DataFrame:
    if concepts is None:
        runs = getattr(model, "runs_", None) if isinstance(model, Named) else None
        if runs is None:
            raise InputError("give concepts: this function or model has no runs of its own")
        concepts = runs.inputs.frame(runs.X)
    found = find_extremes(model, concepts, *how)
    columns = {name: getattr(found, name) for name in ("minimum", "maximum", "span")}
    index = concepts.index if isinstance(concepts, pd.DataFrame) else None
    return pd.DataFrame(columns | {"optimum_proven": found.proven}, index=index)


def _named_bounds(source: Source, bounds: Specs | None) -> dict[str, Variable]:
    if bounds is None or isinstance(bounds, Mapping):
        return by_columns(source.inputs, variables_of(bounds or {}))
    return in_order(bounds, list(source.uncertain))


def _concepts(
    source: Source, concepts: Table | None, varied: Variation, encoding: str | None
) -> tuple[pd.DataFrame, Array]:
    """The concepts' columns to show, and their inputs as numbers.

    A concept that gives no value for an uncertain input is nominally in the middle of its range.
    """
    inputs, uncertain = source.inputs, uncertain_in(source.fits[0].problem.inputs, varied)
    for model in filter(None, (fit.given for fit in source.fits)):
        check_effect_is_known(model, list(uncertain), inputs)
    frame = _own_runs(source) if concepts is None else table_of(concepts, encoding)
    changed_constants(frame, inputs.constants)
    for at, variable in uncertain.items():
        if not variable.is_relative and folded(inputs[at]) not in map(folded, frame):
            middle = variable.from_unit(np.full(len(frame), 0.5))
            frame = frame.assign(**{inputs[at]: inputs.column(inputs[at], middle)})
    return frame, encode_inputs(frame, inputs, inputs.labels, "")


def _own_runs(source: Source) -> pd.DataFrame:
    """A run that failed is still a concept, if it has all its inputs."""
    if source.dataset:
        return source.dataset.frame.iloc[source.dataset.whole_rows()]
    if not all(fit.runs for fit in source.fits):
        raise InputError("this model file holds no runs, so give the designs with --concepts")
    tables = [
        source.inputs.frame(runs.X).assign(**runs.outputs).set_axis(runs.rows)
        for runs in (fit.runs for fit in source.fits)
    ]
    return pd.concat(tables).groupby(level=0).first()


def _columns(
    fit: Fit, concepts: Array, varied: Variation, optimizer: str, evaluations: int
) -> dict[str, Array]:
    inputs, uncertain = fit.problem.inputs, uncertain_in(fit.problem.inputs, varied)
    if fit.given is None:  # -i keeps a copy among the inputs.
        check_effect_is_known(fit.model, list(uncertain), inputs)
    search = optimizer_named(optimizer, evaluations, fit.seed)
    found = extremes_of(fit.model, concepts, uncertain, search, inputs)
    columns = {"nominal": fit.model.predict(concepts)}
    columns |= {name: getattr(found, name) for name in ("minimum", "maximum", "span")}
    columns |= span_intervals(fit.model, fit.validation, concepts, uncertain, found, fit.seed)
    for end, places in {"at_min": found.at_min, "at_max": found.at_max}.items():
        for (at, variable), values in zip(uncertain.items(), places.T, strict=True):
            columns[f"{inputs[at]}_{end}"] = inputs.column(inputs[at], values, variable)
    corners = placed(concepts, uncertain, np.outer([0, 1], np.ones(len(uncertain))))
    outside = [extrapolation(X, inputs.bounds) for X in (concepts, *corners.swapaxes(0, 1))]
    return columns | {"optimum_proven": found.proven, "extrapolation": np.max(outside, axis=0)}
