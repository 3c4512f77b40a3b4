"""The command fit."""

import logging
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from surrobench.analysis.calibration import calibrated
from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.execution.tasks import Choice
from surrobench.models import storage
from surrobench.models.base import Surrogate
from surrobench.models.protocols import HasEquation
from surrobench.models.saved import ONLY_BUILT_IN
from surrobench.runs import Runs
from surrobench.sequential.accuracy import EXACT
from surrobench.studies.fit import Fit
from surrobench.studies.held_out_curves import held_out_curves
from surrobench.validation.cross_validation import predictions
from surrobench.workflows.accuracy_loop import simulated
from surrobench.workflows.curves import (
    check_figure,
    plot_held_out,
)
from surrobench.workflows.design_request import names_in
from surrobench.workflows.options import (
    FilePath,
    Table,
    TableOptions,
    check_destination,
    takes_table_options,
)
from surrobench.workflows.risk_request import tolerance_in
from surrobench.workflows.sources import is_model_file, open_source
from surrobench.workflows.workshop import (
    check_loop_numbers,
    is_simulator,
    open_workshop,
    refuse_loop_options,
    table_of_runs,
)

log = logging.getLogger("surrobench")

WITH_EQUATIONS = ("linear", "quadratic", "mars")
PROBED_ROWS = 4096


@takes_table_options
def fit(
    source: Any,
    targets: str | Sequence[str] = (),
    *,
    save: FilePath | None = None,
    equation: bool = False,
    plot: FilePath | None = None,
    seed: int | None = None,
    runs: int | None = None,
    batch: int | None = None,
    tolerance: float | str | None = None,
    function: str | None = None,
    retry_failed: bool = False,
    reuse: bool = False,
    rerun: bool = False,
    **options: Unpack[TableOptions],
) -> Surrogate | dict[str, Surrogate]:
    """Fits a table, or a simulator at the runs that make the model most accurate.

    A model takes its columns by name, knows its error as `cv_nrmse_`, and holds its `runs_`.

    Parameters:
        source: A DataFrame, a path, or "-" for standard input; a config (a .yaml file or a dict);
            or a function. That takes an (n, d) array, or a DataFrame if an input has text levels,
            and returns a dict of arrays; `inputs` then gives the values of each, as {"t": [1, 4]}.
        targets: One name, for one model; or a list, for a dict of models by target. So too for
            `curve`. Default for a simulator: all its outputs, as a dict.
        save: A model file to write.
        equation: Whether the model must have an `equation()`: linear, quadratic or mars.
        plot: A file to draw held-out curves in, with their bands: .svg, .pdf or .png.
        seed: Of all randomness; 0.
        runs: The most that a simulator is to have, kept ones included. Default: no new run of a
            config's program or Python code, and 200 of a function or a formula.
        batch: Runs that are chosen and made at a time; 1, but a twelfth for a function.
        tolerance: The runs end once the model puts each NRMSE below this; 1e-6.
        function: The simulator's name, if the config has several.
        retry_failed: Whether to try its failed runs again.
        reuse: Whether its kept runs still hold, though its files have changed.
        rerun: Whether to set its kept runs aside, whatever they cost.
    """
    if is_model_file(source):
        raise InputError(f"{source} is a model file, and so fitted already; give a table")
    if equation and (options.get("curve") or options.get("fidelity")):
        raise InputError("a model of curves, or of coarse and fine runs, has no equation")
    if save:
        check_destination(Path(save), source, options.get("join"))
        storage.check_replaceable(Path(save))
    choice = Choice(options.get("fresh", False), reuse, rerun, retry_failed)
    is_one = any(isinstance(x, str | int) for x in (targets, options.get("curve")))
    of_table = partial(_of_table, save=save, equation=equation, plot=plot, seed=seed)
    if is_simulator(source):
        check_loop_numbers(seed, runs, batch)
        if plot:
            check_figure(plot, None, source, save)
        if equation and options.get("models"):
            raise InputError("with a simulator, --equation picks its own model; leave out --model")
        share, named = EXACT if tolerance is None else tolerance_in(tolerance), names_in(targets)
        with open_workshop(source, options, named, function, choice, seed or 0) as workshop:
            if save and not workshop.recipe.is_built_in:
                raise InputError(ONLY_BUILT_IN)
            made = simulated(workshop, named, runs, batch, share, seed or 0)
            models = of_table(*_as_table(made, options))
    else:
        refuse_loop_options(runs, batch, function, choice)
        if tolerance is not None:
            raise InputError("--tolerance is for a simulator; a table has its runs already")
        models = of_table(source, targets, options)
    return next(iter(models.values())) if is_one and len(models) == 1 else models


def _as_table(
    made: Runs, options: Mapping[str, Any]
) -> tuple[pd.DataFrame, list[str], dict[str, Any]]:
    """With its targets, and the options under which it is read as it was declared."""
    curves = [name for name, y in made.outputs.items() if y.ndim > 1]
    declared = {"inputs": list(made.inputs), "categorical": [*made.inputs.labels], "curve": curves}
    numbers = [name for name in made.outputs if name not in curves]
    return table_of_runs(made), numbers, {**options, **declared}


def _of_table(
    source: Table,
    targets: str | Sequence[str],
    options: Mapping[str, Any],
    *,
    save: FilePath | None,
    equation: bool,
    plot: FilePath | None,
    seed: int | None,
) -> dict[str, Surrogate]:
    if equation and options.get("models") in (None, (), [], "best", ("best",), ["best"]):
        options = {**options, "models": WITH_EQUATIONS}
    with open_source(source, options, targets=targets, seed=seed) as opened:
        for recipe in {one.recipe.label: one.recipe for one in opened.inquiry.fits}.values():
            if save and not recipe.is_built_in:
                raise InputError(ONLY_BUILT_IN)
            if equation and not isinstance(recipe.build(0), HasEquation):
                raise InputError(f"{recipe.label} has no equation; mars, quadratic and linear do")
        if plot:
            check_figure(plot, opened.axes, source, options.get("join"), save)
        failures, answers = opened.failures, opened.inquiry.ask(_model, bool(plot))
    models = {
        c.target: model.named(c.fit.runs, c.nrmse, failures.get(c.target))
        for c, (model, _) in answers
    }
    if save:
        storage.save(models, save)
        log.info("Saved to %s", save)
    if plot:
        plot_held_out({c.target: curves for c, (_, curves) in answers if curves}, opened.axes, plot)
    return models


def _model(fit: Fit, is_drawn: bool) -> tuple[Surrogate, dict[str, Array]]:
    predictions(fit.model, fit.runs[:PROBED_ROWS])  # One that predicts NaN gives way to the next.
    curves = held_out_curves(fit) if is_drawn and fit.runs.axis else {}
    return calibrated(fit.model, fit.validation), curves
