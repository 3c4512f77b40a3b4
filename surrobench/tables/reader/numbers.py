"""Which columns hold numbers, and how the file spells them."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, cast

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError

# What programs write for "no value". These are missing only in a column that has numbers.
MISSING = frozenset(
    {"", "-", "--", "–", "—", "?", ".", "na", "n/a", "n.a.", "<na>", "null", "none", "nan", "-nan"}
    | {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "-nan(ind)", "\\n"}
)
SPACERS = " '’\u00a0\u202f\u2009"
OTHER = {".": ",", ",": "."}
SPELLING = {
    mark: re.compile(
        rf"[-+−]?(?:(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other}{SPACERS}]\d{{3}})+)(?:[{mark}]\d*)?"
        rf"|[{mark}]\d+)(?:(?:e[-+−]?|d[-+])\d+)?|inf|infinity)",
        re.IGNORECASE | re.ASCII,
    )
    for mark, other in OTHER.items()
}
TO_PYTHON = {mark: str.maketrans(mark + "−dD", ".-ee", OTHER[mark] + SPACERS) for mark in OTHER}


class Table(NamedTuple):
    columns: dict[str, Array]
    lines: Array
    texts: Callable[[], dict[str, Array]]  # the columns as typed, which few callers need


def is_number(cell: str) -> bool:
    return bool(SPELLING["."].fullmatch(cell) or SPELLING[","].fullmatch(cell))


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def typed_table(texts: dict[str, Array], lines: Array) -> Table:
    """Each column as numbers if all its cells are numbers or missing, and otherwise as text."""
    columns, marks = {}, {}
    for name, cells in texts.items():
        values = None if (is_code := _is_code(cells)) else _plain_numbers(cells)
        if values is None and not is_code and (possible := _possible_marks(cells.tolist())):
            marks[name] = possible
        columns[name] = cells.astype(object) if values is None else values
    if any("," in possible for possible in marks.values()):  # then 1.250 is no longer plain
        floats = (name for name in texts if columns[name].dtype == float)
        marks |= {name: _possible_marks(texts[name].tolist()) or "." for name in floats}
    proven = {possible for possible in marks.values() if len(possible) == 1}
    for name, possible in marks.items():
        mark = min(proven) if len(possible) == 2 and len(proven) == 1 else possible
        texts[name], columns[name] = _spelled_numbers(name, texts[name], lines, mark)
    return Table(columns, lines, lambda: texts)


def _is_code(cells: Array) -> bool:
    """Whether a cell is a label such as 007 or 1_2, or a serial number that a float would round."""
    digits = cells[np.strings.isdigit(cells)]
    padded = np.strings.startswith(digits, "0") & (digits != "0")
    whole = len(digits) + (empty := (cells == "").sum()) == len(cells)
    long = (n for n in digits[np.strings.str_len(digits) > 15] if empty or float(n) >= 2**63)
    rounded = whole and any(f"{float(n):.0f}" != n for n in long)
    return bool(padded.any() or rounded or (np.strings.find(cells, "_") >= 0).any())


def _plain_numbers(cells: Array) -> Array | None:
    if not (np.strings.startswith(cells, "-0")).any():  # an integer has no negative zero
        with suppress(ValueError, OverflowError):
            return cells.astype(np.int64)
    with suppress(ValueError), np.errstate(over="ignore"):
        return (np.where(cells == "", "nan", cells) if "" in cells else cells).astype(float)
    return None


def _possible_marks(cells: list[str]) -> str:
    """The decimal marks with which every cell is a number: ".", ",", both or neither."""
    present = [cell for cell in cells if not is_missing(cell)]
    return "".join(mark for mark in ".," if present and all(map(SPELLING[mark].fullmatch, present)))


def _spelled_numbers(name: str, cells: Array, lines: Array, marks: str) -> tuple[Array, Array]:
    """The column respelled, and its values. Two possible decimal marks must give the same."""
    missing = [is_missing(cell) for cell in cells.tolist()]
    joined = "\n".join(np.where(missing, "nan", cells).tolist())
    texts = [np.array(joined.translate(TO_PYTHON[m]).split("\n"), cells.dtype) for m in marks]
    values = [cast(Array, _plain_numbers(text)) for text in texts]
    for row in np.flatnonzero((values[0] != values[-1]) & ~np.isnan(values[0]))[:1]:
        raise InputError(
            f"line {lines[row]}, column {name!r}: {cells[row]!r} could be {values[0][row]:g} or "
            f"{values[1][row]:g}; save with decimal points and no thousands separators"
        )
    return np.where(missing, cells, texts[0]), values[0]
