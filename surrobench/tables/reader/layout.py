"""The names and the rows of data, without the comments, repeats and notes among them."""

import re
from statistics import mode

import numpy as np

from surrobench.errors import InputError
from surrobench.tables.reader.grid import Grid, Rows, grid_of
from surrobench.tables.reader.header import TITLE, find_header
from surrobench.tables.reader.numbers import Table, is_missing, is_number, typed_table
from surrobench.tables.reader.source import check_limits
from surrobench.wording import counted

SAMPLE_ROWS = 100
COMMENT_MARKS = ("#", "%", "!", "//")
SUMMARY = re.compile(r"(grand )?totals?:?|(sum|mean|average|avg|median|std|stdev):?", re.IGNORECASE)
NOTE = re.compile(r"[A-Z][a-z]+:( [^\W\d]+){2,}")  # `Source: the lab`
SETTING = re.compile(r'(\w+) *= *("[^"]*"|[^\s,;]+)')
# A comment needs no `=`: `# Vs: 2`, `# supply voltage 2 V`. Some names only keep the books.
NOTED = re.compile(r"(?:^[#%!/\s]+|[,;] *)([^\W\d][^:,;\t]*?)(?:: *|[\s,;]+(?=[-+.]?\d))([^\s,;]+)")
BOOKS = r"(?i).*\b(run|batch|block|part|page|set|curve|seed|date|note|file|rows|\w+ted|at|on|by)"
COUNTER = re.compile(r"(run|id|index|n|no|case|step|iter\w*|t|time)\b|.*,", re.IGNORECASE)


def table_of(rows: Rows, separator: str) -> Table:
    grid = _without_comments(whole := grid_of(rows), separator)
    names, line, start = find_header(grid[:SAMPLE_ROWS], whole, separator)
    body = _without_footer(grid[start:])
    for header in grid.cells[grid.lines == line]:  # files put end to end repeat it
        repeat = body.cells[:, 0] == header[0]
        repeat[repeat] = (body.cells[repeat] == header).all(axis=1)
        body = body[~repeat]
    if not len(body):
        raise InputError(f"there are no rows of data below the header on line {line}")
    _check_settings(whole, body, names)
    used = np.flatnonzero((body.cells != "").any(axis=0))
    if not names:
        _check_widths(body, body.usual_width(), "the usual row")
        kept = np.arange(used[0], used[-1] + 1)
        names = [f"x{number}" for number in range(1, len(kept) + 1)]
    else:
        names = [""] * _has_row_names(names, body, separator) + names
        named = np.flatnonzero([*map(bool, names)])
        # Cells under an empty name are data only if the header has room for them in every row.
        roomy = (body.widths == len(names)).all()
        _check_widths(body, len(names) if roomy else named[-1] + 1, "the header")
        kept = np.union1d(named, used)
        names = [" ".join(names[at].splitlines()) or f"Unnamed: {at}" for at in kept]
    if (count := names.count(name := mode(names))) > 1:
        raise InputError(f"line {line}: {count} columns are named {name!r}; rename all but one")
    check_limits(len(body) + 1, len(kept))
    return typed_table({names[n]: body.cells[:, at] for n, at in enumerate(kept)}, body.lines)


def _without_comments(grid: Grid, separator: str) -> Grid:
    """Marked lines are comments, unless they are data: `#1,0.5`, `#N/A,2` or `% lost,3`."""
    marked = np.any([np.strings.startswith(grid.cells[:, 0], mark) for mark in COMMENT_MARKS], 0)
    width, unmarked = (grid if marked.all() else grid[~marked]).usual_width(), marked.argmin()
    # `% loss` is a name, unless other lines start so too.
    is_mark = len({text for text in grid.texts[marked] if text.lstrip().startswith("% ")}) > 1
    for row in np.flatnonzero(marked):
        first, *rest = grid.cells[row].tolist()
        is_word = first != "#" and not (first in COMMENT_MARKS and separator == " ")
        is_cell = is_word and re.match(r"#\d+$|%(?![ %])" if is_mark else r"#\d+$|%", first)
        is_among = first[0] != "#" and row > unmarked and not any(rest[width - 1 :])
        is_failed = is_among and first == "!" and width > 1 and all(map(is_missing, rest))
        is_row = is_cell or (is_among or is_word and " " not in first) and any(map(is_number, rest))
        marked[row] = not (is_missing(first) or (is_row or is_failed) and grid.widths[row] >= width)
    if marked.all():
        raise InputError("the table is empty but for comments")
    return grid[~marked]


def _has_row_names(names: list[str], body: Grid, separator: str) -> bool:
    """With one name too few, the first column is the nameless one if it is quoted or counts."""
    if len(names) < 2 or len(names) + 1 != body[:SAMPLE_ROWS].usual_width():
        return False
    labels, header = body.cells[:, 0].tolist(), separator.join(names)
    if body.texts[0].startswith('"'):
        return len(set(labels)) == len(labels)
    counts = any(labels == [str(row + start) for row in range(len(body))] for start in (0, 1))
    return counts and not COUNTER.match(header) and not TITLE.fullmatch(header)


def _check_settings(whole: Grid, body: Grid, names: list[str]) -> None:
    """Refuse blocks of rows that each stand under a value of their own, such as `Vs=2`."""
    asides = whole[np.array(["=" in text or text.strip()[:1] in "#%!/" for text in whole.texts])]
    is_data = np.isin(asides.lines, body.lines) & (asides.widths == body.widths[-1])
    is_data &= np.array([any(map(is_number, row)) for row in asides.cells.tolist()], dtype=bool)
    data, above = np.setdiff1d(body.lines, asides.lines[~is_data], assume_unique=True), {}
    for line, text in zip(asides.lines[~is_data], asides.texts[~is_data], strict=True):
        for name, value in SETTING.findall(text) or NOTED.findall(text):
            if value.upper() == "BLOCK" and "=" in text:
                raise InputError(f"line {line}: the values are in blocks; export a row a point")
            if not len(data) or line < data[0] or name in names or re.fullmatch(BOOKS, name):
                above[name] = value
            elif line < data[-1] and above.get(name, value) != value:
                raise InputError(
                    f"line {line} changes {name} from {above[name]} to {value} for the rows below "
                    f"it; make {name} a column, with its value in every row, and delete such lines"
                )


def _without_footer(body: Grid) -> Grid:
    """Drop notes below the table. A row of totals is refused: it could be a run's label."""
    end, top = len(body), body.cells[: min(3, len(body) - 1)]
    while end > 1 and any(map(is_number, top.ravel().tolist())):
        text, *others = filter(None, body.cells[end - 1].tolist())
        is_note = NOTE.fullmatch(body.texts[end - 1]) and not NOTE.match(body.texts[0])
        # A lone cell in a column of labels could be a row whose numbers are missing.
        apart = body.widths[end - 1] < body.widths[0] or is_number(body.cells[0, 0]) or ":" in text
        is_lone = not others and " " in text and not is_number(text) and apart
        if not (is_note or is_lone and (top != "").sum(axis=1).max() > 1):
            break
        end -= 1
    for row in range(max(end - 4, 2), end):
        label = next(filter(None, body.cells[row].tolist()))
        if SUMMARY.fullmatch(label) and (body.cells == label).sum() == 1:
            raise InputError(
                f"line {body.lines[row]} ({label!r}) looks like a summary of the rows, not a run; "
                "delete it, or give it another label"
            )
    return body[:end]


def _check_widths(body: Grid, width: int, model: str) -> None:
    for row in np.flatnonzero((body.widths < width) | (body.cells[:, width:] != "").any(1))[:1]:
        raise InputError(
            f"line {body.lines[row]} has {counted(body.widths[row], 'cell')}, but {model} has "
            f"{width}; look for a missing value, a separator inside a name or a number, or a title "
            "that needs a # before it"
        )
