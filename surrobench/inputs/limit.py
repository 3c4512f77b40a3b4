"""What must hold of an output, such as stress<=350, and the one reader of it."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError, unknown

FORM = re.compile(r"(.*\S)\s*(<=|>=|≤|≥|<|>)([^<>=≤≥]+)")  # at the last sign: a name may hold one
BETWEEN = re.compile(r"[-+.\d][-+.\deE]*\s*[<>≤≥]")
RESTING_RUNS, FEW_COUNTS = 3, 20


@dataclass(frozen=True)
class Limit:
    output: str
    bound: float
    is_upper: bool

    def margin(self, values: Array) -> Array:
        """Negative where the limit does not hold."""
        return self.bound - values if self.is_upper else values - self.bound

    def check_clear_of(self, values: Array) -> None:
        """Refuses a bound at which the output rests: a floor, a ceiling, or one of a few counts."""
        others, resting = values[values != self.bound], int((values == self.bound).sum())
        if resting < RESTING_RUNS or not len(others):
            return
        is_count = np.ptp(values) <= FEW_COUNTS and not (values % 1).any()
        if is_count or self.bound in (values.min(), values.max()):
            gap = float(f"{abs(others - self.bound).min() / 2:.1g}")
            moved = Limit(self.output, self.bound + (gap if self.is_upper else -gap), self.is_upper)
            raise InputError(
                f"{self.output} is exactly {self.bound:g} in {resting} runs, and a model cannot "
                f"tell that from just past the limit; move the limit off it, as in '{moved}', or "
                "give the quantity before it is cut off"
            )

    def __str__(self) -> str:
        return f"{self.output}{'<=' if self.is_upper else '>='}{self.bound:.15g}"


def parse_limits(
    texts: str | Iterable[str | Limit], outputs: Collection[str] | None = None
) -> tuple[Limit, ...]:
    """Each once. With `outputs`, a limit on anything else is refused."""
    given = [texts] if isinstance(texts, str) else texts
    limits = [text if isinstance(text, Limit) else _parse(str(text)) for text in given]
    for limit in limits:
        if outputs is not None and limit.output not in outputs:
            raise InputError(f"the limit {limit}: {unknown('output', limit.output, outputs)}")
    for least, most in product(limits, limits):
        is_pair = least.output == most.output and most.is_upper and not least.is_upper
        if is_pair and least.bound > most.bound:
            raise InputError(f"the limits {least} and {most} cannot both hold")
    return tuple(dict.fromkeys(limits))


def _parse(text: str) -> Limit:
    found = FORM.fullmatch(text.strip())
    if not found or found[1].endswith("="):
        raise InputError(
            f"the limit {text!r} should say what must hold, as 'stress<=350' or 'life>=1e5' do"
        )
    name, sign, number = found.groups()
    if BETWEEN.match(name):
        raise InputError(f"write {text!r} as two limits, each with the output first")
    try:
        bound = float(number)
    except ValueError:
        bound = math.nan
    if not math.isfinite(bound):
        raise InputError(f"the limit {text!r} should end in a number, not {number.strip()!r}")
    return Limit(name, bound, sign[0] in "<≤")
