"""The one choice of model."""

import math
from collections.abc import Sequence

Standing = tuple[int, float]  # how often a candidate failed, and its error where it did not


def best_first(standings: Sequence[Standing]) -> list[int]:
    """Positions, by least error among those that failed least. The earlier wins a tie."""

    def merit(position: int) -> Standing:
        failures, error = standings[position]
        return failures, math.inf if math.isnan(error) else error

    return sorted(range(len(standings)), key=merit)
