"""A table fitted to a terminal."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from surrobench.cli.terminal import printable
from surrobench.wording import counted

MOST_ROWS = 200
FEWEST_DIGITS, MOST_DIGITS = 4, 12
WIDEST_UNWRAPPED = 30
GAP = 2


def draw(table: pd.DataFrame, main_columns: Sequence[str]) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    table = table.dropna(axis=1, how="all") if len(table) else table
    texts = {str(name): _texts(column) for name, column in table.head(MOST_ROWS).items()}
    widths = {name: _width(name, cells) + GAP for name, cells in texts.items()}
    main = [name for name in dict.fromkeys(main_columns) if name in texts]
    if sum(widths.values()) > console.width and len(table) > 1:
        same = [name for name in main if table[name].nunique(dropna=False) == 1]
        if same:
            console.print(", ".join(f"{printable(name)}: {texts.pop(name)[0]}" for name in same))
    wanted = [name for name in dict.fromkeys([*main, *texts]) if name in texts]
    fitting = wanted[: max(1, (np.cumsum([widths[n] for n in wanted]) <= console.width).sum())]
    shown = [name for name in texts if name in fitting]
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
    for name in shown:
        drawn.add_column(
            Text(printable(name)),
            justify="right" if pd.api.types.is_numeric_dtype(table[name]) else "left",
            no_wrap=widths[name] < WIDEST_UNWRAPPED + GAP,
            overflow="fold",
        )
    for row in zip(*(texts[name] for name in shown), strict=True):
        drawn.add_row(*map(Text, row))
    console.print(drawn)
    left_out = {"more column": len(texts) - len(shown), "more row": len(table) - MOST_ROWS}
    if parts := [counted(count, kind) for kind, count in left_out.items() if count > 0]:
        console.print(f"A pipe or `> file.csv` gets {' and '.join(parts)}.", style="dim")


def row_by_row(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """With these columns as text, each row with the digits that tell its own numbers apart."""
    texts = [_texts(row) for _, row in table[names].iterrows()]
    return table.assign(**pd.DataFrame(texts, table.index, names))


def _width(name: str, cells: list[str]) -> int:
    return min(max(map(len, [name, *cells])), WIDEST_UNWRAPPED)


def _texts(column: pd.Series) -> list[str]:
    digits = _digits(column.to_numpy(float)) if column.dtype.kind == "f" else None
    return [
        "" if pd.isna(value) else f"{value:.{digits}g}" if digits else printable(str(value))
        for value in column
    ]


def _digits(values: np.ndarray) -> int:
    """Enough for the whole part of all but huge numbers, and to tell close values apart."""
    values = values[np.isfinite(values) & (values != 0)]
    if not len(values):
        return FEWEST_DIGITS
    size = math.log10(np.abs(values).max())
    whole = math.ceil(size) + 1 if size < 7 else 0
    spread = np.ptp(values)
    apart = math.ceil(size - math.log10(spread)) + 2 if spread > 10 ** (size - 9) else 0
    return min(max(FEWEST_DIGITS, whole, apart), MOST_DIGITS)
