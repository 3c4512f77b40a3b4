"""A fitted sum of products, written out in the user's units."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from surrobench.predictors.scaling import Scaling

DIGITS = 12
NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
NEGLIGIBLE = 1e-13  # of the output's standard deviation
FARTHEST_ORIGIN = 10  # in widths of the input; multiplying out a larger shift would cancel digits


class Factor(NamedTuple):
    """max(0, side · (u − knot)) in a unit column, or u − knot itself where side is 0."""

    column: int
    knot: float
    side: int = 0

    def at(self, u: float) -> float:
        return max(0.0, self.side * (u - self.knot)) if self.side else u - self.knot


Levels = Mapping[str, Sequence[str]] | None  # the names of each input's categories
Term = tuple[float, Sequence[Factor]]


def write_equation(
    terms: Iterable[Term], scaling: Scaling, names: Sequence[str], levels: Levels
) -> str:
    """One term a line. `terms` give the standardised output on the unit cube."""
    weights: dict[tuple[str, ...], float] = defaultdict(float, {(): 0.0})
    sizes: dict[tuple[str, ...], float] = {}
    for coefficient, factors in terms:
        for parts in product(
            *(_parts(factor, scaling, names, levels) for factor in sorted(factors))
        ):
            texts = _texts(parts)
            if texts is None:
                continue
            weights[texts] += coefficient * math.prod(part.weight for part in parts)
            sizes[texts] = math.prod(part.size for part in parts if part.text)
    lines = [_decimal(scaling.y_mean + scaling.y_scale * weights.pop(()), scaling.y_scale)]
    for texts, weight in weights.items():
        if abs(weight) * sizes[texts] > NEGLIGIBLE:
            number = f"{abs(weight) * scaling.y_scale:.{DIGITS}g}"
            lines.append(("- " if weight < 0 else "+ ") + " * ".join([number, *texts]))
    return "\n".join(lines)


class _Part(NamedTuple):
    weight: float
    text: str  # empty for a constant
    size: float  # how much the text's value varies over the data
    category_of: int | None = None  # the input, if the text is the indicator of one of its levels


def _texts(parts: Sequence[_Part]) -> tuple[str, ...] | None:
    """An indicator is its own square. None for two levels of one input, whose product is 0."""
    texts: list[str] = []
    level_of: dict[int | None, str] = {}
    for part in parts:
        if part.category_of in level_of:
            if level_of[part.category_of] != part.text:
                return None
        elif part.text:
            texts.append(part.text)
            if part.category_of is not None:
                level_of[part.category_of] = part.text
    return tuple(texts)


def _parts(factor: Factor, scaling: Scaling, names: Sequence[str], levels: Levels) -> list[_Part]:
    """The factor as a weighted sum of expressions in the user's input."""
    column = factor.column
    name, level = names[scaling.source[column]], scaling.level[column]
    if not math.isnan(level):
        label = levels[name][int(level)] if levels else str(int(level))
        text = f"({name} == {label if NUMBER.fullmatch(label) else repr(label)})"
        off, on = (factor.at(indicator) for indicator in (0, 1))
        return [_Part(on - off, text, 1.0, int(scaling.source[column])), _Part(off, "", 1.0)]
    width = float(scaling.width[column])
    knot = float(scaling.low[column] + width * factor.knot)
    if factor.side == 0 and abs(knot) <= FARTHEST_ORIGIN * width:
        return [_Part(1 / width, name, width), _Part(-knot / width, "", 1.0)]
    shifted = f"{name} {'+' if knot < 0 else '-'} {_decimal(abs(knot), width)}"
    texts = {
        0: f"({shifted})",
        1: f"max(0, {shifted})",
        -1: f"max(0, {_decimal(knot, width)} - {name})",
    }
    return [_Part(1 / width, texts[factor.side], width)]


def _decimal(value: float, scale: float) -> str:
    """The shortest decimal that is as good as `value` among numbers that vary by `scale`."""
    candidates = (0.0, *(float(f"{value:.{digits}g}") for digits in range(1, 18)))
    shortest = next(x for x in candidates if abs(x - value) <= scale * 10.0**-DIGITS)
    return repr(shortest).removesuffix(".0")
