"""Sorts columns into inputs, which are independent, and columns that follow from them.

If y = a + b, any two of them determine the third. But y is determined best, since it varies most;
it alone depends on b when a is unknown; it is spread less like a designed input; and it tends to
stand on the targets' side of the table.
"""

from dataclasses import dataclass

import numpy as np

from surrobench.arrays import Array
from surrobench.tables.audit.fits import Fit, Regressions

RELATED = 0.7  # the most that a fit may leave unexplained
CHANCE_OF_A_FALSE_ALARM = 1e-3  # for one table
CHANCE_IF_INDEPENDENT = 0.01
LEAD, ROUNDING = 1.5, 0.002  # One fit beats another if it leaves that many times less, and this.
EVEN = 1.4  # the unevenness that 95% of uniform columns stay under
MORE_EVEN = 2  # times
MOST_SOURCES = 5
MOST_ROUNDS = 10  # Exchanges could go in a circle.


def sources_of(fit: Fit) -> list[int]:
    """The columns that it mostly rests on, the weightiest first."""
    order = np.argsort(-fit.weights)
    return order[fit.weights[order] >= 0.2 * fit.weights.max()].tolist()


@dataclass
class Roles:
    regressions: Regressions
    free: list[int]  # the columns that could be outputs
    unevenness: Array  # 0 for a column of few levels
    lateness: Array  # grows towards the targets' side of the table

    def __post_init__(self) -> None:
        self.is_designed = self.unevenness < EVEN
        self.inputs = set(range(self.regressions.columns))
        self.least_unexplained = np.ones(self.regressions.columns)  # by any columns

    def sort(self) -> dict[int, Fit]:
        """The columns that are no inputs, each with its fit on those that are."""
        for _ in range(MOST_ROUNDS):
            self._peel()
            before = set(self.inputs)
            for column in sorted(set(self.free) - before):
                self._reconsider(column)
            if self.inputs == before:
                break
        fits = {column: self._fit(column) for column in self.free if column not in self.inputs}
        return {column: fit for column, fit in fits.items() if self._is_related(fit)}

    def rivals(self, column: int) -> list[int]:
        """The inputs that could as well be the output, with this column as an input."""
        return [at for at in self._close_calls(column) if not self._alone_depends(column, at)]

    def _close_calls(self, column: int) -> list[int]:
        limit = LEAD * self._fit(column).unexplained + ROUNDING
        return [
            source
            for source, left in self._exchanges(column).items()
            if left < limit or (left <= RELATED and self._is_more_even(column, source))
        ]

    def _alone_depends(self, column: int, other: int) -> bool:
        """Whether the remaining inputs say something of this column, and nothing of the other."""
        rest = self.inputs - {column, other}
        own, others = (
            min(self.regressions.fit(at, rest, sparse).chance for sparse in (False, True))
            for at in (column, other)
        )
        return own < CHANCE_OF_A_FALSE_ALARM and others > CHANCE_IF_INDEPENDENT

    def _peel(self) -> None:
        """Takes out related columns, the likeliest output first, until the rest are independent."""
        latest = {column: self._fit(column) for column in self.free if column in self.inputs}
        fresh = set(latest)
        while related := [column for column in latest if self._is_related(latest[column])]:
            pool = [column for column in related if not self.is_designed[column]] or related
            least = min(latest[column].unexplained for column in pool)
            near = [column for column in pool if latest[column].unexplained <= 2.5 * least + 0.01]
            column = max(near, key=self.lateness.__getitem__)
            if column in fresh:
                self.least_unexplained[column], fresh = latest.pop(column).unexplained, set()
                self.inputs.remove(column)
            else:
                latest[column] = self._fit(column)
                fresh.add(column)

    def _reconsider(self, column: int) -> None:
        """An input may have been taken out because its own outputs explained it."""
        fit = self._fit(column)
        if not self._is_related(fit):
            self.inputs.add(column)
        elif exchanges := self._exchanges(column):
            source = min(exchanges, key=exchanges.__getitem__)
            better = [at for at in self._close_calls(column) if self._alone_depends(at, column)]
            if LEAD * exchanges[source] + ROUNDING < fit.unexplained:
                better += [] if self._alone_depends(column, source) else [source]
            for source in better[:1]:
                self.inputs ^= {column, source}
                self.least_unexplained[source] = exchanges[source]

    def _exchanges(self, column: int) -> dict[int, float]:
        """What is left unexplained of each of its sources, if the two change places."""
        sources = np.argsort(-self._fit(column).weights)[:MOST_SOURCES].tolist()
        return {
            source: self.regressions.fit(source, self.inputs | {column}).unexplained
            for source in sources
            if source in self.inputs and source in self.free
            if not self._is_plainly_an_input(source, column)
        }

    def _is_more_even(self, column: int, source: int) -> bool:
        """A wavy output can explain an even input better than the inputs explain that output."""
        return bool(self.is_designed[column] and self.unevenness[column] < self.unevenness[source])

    def _is_plainly_an_input(self, source: int, column: int) -> bool:
        is_more_even = MORE_EVEN * self.unevenness[source] < self.unevenness[column]
        return bool(self.is_designed[source] and not self.is_designed[column] and is_more_even)

    def _fit(self, column: int) -> Fit:
        return self.regressions.fit(column, self.inputs)

    def _is_related(self, fit: Fit) -> bool:
        return fit.unexplained <= RELATED and fit.chance * len(self.free) < CHANCE_OF_A_FALSE_ALARM
