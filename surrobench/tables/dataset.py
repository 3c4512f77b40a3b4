"""A user's table, read, audited and made ready to fit."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.config.schema import DatasetSpec
from surrobench.errors import InputError
from surrobench.tables.audit.columns import Columns, choose_inputs, is_label
from surrobench.tables.audit.dependence import dependent_sets
from surrobench.tables.audit.families import labels_of, united
from surrobench.tables.audit.outputs import OutputsAmongInputs, find_outputs
from surrobench.tables.audit.rows import Kinship, relate_rows
from surrobench.tables.join import join_tables
from surrobench.tables.lookup import lines_of, place_of, source_of
from surrobench.tables.reader import read_table
from surrobench.tables.target import Target
from surrobench.tables.values import (
    column_in,
    encode_inputs,
    labels_in,
    numbers_in,
)
from surrobench.wording import counted, listed

__all__ = ["Dataset", "OutputsAmongInputs", "Target", "encode_inputs", "load_dataset"]

FEWEST_GROUPS = 3


@dataclass(frozen=True, eq=False)
class Dataset:
    frame: pd.DataFrame  # as read and joined
    inputs: tuple[str, ...]
    levels: dict[str, tuple[str, ...]]  # of each categorical input; X holds positions in these
    uncertain: tuple[str, ...]
    targets: list[Target]
    findings: list[str]
    dependent: list[tuple[str, ...]]  # sets of inputs that determine each other

    @property
    def categorical(self) -> tuple[int, ...]:
        return tuple(at for at, name in enumerate(self.inputs) if name in self.levels)

    @property
    def constants(self) -> dict[str, float]:
        """The numbers that never varied, of whose effect a model can know nothing."""
        targets = {target.name for target in self.targets}
        numbers = self.frame.select_dtypes("number")
        fixed = (name for name in numbers if name not in targets and numbers[name].nunique() == 1)
        return {name: float(numbers[name].max()) for name in fixed}


def load_dataset(spec: DatasetSpec) -> Dataset:
    if [spec.path, spec.join, spec.test].count("-") > 1:
        raise InputError("only one table can come from standard input")
    frame = read_table(spec.path)
    if spec.join:
        frame = join_tables(frame, read_table(spec.join))
    spec = _with_exact_names(spec, frame)
    Y, failures = _outputs(frame, spec.targets)
    for name, y in zip(spec.targets, Y.T, strict=True):
        _check_enough(frame, name, np.isfinite(y).sum(), "row")
    # A run that gave no output at all may also lack inputs, or be alone in saying "crashed".
    alive = np.isfinite(Y).any(axis=1)
    runs, Y = frame[alive], Y[alive]
    columns = _inputs(runs, spec, Y)
    uncertain = _checked_uncertain(spec, columns)
    kinship = relate_rows(columns, _given_groups(runs, spec), np.flatnonzero(alive))
    targets = [
        _target(runs, name, columns.X, y, kinship)
        for name, y in zip(spec.targets, Y.T, strict=True)
    ]
    if spec.test:
        targets, test_failures = _with_test(targets, read_table(spec.test), columns)
        failures += test_failures
    sets = dependent_sets(columns.X, columns.categorical)
    dependent = [tuple(columns.inputs[at] for at in members) for members in sets]
    findings = [*_column_findings(columns, dependent), *failures, *kinship.notes]
    inputs = tuple(columns.inputs)
    return Dataset(frame, inputs, columns.levels, uncertain, targets, findings, dependent)


def _with_exact_names(spec: DatasetSpec, frame: pd.DataFrame) -> DatasetSpec:
    names = {
        role: list(dict.fromkeys(column_in(frame, typed) for typed in getattr(spec, role)))
        for role in ("targets", "inputs", "ignore", "uncertain", "categorical", "groups")
    }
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


def _outputs(frame: pd.DataFrame, targets: list[str]) -> tuple[Array, list[str]]:
    """The (rows, targets) array, and a sentence for each set of failed runs."""
    names = [column_in(frame, target, others=targets) for target in targets]
    hint = "; leave the cell empty if the run failed"
    Y = np.column_stack([numbers_in(frame, name, hint=hint) for name in names])
    failed: dict[tuple[int, ...], list[str]] = {}
    for name, y in zip(names, Y.T, strict=True):
        if lines := tuple(lines_of(frame, name)[~np.isfinite(y)].tolist()):
            failed.setdefault(lines, []).append(name)
    return Y, [
        f"Left out for {listed(names)}: {counted(len(lines), 'failed run')} (empty, NaN or "
        f"infinite), on line{'s' * (len(lines) > 1)} {listed(lines)} of "
        f"{source_of(frame, names[0])}."
        for lines, names in failed.items()
    ]


def _inputs(runs: pd.DataFrame, spec: DatasetSpec, Y: Array) -> Columns:
    # A group's label says nothing of a new group, but numbers that define groups may be inputs.
    labels = [name for name in spec.groups if is_label(runs[name]) and name not in spec.categorical]
    others = [name for name in runs if name not in {*spec.targets, *spec.ignore, *labels}]
    columns = choose_inputs(runs, spec.inputs or others, bool(spec.inputs), spec.categorical, Y)
    if not columns.inputs:
        reasons = [f"{name} is {reason}" for name, reason in columns.aside.items()]
        raise InputError(
            f"{runs.attrs['source']}: no input is left that varies"
            + (f" ({listed(reasons)})" if reasons else "")
        )
    if not spec.inputs:
        places, targets = (runs.columns.get_indexer(n) for n in (columns.inputs, spec.targets))
        found = find_outputs(columns.X, Y, columns.categorical, places, targets)
        if suspects := [columns.inputs[at] for at in found]:
            raise OutputsAmongInputs(suspects, [n for n in columns.inputs if n not in suspects])
    return columns


def _checked_uncertain(spec: DatasetSpec, columns: Columns) -> tuple[str, ...]:
    for name in spec.uncertain:
        if name in columns.levels:
            raise InputError(f"{name!r} cannot be uncertain: it is categorical, so has no range")
        if name not in columns.inputs:
            reason = columns.aside.get(name, "a target" if name in spec.targets else "not an input")
            raise InputError(f"{name!r} cannot be uncertain: it is {reason}")
    return tuple(spec.uncertain)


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


def _target(runs: pd.DataFrame, name: str, X: Array, y: Array, kinship: Kinship) -> Target:
    ran = np.isfinite(y)
    groups = np.unique(kinship.groups[ran], return_inverse=True)[1]
    _check_enough(runs, name, groups.max() + 1, "distinct run or group")
    target = Target(name, np.ascontiguousarray(X[ran]), y[ran], runs.index.to_numpy()[ran], groups)
    if kinship.families is not None:
        families = np.unique(kinship.families[ran], return_inverse=True)[1]
        if families.max() + 1 >= FEWEST_GROUPS:
            return replace(target, families=families, family_description=kinship.description)
    return target


def _check_enough(frame: pd.DataFrame, target: str, count: int, unit: str) -> None:
    if count < FEWEST_GROUPS:
        raise InputError(
            f"{frame.attrs['source']}: too few rows: {target!r} has a value for only "
            f"{counted(count, unit)}, and at least {FEWEST_GROUPS} are needed"
        )


def _with_test(
    targets: list[Target], test: pd.DataFrame, columns: Columns
) -> tuple[list[Target], list[str]]:
    Y, failures = _outputs(test, [target.name for target in targets])
    alive = np.isfinite(Y).any(axis=1)
    X, tested = encode_inputs(test[alive], columns.inputs, columns.levels, ""), []
    for target, y in zip(targets, Y[alive].T, strict=True):
        ran = np.isfinite(y)
        if not ran.any():
            raise InputError(f"{test.attrs['source']}: {target.name!r} has no value in any row")
        tested.append(replace(target, X_test=X[ran], y_test=y[ran]))
    labels = labels_of(np.vstack([columns.X, X]))
    if seen := np.isin(labels[len(columns.X) :], labels[: len(columns.X)]).sum():
        failures.append(
            f"The test table repeats training runs in {counted(seen, 'row')}, which flatters "
            "every model."
        )
    return tested, failures


def _column_findings(columns: Columns, dependent: list[tuple[str, ...]]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in columns.aside.items():
        by_reason.setdefault(reason, []).append(name)
    return [
        *(f"Set aside as {reason}: {', '.join(names)}." for reason, names in by_reason.items()),
        *columns.notes,
        *(f"{name} is categorical: {listed(found)}." for name, found in columns.levels.items()),
        *(f"These inputs determine each other: {listed(names)}." for names in dependent),
    ]
