"""A long table: a row for each step of each run."""

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.config.schema import DatasetSpec
from surrobench.errors import InputError
from surrobench.tables.curves.steps import Traces, trace
from surrobench.tables.fidelity import column_of
from surrobench.tables.lookup import folded, lines_of, place_of, record_origin, source_of
from surrobench.tables.patterns import expanded
from surrobench.tables.targets import curve_numbers
from surrobench.tables.values import column_in, numbers_in
from surrobench.wording import listed

FEWEST_ROWS = 2  # that a run has on average; a column that leaves fewer is not constant in a run


def long_traces(
    frame: pd.DataFrame, spec: DatasetSpec, along: str
) -> tuple[pd.DataFrame, dict[str, Traces]]:
    """A row for each run, with the columns that hold one value in it; and each curve."""
    names = [column_in(frame, x) for x in expanded(spec.curve, frame.columns, [along])]
    if along in (*names, *spec.inputs, *spec.targets):
        raise InputError(f"{along!r} is what the curves run along, so it can have no other role")
    steps = numbers_in(frame, along)
    values = {name: curve_numbers(frame, name, [name], spec.failed)[:, 0] for name in names}
    for name, y in values.items():
        for row in np.flatnonzero(np.isfinite(y) & ~np.isfinite(steps))[:1]:
            raise InputError(f"{place_of(frame, row, along)} is empty, but {name} has a value")
    others = frame.drop(columns=[along, *names])
    targets, ignored = (_among(others, expanded(x, frame, ())) for x in (spec.targets, spec.ignore))
    run_of = _runs(others, targets | ignored, spec, steps)
    members = [*pd.Series(run_of).groupby(run_of).indices.values()]
    traced = {}
    for name, y in values.items():
        traced[name] = Traces(along, [_trace(frame, name, along, steps, y, own) for own in members])
    grouped = others.groupby(run_of)
    runs = grouped.first().reset_index(drop=True)
    for name in runs.columns[grouped.nunique().max() > 1].intersection(list(targets)):
        raise InputError(f"{name!r} varies within a run, so give it to --curve")
    record_origin(runs, source_of(frame), lines_of(frame)[[own[0] for own in members]])
    return runs, traced


def _among(frame: pd.DataFrame, typed: list[str]) -> set[str]:
    return {column_in(frame, name) for name in typed if folded(name) in map(folded, frame)}


def _runs(others: pd.DataFrame, unused: set[str], spec: DatasetSpec, steps: Array) -> Array:
    """Each row's run, from 0. Its rows are equal in all that may be an input, or a run's name."""
    keys = [name for name in others if name not in unused]
    if spec.inputs:
        keys = [
            column_in(others, x) for x in expanded([*spec.inputs, *spec.groups], others, unused)
        ]
        keys += [column_of(others, spec.fidelity)] if spec.fidelity else []
    if not keys:
        raise InputError(f"{source_of(others)}: no column is left to be an input")
    run_of = _equal_in(others, keys)
    if (run_of.max() + 1) * FEWEST_ROWS > len(others):
        moving = [x for x in keys if (others[x] != others[x].shift()).mean() > 1 / FEWEST_ROWS]
        raise InputError(
            f"{source_of(others)}: the rows of one run must be equal in all its inputs, but these "
            f"change from row to row: {listed(moving or keys)}. Give each that is an output to "
            "--curve or --ignore"
        )
    # Runs at the same inputs are told apart by another column, such as their number.
    for name in (name for name in others if name not in keys and _repeats(run_of, steps)):
        finer = _equal_in(others, [*keys, name])
        if (finer.max() + 1) * FEWEST_ROWS <= len(others) and not _repeats(finer, steps):
            return finer
    return run_of


def _equal_in(frame: pd.DataFrame, columns: list[str]) -> Array:
    return frame.groupby(list(dict.fromkeys(columns)), sort=False, dropna=False).ngroup().to_numpy()


def _repeats(run_of: Array, steps: Array) -> bool:
    return bool(pd.DataFrame({"run": run_of, "step": steps}).dropna().duplicated().any())


def _trace(
    frame: pd.DataFrame, name: str, along: str, steps: Array, y: Array, rows: Array
) -> tuple[Array, Array]:
    own, values, clash = trace(steps[rows], y[rows])
    if clash:
        first, second = rows[list(clash)]
        raise InputError(
            f"{place_of(frame, second, name)}: {along} {steps[second]:g} repeats line "
            f"{lines_of(frame)[first]} of the same run, with another value. If these are two runs "
            "at the same inputs, add a column that numbers the runs"
        )
    return own, values
