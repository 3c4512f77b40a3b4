"""The question of accuracy, and the runs that most lower the error over all of the inputs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.random import Generator

from surrobench.analysis.doubt import Doubt
from surrobench.analysis.failure import Beliefs, Estimate
from surrobench.arrays import Array
from surrobench.designs import maximin, sobol
from surrobench.inputs import Inputs
from surrobench.limits import FEWEST_ROWS
from surrobench.runs import Runs
from surrobench.sequential.acquisition import integrated_variance_reduction
from surrobench.sequential.misfit import TINY, WithMisfit
from surrobench.sequential.record import Record

EXACT = 1e-6  # an NRMSE at which only rounding is left to gain
FIRST_SHARE, FIRST_PER_INPUT = 1 / 3, 10  # the first design's share of the runs, and its most
BATCHES = 12  # of runs that cost nothing; a fit after each run gains little more
RUNS_PER_INPUT = 5  # with fewer, a small error is too often a fluke of the fit
POOL, POINTS, CANDIDATES = 2048, 256, 256  # the last two grow with the batch
PARTS_OF_A_CURVE = 3
MOST_FAILED = 500  # The classifier alone keeps runs away from any more.
# Runs stop short of an input's ends, since many outputs are singular just there, and one such run
# would bend the whole model. The shares of the range for a strong input, and for a weak one:
NEAR_THE_END, SHORT_OF_THE_END, WEAK = 0.002, 0.02, 0.003


def usual_batch(budget: int) -> int:
    return max(round(budget / BATCHES), 1)


def as_numbers(runs: Runs) -> Runs:
    """The means of its parts stand in for a curve. One that ends early keeps its last value."""
    outputs = {}
    for name, y in runs.outputs.items():
        if y.ndim == 1:
            outputs[name] = y
            continue
        filled = pd.DataFrame(y).ffill(axis=1).bfill(axis=1).to_numpy()
        parts = np.array_split(filled, min(PARTS_OF_A_CURVE, y.shape[1]), axis=1)
        outputs |= {f"{name}, part {at}": part.mean(axis=1) for at, part in enumerate(parts, 1)}
    return replace(runs, outputs=outputs, axes={})


@dataclass(frozen=True)
class Accuracy:
    """Errors count as the inputs vary. Precise when each output's NRMSE is within `tolerance`."""

    inputs: Inputs
    outputs: Sequence[str]
    budget: int = 0
    tolerance: float = EXACT

    @property
    def concepts(self) -> Sequence[Inputs]:
        return [self.inputs]

    @property
    def dim(self) -> int:
        low, high = self.inputs.bounds.T
        return int((low < high).sum())

    def first_design(self, spare: int, rng: Generator) -> Array:
        """Maximin, moved halfway to Chebyshev's spacing: errors are largest near the ends."""
        count = min(int(FIRST_SHARE * self.budget), FIRST_PER_INPUT * self.dim)
        count, dim = max(count, self.dim + 2, FEWEST_ROWS), len(self.inputs)
        U = maximin(count, dim, rng)
        moved = 0.5 + (0.5 - SHORT_OF_THE_END) * (U - np.cos(np.pi * U / 2) ** 2)
        is_range = np.isinf([own.count for own in self.inputs.variables.values()])
        U = np.vstack([np.where(is_range, moved, U), sobol(spare, dim, rng)])
        return self.inputs.from_unit(U)

    def answer(self, beliefs: Beliefs, seed: int) -> "Errors":
        rng = np.random.default_rng(seed)
        sample = self.inputs.from_unit(sobol(POOL, len(self.inputs), rng))
        each = [WithMisfit(beliefs[name], self.inputs, sample, rng) for name in self.outputs]
        return Errors(self, each, sample)


@dataclass(frozen=True)
class Errors:
    question: Accuracy
    beliefs: list[WithMisfit]
    sample: Array

    @cached_property
    def nrmse(self) -> Array:
        """Of each output, by its model's own account and without noise; NaN for a constant."""
        spreads = [np.nan if x.is_flat else x.predict(self.sample).std() for x in self.beliefs]
        errors = np.sqrt([belief.own_variance for belief in self.beliefs])
        return errors / np.maximum(spreads, errors + TINY)

    @property
    def estimate(self) -> Estimate:
        """Of the worst output."""
        worst = float(np.fmax.reduce(self.nrmse))
        return Estimate(worst, worst, worst)

    @property
    def is_precise(self) -> bool:
        """Never while all runs are alike, since the next may differ."""
        runs = min(len(belief.seen) for belief in self.beliefs)
        is_tested = runs >= RUNS_PER_INPUT * (self.question.dim + 1)
        return is_tested and self.estimate.value < self.question.tolerance

    def probes(self, record: Record, count: int) -> Array:
        return self.sample[:0]

    def next_runs(self, record: Record, count: int) -> Array:
        """An output counts by the share of its error that goes, and a poor one for more."""
        record = record if record.is_wary else replace(record, is_wary=True)
        rng, chance = record.rng, record.chance(self.sample)
        pool = self._pool(rng)
        if not len(pool := pool[record.worth(pool) > 0]):
            return pool
        doubts, needs = [], np.zeros(len(pool))
        for belief, weight in zip(self.beliefs, np.sqrt(np.fmax(self.nrmse, EXACT)), strict=True):
            variances = belief.variance(self.sample) + TINY
            scale = weight / (chance @ variances)
            doubt = Doubt(belief, self.sample, scale * chance * variances)
            doubts.append(doubt.thinned(rng, POINTS + count))
            needs += scale * belief.variance(pool)
        likeliest = np.argsort(rng.exponential(size=len(pool)) / (needs + TINY))
        candidates = pool[likeliest[: CANDIDATES + 2 * count]]
        tried = record.failed[-MOST_FAILED:]
        return integrated_variance_reduction(doubts, candidates, count, tried, record.worth)

    def _pool(self, rng: Generator) -> Array:
        """Distinct points: some as the inputs vary, and some thrown out to faces and corners."""
        inputs, effects = self.question.inputs, np.max([x.effects for x in self.beliefs], axis=0)
        margins = NEAR_THE_END + SHORT_OF_THE_END / (1 + effects / WEAK)
        U = 0.5 + (rng.random((POOL, len(inputs))) - 0.5) * (1 + rng.random((POOL, 1)) ** 2)
        return np.unique(inputs.from_unit(np.clip(U, margins, 1 - margins)), axis=0)
