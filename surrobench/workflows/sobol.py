"""The command sobol."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from surrobench.analysis.blackbox import Blackbox, Named, inputs_of, warn_outside
from surrobench.analysis.curve_indices import curve_indices
from surrobench.analysis.intervals import surrogate_indices
from surrobench.analysis.shapley import Chains
from surrobench.analysis.shapley.seen import Sets, as_seen, assumed
from surrobench.analysis.sobol import Index, check_no_concept, estimate_indices
from surrobench.config.schema import VerdictSettings
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.inputs.copula import Correlation, check_pairs
from surrobench.inputs.notation import is_by_name, variables_of
from surrobench.inputs.variables import Variable
from surrobench.studies.fit import Fit
from surrobench.tables.dataset import dependent_inputs
from surrobench.tables.lookup import find_column
from surrobench.wording import listed
from surrobench.workflows.curves import check_figure, plot_indices
from surrobench.workflows.dropping import WHOLE_EFFECTS, advise
from surrobench.workflows.options import FilePath, Names, Table, TableOptions, takes_table_options
from surrobench.workflows.sources import (
    Models,
    Source,
    by_target,
    headed,
    is_one_model,
    open_source,
    refuse_table_keywords,
)

log = logging.getLogger("surrobench")

MOST_INPUTS = 500  # The cost grows as their square, and here reaches minutes.
MOST_INPUTS_FOR_PAIRS = 100  # Each pair's interval takes 200 draws, and a row of the table.


@takes_table_options
def sobol(
    source: Table | Models | Blackbox,
    bounds: Any = None,
    second_order: bool = True,
    seed: int = 0,
    samples: int | None = None,
    *,
    targets: Names = (),
    correlations: Sequence[Correlation] = (),
    assume_independent: bool = False,
    plot: FilePath | None = None,
    **options: Unpack[TableOptions],
) -> pd.DataFrame:
    """First-order, second-order and total Sobol indices: index, inputs, value, low, high.

    Where inputs depend on each other, as stated or in the runs, there are no Sobol indices. Each
    input then has one row, whose index is "shapley": its Shapley effect.

    For a table or a model file, this is what `surrobench sobol` prints, and the 95% intervals
    cover the model's own error. For one model or function they cover only that of sampling, and
    neither `targets` nor the options of tables apply.

    Parameters:
        source: A table (a DataFrame or a path), a model file, models by target; or anything with
            `predict`, or a function of an (n, d) array.
        bounds: How inputs vary, by name, or one [low, high] or text such as "normal(5, 1)" for
            each in turn. Default: as a function's own do, or as their columns do in the runs.
        second_order: Whether to list the pairs.
        seed: Of all randomness.
        samples: Each costs 2d + 2 evaluations. Default: enough for ±0.005, or 4,096 for a table.
        targets: The outputs to model. Default, for a model file: all.
        correlations: Rank correlations, as [("a", "b", 0.3)]. Default: a function's own.
        assume_independent: Whether to set aside the dependence of the runs' or a function's inputs.
        plot: A file to draw the indices in, as bars or along a curve: .svg, .pdf or .png.
    """
    if plot:
        check_figure(plot, None, source, options.get("join"))
    if is_one_model(source := by_target(source)):
        refuse_table_keywords(targets, options)
        inputs = inputs_of(source, bounds)
        own = () if assume_independent else inputs.correlations
        inputs = replace(inputs, correlations=tuple(correlations) or own)
        varying: Inputs | Chains = inputs
        stated = variables_of(bounds or {}) if is_by_name(bounds) else inputs.variables
        if isinstance(source, Named):
            warn_outside(source.inputs_, inputs.variables)
        if isinstance(source, Named) and source.runs_ and is_by_name(bounds):
            check_no_concept(inputs)
            dependent = [] if assume_independent else dependent_inputs(source.runs_)
            varying = as_seen(inputs, source.runs_.all_X, dependent, stated)
        if isinstance(varying, Chains):
            log.info("%s", assumed(varying, stated))
        else:
            _warn_of_copies(source, inputs)
        table = _table(estimate_indices(source, varying, second_order, seed, samples), inputs)
        if plot:
            name, nrmse = getattr(source, "target_", ""), getattr(source, "cv_nrmse_", np.nan)
            _plot_bars(table.assign(target=name, cv_nrmse=nrmse), plot)
        return table
    with open_source(source, options, targets=targets, seed=seed) as opened:
        names, varied = opened.inputs, _stated(opened, bounds)
        if len(names) > MOST_INPUTS:
            raise InputError(
                f"Sobol indices of a table take at most {MOST_INPUTS} inputs, not {len(names):,}; "
                "name the likely ones with -i"
            )
        if second_order and len(names) > MOST_INPUTS_FOR_PAIRS:
            log.info("With over %d inputs, their pairs are left out.", MOST_INPUTS_FOR_PAIRS)
            second_order = False
        pairs, dependent = (
            _named(correlations, names),
            [] if assume_independent else opened.dependent,
        )
        each = {fit.runs.target: varying_in(fit, varied, pairs, dependent) for fit in opened.fits}
        for sentence in dict.fromkeys(assumed(own, varied) for own in each.values()):
            log.info("%s", sentence)
        answers = opened.inquiry.ask(indices_of, each, second_order, samples)
        advice = advise(opened.inquiry, [(answered, own[0]) for answered, own in answers])
    parts = []
    for (answered, by_point), (dropped, nrmse) in zip(answers, advice, strict=True):
        indices = [index for own in by_point for index in own]
        points = np.repeat(np.arange(len(by_point)), [*map(len, by_point)])
        droppable = [i.index in WHOLE_EFFECTS and i.inputs[0] in dropped for i in indices]
        part = _table(indices, names).assign(droppable=droppable, cv_nrmse_after_dropping=nrmse)
        parts.append(headed(answered, part, points if opened.has_curves else None))
    table = pd.concat(parts, ignore_index=True)
    if plot and opened.has_curves:
        if not all(opened.axes.values()):
            log.info("The figure shows the curves; ask for the other targets alone to draw those.")
        plot_indices(_marked(table, "curve"), opened.axes, plot)
    elif plot:
        _plot_bars(table, plot)
    return table


def _marked(table: pd.DataFrame, title: str) -> pd.DataFrame:
    """A figure travels without the warning that was printed."""
    is_poor = table["cv_nrmse"] > VerdictSettings().good_enough
    return table.assign(**{title: table[title].mask(is_poor, table[title] + " (unreliable model)")})


def _plot_bars(table: pd.DataFrame, plot: FilePath) -> None:
    from surrobench.reporting import indices
    from surrobench.reporting.bands import write_plot

    counts = (
        table["target"].nunique(),
        table["inputs"][table["index"].isin(WHOLE_EFFECTS)].nunique(),
    )
    if counts[0] > indices.MOST_PANELS or counts[1] > indices.MOST_INPUTS:
        log.info(
            "The figure shows at most %d targets, each with its %d strongest inputs.",
            *(indices.MOST_PANELS, indices.MOST_INPUTS),
        )
    write_plot(lambda: indices.draw(_marked(table, "target")), Path(plot))


def _stated(source: Source, bounds: Any) -> dict[str, Variable]:
    varied = source.stated(bounds, source.inputs)
    inputs = source.inputs.having(varied)
    check_no_concept(inputs)
    warn_outside(source.inputs, inputs.variables)
    return varied


def _named(correlations: Sequence[Correlation], inputs: Inputs) -> tuple[Correlation, ...]:
    check_pairs(correlations)
    return tuple((find_column(inputs, a), find_column(inputs, b), r) for a, b, r in correlations)


def varying_in(
    fit: Fit, varied: dict[str, Variable], correlations: tuple[Correlation, ...], dependent: Sets
) -> Inputs | Chains:
    inputs = replace(fit.problem.inputs.having(varied), correlations=correlations)
    return as_seen(inputs, fit.runs.all_X, dependent, varied)


def _table(indices: list[Index], names: Sequence[str]) -> pd.DataFrame:
    inputs = [" ".join(names[at] for at in index.inputs) for index in indices]
    return pd.DataFrame(indices).assign(inputs=inputs)


def _warn_of_copies(model: Blackbox, names: Sequence[str]) -> None:
    aside = model.set_aside() if isinstance(model, Named) else {}
    if copies := [names[at] for at, original in aside.items() if original is not None]:
        log.warning("Copies of other inputs, which get their whole share: %s.", listed(copies))


def indices_of(
    fit: Fit, varying: dict[str, Inputs | Chains], second_order: bool, samples: int | None
) -> list[list[Index]]:
    """Those of the target, and then, for a curve, those of each point."""
    asked = fit.model, fit.validation, varying[fit.runs.target], second_order, fit.seed, samples
    return curve_indices(*asked) if fit.runs.axis else [surrogate_indices(*asked)]
