"""The command suggest."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.errors import InputError, check_whole
from surrobench.inputs.copula import Correlation
from surrobench.inputs.limit import parse_limits
from surrobench.inputs.notation import Specs, variables_of
from surrobench.tables.audit.columns import CHANCE, DETAILS
from surrobench.tables.fidelity import read_fidelity
from surrobench.tables.frames import table_of
from surrobench.tables.values import encode_inputs
from surrobench.wording import counted, listed
from surrobench.workflows.design_request import DesignRequest, names_in
from surrobench.workflows.next_runs import Adviser
from surrobench.workflows.options import Names, Table, TableOptions, takes_table_options
from surrobench.workflows.scattering import concept_table
from surrobench.workflows.sources import Source, as_models, open_source
from surrobench.workflows.success import warn_of_failure
from surrobench.workflows.workshop import is_simulator

log = logging.getLogger("surrobench")

MOST_RUNS = 500  # at a time, pending ones included; the work grows as their cube


@takes_table_options
def suggest(
    source: Any,
    targets: Names = (),
    n: int = 1,
    *,
    pending: Table | None = None,
    minimize: Names = (),
    maximize: Names = (),
    minimize_span: Names = (),
    limits: Names = (),
    bounds: Specs | None = None,
    uncertain: Specs = (),
    correlations: Sequence[Correlation] = (),
    reliability: float | str | None = None,
    concepts: Any = None,
    seed: int = 0,
    **options: Unpack[TableOptions],
) -> pd.DataFrame:
    """The next runs, the most useful first, and `success_probability` if some have failed.

    With a goal they seek the best design, as `optimize` would; else with `limits` or `uncertain`
    they settle what `propagate` asks; else they make the models of `targets` most accurate.

    Parameters:
        source: A table (a DataFrame or a path), a model file, a fitted model, or models by target.
        targets: The outputs, beside those in goals and limits.
        n: How many runs.
        pending: A table of runs that are under way.
        minimize: Outputs that are to be least.
        maximize: Those that are to be greatest.
        minimize_span: Those whose span over the uncertain inputs is to be least.
        limits: What must hold, as "stress<=350".
        bounds: Among which values an input is chosen, as {"t": [1, 3]}. Default: as in the runs.
        uncertain: The inputs that scatter: names, texts such as "F=normal(5000, 10%)", or a dict.
        correlations: Rank correlations between those, as [("a", "b", 0.3)].
        reliability: With a goal, the probability with which each limit must hold; 0.999.
        concepts: With no goal, a table of the designs that scatter. Default: one, mid-range.
        seed: Of all randomness.
    """
    check_whole("n", n, 1)
    check_whole("seed", seed, 0)
    source, space = _with_runs(source), variables_of(bounds or {})
    if isinstance(specs := options.get("inputs"), Mapping):  # as for a function
        space = variables_of(specs) | space
        options["inputs"] = [] if isinstance(source, Mapping) else list(specs)
    goals = [*map(names_in, (minimize, maximize, minimize_span))]
    held, table = parse_limits(limits or ()), concept_table(concepts, options.get("encoding"))
    is_about_scatter = bool(held or uncertain)
    if reliability is not None and not any(goals):
        raise InputError("--reliability goes with a goal, such as --minimize")
    if table is not None and (any(goals) or not is_about_scatter):
        raise InputError("--concepts goes with -u or --limit, and with no goal")
    if correlations and not uncertain:
        raise InputError("--correlation is between uncertain inputs; name them with -u")
    named = [*(name for own in goals for name in own), *(x.output for x in held)]
    named = list(dict.fromkeys([*named, *names_in(targets)]))
    with open_source(source, options, targets=named, seed=seed) as opened:
        awaited = _pending(pending, opened, options.get("encoding"))
        if n + len(awaited) > MOST_RUNS:
            raise InputError(
                f"at most {MOST_RUNS} runs are chosen at a time, pending ones included; `sample` "
                "makes larger designs"
            )
        adviser = Adviser(opened, awaited, n, seed)
        if any(goals):
            asked = (limits, space, uncertain, correlations, reliability)
            request = DesignRequest.of(minimize, maximize, minimize_span, *asked)
            advice = adviser.for_optimum(request, is_guided=not options.get("models"))
        elif is_about_scatter:
            advice = adviser.for_scatter(held, space, uncertain or (), correlations or (), table)
        else:
            advice = adviser.for_accuracy(space)
    X, record = advice
    found = _with_settings(record.runs.inputs.frame(X), opened, options)
    if len(X) < n:
        log.warning("Only %s would add anything.", counted(len(X), "run"))
    for group in opened.dependent:
        log.warning(
            "%s depend on each other in the runs, but vary freely here. That is usual near an "
            "optimum or a limit; but if some follow from others, leave those out with --ignore.",
            listed(group),
        )
    if record.failures:
        found[CHANCE] = record.chance(X) if len(X) else np.empty(0)
        warn_of_failure(found, "run")
    return found


def _with_runs(source: Any) -> Any:
    if is_simulator(source):
        raise InputError(
            "suggest takes a table of runs, such as `simulate CONFIG` prints; with a simulator, "
            "fit, optimize and propagate choose and make the runs themselves"
        )
    return as_models(source)


def _pending(table: Table | None, source: Source, encoding: str | None) -> Array:
    inputs = source.inputs
    if table is not None and not (isinstance(table, pd.DataFrame) and table.empty):
        try:
            return encode_inputs(table_of(table, encoding), inputs, inputs.labels, "")
        except InputError as error:
            if "no rows of data" not in str(error):  # A header alone says that none is under way.
                raise
    return np.empty((0, len(inputs)))


def _with_settings(found: pd.DataFrame, source: Source, options: Mapping[str, Any]) -> pd.DataFrame:
    """The solver also needs the columns that never varied, and all in the table's order."""
    ignored = {*names_in(options.get("ignore")), *DETAILS, CHANCE, *found}
    settings: dict[str, Any] = {
        name: int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in source.inputs.constants.items()
        if name not in ignored
    }
    if not source.dataset:
        return found.assign(**settings)
    if typed := options.get("fidelity"):
        fidelity = read_fidelity(source.dataset.frame, typed)
        settings[fidelity.column] = fidelity.fine
    found = found.assign(**settings)
    return found[[name for name in source.dataset.frame if name in found]]
