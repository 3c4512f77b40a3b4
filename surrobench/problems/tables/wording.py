"""Lists and counts in sentences."""

from collections.abc import Iterable

MOST_LISTED = 12


def listed(items: Iterable[object]) -> str:
    names = [str(item) for item in items]
    more = f" and {len(names) - MOST_LISTED:,} more" if len(names) > MOST_LISTED else ""
    return ", ".join(names[:MOST_LISTED]) + more


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
