"""The command sobol."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from surrobench.analysis.blackbox import Blackbox, Named, in_order, inputs_of
from surrobench.analysis.intervals import surrogate_indices
from surrobench.analysis.sobol import Index, check_varies_alone, estimate_indices
from surrobench.errors import InputError
from surrobench.inputs.notation import variables_of
from surrobench.inputs.variables import Variable
from surrobench.runner.datasets import check_independent
from surrobench.runner.inquiry import Candidate
from surrobench.studies.fit import Fit
from surrobench.studies.problem import Evidence
from surrobench.wording import listed
from surrobench.workflows.options import Names, Table, TableOptions, takes_table_options
from surrobench.workflows.sources import Models, by_columns, headed, is_one_model, open_source

log = logging.getLogger("surrobench")

NEGLIGIBLE_VARIANCE = 0.01  # what the dropped inputs may explain together
NEGLIGIBLE_AT_WORST = 0.05  # the most that the interval of a dropped input may reach


@takes_table_options
def sobol(
    source: Table | Models | Blackbox,
    bounds: Any = None,
    second_order: bool = True,
    seed: int = 0,
    samples: int | None = None,
    *,
    targets: Names = (),
    assume_independent: bool = False,
    **options: Unpack[TableOptions],
) -> pd.DataFrame:
    """First-order, second-order and total Sobol indices: index, inputs, value, low, high.

    For a table or a model file, this is what `surrobench sobol` prints, and the 95% intervals
    cover the model's own error. For one model or function they cover only that of sampling, and
    the parameters end with `samples`.

    Parameters:
        source: A table (a DataFrame or a path), a model file, models by target; or anything with
            `predict`, or a function of an (n, d) array.
        bounds: How inputs vary, by name, or one [low, high] or text such as "normal(5, 1)" for
            each in turn. Default: as a function's own do, or over their range in the runs.
        second_order: Whether to list the pairs.
        seed: Of all randomness.
        samples: Each costs 2d + 2 evaluations. Default: enough for ±0.005, or 4,096 for a table.
        targets: The outputs to model. Default, for a model file: all.
        assume_independent: Whether to go on though the runs' inputs determine each other.
    """
    if is_one_model(source):
        if targets or options:
            raise InputError(
                "for intervals that cover its error, give the model as {target: model}"
            )
        inputs = inputs_of(source, bounds)
        _warn_of_copies(source, inputs)
        return _table(estimate_indices(source, inputs, second_order, seed, samples), inputs)
    with open_source(source, options, targets=targets, seed=seed) as opened:
        if not assume_independent:
            check_independent(opened.dependent, "--assume-independent")
        if bounds is None or isinstance(bounds, Mapping):
            varied = by_columns(opened.inputs, variables_of(bounds or {}))
        else:
            varied = in_order(bounds, opened.inputs)
        check_varies_alone(opened.inputs.having(varied))
        answers = opened.inquiry.ask(_indices, varied, second_order, samples)
        dropped = [_negligible(indices) for _, indices in answers]
        reduced = [_without(c.fit, inputs) for (c, _), inputs in zip(answers, dropped, strict=True)]
        after = iter(opened.inquiry.score([fit for fit in reduced if fit]))
    parts = []
    for (answered, indices), inputs_dropped in zip(answers, dropped, strict=True):
        names, without = opened.inputs, next(after).nrmse if inputs_dropped else math.nan
        _say_what_to_drop(answered, [names[at] for at in inputs_dropped], without)
        droppable = [i.index == "total" and i.inputs[0] in inputs_dropped for i in indices]
        part = _table(indices, names).assign(droppable=droppable, cv_nrmse_after_dropping=without)
        parts.append(headed(answered, part))
    return pd.concat(parts, ignore_index=True)


def _table(indices: list[Index], names: Sequence[str]) -> pd.DataFrame:
    inputs = [" ".join(names[at] for at in index.inputs) for index in indices]
    return pd.DataFrame(indices).assign(inputs=inputs)


def _warn_of_copies(model: Blackbox, names: Sequence[str]) -> None:
    aside = model.set_aside() if isinstance(model, Named) else {}
    if copies := [names[at] for at, original in aside.items() if original is not None]:
        log.warning("Copies of other inputs, which get their whole share: %s.", listed(copies))


def _indices(
    fit: Fit, varied: dict[str, Variable], second_order: bool, samples: int | None
) -> list[Index]:
    inputs = fit.problem.inputs.having(varied)
    return surrogate_indices(fit.model, fit.validation, inputs, second_order, fit.seed, samples)


def _negligible(indices: list[Index]) -> list[int]:
    totals = sorted((i for i in indices if i.index == "total"), key=lambda index: index.value)
    small = [index for index in totals[:-1] if index.high < NEGLIGIBLE_AT_WORST]
    within = np.cumsum([max(index.value, 0) for index in small]) < NEGLIGIBLE_VARIANCE
    return sorted(index.inputs[0] for index in small[: within.sum()])


def _without(fit: Fit, dropped: list[int]) -> Fit | None:
    """Models set a constant input aside."""
    if not dropped:
        return None
    X = fit.runs.X.copy()
    X[:, dropped] = X[0, dropped]
    return replace(fit, evidence=Evidence(replace(fit.runs, X=X)), given=None)


def _say_what_to_drop(answered: Candidate, names: list[str], without: float) -> None:
    if names:
        log.info(
            "%s: these inputs explain under 1%% of the variance together, and can be dropped: %s. "
            "Without them the cross-validated NRMSE goes from %.2g to %.2g.",
            *(answered.target, listed(names, most=len(names)), answered.nrmse, without),
        )
    elif not math.isnan(answered.rmse + answered.nrmse):
        log.info("%s: no input can be dropped.", answered.target)
