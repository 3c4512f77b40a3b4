"""Where the header and the data lie among titles, comments, units and notes."""

import re
from collections import Counter

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.tables.reader.grid import Grid
from surrobench.tables.reader.limits import check_shape
from surrobench.tables.reader.numbers import is_missing, is_number
from surrobench.wording import counted

SAMPLE_ROWS = 100
_SYMBOL = r"(?:[GMkcmµμun]?(?:m|g|s|N|Pa|J|W|Wh|Hz|V|A|K|l|L|mol|bar|Nm|rad)|°[CF]?|deg[CF]?|%"
_SYMBOL += r"|C|h|min|t|rpm|psi|ksi|in|ft|lbf?|cycles|1)(?:\^?-?\d|[²³])?"
UNIT = re.compile(rf"|-|\[.*\]|\(.*\)|[Uu]nits?:?|{_SYMBOL}(?:[/*·. ]{_SYMBOL})*")
SUMMARY = re.compile(r"(grand )?totals?:?|(sum|mean|average|avg|median|std|stdev):?", re.IGNORECASE)


def names_and_body(grid: Grid) -> tuple[list[str], Grid]:
    """The columns' names, and the rows of data with one cell for each name."""
    grid, comments = _split_comments(grid)
    header, start = _find_header(grid[:SAMPLE_ROWS])
    body = _without_footer(grid[start:])
    if header is None:
        names = _names_in_comment(comments, body)
    else:
        names = grid.cells[header, : grid.widths[header]].tolist()
        body = _without_repeats(body, grid.cells[header])
    if not len(body):
        raise InputError(f"there are no rows of data below the header on line {grid.lines[header]}")
    used = (body.cells != "").any(axis=0)
    if names is None:
        _check_widths(body, _usual_width(body), "the usual row")
        kept = np.arange(used.argmax(), np.flatnonzero(used)[-1] + 1)
        names = [f"x{number}" for number in range(1, len(kept) + 1)]
    else:
        named = [position for position, name in enumerate(names) if name]
        # Cells under an empty name are data only if the header has room for them in every row.
        roomy = (body.widths == len(names)).all()
        _check_widths(body, len(names) if roomy else named[-1] + 1, "the header")
        kept = np.union1d(named, np.flatnonzero(used))
        names = [" ".join(names[at].splitlines()) or f"Unnamed: {at}" for at in kept]
        _check_distinct(names, grid.lines[header or 0])
    check_shape(len(body) + 1, len(kept))
    cells = body.cells if len(kept) == len(used) else body.cells[:, kept]
    return names, Grid(cells, body.lines, body.widths)


def _split_comments(grid: Grid) -> tuple[Grid, Grid]:
    """Lines that start with # are comments, unless they are data: `#1,0.5` or `#N/A,2`."""
    marked = np.strings.startswith(grid.cells[:, 0], "#")
    if not marked.any():
        return grid, grid[:0]
    width = _usual_width(grid if marked.all() else grid[~marked])
    for row in np.flatnonzero(marked):
        first, *rest = grid.cells[row].tolist()
        if is_missing(first):
            marked[row] = False
        elif first != "#" and " " not in first and grid.widths[row] >= width:
            marked[row] = not any(map(is_number, rest))
    if marked.all():
        raise InputError("the table is empty but for comments")
    return grid[~marked], grid[marked]


def _usual_width(grid: Grid) -> int:
    """The commonest length of a row, less the empty cells that end all such rows."""
    sample = grid[:SAMPLE_ROWS]
    width = Counter(sample.widths[::-1].tolist()).most_common(1)[0][0]
    return int(np.flatnonzero((grid.cells != "")[grid.widths == width].any(axis=0))[-1]) + 1


def _find_header(top: Grid) -> tuple[int | None, int]:
    """The header's row, if there is one, and the first row of data."""
    rows = top.cells.tolist()
    numbers = np.array([[is_number(cell) for cell in row] for row in rows])
    words = ~numbers & ~np.array([[is_missing(cell) for cell in row] for row in rows])
    lower = slice(len(rows) // 2, None)
    numeric = numbers[lower].any(axis=0) & (numbers[lower].sum(axis=0) >= words[lower].sum(axis=0))
    filled = top.cells != ""
    used = filled[lower].mean(axis=0) >= 0.5
    # Only the first column, an index, may lack a name.
    full = filled[:, used][:, min(1, used.sum() - 1) :].all(axis=1)
    if not numeric.any():
        header = int(full.argmax())
        return header, header + 1
    counts, strays = numbers[:, numeric].sum(axis=1), words[:, numeric].sum(axis=1)
    is_data = (counts > strays) & (top.widths > np.flatnonzero(numeric)[-1])
    is_data &= full | (2 * counts > numeric.sum())
    first = int(is_data.argmax()) if is_data.any() else len(rows) - 1
    named = (strays > 0) & (full | (2 * strays > max(numeric.sum(), 2)))
    # A line far shorter than the data is a title. One name fewer may be a header with no index.
    named &= top.widths >= np.flatnonzero(numeric)[-1]
    above = [row for row in range(first) if named[row] and not _is_property(rows[row])]
    headers = [row for row in above if not counts[row]]
    if not headers:
        first = next((row for row in above if top.widths[row] == top.widths[first]), first)
        return _header_without_words(top, first, numeric, words)
    header = headers[-1]
    if header - 1 in headers and _are_units(rows[header]) and not _are_units(rows[header - 1]):
        return header - 1, header + 1
    if header - 1 in headers and top.lines[header] == top.lines[header - 1] + 1:
        as_full = filled[header - 1].sum() >= filled[header].sum()
        if as_full and top.widths[header - 1] == top.widths[header]:
            raise InputError(
                f"lines {top.lines[header - 1]} and {top.lines[header]} both look like a header; "
                "keep one line of names, and delete the other or put its units in brackets"
            )
    below = header + 1
    has_units = below < first and not counts[below] and _are_units(rows[below])
    return header, below + bool(has_units)


def _header_without_words(
    top: Grid, first: int, numeric: Array, words: Array
) -> tuple[int | None, int]:
    """The same when no row above the data is a row of names: numbers may be names too."""
    cells, line = top.cells[first].tolist(), top.lines[first]
    present = [cell for cell in cells if is_number(cell)]
    strays = np.flatnonzero(words[first] & numeric)
    counted = len(present) > 1 and present == [str(number) for number in range(len(present))]
    if (len(strays) or counted) and all(map(str.isdigit, present)):
        below = top.cells[first + 1 :, [cell.isdigit() for cell in cells]]
        whole = np.strings.isdigit(np.strings.lstrip(below, "-"))
        if below.size and (~whole).all(axis=0).sum() >= min(len(present), 2):
            if not len(strays) and len(present) < 3:
                raise InputError(f"line {line} could be names or data; add a header of words")
            return first, first + 1
    if len(strays):
        raise InputError(
            f"line {line} could be names or data, for it has {cells[strays[0]]!r} among numbers; "
            "mend that cell, or give every column a name that is not a number"
        )
    # Rows with no word where numbers belong are data, however few cells they have.
    while first and not words[first - 1, numeric | (top.widths[first - 1] == 1)].any():
        first -= 1
    if first and top.lines[first - 1] + 1 == line and top.widths[first] == 2:
        # One name above 1,5 and 2,5 may head a single column with decimal commas.
        _check_widths(top[first:], top.widths[first - 1], f"line {top.lines[first - 1]}")
    return None, first


def _is_property(row: list[str]) -> bool:
    """Whether the row is like `Project:, Crash box`."""
    return row[0].endswith((":", "=")) and not any(row[2:]) or row[0].startswith("sep=")


def _are_units(row: list[str]) -> bool:
    return all(map(UNIT.fullmatch, row))


def _names_in_comment(comments: Grid, body: Grid) -> list[str] | None:
    """The last comment above the data, if it has a name for each column, as NumPy writes it."""
    above = comments[comments.lines < body.lines[0]]
    if not len(above):
        return None
    first, *rest = above.cells[-1, : above.widths[-1]].tolist()
    for names in ([first.lstrip("# ") or first, *rest], rest):
        if sum(map(bool, names)) == _usual_width(body) and (first != "#" or names == rest):
            return names
    return [first, *rest] if 1 + sum(map(bool, rest)) == _usual_width(body) else None


def _without_footer(body: Grid) -> Grid:
    """Drop notes below the table. A row of totals is refused: it could be a run's label."""
    end = len(body)
    while end > 1 and (body.cells[0] != "").sum() > 1:
        text = " ".join(body.cells[end - 1].tolist()).strip()
        lone = (body.cells[end - 1] != "").sum() == 1 and " " in text and not is_number(text)
        # A lone cell in a column of labels could be a row whose numbers are missing.
        apart = body.widths[end - 1] < body.widths[0] or is_number(body.cells[0, 0]) or ":" in text
        if not lone or not apart or not any(map(is_number, body.cells[0].tolist())):
            break
        end -= 1
    for row in range(max(end - 4, 2), end):
        label = next(cell for cell in body.cells[row].tolist() if cell)
        if SUMMARY.fullmatch(label) and (body.cells == label).sum() == 1:
            raise InputError(
                f"line {body.lines[row]} ({label!r}) looks like a summary of the rows, not a run; "
                "delete it, or give it another label"
            )
    return body[:end]


def _without_repeats(body: Grid, header: Array) -> Grid:
    """Drop copies of the header, which files put end to end have."""
    repeat = body.cells[:, 0] == header[0]
    repeat[repeat] = (body.cells[repeat] == header).all(axis=1)
    return body[~repeat]


def _check_widths(body: Grid, width: int, model: str) -> None:
    ragged = (body.widths < width) | (body.cells[:, width:] != "").any(axis=1)
    if ragged.any():
        row = ragged.argmax()
        raise InputError(
            f"line {body.lines[row]} has {counted(body.widths[row], 'cell')}, but {model} has "
            f"{width}; look for a missing value, a separator inside a name or a number, or a title "
            "that needs a # before it"
        )


def _check_distinct(names: list[str], line: int) -> None:
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f"line {line}: {count} columns are named {name!r}; rename all but one")
