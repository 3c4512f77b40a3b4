"""Which structures are tried, in what order, and when the search stops."""

from dataclasses import replace

import numpy as np

from surrobench.metrics import rms
from surrobench.models.auto.directions import active_directions
from surrobench.models.auto.proposals import (
    along_axes,
    along_directions,
    promising_features,
    with_direction,
    with_feature,
)
from surrobench.models.auto.structure import Runs, Structure
from surrobench.models.auto.trend import EXACT, Trend, find_trend
from surrobench.models.auto.tuning import Tuned, tune

LINK = {"skew": 0.0, "power": 0.0}
KRIGING = ("weight", "roughness", "bend")  # held fixed, these leave ordinary Kriging
CLEAR = 10  # a difference in cost that is not chance
MOST_DIRECTIONS = 5
ROWS_PER_COMPONENT = 3  # of a direction
FEATURE_ROUNDS = FEATURES_PER_ROUND = 4


def ranked(found: list[Tuned]) -> list[Tuned]:
    """The processes without terms, likeliest first. The cost leaves out that of choosing terms."""
    plain = (t for t in found if t.structure.has_process and not len(t.structure.terms))
    return sorted(plain, key=lambda tuned: tuned.cost)


class Search:
    """`found` gathers the candidates for stacking."""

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
        self.directions()
        if not self.best.settled:
            self.attempt(self.best.structure)
        self.process_beside(trend, Structure({}))
        if self.best.structure.has_link and self.best.cost < unlinked.cost - CLEAR:
            trend = self.polynomial(self.best.structure.link_alone())
            self.process_beside(trend, self.found[-1].structure.link_alone())
            self.raw_noise()
        return self.found

    @property
    def best(self) -> Tuned:
        return ranked(self.found)[0]

    @property
    def is_exact(self) -> bool:
        return min(rms(tuned.residuals) for tuned in self.found) <= EXACT * self.runs.v.std()

    def attempt(
        self,
        structure: Structure,
        fixed: tuple[str, ...] = (),
        optimism: float = 1.0,
        to_beat: float = np.inf,
    ) -> Tuned:
        """Directions and features were picked to suit all rows, which flatters their residuals."""
        picked = len(structure["direction"]) + 3 * sum(map(len, structure.features.values()))
        optimism *= np.exp(picked / len(self.runs.v))
        tuned = replace(tune(structure, self.runs, fixed=fixed), optimism=optimism)
        if tuned.cost < to_beat:
            self.found.append(tuned)
        return tuned

    def processes(self) -> Tuned:
        """Along the axes, from several starts. Returns the first, which has no link."""
        d = self.inputs
        short = self.attempt(along_axes(d, weight=-3, scale=1))
        linked = self.attempt(along_axes(d, weight=-1, scale=0).having(**LINK))
        if linked.cost > short.cost - CLEAR:
            self.attempt(short.structure.having(**LINK))
        gaussian = along_axes(d, weight=-3, scale=0.7, roughness=-12, noise=-8)
        link = self.best.structure.link_alone()
        self.attempt(gaussian.having(**link.parameters), ("roughness", "bend"))
        self.attempt(along_axes(d, weight=9, scale=-0.5, roughness=1.5, noise=-20), KRIGING)
        self.attempt(along_axes(d, weight=9, scale=0.3, roughness=-12, noise=-10), KRIGING)
        return short

    def directions(self) -> None:
        """One beside the axes; then, without the axes, as many as the gradients seem to span."""
        most = min(len(self.runs.v) // (ROWS_PER_COMPONENT * self.inputs), MOST_DIRECTIONS)
        if self.inputs == 1 or not most:
            return
        before, (active, strengths) = self.best, active_directions(self.runs.U, self.runs.v)
        ranks = {min(1 + (strengths.cumsum() < share).sum(), most) for share in (0.8, 0.98, 0.9995)}
        beside = with_direction(along_axes(self.inputs, weight=-3, scale=-0.5), active[0], 0)
        for structure in [beside, *(along_directions(active[:k], 0) for k in sorted(ranks))]:
            self.attempt(structure, to_beat=before.cost + CLEAR)
        if self.best is before:
            return
        rank = self.best.structure.direction_count
        if rank > 1:
            self.attempt(along_directions(active[:rank], weight=-2.5), to_beat=before.cost)
        self.attempt(self.best.structure.having(**LINK))
        self.features()

    def features(self) -> None:
        for _ in range(FEATURE_ROUNDS):
            before = self.best
            structure = before.structure
            for surprise, kind, column, values in promising_features(before)[:FEATURES_PER_ROUND]:
                if surprise > (3 if structure is before.structure else 6):
                    structure = with_feature(structure, kind, column, values)
            if structure is before.structure:
                return
            smoother = structure.having(roughness=np.minimum(structure["roughness"], 0))
            self.attempt(smoother, to_beat=before.cost - CLEAR / 2)
            if self.best is before:
                return

    def polynomial(self, link: Structure) -> Trend:
        trend = find_trend(self.runs.U, link.having(noise=0).observed(self.runs)[0])
        structure = trend.added_to(link).having(noise=np.log(trend.unexplained))
        self.attempt(structure, optimism=trend.optimism)
        return trend

    def process_beside(self, trend: Trend, link: Structure) -> None:
        """A process for what the polynomial leaves."""
        if len(trend.terms) and not self.is_exact:
            process = along_axes(self.inputs, weight=-1, scale=0.5, roughness=-1, noise=-2)
            start = {"trend": min(20, -np.log(trend.unexplained)), **link.parameters}
            self.attempt(trend.added_to(process).having(**start), optimism=trend.optimism)

    def raw_noise(self) -> None:
        """The best structure, with its noise in the raw output and not in the linked one."""
        best, noise = self.best, self.best.structure["noise"]
        self.runs = replace(self.runs, anchor=np.clip(self.runs.v - best.residuals, 0, 1))
        self.attempt(best.structure.having(noise=noise - 3, raw_noise=noise))
