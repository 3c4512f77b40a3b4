"""Tables for a paper. They need the booktabs package and nothing else."""

import re
from collections.abc import Iterator

from surrobench.reporting.scores import Entry, Score, Sheet
from surrobench.reporting.words import abridged, one_line

LINE_LENGTH = 78  # characters of \footnotesize across an article's text
PADDING = 2  # characters between columns
LONGEST_NAME = 32
LINES_OF_A_PAGE = 51
GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
LETTERS = zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", GREEK.split(), strict=True)
ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # or a row's \\ would take them
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
    | {"…": r"\dots{}"}
    | {letter: f"$\\{name}$" for letter, name in LETTERS}
)


def escaped(text: str) -> str:
    return re.sub("-(?=-)", "-{}", one_line(text).translate(ESCAPES))


def to_latex(score: Score) -> bytes:
    lines = [r"% Needs \usepackage{booktabs}."]
    for sheet in score.sheets:
        blocks = list(_blocks(sheet))
        together = max(LINES_OF_A_PAGE // (len(sheet.rows) + 3), 1)
        for start in range(0, len(blocks), together):
            lines += _float(score.title, sheet, blocks[start : start + together], start > 0)
    if not score.sheets:
        lines.append("% There are no results to show.")
    return "".join(f"{line}\n" for line in lines).encode()


def _blocks(sheet: Sheet) -> Iterator[list[int]]:
    """The columns, in runs that fit across a page."""
    room = LINE_LENGTH - max(len(_name(model)) for model in ["Model", *sheet.rows])
    block: list[int] = []
    used = 0
    for column, name in enumerate(sheet.columns):
        entries = (row[column].text for row in sheet.rows.values())
        width = PADDING + max(len(_name(name)), *(len(t) + 3 * ("e" in t) for t in entries))
        if block and used + width > room:
            yield block
            block, used = [], 0
        block.append(column)
        used += width
    yield block


def _float(title: str, sheet: Sheet, blocks: list[list[int]], continued: bool) -> Iterator[str]:
    entries = [row[c] for row in sheet.rows.values() for block in blocks for c in block]
    caption = f"{title} ({escaped(sheet.setting)}){', continued' if continued else ''}."
    if any(entry.best for entry in entries):
        caption += " The model that ranks first is in bold."
    if any(entry.failed for entry in entries):
        caption += " A star marks a model with failed replicas."
    yield from (r"\begin{table}[htbp]", r"\centering", rf"\caption{{{caption}}}")
    yield r"\footnotesize\setlength{\tabcolsep}{4pt}"
    for block in blocks:
        yield from (r"\par\medskip", rf"\begin{{tabular}}{{l{'r' * len(block)}}}", r"\toprule")
        yield " & ".join(["Model", *(escaped(_name(sheet.columns[c])) for c in block)]) + r" \\"
        yield r"\midrule"
        for model, row in sheet.rows.items():
            yield " & ".join([escaped(_name(model)), *(_entry(row[c]) for c in block)]) + r" \\"
        yield from (r"\bottomrule", r"\end{tabular}")
    yield r"\end{table}"


def _name(text: str) -> str:
    return abridged(one_line(text), LONGEST_NAME)


def _entry(entry: Entry) -> str:
    text = entry.text.replace("–", "--").replace("<1e-9", "${<}10^{-9}$")
    text = re.sub(r"(.*\d)e(-?\d+)", r"$\1{\\times}10^{\2}$", text)
    if entry.best:
        text = rf"\textbf{{\boldmath {text}}}" if "$" in text else rf"\textbf{{{text}}}"
    return text + "*" * entry.failed
