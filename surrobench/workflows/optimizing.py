"""The command optimize."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

import pandas as pd

from surrobench.errors import InputError
from surrobench.execution.tasks import Choice
from surrobench.inputs.copula import Correlation
from surrobench.inputs.notation import Specs, variables_of
from surrobench.workflows.best_designs import Chosen
from surrobench.workflows.curves import check_figure
from surrobench.workflows.design_loop import simulated
from surrobench.workflows.design_of_runs import of_source
from surrobench.workflows.design_request import NO_CURVES, DesignRequest, names_in
from surrobench.workflows.options import FilePath, Names, TableOptions, takes_table_options
from surrobench.workflows.sources import as_models, open_source
from surrobench.workflows.workshop import (
    check_loop_numbers,
    is_simulator,
    open_workshop,
    refuse_loop_options,
)


@dataclass(frozen=True)
class Optimization:
    """`best` is what the command prints. Unless `feasible`, it is the nearest design.

    From a simulator, `runs` has them in the order made, and `history` the first goal's best value
    after each batch. From a table or a model, `confirm` has the runs that would confirm the answer.
    """

    best: pd.DataFrame
    feasible: bool
    runs: pd.DataFrame
    history: pd.DataFrame
    confirm: pd.DataFrame


@takes_table_options
def optimize(
    source: Any,
    minimize: Names = (),
    *,
    maximize: Names = (),
    minimize_span: Names = (),
    limits: Names = (),
    bounds: Specs | None = None,
    uncertain: Specs = (),
    correlations: Sequence[Correlation] = (),
    reliability: float | str | None = None,
    targets: Names = (),
    runs: int | None = None,
    batch: int | None = None,
    plot: FilePath | None = None,
    seed: int = 0,
    function: str | None = None,
    retry_failed: bool = False,
    reuse: bool = False,
    rerun: bool = False,
    **options: Unpack[TableOptions],
) -> Optimization:
    """The best design that holds its limits or, with several goals, the Pareto front.

    Returns `best` and `feasible`; for a simulator also `runs` and `history`, and else `confirm`.

    Parameters:
        source: A table (a DataFrame or a path), a model file, a fitted model, models by target, a
            config (a .yaml file or a dict), or a function. That takes an (n, d) array, or a
            DataFrame if an input has text levels, and returns a dict of arrays; `inputs` then gives
            the values of each, as {"t": [1, 4], "ribs": "2..8"}.
        minimize: Outputs that are to be least.
        maximize: Those that are to be greatest.
        minimize_span: Those whose span over the uncertain inputs is to be least.
        limits: What must hold, as "stress<=350".
        bounds: Among which values an input is chosen, as {"t": [1, 3]}. Default: as in the runs,
            or as the simulator declares.
        uncertain: The inputs that scatter: names, texts such as "t=+-0.1", or a dict. Ranges count
            at their worst case, and distributions by their mean.
        correlations: Rank correlations between distributions, as [("a", "b", 0.3)].
        reliability: The probability with which each limit must hold under distributions; 0.999.
        targets: Further outputs of a table or a model, to predict for each design.
        runs: The most that a simulator is to have, kept ones included. Default: no new run of a
            config's program or Python code, and 200 of a function or a formula.
        batch: Runs that are chosen and made at a time; 1.
        plot: A file to draw the answer in: .svg, .pdf or .png.
        seed: Of all randomness.
        function: The simulator's name, if the config has several.
        retry_failed: Whether to try its failed runs again.
        reuse: Whether its kept runs still hold, though its files have changed.
        rerun: Whether to set its kept runs aside, whatever they cost.
    """
    check_loop_numbers(seed, runs, batch)
    if plot:
        check_figure(plot, None, source, options.get("join"))
    request = DesignRequest.of(
        minimize, maximize, minimize_span, limits, bounds, uncertain, correlations, reliability
    )
    choice = Choice(options.get("fresh", False), reuse, rerun, retry_failed)
    made, confirm, history = pd.DataFrame(), pd.DataFrame(), []
    if is_simulator(source):
        is_guided = not options.get("models")
        with open_workshop(source, options, request.named, function, choice, seed) as workshop:
            chosen, loop, made = simulated(workshop, request, runs, batch or 1, seed, is_guided)
        history = [step[:2] for step in loop.history]
        chosen.remark()
    else:
        refuse_loop_options(runs, batch, function, choice)
        chosen = _of_runs_made(source, request, names_in(targets), options, seed)
        confirm = chosen.merit.problem.inputs.frame(chosen.confirming())
        chosen.remark()
        chosen.remark_on_confirming()
    if plot:
        chosen.plot(plot)
    steps = pd.DataFrame(history, columns=["runs", "value"])
    return Optimization(chosen.table(), chosen.is_feasible, made, steps, confirm)


def _of_runs_made(
    source: Any, request: DesignRequest, targets: list[str], options: Mapping[str, Any], seed: int
) -> Chosen:
    source = as_models(source)
    if isinstance(specs := options.get("inputs"), Mapping):  # as for a function
        request = replace(request, bounds=variables_of(specs) | request.bounds)
        options = {**options, "inputs": None if isinstance(source, Mapping) else list(specs)}
    if options.get("curve"):
        raise InputError(NO_CURVES.format("what --curve names"))
    named = list(dict.fromkeys([*request.named, *targets]))
    with open_source(source, options, targets=named, seed=seed) as opened:
        return of_source(opened, request, seed)
