"""Columns that are named together, by a pattern with * or ?."""

import re
from collections.abc import Collection, Iterable

from surrobench.errors import InputError
from surrobench.tables.lookup import folded
from surrobench.wording import listed

WILDCARDS = {"*": ".*", "?": "."}  # Not fnmatch's brackets, which names have about their units.


def is_pattern(typed: str, columns: Collection[str]) -> bool:
    """A column whose whole name matches wins."""
    return bool(WILDCARDS.keys() & set(typed)) and folded(typed) not in map(folded, columns)


def matching(pattern: str, columns: Collection[str], taken: Collection[str] = ()) -> list[str]:
    """In the table's order, less those `taken` for another role. Case counts, if any fits."""
    expression = "".join(WILDCARDS.get(letter) or re.escape(letter) for letter in pattern)
    for flags in (re.DOTALL, re.DOTALL | re.IGNORECASE):
        if found := [name for name in columns if re.fullmatch(expression, name, flags)]:
            if free := [name for name in found if name not in taken]:
                return free
            raise InputError(f"{pattern!r} matches only columns with another role: {listed(found)}")
    raise InputError(f"no column matches {pattern!r}; the columns are {listed(columns)}")


def expanded(typed: Iterable[str], columns: Collection[str], taken: Collection[str]) -> list[str]:
    """With each pattern replaced by the columns that it matches."""
    each = (matching(x, columns, taken) if is_pattern(x, columns) else [x] for x in typed)
    return [name for names in each for name in names]
