"""How large a table may be."""

from surrobench.errors import InputError

MOST_ROWS = 1_000_000
MOST_COLUMNS = 2_000
MOST_CELLS = 50_000_000
MOST_BYTES = 500_000_000


def check_shape(rows: int, columns: int) -> None:
    """Refuse a table over the limits. One of the rows may be its header."""
    if rows > MOST_ROWS + 1:
        raise InputError(f"the table has more than {MOST_ROWS:,} rows, which is the limit")
    if columns > MOST_COLUMNS:
        raise InputError(f"the table has more than {MOST_COLUMNS:,} columns, which is the limit")
    if (rows - 1) * columns > MOST_CELLS:
        raise InputError(f"the table has more than {MOST_CELLS:,} cells, which is the limit")


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"it expands to more than {MOST_BYTES // 10**6} MB, which is the limit")
