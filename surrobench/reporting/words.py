"""Numbers, names and lists as a reader sees them."""

import math
import unicodedata
from collections.abc import Iterable

from surrobench.inputs.limit import Limit
from surrobench.validation.ranks import EXACT

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float, digits: int = 3) -> str:
    """With this many significant digits, and an exponent only where it is shorter."""
    if not math.isfinite(value):
        return "–" if math.isnan(value) else f"{value}"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    power = int(exponent)
    if not value or -3 <= power < 5:
        return f"{float(f'{mantissa}e{power}'):.{max(digits - 1 - power, 0) if value else 0}f}"
    return f"{mantissa}e{power}"


def beside(value: float, width: float) -> str:
    """With the digits that show a tenth of `width`, and three at least."""
    if not (value and width and math.isfinite(value) and math.isfinite(width)):
        return number(value)
    powers = (math.floor(math.log10(abs(x))) for x in (value, width))
    return number(value, min(max(next(powers) - next(powers) + 2, 3), 12))


def limit_in_words(limit: Limit, name: str | None = None) -> str:
    sign = "≤" if limit.is_upper else "≥"
    return f"{limit.output if name is None else name} {sign} {limit.bound:.15g}".strip()


def error(value: float, digits: int = 3) -> str:
    """A relative error, whose digits mean nothing once it is rounding."""
    return "<1e-9" if value < EXACT else number(value, digits)


def seconds(value: float) -> str:
    return f"{number(value * 1000, 2)} ms" if value < 0.1 else f"{number(value, 2)} s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], joint: str = "and") -> str:
    *first, last = names
    return f"{', '.join(first)} {joint} {last}" if first else last


def one_line(text: object) -> str:
    """Without line breaks and the control characters that XML and TeX refuse."""
    kept = (" " if unicodedata.category(c) in ("Cc", "Cs", "Cn") else c for c in str(text))
    return " ".join("".join(kept).split())


def abridged(text: str, length: int) -> str:
    """Cut in the middle, since names that are alike differ at an end."""
    if len(text) <= length:
        return text
    return f"{text[: length // 2]}…{text[len(text) - (length - 1) // 2 :]}"


def first_of(shown: int, total: int, things: str) -> str:
    return f" Only the first {shown} of {total} {things} are drawn." if shown < total else ""
