"""The command propagate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import pandas as pd

from surrobench.errors import InputError
from surrobench.execution.tasks import Choice
from surrobench.inputs.copula import Correlation
from surrobench.inputs.limit import parse_limits
from surrobench.inputs.notation import Specs
from surrobench.sequential.loop import Step
from surrobench.workflows.curves import check_figure
from surrobench.workflows.options import FilePath, Names, TableOptions, takes_table_options
from surrobench.workflows.risk_loop import simulated
from surrobench.workflows.risk_notes import remark
from surrobench.workflows.risk_request import NO_CURVES, Request, tolerance_in
from surrobench.workflows.risks import Findings, findings_of
from surrobench.workflows.scattering import concept_table, concepts_of
from surrobench.workflows.sources import as_models, open_source
from surrobench.workflows.workshop import (
    check_loop_numbers,
    is_simulator,
    open_workshop,
    refuse_loop_options,
)


@dataclass(frozen=True)
class Propagation:
    """`table` is what the command prints; the other two are empty but for a simulator.

    `runs` has them in the order made, and `history` the failure probability after each batch (with
    no limit, the first target's mean).
    """

    table: pd.DataFrame
    runs: pd.DataFrame
    history: pd.DataFrame


@takes_table_options
def propagate(
    source: Any,
    targets: Names = (),
    uncertain: Specs = (),
    *,
    limits: Names = (),
    correlations: Sequence[Correlation] = (),
    concepts: Any = None,
    runs: int | None = None,
    batch: int | None = None,
    tolerance: float | str = 0.05,
    plot: FilePath | None = None,
    seed: int = 0,
    function: str | None = None,
    retry_failed: bool = False,
    reuse: bool = False,
    rerun: bool = False,
    **options: Unpack[TableOptions],
) -> Propagation:
    """Each output's mean, deviation, quantiles and failure probabilities, with 95% intervals.

    Returns `table`, and for a simulator also `runs` and `history`.

    Parameters:
        source: A table (a DataFrame or a path), a model file, a fitted model, models by target, a
            config (a .yaml file or a dict), or a function. That takes an (n, d) array, or a
            DataFrame if an input has text levels, and returns a dict of arrays; `inputs` then says
            how each varies, as {"a": "normal(0, 1)"}.
        targets: The outputs, beside those in `limits`. Default, but for a table: all.
        uncertain: The inputs that scatter: names, texts such as "F=normal(5000, 10%)", or a dict.
            A simulator's inputs that have a distribution always do; if none is named, all do.
        limits: What must hold, as "stress<=350".
        correlations: Rank correlations, as [("a", "b", 0.3)].
        concepts: A table of designs. Default: one, with the other inputs mid-range.
        runs: The most that a simulator is to have, kept ones included. Default: no new run of a
            config's program or Python code, and 200 of a function or a formula.
        batch: Runs that are chosen and made at a time; 1.
        tolerance: The runs end once the failure probability is known to this share of itself or,
            with no limit, each output to this share of its deviation.
        plot: A file to draw the distributions in: .svg, .pdf or .png.
        seed: Of all randomness.
        function: The simulator's name, if the config has several.
        retry_failed: Whether to try its failed runs again.
        reuse: Whether its kept runs still hold, though its files have changed.
        rerun: Whether to set its kept runs aside, whatever they cost.
    """
    check_loop_numbers(seed, runs, batch)
    if plot:
        check_figure(plot, None, source, options.get("join"), concepts)
    request = Request(
        [targets] if isinstance(targets, str) else list(map(str, targets)),
        uncertain,
        correlations or (),
        parse_limits(limits or ()),
        concept_table(concepts, options.get("encoding")),
        tolerance_in(tolerance),
        seed,
    )
    choice = Choice(options.get("fresh", False), reuse, rerun, retry_failed)
    if is_simulator(source):
        with open_workshop(source, options, request.named, function, choice, seed) as workshop:
            findings, loop, made = simulated(workshop, request, runs, batch or 1)
    else:
        refuse_loop_options(runs, batch, function, choice)
        findings, loop, made = _of_runs_made(source, request, options), None, pd.DataFrame()
    remark(findings, request.tolerance, seed, loop)
    if plot:
        findings.plot(plot)
    history = pd.DataFrame(loop.history if loop else [], columns=Step._fields)
    return Propagation(findings.table(), made, history)


def _of_runs_made(source: Any, request: Request, options: Mapping[str, Any]) -> Findings:
    targets, uncertain = request.named, request.uncertain
    source = as_models(source)
    if isinstance(specs := options.get("inputs"), Mapping):  # as for a function
        if len(uncertain):
            raise InputError("with `uncertain`, a table's `inputs` is only a list of its columns")
        uncertain = specs
        options = {**options, "inputs": None if isinstance(source, Mapping) else list(specs)}
    if options.get("curve"):
        raise InputError(NO_CURVES.format("what --curve names"))
    if isinstance(source, Mapping):
        request.limits_on(list(source))
        targets = targets if request.targets else []
    with open_source(
        source, options, targets=targets, uncertain=uncertain, seed=request.seed
    ) as opened:
        for target in (target for target, axis in opened.axes.items() if axis):
            raise InputError(NO_CURVES.format(target))
        concepts = concepts_of(
            opened.inputs, opened.uncertain, request.correlations, request.concepts
        )
        limits = request.limits_on(list(opened.inquiry.rivals))
        return findings_of(opened.inquiry, opened.failures, concepts, limits, request.seed)
