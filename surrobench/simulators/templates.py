"""An input deck with places for the inputs, in Jinja's notation."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import jinja2
import jinja2.meta
import numpy as np

from surrobench.errors import InputError, unknown
from surrobench.simulators.formula import FUNCTIONS

BY_NAME = "inputs"  # for names that are not identifiers: {{ inputs["gap (mm)"] }}
MOST_DIGITS = 17


def _in_a_deck(name: str, *arguments: float) -> float | str:
    with np.errstate(all="raise", under="ignore"):
        value: float | str = np.asarray(FUNCTIONS[name](*arguments)).item()
    return int(value) if name in ("floor", "ceil") else value  # so that they can count cards


# Without e, which would hide a misspelt E.
MATHS = {name: partial(_in_a_deck, name) for name in FUNCTIONS} | {"pi": np.pi}


def field(value: float | str, width: int) -> str:
    """In exactly `width` columns: text on the left, numbers on the right with all digits that fit.

    A real number keeps its point, since Fortran would otherwise put one where its format says.
    """
    forms = [str(value)]
    if isinstance(value, float):
        forms = [repr(value)] * ("." in repr(value))
        for digits in range(MOST_DIGITS):
            mantissa, exponent = f"{value:#.{digits}e}".split("e")
            forms += [f"{value:#.{digits}f}", f"{mantissa}e{int(exponent)}"]
    fitting = [form for form in forms if len(form) <= width]
    if isinstance(value, float) and value:
        nonzero = (form for form in fitting if float(form))
        fitting = sorted(nonzero, key=lambda form: abs(float(form) - value))
    if not fitting:
        raise InputError(f"{value!r} does not fit a field of {width}")
    return fitting[0].ljust(width) if isinstance(value, str) else fitting[0].rjust(width)


@dataclass(frozen=True)
class Template:
    name: str  # in a run's folder
    text: str

    @classmethod
    def of(cls, path: Path, name: str) -> "Template":
        """Bytes that are not UTF-8 pass through as they are."""
        try:
            return cls(name, path.read_bytes().decode(errors="surrogateescape"))
        except OSError as error:
            raise InputError(f"cannot read the template {path}: {error.strerror}") from None

    def used(self, inputs: tuple[str, ...]) -> set[str]:
        try:
            environment = _environment(self.text)
            for name in inputs:  # An input hides a function of its name.
                environment.globals.pop(name, None)
            tree = environment.parse(self.text)
            names = jinja2.meta.find_undeclared_variables(tree)
        except jinja2.TemplateSyntaxError as error:
            raise InputError(f"{self.name}, line {error.lineno}: {error.message}") from None
        for name in sorted(names - {*inputs, BY_NAME}):
            raise InputError(f"{self.name}: {unknown('input', name, inputs)}")
        return {*inputs} if BY_NAME in names - {*inputs} else names

    def filled(self, values: Mapping[str, float | str]) -> bytes:
        try:
            text = _compiled(self.text).render({BY_NAME: values, **values})
        except (jinja2.TemplateError, ArithmeticError, TypeError, ValueError) as error:
            raise InputError(f"cannot fill in {self.name}: {error}") from None
        return text.encode(errors="surrogateescape")


def _environment(text: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        newline_sequence="\r\n" if "\r\n" in text else "\n",
        comment_start_string="{{#",  # Decks and scripts have their own uses for {#.
        comment_end_string="#}}",
    )
    environment.filters["field"] = field
    environment.globals |= MATHS
    return environment


@lru_cache(maxsize=32)
def _compiled(text: str) -> jinja2.Template:
    return _environment(text).from_string(text)
