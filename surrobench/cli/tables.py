"""A table on standard output."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from surrobench.cli.terminal import write

if TYPE_CHECKING:
    import pandas as pd


def show(table: "pd.DataFrame", main_columns: Sequence[str] = ()) -> None:
    """Whole as CSV in a pipe; on a terminal as much as fits, `main_columns` first."""
    if sys.stdout.isatty():
        from surrobench.cli.screen import draw

        draw(table, main_columns)
    else:
        from surrobench.store.csv_text import to_csv

        write(to_csv(table))
