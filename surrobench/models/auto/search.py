"""Which structures are tried, in what order, and when the search stops."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from surrobench.arrays import Array
from surrobench.inputs.crowding import evening_bends
from surrobench.metrics import rms
from surrobench.models.auto.directions import active_directions, slope_of, turned
from surrobench.models.auto.held_out import between_families
from surrobench.models.auto.proposals import (
    along_axes,
    along_directions,
    promising_features,
    radial,
    with_direction,
    with_feature,
)
from surrobench.models.auto.structure import Runs, Structure
from surrobench.models.auto.trend import EXACT, Trend, find_trend, whole_plane
from surrobench.models.auto.tuning import Tuned, tune

# Starts for a process along the axes. The likelihood has an optimum for each kind of response, and
# Newton steps keep to the kind that they start in. A weight of −3 is nearly additive and one of 9
# a pure product; a roughness of −12 is Gaussian; a scale of 0 is a length of the whole range.
ADDITIVE = {"weight": -3, "scale": 1}  # a wiggly curve in each input
INTERACTING = {"weight": -1, "scale": 0}  # broad effects that interact, as a link may undo
ROUGH_KRIGING = {"weight": 9, "scale": -0.5, "roughness": 1.5, "noise": -20}  # Matérn, and exact
RADIAL = {"scale": -0.5, "roughness": 0, "noise": -8}
ROUGH_RADIAL = {"scale": -0.3, "roughness": 3, "noise": -20}  # Matérn, and exact
BESIDE_SLOPE = {"scale": -1, "roughness": 1, "noise": -7}
BESIDE_DIRECTION = {"weight": -3, "scale": -0.5}  # faint and broad, so that the direction leads
BESIDE_TREND = {"weight": -1, "scale": 0.5, "roughness": -1, "noise": -2}  # leftovers are rough

LINK = {"skew": 0.0, "power": 0.0}  # starts as the identity
SMOOTH = ("roughness", "bend")  # held fixed, these keep the kernel's form and the inputs unwarped
KRIGING = ("weight", *SMOOTH)  # held fixed, these leave ordinary Kriging
CLEAR = 10  # a difference in cost that is not chance

MOST_DIRECTIONS = 5  # each adds a parameter for every input
ROWS_PER_COMPONENT = 3  # of a direction; with fewer, it can be turned to fit anything
GRADIENT_SHARE = 0.98  # that the directions of a sum of ridges must span
ADDITIVE_WEIGHT = -2.5  # a start for directions that add up

FEATURE_ROUNDS = FEATURES_PER_ROUND = 4  # a round costs a tuning, so it takes several at once
FIRST_SURPRISE = 3  # in deviance; low, since the tuned fit must still earn its place
FURTHER_SURPRISE = 6  # higher, since a second feature may only echo the first
FEATURE_GAIN = CLEAR / 2  # less than CLEAR, since the surprise has already allowed for chance
PICKS_PER_FEATURE = 3  # its input and its two parameters
SMOOTH_ENOUGH = 0  # the roughness to return to, once a feature explains what looked rough

FEW_ROWS_PER_INPUT = 3  # with more, a sparse polynomial finds the plane
GREATEST_TREND = 20  # keeps a nearly exact polynomial from drowning the process in rounding
NOISE_CUT = 3  # in its logarithm: a twentieth of the noise stays in the linked output


def ranked(found: list[Tuned]) -> list[Tuned]:
    """The processes without terms, likeliest first. The cost leaves out that of choosing terms."""
    plain = (t for t in found if t.structure.has_process and not len(t.structure.terms))
    return sorted(plain, key=lambda tuned: tuned.cost)


class Search:
    """`found` gathers the candidates for stacking."""

    def __init__(self, runs: Runs, families: Array | None = None) -> None:
        self.runs, self.families = runs, families
        self.inputs = runs.U.shape[1]
        self.found: list[Tuned] = []
        self.bends = np.zeros(self.inputs)
        self.link = LINK | ({"skew": np.log1p(-1 / runs.zero)} if runs.zero else {})

    def run(self) -> list[Tuned]:
        trend = self.polynomial(Structure({}))
        if self.is_exact:
            return self.found
        unlinked = self.processes()
        self.features()
        self.ridges()
        if not self.best.settled:
            self.attempt(self.best.structure)
        self.process_beside(trend, Structure({}))
        if self.families is not None or len(self.runs.v) < FEW_ROWS_PER_INPUT * (self.inputs + 1):
            self.process_beside(whole_plane(self.inputs), Structure({}))
        if self.best.structure.has_link and self.best.cost < unlinked.cost - CLEAR:
            trend = self.polynomial(self.best.structure.link_alone())
            self.process_beside(trend, self.found[-1].structure)
            self.raw_noise()
        return self.found

    @property
    def best(self) -> Tuned:
        return ranked(self.found)[0]

    @property
    def is_exact(self) -> bool:
        """A polynomial with a term for each family passes through them all, and proves nothing."""
        best, tolerance = min(self.found, key=lambda t: rms(t.residuals)), EXACT * self.runs.v.std()
        return rms(best.residuals) <= tolerance and (
            self.families is None or rms(between_families(best, self.families)[0]) <= tolerance
        )

    def attempt(
        self,
        structure: Structure,
        fixed: tuple[str, ...] = (),
        optimism: float = 1.0,
        to_beat: float = np.inf,
    ) -> Tuned:
        """Directions and features were picked to suit all rows, which flatters their residuals."""
        features = sum(map(len, structure.features.values()))
        picked = len(structure["direction"]) + PICKS_PER_FEATURE * features
        optimism *= np.exp(picked / len(self.runs.v))
        fixed += ("skew",) if self.runs.zero else ()
        tuned = tune(structure, self.runs, fixed=fixed)
        tuned = replace(tuned, optimism=optimism * tuned.optimism)
        if tuned.cost < to_beat:
            self.found.append(tuned)
        return tuned

    def processes(self) -> Tuned:
        """Along the axes, from several starts. Returns the first, which has no link."""
        additive = self.attempt(self.axes(ADDITIVE))
        if (even := evening_bends(self.runs.U)).any():
            plain, self.bends = additive, even
            additive = self.attempt(self.axes(ADDITIVE))
            if plain.cost < additive.cost:
                additive, self.bends = plain, 0 * even
        linked = self.attempt(self.axes(INTERACTING).having(**self.link))
        if linked.cost > additive.cost - CLEAR:
            self.attempt(additive.structure.having(**self.link))
        self.attempt(self.axes(ROUGH_KRIGING), KRIGING)
        return additive

    def axes(self, start: Mapping[str, float]) -> Structure:
        return along_axes(self.inputs, **start).having(first_bend=self.bends)

    def ridges(self) -> None:
        """Radial kernels, stretched along one direction after another while that pays."""
        d, along_the_axes = self.inputs, self.best
        plain = self.attempt(radial(d, **RADIAL).borrowing(along_the_axes.structure)).structure
        rough = radial(d, **ROUGH_RADIAL).having(first_bend=self.bends)
        exact = self.attempt(rough, SMOOTH).structure
        most = min(len(self.runs.v) // (ROWS_PER_COMPONENT * d), d, MOST_DIRECTIONS)
        if d == 1 or not most:
            return
        self.attempt(turned(exact, self.runs), SMOOTH)
        self.attempt(
            with_direction(radial(d, **BESIDE_SLOPE).borrowing(plain), slope_of(self.runs))
        )
        last = self.attempt(turned(plain, self.runs))
        direction = last.structure["direction"]
        self.attempt(with_direction(rough.borrowing(last.structure), direction), ("roughness",))
        for _ in range(most - 1):
            before, last = last, self.attempt(turned(last.structure, self.runs))
            if last.cost > before.cost - CLEAR:
                break
        if self.best.cost < along_the_axes.cost - CLEAR or d == 2:
            self.sums_of_ridges(most)

    def sums_of_ridges(self, most: int) -> None:
        """Product kernels: on one direction beside the axes, and on several alone."""
        if not self.best.structure.has_link:
            self.attempt(self.best.structure.having(**self.link))
        best = self.best.structure
        active, strengths = active_directions(best, self.runs)
        self.attempt(with_direction(self.axes(BESIDE_DIRECTION).borrowing(best), active[0]))
        rank = min(max(1 + (strengths.cumsum() < GRADIENT_SHARE).sum(), 2), most)
        alone = along_directions(active[:rank], ADDITIVE_WEIGHT).borrowing(best)
        self.attempt(alone, to_beat=self.best.cost + CLEAR)
        self.features()

    def features(self) -> None:
        for _ in range(FEATURE_ROUNDS):
            before = self.best
            structure = before.structure
            for surprise, kind, column, values in promising_features(before)[:FEATURES_PER_ROUND]:
                if surprise > (
                    FIRST_SURPRISE if structure is before.structure else FURTHER_SURPRISE
                ):
                    structure = with_feature(structure, kind, column, values)
            if structure is before.structure:
                return
            smoother = structure.having(roughness=np.minimum(structure["roughness"], SMOOTH_ENOUGH))
            self.attempt(smoother, to_beat=before.cost - FEATURE_GAIN)
            if self.best is before:
                return

    def polynomial(self, link: Structure) -> Trend:
        trend = find_trend(self.runs.U, link.having(noise=0).observed(self.runs)[0])
        structure = trend.added_to(link).having(noise=np.log(trend.unexplained))
        self.attempt(structure, optimism=trend.optimism)
        return trend

    def process_beside(self, trend: Trend, linked_as: Structure) -> None:
        """A process for what the polynomial leaves."""
        if len(trend.terms) and not self.is_exact:
            process = trend.added_to(self.axes(BESIDE_TREND).borrowing(linked_as))
            start = process.having(trend=min(GREATEST_TREND, -np.log(trend.unexplained)))
            self.attempt(start, optimism=trend.optimism)

    def raw_noise(self) -> None:
        """The best structure, with its noise in the raw output and not in the linked one."""
        best, noise = self.best, self.best.structure["noise"]
        self.runs = replace(self.runs, anchor=np.clip(self.runs.v - best.residuals, 0, 1))
        self.attempt(best.structure.having(noise=noise - NOISE_CUT, raw_noise=noise))
