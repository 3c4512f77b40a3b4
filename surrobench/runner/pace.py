"""How many points to give a simulator at once: one, unless it is measured to gain from more.

A call that is broken off may lose all its points, so a simulator gets them singly until it has
proved reliable, and for good once it has failed.
"""

import math
from collections.abc import Iterable

from surrobench.store.ledger import Run

GROWTH = 4
CLEAN_RUNS = 64  # One that fails at a twentieth of its points has then shown it, 24 times in 25.
WORTHWHILE = 0.35  # of the time a point took in the smaller calls
TASK_SECONDS = 0.005  # what it costs to hand out a call and to store its runs
TRIFLING_SECONDS = 0.02
LONGEST_SECONDS = 10  # Calls that take longer are never made larger.
MOST_POINTS = GROWTH**8


class Pace:
    def __init__(self, timeout: float | None) -> None:
        self.runs, self.has_failed = 0, False
        self.longest = min(LONGEST_SECONDS, (timeout or math.inf) / (2 * GROWTH))
        self.seconds: dict[int, float] = {}  # of the quickest call, by its number of points

    def note(self, points: int, seconds: float) -> None:
        self.seconds[points] = min(seconds + TASK_SECONDS, self.seconds.get(points, math.inf))

    def count(self, runs: Iterable[Run]) -> None:
        """A NaN breaks off no call, and so is no failure here."""
        for run in runs:
            self.runs += 1
            self.has_failed |= run.status != "ok"

    @property
    def size(self) -> int:
        if self.has_failed or self.runs < CLEAN_RUNS:
            return 1
        size = 1
        while size < MOST_POINTS and self.seconds.get(size, math.inf) < self.longest:
            own, larger = self.seconds[size], self.seconds.get(GROWTH * size, 0.0)
            if larger > max(TRIFLING_SECONDS, WORTHWHILE * GROWTH * own):
                break
            size *= GROWTH
        return size
