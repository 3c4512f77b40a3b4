"""What `propagate` is asked, before it is known of which inputs and outputs."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from surrobench.errors import InputError
from surrobench.inputs.copula import Correlation
from surrobench.inputs.limit import Limit, parse_limits
from surrobench.tables.lookup import find_column

NO_CURVES = "{} is a curve, and propagate takes numbers; name single columns or outputs with -t"


@dataclass(frozen=True)
class Request:
    targets: list[str]
    uncertain: Any
    correlations: Sequence[Correlation]
    limits: tuple[Limit, ...]
    concepts: pd.DataFrame | None
    tolerance: float
    seed: int

    @property
    def named(self) -> list[str]:
        """The outputs, as typed."""
        return list(dict.fromkeys([*self.targets, *(limit.output for limit in self.limits)]))

    def limits_on(self, outputs: Sequence[str]) -> tuple[Limit, ...]:
        return limits_on(self.limits, outputs)


def limits_on(limits: Sequence[Limit], outputs: Sequence[str]) -> tuple[Limit, ...]:
    """Under the outputs' exact names."""
    exact = []
    for limit in limits:
        with suppress(InputError):
            limit = replace(limit, output=find_column(outputs, limit.output))
        exact.append(limit)
    return parse_limits(exact, outputs)


def share_in(text: str) -> float:
    """Of 0.05 or 5%; NaN for anything else."""
    with suppress(ValueError):
        return float(text.removesuffix("%")) / (100 if "%" in text else 1)
    return math.nan


def tolerance_in(tolerance: float | str) -> float:
    if 0 <= (share := share_in(text := str(tolerance).strip())) < 1:
        return share
    raise InputError(f"the tolerance must be a share below 1, such as 0.05 or 5%, not {text}")
