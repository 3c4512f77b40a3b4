"""Which columns serve as inputs, and which are set aside and why."""

import re
from dataclasses import dataclass, field

import pandas as pd

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.tables.audit.dependence import find_copies
from surrobench.tables.audit.run_numbers import (
    ID_NAME,
    counts_up,
    may_have_effect,
    numbers_the_runs,
)
from surrobench.tables.lookup import folded, place_of, source_of
from surrobench.tables.reader.numbers import is_missing, is_number
from surrobench.tables.values import (
    encode_inputs,
    is_text,
    labels_in,
    levels_in,
    numbers_in,
)
from surrobench.wording import listed

FEW_LEVELS = 20
MOST_LEVELS = 200
DETAILS = ("status", "reason", "seconds", "folder", "output")  # of `simulate --details`
CHANCE = "success_probability"  # of `suggest`, whose columns a solver may pass on
MEASUREMENT = re.compile(r"[$€£]\s*-?\d[\d.,]*|[-+]?\d[\d.,]*(\s*[%°€]\w?|\s+[^\W\d][\w/^]{0,4})")
CATEGORY_HINT = "; mend it or, if the column holds categories, name it as categorical"


@dataclass
class Columns:
    X: Array
    inputs: list[str]
    levels: dict[str, tuple[str, ...]]
    aside: dict[str, str] = field(default_factory=dict)  # name -> what it is instead
    notes: list[str] = field(default_factory=list)

    @property
    def categorical(self) -> list[int]:
        return [at for at, name in enumerate(self.inputs) if name in self.levels]

    def set_aside(self, reasons: dict[str, str]) -> None:
        if reasons:
            self.X = self.X[:, [name not in reasons for name in self.inputs]]
            self.inputs = [name for name in self.inputs if name not in reasons]
            self.levels = {name: own for name, own in self.levels.items() if name not in reasons}
            self.aside |= reasons


def choose_inputs(
    frame: pd.DataFrame, candidates: list[str], named: bool, categorical: list[str], Y: Array
) -> Columns:
    """Sort the candidates. If the user `named` them, only constants are set aside."""
    aside, levels = {}, {}
    details = [f"run_{name}" if f"run_{name}" in frame else name for name in DETAILS]
    details = details if all(name in frame for name in details) else []
    for name in candidates:
        column = frame[name]
        if not named and name in details:
            aside[name] = "simulate's bookkeeping"
            continue
        if not named and name == CHANCE:
            aside[name] = "suggest's estimate"
            continue
        if not is_text(column) and name not in categorical:
            if column.isna().all() and not named:
                aside[name] = "empty"
            elif (column == column.iloc[0]).all():
                aside[name] = "constant"
            continue
        found = levels_in(column)
        if len(found) < 2 and column.nunique(dropna=False) == 1:
            aside[name] = "constant" if found else "empty"
        elif name in categorical:
            levels[name] = found
        elif not named and ID_NAME.fullmatch(name.lower()) and len(found) > len(column) / 2:
            aside[name] = "labels"
        elif _holds_numbers(frame, name, found, named):
            continue
        elif named or 1 < len(found) <= min(FEW_LEVELS, max(len(column) / 2, 2)):
            _check_spellings(frame, name, found)
            levels[name] = found
        else:
            aside[name] = "labels"
    for name, found in levels.items():
        if len(found) > MOST_LEVELS:
            raise InputError(f"{name!r} has {len(found):,} categories; the limit is {MOST_LEVELS}")
    inputs = [name for name in candidates if name not in aside]
    if not named and (sparse := [name for name in inputs if frame[name].isna().mean() > 0.5]):
        raise InputError(
            f"{source_of(frame)}: most rows have no value for {listed(sparse)}, but an input needs "
            "one in every row; fill them in or, if these are outputs or notes, name the inputs"
        )
    columns = Columns(encode_inputs(frame, inputs, levels, ""), inputs, levels, aside)
    if not named:
        _set_aside_run_numbers(columns, Y, categorical)
        copies = find_copies(columns.X, columns.categorical)
        names = columns.inputs
        columns.set_aside({names[at]: f"a copy of {names[of]}" for at, of in copies.items()})
    return columns


def is_label(column: pd.Series) -> bool:
    return is_text(column) or bool(ID_NAME.fullmatch(str(column.name).lower()))


def _holds_numbers(frame: pd.DataFrame, name: str, levels: tuple[str, ...], named: bool) -> bool:
    """Whether a column read as text is one of numbers. If it has a stray word, it is refused."""
    cells = [cell for cell in labels_in(frame[name].iloc[:1000]) if not is_missing(cell)]
    if all(level.isdigit() for level in levels):
        return named  # codes such as 007
    if 2 * sum(map(is_number, cells)) >= max(len(cells), 1):
        numbers_in(frame, name, hint=CATEGORY_HINT)
        return True
    if cells and all(map(MEASUREMENT.fullmatch, cells)):
        raise InputError(
            f"{place_of(frame, labels_in(frame[name]).index(cells[0]), name)}: {cells[0]!r} is a "
            f"number with a unit{CATEGORY_HINT}"
        )
    return False


def _check_spellings(frame: pd.DataFrame, name: str, levels: tuple[str, ...]) -> None:
    spellings: dict[str, str] = {}
    for level in levels:
        other = spellings.setdefault(folded(level).rstrip("."), level)
        if other != level:
            cells = labels_in(frame[name])
            rare, usual = sorted((level, other), key=cells.count)
            raise InputError(
                f"{place_of(frame, cells.index(rare), name)}: {rare!r} is nearly {usual!r}; spell "
                "them alike or, if they do differ, name the column as categorical"
            )


def _set_aside_run_numbers(columns: Columns, Y: Array, categorical: list[str]) -> None:
    for name in [name for name in columns.inputs if name not in categorical]:
        at, is_categorical = columns.inputs.index(name), name in columns.levels
        if len(columns.inputs) == 1:
            return
        if numbers_the_runs(name, columns.X, at, is_categorical):
            columns.set_aside({name: "a run number"})
        elif not is_categorical and counts_up(columns.X[:, at]):
            if may_have_effect(columns.X, Y, at):
                columns.notes.append(
                    f"{name} counts the rows, but a target may follow it, so it is kept as an "
                    "input; ignore it if it is a run number."
                )
            else:
                columns.set_aside({name: "a run number"})
