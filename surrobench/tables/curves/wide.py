"""A wide table: a row for each run, and a column for each point of a curve."""

import re
from collections.abc import Collection
from itertools import count, takewhile

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.config.schema import DatasetSpec
from surrobench.errors import InputError
from surrobench.runs import Axis
from surrobench.tables.curves.steps import Traces, trace
from surrobench.tables.lookup import folded, place_of
from surrobench.tables.patterns import expanded, is_pattern, matching
from surrobench.tables.targets import curve_numbers
from surrobench.tables.values import numbers_in
from surrobench.wording import listed

NUMBER = re.compile(r"(?:(?<![^\W_])-)?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")  # F-1 is not negative
FEWEST_POINTS, ALIKE = 4, 0.9  # of numbered columns that are a curve; its neighbours' correlation


def wide_traces(frame: pd.DataFrame, spec: DatasetSpec) -> tuple[pd.DataFrame, dict[str, Traces]]:
    """The other columns, and each curve. With `along`, the steps too are in columns."""
    named = {*spec.targets, *spec.inputs, *spec.categorical, *spec.groups}
    taken = named | set(expanded(spec.ignore, frame.columns, ()))
    along, of_steps = _columns_of(spec.along, frame, taken) if spec.along else ("", [])
    used, traced = {*of_steps}, {}
    for typed in spec.curve:
        name, columns = _columns_of(typed, frame, taken | used)
        if name in traced:
            raise InputError(f"two curves are called {name!r}")
        used |= {*columns}
        traced[name] = _traces(frame, name, _axis(along, columns), of_steps, spec)
    return frame.drop(columns=list(used)), traced


def simulated_curves(runs: pd.DataFrame, candidates: list[str]) -> dict[str, str]:
    """The columns of curves that `simulate` printed and that nobody asked for, each with a note."""
    found: dict[str, str] = {}
    firsts = [x for x in candidates if x.endswith("_1")] if "status" in runs else []
    for stem in (first.removesuffix("_1") for first in firsts):
        columns = list(takewhile(candidates.__contains__, (f"{stem}_{k}" for k in count(1))))
        Y = runs[columns].select_dtypes("number")
        if Y.shape[1] >= FEWEST_POINTS:
            with np.errstate(all="ignore"):
                alike = Y.corrwith(Y.shift(axis=1)).median() > ALIKE
            note = f"Set aside as a curve, which --curve {stem} models: {stem}_1 to {columns[-1]}."
            found |= dict.fromkeys(columns if alike else (), note)
    return found


def _columns_of(typed: str, frame: pd.DataFrame, taken: Collection[str]) -> tuple[str, list[str]]:
    """NAME=PATTERN; or a pattern; or a name, for NAME_1, NAME_2, ... as `simulate` prints them."""
    name, has_pattern, pattern = typed.partition("=")
    if not has_pattern and is_pattern(typed, frame.columns):
        name, pattern = re.sub(r"[*?]", "", typed).strip(" _-.") or "curve", typed
    elif not has_pattern:
        if folded(typed) in map(folded, frame.columns):
            raise InputError(
                f"{typed!r} is one column; for a table with a row for each step, name the steps' "
                "column with --along, and for a wide one give a pattern such as 'force=F*'"
            )
        pattern = f"{typed}_*"
    columns = matching(pattern, frame.columns, taken)
    if not name or len(columns) < 2:
        raise InputError(f"the curve {typed!r} needs a name and several columns: {listed(columns)}")
    return name, columns


def _axis(name: str, columns: list[str]) -> Axis:
    """The steps are the one number in which the names differ, and otherwise 1, 2, ..."""
    numbers = [[*map(float, NUMBER.findall(column))] for column in columns]
    strays = [column for column, own in zip(columns, numbers, strict=True) if not own]
    if 0 < len(strays) < len(columns) - 1:
        raise InputError(
            f"the pattern of {listed(columns, 4)} also matches {listed(strays)}, with no step in "
            "the name; narrow it, or name that as an input or a target, or ignore it"
        )
    if len({len(own) for own in numbers}) == 1:
        varying = [steps for steps in np.array(numbers).T if np.ptp(steps)]
        if len(varying) == 1 and len(set(varying[0])) < len(columns):
            same = [c for c, x in zip(columns, varying[0], strict=True) if sum(varying[0] == x) > 1]
            raise InputError(
                f"the columns {listed(same)} repeat a step, so seem to be several curves; give "
                "each its own --curve"
            )
        if len(varying) == 1:
            order = np.argsort(varying[0])
            return Axis(name, varying[0][order], tuple(columns[at] for at in order))
    return Axis(name, np.arange(1.0, len(columns) + 1), tuple(columns))


def _traces(
    frame: pd.DataFrame, name: str, axis: Axis, of_steps: list[str], spec: DatasetSpec
) -> Traces:
    Y = curve_numbers(frame, name, axis.columns, spec.failed)
    if not of_steps:
        return Traces(axis.name, [trace(axis.steps, y)[:2] for y in Y], axis)
    if len(of_steps) != len(axis.columns):
        raise InputError(f"{name} has {len(axis.columns)} columns, but {axis.name} {len(of_steps)}")
    of_steps, runs = list(_axis("", of_steps).columns), []
    steps: Array = np.column_stack([numbers_in(frame, column) for column in of_steps])
    for row, at in np.argwhere(np.isfinite(Y) & ~np.isfinite(steps))[:1]:
        raise InputError(f"{place_of(frame, row, of_steps[at])} is empty, but {name} has a value")
    for row, (*own, clash) in enumerate(map(trace, steps, Y)):
        if clash:
            raise InputError(
                f"{place_of(frame, row, of_steps[clash[1]])} repeats the step of "
                f"{of_steps[clash[0]]} with another value of {name}"
            )
        runs.append((own[0], own[1]))
    return Traces(axis.name, runs)
