"""Where the header stands among titles, comments and units, and the names that it holds."""

import re

import numpy as np

from surrobench.errors import InputError
from surrobench.tables.reader.grid import Grid
from surrobench.tables.reader.numbers import is_missing, is_number

Header = tuple[list[str], int, int]  # the names, if any; their line; the first row of data
# A comment mark may precede the names, but `#,a`, `# of ribs,a` and `%C,a` begin with a name.
MARK = r"^\s*(?:(?!# of .*(?:[,;|\t\x01]|  ))(?:#+|%+(?!\w)|!+|\*+|//|[;@](?= ))(?![,;|\x01])\s*)?"
KEYWORD = r'(?:variables|columns|fields|labels|names)\s*[:=]\s*|\(\w* ?(?=".*"\)\s*$)'
DECLARATION = re.compile(f"{MARK}(?:{KEYWORD})", re.IGNORECASE)
# Names that hold spaces are parted by a wider gap, by a unit's end, or by a space before no unit.
GAPS = [r"[\t;|]", ",", ",(?! )", r"\s\s+", r"\s\s+|(?<=[)\]])\s(?![@(\[])"]
SPACES = [r",?\s+", r"\s+(?![\s(\[]|[^(\[]*[)\]])"]
UNQUOTED = r'(?=[^"]*(?:"[^"]*"[^"]*)*$)'
LINKS = r"[a-z]{3} (of|the|with|for|using|and|are|was|from(?! to)|by(?= \w{3}))|[^e]ed (by|on|at)"
PROSE = re.compile(rf": | = |({LINKS}) |^([Mm]y|[Oo]ur) [a-z]{{3}}|^\w+ \w+, |s in \w\w?$")
CAPTION = re.compile(r"\W+([a-z]{3,} )+(data|results|runs|values|table)", re.IGNORECASE)
SYMBOL = re.compile(r'(?<![^\s#%!,"])(\w+ ?[(\[]|([A-Z]?[a-zA-Z]\d*|\w+_\w+)(?![^\s,]))')
TITLE = re.compile(r"[A-Z][a-z]+ [A-Za-z]{3,},?( \S+)*")
_SYMBOL = r"(?:[GMkcmµμun]?(?:m|g|s|N|Pa|J|W|Wh|Hz|V|A|K|l|L|mol|bar|Nm|rad)|°[CF]?|deg[CF]?|%"
_SYMBOL += r"|C|h|min|t|rpm|psi|ksi|in|ft|lbf?|cycles|1)(?:\^?-?\d|[²³])?"
UNIT = re.compile(rf"-?|\[.*\]|\(.*\)|[Uu]nits?:?|{_SYMBOL}(?:[/*·. ]{_SYMBOL})*")
LETTERS = re.compile(r"[#%!/\s,;|]*([A-Za-z]\b( ?[(\[].*?[)\]])?[\s,;|\x01]*)++")
QUOTED = re.compile(r'[\s,]*("[^"]*"[\s,]*)+')
SETTINGS = re.compile(r'=|"\)$')  # `ZONE I=12` or `(title "Drag")`
BOTH = "lines {} and {} both look like a header; delete one, or put its units in brackets"


def find_header(top: Grid, whole: Grid, separator: str) -> Header:
    rows = top.cells.tolist()
    numbers = np.array([[is_number(cell) for cell in row] for row in rows])
    numbers[(keys := np.strings.endswith(top.cells[:, 0], ":")) & (keys.mean() < 0.5)] = False
    words = ~numbers & ~np.array([[is_missing(cell) for cell in row] for row in rows])
    lower = slice(max(len(rows) // 2, (numbers.sum(axis=1) > 1).argmax()), None)  # surely data
    numeric = numbers[lower].any(axis=0) & (numbers[lower].sum(axis=0) >= words[lower].sum(axis=0))
    used = (filled := top.cells != "")[lower].mean(axis=0) >= 0.5
    full = filled[:, used][:, min(1, used.sum() - 1) :].all(axis=1)  # an index may lack a name
    if not numeric.any():
        return top.row(header := int(full.argmax())), top.lines[header], header + 1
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
    if marked := _marked(top, start, headers, whole, separator):
        return marked
    if not headers:
        first = next((row for row in above if top.widths[row] == top.widths[first]), first)
        return _without_words(top, first, start, words[first, numeric].any())
    units = [row for row in range(first) if not counts[row] and all(map(UNIT.fullmatch, rows[row]))]
    header, upper = headers[-1], headers[-1] - 1
    if upper in headers and header in units and upper not in units:
        header = upper
    elif upper in headers and top.lines[header] == top.lines[upper] + 1:
        as_full = filled[upper].sum() >= filled[header].sum()
        if as_full and top.widths[upper] == top.widths[header]:
            raise InputError(BOTH.format(top.lines[upper], top.lines[header]))
    return top.row(header), top.lines[header], header + 1 + (header + 1 in units)


def _marked(top: Grid, first: int, rows: list[int], whole: Grid, sep: str) -> Header | None:
    """Unless the last of these rows fits the data: a declaration, a comment, or the nearest."""
    texts = dict(zip(whole.lines[whole.lines < top.lines[first]], whole.texts, strict=False))
    upward = [line for line in reversed(texts) if not _is_units(texts[line])] or [*texts][-1:]
    declared = [line for line in upward if DECLARATION.match(texts[line])]
    width, room = top[first:].usual_width(), top.widths[first]
    fits = [n for n in upward if n not in top.lines and _names_in(texts[n], sep, width, room)]
    # A comment shows that it holds names by the file's own separator, or by symbols such as `T_in`.
    split = [n for n in fits if " " != sep in texts[n] and (n == upward[0] or ", " not in texts[n])]
    symbols = [n for n in fits if 2 * len(SYMBOL.findall(texts[n])) > width > 1]
    lines, sure = declared + split + upward[:1] + symbols, declared + split + symbols
    unsure = [at for at in rows if width == 1 or not sure and top.cells[at, 0].isalpha()]  # `rpm`
    rows = [at for at in rows if top.lines[at] in upward or at in unsure]
    for row in rows[-1:]:
        lines.append(line := top.lines[row])
        if top.widths[row] >= width and not any(top.cells[row, room:]):
            lines = [at for at in declared if at == line or SETTINGS.search(texts[line])]
            is_title = TITLE.fullmatch(texts[line]) or not all(top.cells[row, 1:width])
            is_terse = fits and len(re.findall(r'\S*"[^"]*"|\S+', texts[fits[0]])) <= width + 1
            if is_title and is_terse and fits[0] > line:
                raise InputError(BOTH.format(line, fits[0]))
    for line in lines + [n for n in [*texts][-1:] if not rows and "[" not in texts[n]]:  # `# rpm,L`
        text, start = texts[line], int(np.searchsorted(top.lines, line, side="right"))
        while line in declared and QUOTED.fullmatch(top.texts[start]) and start < first:
            text, start = f"{text} {top.texts[start]}", start + 1
        while start < first and (SETTINGS.search(top.texts[start]) or _is_units(top.texts[start])):
            start += 1
        if line in fits and line not in sure and symbols:
            raise InputError(BOTH.format(symbols[0], line))
        if line in fits and width > 1 and CAPTION.fullmatch(text):
            raise InputError(f"line {line} could be names or a title; delete it, or only its mark")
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
        return top.row(first), line, first + 1
    if mixed or unlike and counts:
        raise InputError(
            f"line {line} could be names or data; mend any word among its numbers, or give every "
            "column a name that is not a number"
        )
    # One name above 1,5 and 2,5 may head a single column with decimal commas, so it must fit.
    alone = start and top.lines[start - 1] + 1 == line and [*top.widths[start - 1 :][:2]] == [1, 2]
    return (top.row(start - 1), line - 1, start) if alone else ([], 0, start)


def _names_in(line: str, separator: str, width: int, room: int) -> list[str]:
    """A name for each of `width` to `room` columns, if the line can be split so."""
    declared = DECLARATION.match(line)
    text = line[declared.end() :].replace('")', '"') if declared else re.sub(MARK, "", line)
    gaps = SPACES[:1] if separator == " " else [re.escape(separator)]
    is_split = separator != " " and separator in line and text == line.lstrip() or "\x01" in line
    if declared or not (is_split or TITLE.fullmatch(text)):
        gaps += GAPS + SPACES * bool(declared or separator.isspace())
    readings = [(line, "\t")] * line.startswith("#\t") + [(text.strip(), gap) for gap in gaps]
    if separator == " " and re.match("#+ ", line) and 2 * len(SYMBOL.findall(line)) >= width - 1:
        readings.append(("#" + line.lstrip("#"), SPACES[0]))  # `# x y`, above three columns
    for whole, gap in readings:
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
    return is_property or line.replace(", ", " ").split() == cells and bool(PROSE.search(line))


def _is_units(line: str) -> bool:
    """Whether the line holds nothing but units. `m g t` and `t [s] V [V]` may be names."""
    cells = re.findall(r"\[.*?\]|\([^\"]*?\)|[^\s,;|\x01]+", line.lstrip("#%!/ "))
    return all(map(UNIT.fullmatch, cells)) and not LETTERS.fullmatch(line)
