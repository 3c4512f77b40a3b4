"""Which columns hold numbers, and how the file spells them."""

import re
from contextlib import suppress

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


def is_number(cell: str) -> bool:
    return bool(SPELLING["."].fullmatch(cell) or SPELLING[","].fullmatch(cell))


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def typed_columns(names: list[str], body: Grid) -> dict[str, Array]:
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
        columns[name] = _spelled_numbers(name, texts[name], body.lines, possible, proven)
    return {name: columns[name] for name in names}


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


def _spelled_numbers(name: str, cells: Array, lines: Array, marks: str, proven: set[str]) -> Array:
    """The column's values. Where it allows both decimal marks, the other columns must decide."""
    if len(marks) == 2 and len(proven) == 1:
        marks = min(proven)
    values = _parse(cells, marks[0])
    if len(marks) == 2:
        others = _parse(cells, marks[1])
        for row in np.flatnonzero((values != others) & ~np.isnan(values))[:1]:
            raise InputError(
                f"line {lines[row]}, column {name!r}: {cells[row]!r} could be {values[row]:g} or "
                f"{others[row]:g}; save the table with decimal points and no thousands separators"
            )
    return values


def _parse(cells: Array, mark: str) -> Array:
    joined = "\n".join("nan" if is_missing(cell) else cell for cell in cells.tolist())
    plain = FORTRAN_EXPONENT.sub("e", joined.translate(TO_PYTHON[mark])).split("\n")
    values = _plain_numbers(np.array(plain, dtype=cells.dtype))
    assert values is not None
    return values
