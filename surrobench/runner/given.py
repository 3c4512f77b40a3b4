"""Tables of a simulator's points, and of runs that were made by hand."""

import logging
import math
from itertools import count, takewhile

import pandas as pd

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.inputs.variables import Whole
from surrobench.runner.kept import KeptRuns
from surrobench.store.ledger import Run, Value, point_key
from surrobench.tables.frames import table_of
from surrobench.tables.lookup import place_of
from surrobench.tables.values import column_in, encode_inputs, numbers_in
from surrobench.wording import counted

log = logging.getLogger("surrobench")

FROM_A_TABLE = "given"


def points_in(table: pd.DataFrame, inputs: Inputs) -> Array:
    X = encode_inputs(table, inputs, inputs.labels, "")
    for at, (name, variable) in enumerate(inputs.variables.items()):
        for row in (X[:, at] % 1).nonzero()[0][:1] if isinstance(variable, Whole) else ():
            place = place_of(table, row, column_in(table, name))
            raise InputError(f"{place}: {X[row, at]:g} is not a whole number")
    return X


def take_over(kept: KeptRuns, path: str) -> None:
    """A row counts for the version that first saw it, and never replaces a good run of ours."""
    table, solver = table_of(path), kept.solver
    columns = {name: _column(table, name) for name in solver.outputs}
    current = kept.watch.version.number
    seen = {
        (point_key(run.point), repr(run.results))
        for version in kept.watch.versions()
        for run in kept.ledger.runs(version.number).values()
        if run.origin == FROM_A_TABLE and version.number != current
    }
    points = kept.points(points_in(table, kept.declared.inputs))
    runs, stale = {}, 0
    for row in {point_key(point): row for row, point in enumerate(points)}.values():
        point = points[row]
        results = {name: values[row] for name, values in columns.items()}
        run, key = Run(point, "ok", results=results, origin=FROM_A_TABLE), point_key(point)
        if not kept.is_ok(run):
            run = Run(point, "failed", "it has no result in the table", origin=FROM_A_TABLE)
        own = kept.by_point.get(key)
        if (key, repr(run.results)) in seen:
            stale += 1
        elif own is None or (
            run.results
            and own.results != results
            and (own.origin == FROM_A_TABLE or not kept.is_ok(own))
        ):
            runs[key] = run
    kept.add(list(runs.values()))
    if runs:
        log.info("%s: took over %s from %s.", solver.name, counted(len(runs), "run"), path)
    if stale:
        log.info("Left out, as of an earlier version: %s of %s.", counted(stale, "run"), path)


def _column(table: pd.DataFrame, output: str) -> list[Value]:
    """A curve stands in the columns <output>_1, <output>_2, ..."""
    wide = list(takewhile(table.__contains__, (f"{output}_{step}" for step in count(1))))
    if output in table or not wide:
        return numbers_in(table, column_in(table, output)).tolist()
    rows = zip(*(numbers_in(table, name).tolist() for name in wide), strict=True)
    return [list(takewhile(math.isfinite, row)) or math.nan for row in rows]
