"""Which structures are tried, in what order, and when the search stops."""

from dataclasses import replace

import numpy as np

from surrobench.arrays import Array
from surrobench.metrics import rms
from surrobench.models.auto.directions import active_directions
from surrobench.models.auto.held_out import between_families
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

# Starts for a process along the axes. The likelihood has an optimum for each kind of response, and
# Newton steps keep to the kind that they start in. A weight of −3 is nearly additive and one of 9
# a pure product; a roughness of −12 is Gaussian; a scale of 0 is a length of the whole range.
ADDITIVE = {"weight": -3, "scale": 1}  # a wiggly curve in each input
INTERACTING = {"weight": -1, "scale": 0}  # broad effects that interact, as a link may undo
SMOOTH_ADDITIVE = {"weight": -3, "scale": 0.7, "roughness": -12, "noise": -8}  # analytic curves
ROUGH_KRIGING = {"weight": 9, "scale": -0.5, "roughness": 1.5, "noise": -20}  # Matérn, and exact
GAUSSIAN_KRIGING = {"weight": 9, "scale": 0.3, "roughness": -12, "noise": -10}  # as krg-ga
BESIDE_DIRECTION = {"weight": -3, "scale": -0.5}  # faint and broad, so that the direction leads
BESIDE_TREND = {"weight": -1, "scale": 0.5, "roughness": -1, "noise": -2}  # leftovers are rough

LINK = {"skew": 0.0, "power": 0.0}  # starts as the identity
SMOOTH = ("roughness", "bend")  # held fixed, these keep the kernel's form and the inputs unwarped
KRIGING = ("weight", *SMOOTH)  # held fixed, these leave ordinary Kriging
CLEAR = 10  # a difference in cost that is not chance

MOST_DIRECTIONS = 5  # each adds a parameter for every input
ROWS_PER_COMPONENT = 3  # of a direction; with fewer, it can be turned to fit anything
GRADIENT_SHARES = (0.8, 0.98, 0.9995)  # that directions may span: the main, the lesser, the faint
JOINT_WEIGHT, ADDITIVE_WEIGHT = 0, -2.5  # starts for directions that interact, or that add up

FEATURE_ROUNDS = FEATURES_PER_ROUND = 4  # a round costs a tuning, so it takes several at once
FIRST_SURPRISE = 3  # in deviance; low, since the tuned fit must still earn its place
FURTHER_SURPRISE = 6  # higher, since a second feature may only echo the first
FEATURE_GAIN = CLEAR / 2  # less than CLEAR, since the surprise has already allowed for chance
PICKS_PER_FEATURE = 3  # its input and its two parameters
SMOOTH_ENOUGH = 0  # the roughness to return to, once a feature explains what looked rough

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
        tuned = replace(tune(structure, self.runs, fixed=fixed), optimism=optimism)
        if tuned.cost < to_beat:
            self.found.append(tuned)
        return tuned

    def processes(self) -> Tuned:
        """Along the axes, from several starts. Returns the first, which has no link."""
        d = self.inputs
        additive = self.attempt(along_axes(d, **ADDITIVE))
        linked = self.attempt(along_axes(d, **INTERACTING).having(**LINK))
        if linked.cost > additive.cost - CLEAR:
            self.attempt(additive.structure.having(**LINK))
        link = self.best.structure.link_alone()
        self.attempt(along_axes(d, **SMOOTH_ADDITIVE).having(**link.parameters), SMOOTH)
        self.attempt(along_axes(d, **ROUGH_KRIGING), KRIGING)
        self.attempt(along_axes(d, **GAUSSIAN_KRIGING), KRIGING)
        return additive

    def directions(self) -> None:
        """One beside the axes; then, without the axes, as many as the gradients seem to span."""
        most = min(len(self.runs.v) // (ROWS_PER_COMPONENT * self.inputs), MOST_DIRECTIONS)
        if self.inputs == 1 or not most:
            return
        before, (active, strengths) = self.best, active_directions(self.runs.U, self.runs.v)
        ranks = {min(1 + (strengths.cumsum() < share).sum(), most) for share in GRADIENT_SHARES}
        beside = with_direction(
            along_axes(self.inputs, **BESIDE_DIRECTION), active[0], JOINT_WEIGHT
        )
        alone = [along_directions(active[:rank], JOINT_WEIGHT) for rank in sorted(ranks)]
        for structure in [beside, *alone]:
            self.attempt(structure, to_beat=before.cost + CLEAR)
        if self.best is before:
            return
        rank = self.best.structure.direction_count
        if rank > 1:
            self.attempt(along_directions(active[:rank], ADDITIVE_WEIGHT), to_beat=before.cost)
        self.attempt(self.best.structure.having(**LINK))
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

    def process_beside(self, trend: Trend, link: Structure) -> None:
        """A process for what the polynomial leaves."""
        if len(trend.terms) and not self.is_exact:
            process = along_axes(self.inputs, **BESIDE_TREND)
            start = {"trend": min(GREATEST_TREND, -np.log(trend.unexplained)), **link.parameters}
            self.attempt(trend.added_to(process).having(**start), optimism=trend.optimism)

    def raw_noise(self) -> None:
        """The best structure, with its noise in the raw output and not in the linked one."""
        best, noise = self.best, self.best.structure["noise"]
        self.runs = replace(self.runs, anchor=np.clip(self.runs.v - best.residuals, 0, 1))
        self.attempt(best.structure.having(noise=noise - NOISE_CUT, raw_noise=noise))
