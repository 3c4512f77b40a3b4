"""The scales on which an output may be simplest: its own, or ± log(±(y − pole))."""

from typing import NamedTuple

import numpy as np

from surrobench.arrays import Array

GAPS = np.geomspace(0.03, 10, 9)  # from the last run to the pole, over that from the median to it
ROUNDED = 1e-9  # of the median's distance from a pole: a run so near is at it, but for rounding
ANY_POLE = 5.0  # in deviance: the cost of choosing among so many


class Logarithm(NamedTuple):
    side: int  # 1 if the pole lies below the outputs, −1 if above, and 0 for no logarithm
    pole: float = 0.0
    cost: float = 0.0

    def __call__(self, y: Array) -> Array:
        return self.side * np.log(self.side * (y - self.pole)) if self.side else y

    def inverse(self, t: Array) -> Array:
        return self.pole + self.side * np.exp(np.minimum(self.side * t, 300)) if self.side else t

    def log_slope(self, y: Array) -> float:
        return -float(np.log(self.side * (y - self.pole)).sum()) if self.side else 0.0


def links_for(y: Array, bounds: Array) -> list[Logarithm]:
    """Each is defined at the runs, and at the `bounds` of the output's limits.

    A power law has its pole at 0 or, if it was written as ratio − 1 ≤ 0, at ±1.
    """
    found = [Logarithm(0)]
    for side in (1, -1):
        last, middle = (side * np.r_[y, bounds]).min(), np.median(side * y)
        natural = [0.0, -1.0] if 0 in bounds else [0.0]
        found += [
            Logarithm(side, side * pole)
            for pole in natural
            if last - pole > ROUNDED * abs(middle - pole)
        ]
        poles = last - GAPS * ((middle - last) or np.ptp(y))
        found += [Logarithm(side, side * pole, ANY_POLE) for pole in poles[poles < last]]
    return found
