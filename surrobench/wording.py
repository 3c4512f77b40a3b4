"""Lists and counts in sentences."""

from collections.abc import Iterable

MOST_LISTED = 12


def listed(items: Iterable[object], most: int = MOST_LISTED) -> str:
    names = [repr(item) if "," in str(item) else str(item) for item in items]
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
