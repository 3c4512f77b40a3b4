"""Curves in a table, wide or long. They are taken out of it, and leave one row for each run."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.config.schema import DatasetSpec
from surrobench.errors import InputError
from surrobench.runs import Axis, Runs
from surrobench.tables.curves.long import long_traces
from surrobench.tables.curves.steps import Traces, common_axis, reached, resampled
from surrobench.tables.curves.wide import wide_traces
from surrobench.tables.fidelity import read_fidelity
from surrobench.tables.lookup import folded, source_of
from surrobench.tables.values import column_in
from surrobench.wording import counted


class Curves(NamedTuple):
    frame: pd.DataFrame  # each curve is one column, of its means, which the audit takes for it
    values: dict[str, Array]  # a row a run; NaN where it does not reach
    axes: dict[str, Axis]
    findings: list[str]

    def called(self, column: str) -> str:
        return f"the mean of {column}" if column in self.axes else column

    def put_in(self, runs: Runs) -> Runs:
        """In place of their means."""
        curves = {name: Y[runs.rows] for name, Y in self.values.items()}
        return replace(runs, outputs=runs.outputs | curves, axes=self.axes)


def take_curves(frame: pd.DataFrame, spec: DatasetSpec, axes: Mapping[str, Axis]) -> Curves:
    """A curve that is not among `axes` gets one that suits its fine runs."""
    if not spec.curve:
        if spec.along:
            raise InputError("--along goes with --curve")
        return Curves(frame, {}, {}, [])
    is_long = spec.along is not None and folded(spec.along) in map(folded, frame.columns)
    if is_long:
        runs, traced = long_traces(frame, spec, column_in(frame, spec.along or ""))
    else:
        runs, traced = wide_traces(frame, spec)
    curves = Curves(runs.copy(), {}, {}, [])
    is_fine = np.ones(len(runs), dtype=bool)
    if spec.fidelity and not axes:
        is_fine = read_fidelity(runs, spec.fidelity).is_fine
    for name, traces in traced.items():
        _add(curves, name, traces, axes.get(name), is_fine)
    return curves


def _add(curves: Curves, name: str, traces: Traces, given: Axis | None, is_fine: Array) -> None:
    if name in curves.frame:
        raise InputError(f"the curve {name!r} has the name of another column; give it its own")
    fine = [own for own in compress(traces.runs, is_fine) if len(own[0])]
    if not fine:
        kind = "run" if is_fine.all() else "fine run"
        raise InputError(f"{source_of(curves.frame)}: no {kind} has a value of {name!r}")
    whole = given or traces.axis or common_axis(name, traces.along, [steps for steps, _ in fine])
    Y = resampled(traces, whole.steps)
    axis = given or reached(name, whole, Y[is_fine])
    Y = Y[:, np.isin(whole.steps, axis.steps)]
    is_known = np.isfinite(Y)
    with np.errstate(invalid="ignore"):
        curves.frame[name] = np.where(is_known, Y, 0).sum(axis=1) / is_known.sum(axis=1)
    curves.values[name], curves.axes[name] = Y, axis
    curves.findings.append(_described(name, axis, whole, is_known))


def _described(name: str, axis: Axis, whole: Axis, is_known: Array) -> str:
    ends = f"{axis.title} {axis.steps[0]:g} to {axis.steps[-1]:g}"
    parts = [f"{name} is a curve of {len(axis.steps):,} points, from {ends}."]
    if short := int((is_known.any(axis=1) & ~is_known.all(axis=1)).sum()):
        parts.append(f"Used only as far as they reach: {counted(short, 'shorter run')}.")
    if lost := len(whole.steps) - len(axis.steps):
        parts.append(f"Left out, since too few runs reach there: {counted(lost, 'point')}.")
    return " ".join(parts)
