"""The question of how likely a design is to fail, and the runs that settle it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from surrobench.analysis.doubt import Doubt
from surrobench.analysis.failure import NEGLIGIBLE, Analysis, Beliefs, Estimate, analyse
from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.inputs.limit import Limit
from surrobench.inputs.scores import Scores
from surrobench.runs import Runs
from surrobench.sequential.acquisition import integrated_variance_reduction
from surrobench.sequential.probes import probes
from surrobench.sequential.record import Record

SAFE_ENOUGH = 10 * NEGLIGIBLE  # an upper bound that needs no narrowing
NEARLY_SETTLED = 0.3  # a width, as a share of the value, at which probes are worth their runs
RUNS_PER_INPUT = 3  # with fewer, a narrow interval is more often a fluke of the fit
SPARE_CANDIDATES = 64
FAR_DOUBTS = 0.2  # the weight of the interval's ends in choosing runs, beside that of the value


@dataclass(frozen=True)
class Risk:
    concepts: Sequence[Inputs]
    limits: Sequence[Limit]
    tolerance: float = 0.05

    @property
    def outputs(self) -> list[str]:
        return list(dict.fromkeys(limit.output for limit in self.limits))

    def answer(self, beliefs: Beliefs, seed: int) -> "Risks":
        each = [analyse(beliefs, self.limits, inputs, seed) for inputs in self.concepts]
        return Risks(self, beliefs, each)


@dataclass(frozen=True)
class Risks:
    question: Risk
    beliefs: Beliefs
    analyses: list[Analysis]  # by concept

    @property
    def estimate(self) -> Estimate:
        return max(self.analyses, key=_width).estimates[-1]

    @property
    def is_precise(self) -> bool:
        return max(map(_width, self.analyses)) <= self.question.tolerance

    def probes(self, record: Record, count: int) -> Array:
        """Out to where a plane would cut off the tolerance's share of the probability."""
        slight = [self.question.tolerance * x.estimates[-1].value for x in self.analyses]
        if any(belief.is_flat for belief in self.beliefs.values()):  # Only probes lower its bound.
            slight = [0.0] * len(slight)
        radii = -ndtri(np.clip(slight, SAFE_ENOUGH, 0.05))
        return probes(
            [*zip(self.question.concepts, radii, strict=True)], record, count, self._is_safe
        )

    def next_runs(self, record: Record, count: int) -> Array:
        dim = max(Scores(inputs).dim for inputs in self.question.concepts)
        is_near = max(map(_width, self.analyses)) <= NEARLY_SETTLED
        is_time = self.is_precise or (is_near and len(record.runs) >= RUNS_PER_INPUT * (dim + 1))
        X = self.probes(record, count * is_time)
        return np.vstack([X, self.narrowing(record, count - len(X), X)]) if len(X) < count else X

    def narrowing(self, record: Record, count: int, pending: Array) -> Array:
        """For the concept whose interval is widest."""
        rng, analysis = record.rng, max(self.analyses, key=_width)
        outputs, doubts = np.array([limit.output for limit in self.question.limits]), []
        parts = _by_side(analysis.mistakes) + FAR_DOUBTS * _by_side(analysis.doubts)
        for name in self.question.outputs:
            weights = parts[outputs == name].sum(axis=(0, 1))
            doubts.append(Doubt(self.beliefs[name], analysis.X, weights).thinned(rng))
        spare = analysis.X[rng.choice(len(analysis.X), SPARE_CANDIDATES + count)]
        candidates = np.vstack([*(doubt.X for doubt in doubts), spare])
        # Until some run has crossed a limit, runs short of it would only creep up on it.
        is_past = ~self._is_safe(candidates) & (record.worth(candidates) > 0)
        if not self._has_crossed and len(np.unique(candidates[is_past], axis=0)) >= count:
            candidates = candidates[is_past]
        pending = np.vstack([pending, record.failed])
        return integrated_variance_reduction(doubts, candidates, count, pending, record.worth)

    @property
    def _has_crossed(self) -> bool:
        pairs = ((limit, self.beliefs[limit.output].runs) for limit in self.question.limits)
        return any((limit.margin(runs.y) < 0).any() for limit, runs in pairs if runs)

    def _is_safe(self, X: Array) -> Array:
        margins = [x.margin(self.beliefs[x.output].predict(X)) for x in self.question.limits]
        return np.asarray(np.min(margins, axis=0) >= 0)


def settling_runs(
    beliefs: Beliefs, limits: Sequence[Limit], inputs: Inputs, count: int, seed: int = 0
) -> Array:
    """Up to `count` runs that would most narrow the intervals; none if they are not known."""
    question = Risk([inputs], limits)
    made = [runs.X for name in question.outputs if (runs := beliefs[name].runs)]
    if not all(beliefs[name].is_known for name in question.outputs):
        return np.empty((0, len(inputs)))
    X = np.vstack(made)
    record = Record(Runs.of(inputs, X, {"": np.zeros(len(X))}), seed)
    return question.answer(beliefs, seed).narrowing(record, count, X[:0])


def _by_side(doubts: Array) -> Array:
    """The two sides count alike, or a far-off high end would keep all runs short of the limit."""
    return doubts / (doubts.sum(axis=(0, 2), keepdims=True) + np.finfo(float).tiny)


def _width(analysis: Analysis) -> float:
    """The furthest that an interval reaches from its value, over the value for any limit."""
    whole = analysis.modelled[-1]
    if whole.high <= SAFE_ENOUGH:
        return 0.0
    return max(max(x.high - x.value, x.value - x.low) for x in analysis.modelled) / whole.value
