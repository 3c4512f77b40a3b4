"""What a model's parameters may be."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Rule:
    wording: str
    allows: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(
            f"{self.wording} or {other.wording}", lambda x: self.allows(x) or other.allows(x)
        )


def _is_number(value: object) -> bool:
    return isinstance(value, float | Real)  # float is the quicker test


def number(low: float, high: float) -> Rule:
    wording = f"a number from {low:g} to {high:g}"
    return Rule(wording, lambda x: _is_number(x) and low <= x <= high)


def whole(low: int, high: float = math.inf) -> Rule:
    wording = f"a whole number from {low}" + f" to {high}" * (high < math.inf)
    return Rule(wording, lambda x: isinstance(x, int | Integral) and low <= int(x) <= high)


def one_of(*words: str) -> Rule:
    return Rule(" or ".join(map(repr, words)), lambda x: isinstance(x, str) and x in words)


NONE = Rule("None", lambda x: x is None)
LIST = Rule("a list", lambda x: not isinstance(x, str | dict) and np.iterable(x))
GENERATOR = Rule("a RandomState", lambda x: isinstance(x, np.random.RandomState))
SEED = whole(0, 2**32 - 1) | NONE | GENERATOR
COUNT = whole(1)

# Bounded, so that no power of a parameter overflows.
POSITIVE = number(1e-30, 1e30)
NOT_NEGATIVE = number(0, 1e30)
