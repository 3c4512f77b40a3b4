"""Inputs that vary as their columns do in a table."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.inputs.variables import Number, Variable, Whole
from surrobench.wording import listed

FEWEST_TO_FILL = 10  # Fewer even levels have over 1.2 times the variance of the range they span.
# Chance takes a uniform sample past each of these about once in a hundred times.
LARGEST_GAP = 1.63  # Kolmogorov's √n · D
LARGEST_SCORE = 2.6  # of its variance, in standard errors


@dataclass(frozen=True, eq=False)
class Observed(Variable):
    """Each row is as likely as any other; if `is_smooth`, so are the values between neighbours."""

    values: Array  # rising
    is_smooth: bool

    def from_unit(self, u: Array) -> Array:
        count = len(self.values)
        if self.is_smooth:
            return np.interp(u * count - 0.5, np.arange(count), self.values)
        return self.values[Whole(0, count - 1).from_unit(u).astype(int)]

    @property
    def ends(self) -> tuple[Number, Number]:
        return self.values[0], self.values[-1]


def as_observed(inputs: Inputs, X: Array, stated: Collection[str] = ()) -> Inputs:
    """Each input that is not `stated` varies as its column of X does, unless that is even."""
    found: dict[str, Variable] = {}
    for name, column in zip(inputs, np.sort(X, axis=0).T, strict=True):
        distinct = len(np.unique(column))
        if name in stated or distinct < 2:
            continue
        has_few = name in inputs.labels or distinct < FEWEST_TO_FILL and 2 * distinct <= len(column)
        if has_few or not _is_even(column, distinct):
            found[name] = Observed(column, is_smooth=not has_few and 2 * distinct > len(column))
    return replace(inputs, variables=inputs.variables | found)


def assumptions(inputs: Inputs, stated: Collection[str]) -> str:
    """Each way of varying, with the inputs that do so."""
    kinds: dict[str, list[str]] = {}
    for name, variable in inputs.variables.items():
        if name in stated:
            kind = "as its bounds say"
        elif not isinstance(variable, Observed):
            kind = f"uniformly over its {'levels' if name in inputs.labels else 'range'}"
        elif variable.is_smooth:
            kind = "with the uneven spread of its column"
        else:
            kind = "over its column's values, as often as they occur"
        kinds.setdefault(kind, []).append(name)
    return "; ".join(f"{kind} ({listed(names)})" for kind, names in kinds.items())


def _is_even(column: Array, distinct: int) -> bool:
    """Repeats of a value, as in a sweep, are no further evidence of how it was drawn."""
    u = (column - column[0]) / (column[-1] - column[0])
    gap = np.abs(u - np.linspace(0, 1, len(u))).max()
    # Scaled by its own ends, a uniform sample has this variance, give or take 1 / √(180 n).
    expected = (distinct + 1) * (distinct + 2) / distinct**2 / 12
    score = abs(u.var() - expected) * np.sqrt(180 * distinct)
    return bool(gap * np.sqrt(distinct) < LARGEST_GAP and score < LARGEST_SCORE)
