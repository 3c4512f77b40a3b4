"""Which columns hold numbers, and how the file spells them."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.tables.reader.grid import Grid

# What programs write for "no value". These are missing only in a column that has numbers.
MISSING = frozenset(
    {"", "-", "--", "–", "—", "?", ".", "na", "n/a", "n.a.", "<na>", "null", "none", "nan", "-nan"}
    | {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "-nan(ind)", "\\n"}
)
SPACERS = " '’\u00a0\u202f\u2009"
OTHER_MARK = {".": ",", ",": "."}
SPELLING = {
    mark: re.compile(
        rf"[-+−]?(?:(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other}{SPACERS}]\d{{3}})+)(?:[{mark}]\d*)?"
        rf"|[{mark}]\d+)(?:(?:e[-+−]?|d[-+])\d+)?|inf|infinity)",
        re.IGNORECASE | re.ASCII,
    )
    for mark, other in OTHER_MARK.items()
}
TO_PYTHON = {
    mark: str.maketrans(mark + "−", ".-", other + SPACERS) for mark, other in OTHER_MARK.items()
}
FORTRAN_EXPONENT = re.compile("[dD]")


class Table(NamedTuple):
    columns: dict[str, Array]
    lines: Array
    texts: Callable[[], dict[str, Array]]  # the columns as typed, which few callers need


def is_number(cell: str) -> bool:
    return bool(SPELLING["."].fullmatch(cell) or SPELLING[","].fullmatch(cell))


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def typed_table(names: list[str], body: Grid) -> Table:
    """Each column as numbers if all its cells are numbers or missing, and otherwise as text."""
    texts = {name: body.cells[:, position] for position, name in enumerate(names)}
    columns, marks = {}, {}
    for name, cells in texts.items():
        if _is_code(cells):
            columns[name] = cells.astype(object)
        elif (values := _plain_numbers(cells)) is not None:
            columns[name] = cells.astype(object) if _loses_digits(cells, values) else values
        elif possible := _possible_marks(cells.tolist()):
            marks[name] = possible
        else:
            columns[name] = cells.astype(object)
    if any("," in possible for possible in marks.values()):
        # With commas about, a column such as 1.250 is no longer plain.
        for name, values in columns.items():
            if values.dtype == float:
                marks[name] = _possible_marks(texts[name].tolist()) or "."
    proven = {possible for possible in marks.values() if len(possible) == 1}
    for name, possible in marks.items():
        mark = min(proven) if len(possible) == 2 and len(proven) == 1 else possible
        texts[name], columns[name] = _spelled_numbers(name, texts[name], body.lines, mark)
    return Table({name: columns[name] for name in names}, body.lines, lambda: texts)


def _is_code(cells: Array) -> bool:
    """Whether a cell is a label that Python would take for a number, such as 007 or 1_2."""
    if (np.strings.find(cells, "_") >= 0).any():
        return True
    digits = cells[np.strings.isdigit(cells)]
    return bool((np.strings.startswith(digits, "0") & (digits != "0")).any())


def _loses_digits(cells: Array, values: Array) -> bool:
    """Whether these are serial numbers too long for a float to hold."""
    if values.dtype != float or not (np.strings.isdigit(cells) | (cells == "")).all():
        return False
    long = values >= 2**53
    return any(
        f"{value:.0f}" != cell for cell, value in zip(cells[long], values[long], strict=True)
    )


def _plain_numbers(cells: Array) -> Array | None:
    if not (np.strings.startswith(cells, "-0")).any():  # an integer has no negative zero
        with suppress(ValueError, OverflowError):
            return cells.astype(np.int64)
    with suppress(ValueError), np.errstate(over="ignore"):
        empty = cells == ""
        return (np.where(empty, "nan", cells) if empty.any() else cells).astype(float)
    return None


def _possible_marks(cells: list[str]) -> str:
    """The decimal marks with which every cell is a number: ".", ",", both or neither."""
    present = [cell for cell in cells if not is_missing(cell)]
    return "".join(mark for mark in ".," if present and all(map(SPELLING[mark].fullmatch, present)))


def _spelled_numbers(name: str, cells: Array, lines: Array, marks: str) -> tuple[Array, Array]:
    """The column respelled, and its values. Two possible decimal marks must give the same."""
    (texts, values), *others = (_respelled(cells, mark) for mark in marks)
    for _, other in others:
        for row in np.flatnonzero((values != other) & ~np.isnan(values))[:1]:
            raise InputError(
                f"line {lines[row]}, column {name!r}: {cells[row]!r} could be {values[row]:g} or "
                f"{other[row]:g}; save the table with decimal points and no thousands separators"
            )
    return texts, values


def _respelled(cells: Array, mark: str) -> tuple[Array, Array]:
    missing = [is_missing(cell) for cell in cells.tolist()]
    joined = "\n".join(cells.tolist()).translate(TO_PYTHON[mark])
    plain = np.array(FORTRAN_EXPONENT.sub("e", joined).split("\n"), dtype=cells.dtype)
    values = _plain_numbers(np.where(missing, "nan", plain))
    assert values is not None
    return np.where(missing, cells, plain), values
