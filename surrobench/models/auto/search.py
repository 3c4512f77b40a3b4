"""Which structures are tried, in what order, and when the search stops."""

from dataclasses import replace

import numpy as np

from surrobench.arrays import Array
from surrobench.metrics import rms
from surrobench.models.auto.directions import active_directions
from surrobench.models.auto.proposals import (
    along_axes,
    promising_features,
    with_direction,
    with_feature,
)
from surrobench.models.auto.structure import Runs, Structure
from surrobench.models.auto.trend import EXACT, Trend, find_trend
from surrobench.models.auto.tuning import Tuned, tune

LINK = {"skew": 0.0, "power": 0.0}
KRIGING = ("weight", "roughness", "bend")  # held fixed, these leave ordinary Kriging
MOST_DIRECTIONS = 5
CLEAR = 10  # a difference in cost that is not chance


class Search:
    def __init__(self, runs: Runs) -> None:
        self.runs = runs
        self.inputs = runs.U.shape[1]
        self.found: list[Tuned] = []

    def run(self) -> list[Tuned]:
        trend = self.polynomial(Structure({}))
        if self.is_exact:
            return self.found
        unlinked = self.processes()
        self.features()
        if self.inputs > 1:
            self.directions()
        if not self.best.settled:
            self.attempt(self.best.structure)
        self.process_beside(trend, Structure({}))
        best = self.best
        if best.structure.has_link and best.cost < unlinked.cost - CLEAR:
            trend = self.polynomial(best.structure.link_alone())
            self.process_beside(trend, self.found[-1].structure.link_alone())
            self.raw_noise(best)
        return self.found

    @property
    def ranked(self) -> list[Tuned]:
        """Those without terms, since the cost leaves out that of choosing terms."""
        plain = (t for t in self.found if t.structure.has_process and not len(t.structure.terms))
        return sorted(plain, key=lambda tuned: tuned.cost)

    @property
    def best(self) -> Tuned:
        return self.ranked[0]

    @property
    def is_exact(self) -> bool:
        return min(rms(tuned.residuals) for tuned in self.found) <= EXACT * self.runs.v.std()

    def attempt(
        self, structure: Structure, fixed: tuple[str, ...] = (), optimism: float = 1
    ) -> Tuned:
        chosen = len(structure["direction"]) + 3 * sum(map(len, structure.features.values()))
        optimism *= np.exp(chosen / len(self.runs.v))
        self.found.append(replace(tune(structure, self.runs, fixed=fixed), optimism=optimism))
        return self.found[-1]

    def processes(self) -> Tuned:
        """Along the axes, from several starts. Returns the one with no link."""
        d = self.inputs
        rough = self.attempt(along_axes(d, -3, 1, -3, -5))
        smooth = self.attempt(along_axes(d, -1, 0, -3, -5).having(**LINK))
        if smooth.cost > rough.cost - CLEAR:
            self.attempt(rough.structure.having(**LINK))
        link = self.best.structure.link_alone().parameters
        self.attempt(along_axes(d, -3, 0.7, -12, -8).having(**link), ("roughness", "bend"))
        self.attempt(along_axes(d, 9, -0.5, 1.5, -20), KRIGING)
        self.attempt(along_axes(d, 9, 0.3, -12, -10), KRIGING)
        return rough

    def directions(self) -> None:
        """One beside the axes; then, without the axes, as many as the gradients seem to span."""
        most = min(len(self.runs.v) // (3 * self.inputs), MOST_DIRECTIONS)
        if not most:
            return
        before, (active, strengths) = self.best, active_directions(self.runs.U, self.runs.v)
        self.attempt(with_direction(along_axes(self.inputs, -3, -0.5, -3, -5), active[0], 0))
        ranks = {1 + int((strengths.cumsum() < share).sum()) for share in (0.8, 0.98, 0.9995)}
        for rank in sorted({min(rank, most) for rank in ranks}):
            structure = Structure({}).having(noise=-5)
            for direction in active[:rank]:
                structure = with_direction(structure, direction, 0)
            self.attempt(structure)
        if self.best is not before:
            self.attempt(self.best.structure.having(**LINK))
            self.features()

    def features(self) -> None:
        for _ in range(4):
            before = self.best
            structure = before.structure
            for surprise, *feature in promising_features(before)[:4]:
                if surprise > (3 if structure is before.structure else 6):
                    structure = with_feature(structure, *feature)
            if structure is before.structure:
                return
            structure = structure.having(roughness=np.minimum(structure["roughness"], 0))
            if self.attempt(structure).cost > before.cost - CLEAR / 2:
                return

    def polynomial(self, link: Structure) -> Trend:
        trend = find_trend(self.runs.U, link.having(noise=0).observed(self.runs)[0])
        self.attempt(
            trend.added_to(link).having(noise=np.log(trend.unexplained)), (), trend.optimism
        )
        return trend

    def process_beside(self, trend: Trend, link: Structure) -> None:
        if len(trend.terms) and not self.is_exact:
            structure = trend.added_to(along_axes(self.inputs, -1, 0.5, -1, -2))
            start = {"trend": min(20, -np.log(trend.unexplained)), **link.parameters}
            self.attempt(structure.having(**start), (), trend.optimism)

    def raw_noise(self, linked: Tuned) -> None:
        anchor: Array = np.clip(self.runs.v - linked.residuals, 0, 1)
        self.runs = replace(self.runs, anchor=anchor)
        noise = linked.structure["noise"]
        self.attempt(linked.structure.having(noise=noise - 3, raw_noise=noise))
