"""A user's table, read, audited and made ready to fit."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.config.schema import DatasetSpec
from surrobench.errors import InputError, OutputsAmongInputs
from surrobench.inputs import Inputs
from surrobench.inputs.notation import assignments
from surrobench.inputs.variables import Variable
from surrobench.limits import FEWEST_ROWS
from surrobench.runs import Runs
from surrobench.tables.attempts import attempts_in
from surrobench.tables.audit.columns import Columns, choose_inputs, is_label
from surrobench.tables.audit.dependence import dependent_sets
from surrobench.tables.audit.outputs import find_outputs
from surrobench.tables.audit.rows import relate_rows
from surrobench.tables.curves import take_curves
from surrobench.tables.curves.wide import simulated_curves
from surrobench.tables.fidelity import (
    Fidelity,
    column_of,
    level_markers,
    read_fidelity,
    split_levels,
    with_coarse,
)
from surrobench.tables.frames import table_of
from surrobench.tables.join import join_tables
from surrobench.tables.lookup import folded, place_of
from surrobench.tables.patterns import expanded, is_pattern
from surrobench.tables.targets import code_numbers, read_targets, wild_runs
from surrobench.tables.values import column_in, encode_inputs, is_text, labels_in
from surrobench.validation.labels import labels_of, united
from surrobench.wording import counted, listed


@dataclass(frozen=True, eq=False)
class Dataset:
    frame: pd.DataFrame  # as read and joined; a row a run, without its curves
    runs: Runs  # the rows that gave any target
    test: Runs | None
    uncertain: dict[str, Variable | None]
    findings: list[str]
    dependent: list[tuple[str, ...]]  # sets of inputs that depend on each other
    attempts: Runs  # with the rows that gave no target, whose inputs may be NaN
    wild: list[str]  # those of the findings that name runs far out of line
    coarse: tuple[Runs, ...] = ()  # of each cheaper level, their groups labelled as in `runs`

    @property
    def inputs(self) -> Inputs:
        return self.runs.inputs

    def runs_for(self, target: str) -> Runs:
        """Those that gave it, with the inputs' ranges among them."""
        runs = self.runs.only(target)
        runs = with_coarse(runs, self.runs.groups[self.runs.succeeded(target)], self.coarse)
        own = Inputs.of_columns(runs.all_X, self.inputs, self.inputs.labels)
        return replace(runs, inputs=replace(own, constants=self.inputs.constants))

    def whole_rows(self) -> Array:
        """The positions of the rows that have all their inputs, though they may have failed."""
        X, categorical = self.attempts.X, list(self.inputs.categorical)
        is_known = X[:, categorical] <= self.inputs.bounds[categorical, 1]
        return self.attempts.rows[np.isfinite(X).all(axis=1) & is_known.all(axis=1)]


def load_dataset(spec: DatasetSpec, frames: Mapping[str, pd.DataFrame] | None = None) -> Dataset:
    """`frames` stand in for the paths that are their keys."""
    if [spec.path, spec.join, spec.test].count("-") > 1:
        raise InputError("only one table can come from standard input")

    def read(path: str) -> pd.DataFrame:
        return table_of((frames or {}).get(path, path), spec.encoding)

    frame = join_tables(read(spec.path), read(spec.join)) if spec.join else read(spec.path)
    as_typed, curves = spec, take_curves(frame, spec, {})
    spec = _with_exact_names(spec, curves.frame, list(curves.axes))
    frame = curves.frame
    fidelity = read_fidelity(frame, spec.fidelity) if spec.fidelity else None
    varied = assignments(spec.uncertain, frame.columns)
    uncertain = {column_in(frame, typed): variable for typed, variable in varied.items()}
    Y, failures = read_targets(frame, spec.targets, spec.failed)
    for name, y in zip(spec.targets, Y.T, strict=True):
        _check_enough(frame, name, np.isfinite(y).sum(), "row")
    # A run that gave no output at all may also lack inputs, or be alone in saying "crashed".
    alive = np.flatnonzero(np.isfinite(Y).any(axis=1))
    markers = level_markers(frame.iloc[alive], fidelity, spec) if fidelity else []
    columns = _inputs(frame.iloc[alive].drop(columns=markers), spec, Y[alive], uncertain)
    _check_uncertain(uncertain, spec, columns)
    groups, twins = relate_rows(columns.X, _given_groups(frame.iloc[alive], spec))
    inputs = Inputs.of_columns(columns.X, columns.inputs, columns.levels)
    inputs = replace(inputs, constants=_constants(frame, spec))
    outputs = dict(zip(spec.targets, Y[alive].T, strict=True))
    runs, test = Runs(inputs, columns.X, outputs, groups, alive), None
    coarse: tuple[Runs, ...] = ()
    attempts = attempts_in(frame, runs, code_numbers(spec.failed))
    if fidelity:
        runs, coarse, counts = split_levels(runs, fidelity)
        attempts = attempts[fidelity.is_fine[attempts.rows]]
        twins = [*relate_rows(runs.X, None)[1], counts]
    of_all_levels = replace(runs, coarse=coarse)
    dependent = dependent_inputs(of_all_levels)
    for name in spec.targets:
        _check_enough(frame, name, runs.only(name).groups.max() + 1, "distinct run or group")
    if spec.test:
        tested = take_curves(read(spec.test), as_typed, curves.axes)
        test, test_failures = _test_runs(tested.frame, of_all_levels, spec.failed, fidelity)
        test, failures = tested.put_in(test), failures + test_failures
    named = (
        wild_runs(frame.iloc[runs.rows], curves.called(name), runs.X, y, columns.categorical)
        for name, y in runs.outputs.items()
    )
    wild = [*filter(None, named)]
    findings = [*curves.findings, *_column_findings(columns, dependent), *failures, *wild, *twins]
    frame, runs = frame.drop(columns=list(curves.axes)), curves.put_in(runs)
    coarse = tuple(map(curves.put_in, coarse))
    return Dataset(frame, runs, test, uncertain, findings, dependent, attempts, wild, coarse)


def dependent_inputs(runs: Runs) -> list[tuple[str, ...]]:
    sets = dependent_sets(runs.all_X, runs.inputs.categorical)
    return [tuple(runs.inputs[at] for at in members) for members in sets]


def _constants(frame: pd.DataFrame, spec: DatasetSpec) -> dict[str, float | str]:
    """The columns that never varied, of whose effect a model can know nothing."""
    fixed = (name for name in frame if name not in spec.targets and frame[name].nunique() == 1)
    first = {name: frame[name].dropna().iloc[:1] for name in fixed}
    return {
        x: labels_in(one)[0] if is_text(one) else float(one.iloc[0]) for x, one in first.items()
    }


def _with_exact_names(spec: DatasetSpec, frame: pd.DataFrame, curves: list[str]) -> DatasetSpec:
    """A pattern leaves alone what is named outright, and what an earlier role's pattern took."""
    roles = ("ignore", "targets", "inputs", "categorical", "groups")
    outright = [x for role in roles[:3] for x in getattr(spec, role) if not is_pattern(x, frame)]
    taken, names = {*curves, *(column_in(frame, typed) for typed in outright)}, {}
    taken |= {column_of(frame, spec.fidelity)} if spec.fidelity else set()
    for role in roles:
        typed = expanded(getattr(spec, role), list(frame), taken if role in roles[:3] else ())
        names[role] = list(dict.fromkeys(column_in(frame, one) for one in typed))
        taken |= {*names[role]}
    names["targets"] = list(dict.fromkeys([*names["targets"], *curves]))
    if not names["targets"]:
        raise InputError(f"{frame.attrs['source']}: name a target; the columns are {listed(frame)}")
    for one, other, clash in (
        ("targets", "inputs", "a target and an input"),
        ("targets", "ignore", "a target and ignored"),
        ("targets", "categorical", "a target and categorical, for targets are numbers"),
        ("inputs", "ignore", "an input and ignored"),
    ):
        for name in names[one]:
            if name in names[other]:
                raise InputError(f"{name!r} cannot be both {clash}")
    return spec.model_copy(update=names)


def _inputs(runs: pd.DataFrame, spec: DatasetSpec, Y: Array, uncertain: Collection[str]) -> Columns:
    # A group's label says nothing of a new group, but numbers that define groups may be inputs.
    labels = [name for name in spec.groups if is_label(runs[name]) and name not in spec.categorical]
    others = [name for name in runs if name not in {*spec.targets, *spec.ignore, *labels}]
    curves = {} if spec.inputs else simulated_curves(runs, others)
    others = [name for name in others if name not in curves]
    columns = choose_inputs(runs, spec.inputs or others, bool(spec.inputs), spec.categorical, Y)
    columns.notes += dict.fromkeys(curves.values())
    if not columns.inputs:
        reasons = [f"{name} is {reason}" for name, reason in columns.aside.items()]
        raise InputError(
            f"{runs.attrs['source']}: no input is left that varies"
            + (f" ({listed(reasons)})" if reasons else "")
        )
    if not spec.inputs:
        places, targets = (runs.columns.get_indexer(n) for n in (columns.inputs, spec.targets))
        found = find_outputs(columns.X, Y, columns.categorical, places, targets)
        sure, doubtful = ([columns.inputs[at] for at in own] for own in found)
        suspects = [name for name in sure if name not in uncertain]
        doubtful = [name for name in doubtful if name not in uncertain]
        if suspects or doubtful:
            inputs = [name for name in columns.inputs if name not in suspects]
            raise OutputsAmongInputs(suspects, inputs, doubtful)
    return columns


def _check_uncertain(uncertain: Mapping[str, object], spec: DatasetSpec, columns: Columns) -> None:
    for name in (name for name in uncertain if name not in columns.inputs):
        reason = columns.aside.get(name, "a target" if name in spec.targets else "not an input")
        raise InputError(f"{name!r} cannot be uncertain: it is {reason}")


def _given_groups(runs: pd.DataFrame, spec: DatasetSpec) -> Array | None:
    given = None
    if spec.groups:
        cells = np.array([labels_in(runs[name]) for name in spec.groups], dtype=object).T
        for row, at in np.argwhere(cells == "")[:1]:
            raise InputError(f"{place_of(runs, row, spec.groups[at])} is empty, so names no group")
        given = labels_of(cells)
    if spec.group_size:
        blocks = runs.index.to_numpy() // spec.group_size
        given = blocks if given is None else united(given, blocks)
    return given


def _check_enough(frame: pd.DataFrame, target: str, count: int, unit: str) -> None:
    if count < FEWEST_ROWS:
        raise InputError(
            f"{frame.attrs['source']}: too few rows: {target!r} has a value for only "
            f"{counted(count, unit)}, and at least {FEWEST_ROWS} are needed"
        )


def _test_runs(
    table: pd.DataFrame, training: Runs, failed: list[str], fidelity: Fidelity | None
) -> tuple[Runs, list[str]]:
    known = np.column_stack([*training.outputs.values()])
    Y, failures = read_targets(table, list(training.outputs), failed, known)
    alive, inputs = np.isfinite(Y).any(axis=1), training.inputs
    if fidelity and folded(fidelity.column) in map(folded, table.columns):
        alive &= read_fidelity(table, f"{fidelity.column}={fidelity.fine}").is_fine
    X = encode_inputs(table[alive], inputs, inputs.labels, "")
    test = Runs.of(inputs, X, dict(zip(training.outputs, Y[alive].T, strict=True)))
    test = replace(test, rows=np.flatnonzero(alive))
    for name, y in test.outputs.items():
        if not np.isfinite(y).any():
            raise InputError(f"{table.attrs['source']}: {name!r} has no value in any row")
    labels = labels_of(np.vstack([X, training.all_X]))
    if seen := np.isin(labels[: len(X)], labels[len(X) :]).sum():
        failures.append(
            f"The test table repeats training runs in {counted(seen, 'row')}, which flatters "
            "every model."
        )
    return test, failures


def _column_findings(columns: Columns, dependent: list[tuple[str, ...]]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in columns.aside.items():
        by_reason.setdefault(reason, []).append(name)
    return [
        *(f"Set aside as {reason}: {', '.join(names)}." for reason, names in by_reason.items()),
        *columns.notes,
        *(f"{name} is categorical: {listed(found)}." for name, found in columns.levels.items()),
        *(
            f"These inputs are correlated or determine each other: {listed(names)}."
            for names in dependent
        ),
    ]
