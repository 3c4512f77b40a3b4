"""Where the header stands among titles, comments and units, and the names that it holds."""

import re

import numpy as np

from surrobench.errors import InputError
from surrobench.tables.reader.grid import Grid
from surrobench.tables.reader.numbers import is_missing, is_number

Header = tuple[list[str], int, int]  # the names, if any; their line; the first row of data
# Names may follow a comment mark, and a keyword or a bracket. `#,a` and `# of runs` are names,
# as are `%C,Mn`, `%C %Mn` and a workbook's `% C`.
NO_PERCENTAGE = r"(?!%\w.*[,;|\t]|%.*[,;|\s]%\s?\w|%.*\x01)"
MARK = rf"^\s*(?:{NO_PERCENTAGE}(?:#+|%+|!+|\*+|//|[;@](?= ))(?![,;|\x01]| of )\s*)?"
KEYWORD = r'(?:variables|columns|fields|labels|names)\s*[:=]\s*|\(\w* ?(?=".*"\)\s*$)'
DECLARATION = re.compile(f"{MARK}(?:{KEYWORD})", re.IGNORECASE)
# Names that hold spaces are parted by a wider gap, by a unit's end, or by a space before no unit.
GAPS = [r"[\t;|]", ",", ",(?! )", r"\s\s+", r"\s\s+|(?<=[)\]])\s(?![@(\[])"]
SPACES = [r",?\s+", r"\s+(?![\s(\[]|[^(\[]*[)\]])"]
UNQUOTED = r'(?=[^"]*(?:"[^"]*"[^"]*)*$)'
PROSE = re.compile(r": | = |[a-z]{3} (of|the|with|for|using|from(?! to)) |[^e]ed (by|on|at) ")
TITLE = re.compile(r"[A-Z][a-z]+ [A-Za-z]{3,},?( \S+)*")
_SYMBOL = r"(?:[GMkcmµμun]?(?:m|g|s|N|Pa|J|W|Wh|Hz|V|A|K|l|L|mol|bar|Nm|rad)|°[CF]?|deg[CF]?|%"
_SYMBOL += r"|C|h|min|t|rpm|psi|ksi|in|ft|lbf?|cycles|1)(?:\^?-?\d|[²³])?"
UNIT = re.compile(rf"-?|\[.*\]|\(.*\)|[Uu]nits?:?|{_SYMBOL}(?:[/*·. ]{_SYMBOL})*")
QUOTED = re.compile(r'[\s,]*("[^"]*"[\s,]*)+')
SETTINGS = re.compile(r'=|"\)$')  # `ZONE I=12` or `(title "Drag")`


def find_header(top: Grid, comments: Grid, separator: str) -> Header:
    rows = top.cells.tolist()
    numbers = np.array([[is_number(cell) for cell in row] for row in rows])
    words = ~numbers & ~np.array([[is_missing(cell) for cell in row] for row in rows])
    lower, filled = slice(len(rows) // 2, None), top.cells != ""
    numeric = numbers[lower].any(axis=0) & (numbers[lower].sum(axis=0) >= words[lower].sum(axis=0))
    used = filled[lower].mean(axis=0) >= 0.5
    full = filled[:, used][:, min(1, used.sum() - 1) :].all(axis=1)  # an index may lack a name
    if not numeric.any():
        return _plain(top, int(full.argmax()))
    counts, strays = numbers[:, numeric].sum(axis=1), words[:, numeric].sum(axis=1)
    last = np.flatnonzero(numeric)[-1]
    is_data = (counts > strays) & (top.widths > last) & (full | (2 * counts > numeric.sum()))
    is_data &= (top.widths <= top.widths[lower].max()) | (strays == 0)
    first = start = int(is_data.argmax()) if is_data.any() else len(rows) - 1
    # Rows with no word where numbers belong are data, however few cells they have.
    while start and not words[start - 1, numeric | (top.widths[start - 1] == 1)].any():
        start -= 1
    # A line far shorter than the data is a title. One name fewer may be a header with no index.
    named = (strays > 0) & (full | (2 * strays > max(numeric.sum(), 2))) & (top.widths >= last)
    named |= (strays > 0) & (top.widths == last) & (last > 1) & (words.sum(axis=1) == last)
    above = [at for at in range(first) if named[at] and not _is_remark(top.texts[at], top.row(at))]
    headers = [row for row in above if not counts[row]]
    if marked := _marked(top, start, headers, comments, separator):
        return marked
    if not headers:
        first = next((row for row in above if top.widths[row] == top.widths[first]), first)
        return _without_words(top, first, start, words[first, numeric].any())
    units = [row for row in range(first) if not counts[row] and all(map(UNIT.fullmatch, rows[row]))]
    header = headers[-1]
    if header - 1 in headers and header in units and header - 1 not in units:
        header -= 1
    elif header - 1 in headers and top.lines[header] == top.lines[header - 1] + 1:
        as_full = filled[header - 1].sum() >= filled[header].sum()
        if as_full and top.widths[header - 1] == top.widths[header]:
            raise InputError(
                f"lines {top.lines[header - 1]} and {top.lines[header]} both look like a header; "
                "keep one line of names, and delete the other or put its units in brackets"
            )
    return _plain(top, header, header + 1 in units)


def _plain(top: Grid, row: int, units: bool = False) -> Header:
    return top.row(row), top.lines[row], row + 1 + units


def _marked(top: Grid, first: int, rows: list[int], comments: Grid, sep: str) -> Header | None:
    """Unless the last of these rows fits the data: a declaration, a comment, or the nearest."""
    texts = {line: part.texts[at] for part in (comments, top) for at, line in enumerate(part.lines)}
    upward = [n for n in sorted(texts)[::-1] if n < top.lines[first] and not _is_units(texts[n])]
    declared = [line for line in upward if DECLARATION.match(texts[line])]
    width, room = top[first:].usual_width(), top.widths[first]
    split = [at for at in upward if at not in top.lines and texts[at].count(sep) >= width - 1 > 1]
    lines = declared + split * (sep != " ") + upward[:1]
    for row in [row for row in rows if not _is_units(top.texts[row])][-1:]:
        lines.append(top.lines[row])
        if top.widths[row] >= width and not any(top.cells[row, room:]):
            lines = [at for at in declared if at == lines[-1] or SETTINGS.search(top.texts[row])]
    for line in lines:
        text, start = texts[line], int(np.searchsorted(top.lines, line, side="right"))
        while line in declared and QUOTED.fullmatch(top.texts[start]) and start < first:
            text, start = f"{text} {top.texts[start]}", start + 1
        while start < first and (SETTINGS.search(top.texts[start]) or _is_units(top.texts[start])):
            start += 1
        if any(names := _names_in(text, sep, width, room)):
            return names, line, start
    return None


def _without_words(top: Grid, first: int, start: int, mixed: bool) -> Header:
    """The same when no row above the data is a row of names: numbers may be names too."""
    cells, line = top.cells[first].tolist(), top.lines[first]
    present = [cell for cell in cells if is_number(cell)]
    counts = len(present) > 1 and present == [str(number) for number in range(len(present))]
    below = top.cells[first + 1 :, [cell.isdigit() for cell in cells]]
    fractional = (~np.strings.isdigit(np.strings.lstrip(below, "-"))).all(axis=0).sum()
    unlike = below.size and all(map(str.isdigit, present)) and fractional >= min(len(present), 2)
    if unlike and (mixed or counts and len(present) > 2):
        return _plain(top, first)
    if mixed or unlike and counts:
        raise InputError(
            f"line {line} could be names or data; mend any word among its numbers, or give every "
            "column a name that is not a number"
        )
    # One name above 1,5 and 2,5 may head a single column with decimal commas, so it must fit.
    alone = start and top.lines[start - 1] + 1 == line and top.widths[start - 1] == 1
    return _plain(top, start - 1) if alone and top.widths[start] == 2 else ([], 0, start)


def _names_in(line: str, separator: str, width: int, room: int) -> list[str]:
    """A name for each of `width` to `room` columns, if the line can be split so."""
    declared = DECLARATION.match(line)
    text = line[declared.end() :].replace('")', '"') if declared else re.sub(MARK, "", line)
    gaps = SPACES[:1] if separator == " " else [re.escape(separator)]
    is_split = separator != " " and separator in line and text == line.lstrip() or "\x01" in line
    if declared or not (is_split or TITLE.fullmatch(text)):
        gaps += GAPS + SPACES * bool(declared or separator.isspace())
    readings = [(text.strip(), gap) for gap in gaps]
    for whole, gap in [(line, "\t")] * line.startswith("#\t") + readings:
        names = [name.strip().strip('"') for name in re.split(f"(?:{gap}){UNQUOTED}", whole)]
        # `Nodes,12` and `Run 5 results` are no names, but `time 100 200` and `a,b,100` are.
        numbers = sum(map(is_number, names))
        series = len(names) > 2 and (numbers == len(names) - 1 or gap not in SPACES)
        words = not numbers or series and not is_number(names[0])
        is_setting = 2 * sum(bool(re.match(r"\w+ ?=", name)) for name in names) > len(names)
        is_setting |= ": " in names[0] or _is_remark(whole, names)
        if words and not is_setting and len(names) >= width and not any(names[room:]):
            return names
    return []


def _is_remark(line: str, cells: list[str]) -> bool:
    """Whether the line is a sentence, or is like `Project:, Crash box`."""
    is_property = cells[0].endswith((":", "=")) and not any(cells[2:]) or line.startswith("sep=")
    return is_property or (line.split() == cells and bool(PROSE.search(line)))


def _is_units(line: str) -> bool:
    """Whether the line holds nothing but units. Single letters, as in `m g t`, may be names."""
    cells = re.findall(r"\[.*?\]|\([^\"]*?\)|[^\s,;|\x01]+", line.lstrip("#%!/ "))
    return all(map(UNIT.fullmatch, cells)) and max(map(len, cells), default=0) != 1
