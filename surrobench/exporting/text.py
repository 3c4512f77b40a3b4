"""What the printers share."""

import math
import re
from collections.abc import Container
from typing import Any

import jinja2

from surrobench.arrays import Array
from surrobench.errors import InputError

ARITHMETIC = {
    "add": "({0} + {1})",
    "subtract": "({0} - {1})",
    "multiply": "({0} * {1})",
    "divide": "({0} / {1})",
    "negative": "(-{0})",
}
FUNCTIONS = ("exp", "expm1", "log", "log1p", "sqrt", "sin", "tanh")  # so named nearly everywhere
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,49}")  # MATLAB allows 63 characters, with a suffix
LINE = 92  # characters of numbers


def literal(number: float, nan: str) -> str:
    return nan if math.isnan(number) else f"({number!r})" if number < 0 else repr(abs(number))


def number_lines(values: Array, separator: str = " ", nan: str = "nan") -> list[str]:
    """Each number with as many digits as it takes to read it back exactly."""
    texts = (repr(number).removesuffix(".0") for number in values.ravel().tolist())
    text = separator.join(texts).replace("nan", nan)
    return [line.rstrip() for line in re.findall(rf".{{1,{LINE}}}(?: |$)", text)]


def check_name(name: str, reserved: Container[str], language: str) -> None:
    if not NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot name a function in {language}; use up to 50 letters, digits and _, "
            "beginning with a letter"
        )
    if name in reserved:
        raise InputError(f"the name {name!r} is taken in {language}; choose another")


def printable(text: str) -> str:
    """XML cannot hold most control characters, so they are spelt out."""
    return "".join(x if x.isprintable() else repr(x)[1:-1] for x in text)


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=jinja2.select_autoescape(["xml.jinja"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.filters.update(number_lines=number_lines, printable=printable, repr=repr)


def render(template: str, **facts: Any) -> str:
    return TEMPLATES.get_template(f"{template}.jinja").render(facts)
