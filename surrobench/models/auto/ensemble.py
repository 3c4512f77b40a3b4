"""From runs to a weighted set of members, spending less on each row as the rows grow."""

from dataclasses import dataclass, replace

import numpy as np

from surrobench.arrays import Array
from surrobench.models.auto.grids import between_levels, is_grid
from surrobench.models.auto.held_out import between_families, supported
from surrobench.models.auto.large import extended
from surrobench.models.auto.member import member_of
from surrobench.models.auto.search import Search, ranked
from surrobench.models.auto.stack import calibration, shares
from surrobench.models.auto.structure import Runs, Structure
from surrobench.models.auto.tuning import Tuned, tune, untuned
from surrobench.predictors.mixture import Mixture

FEWEST_SEARCHED, SEARCHED_ROWS = 200, 300
TUNED_ROWS = 600
CONDITIONED_ROWS = 1200
LEADERS = 2
RETUNING_STEPS = 4


@dataclass(frozen=True)
class Ensemble:
    mixture: Mixture
    structures: list[Structure]  # of its members
    residuals: Array


def fit_ensemble(U: Array, v: Array, families: Array | None = None) -> Ensemble:
    """The rows must be in random order, since the first few stand for the rest."""
    runs, n = Runs(U, v, v), len(v)
    searched = (
        n if n <= SEARCHED_ROWS else min(max(FEWEST_SEARCHED, 20 * U.shape[1]), SEARCHED_ROWS)
    )
    found = supported(Search(runs[:searched], families).run(), families)
    if n > searched:
        found = supported(_retuned(found, runs[:TUNED_ROWS], families), families)
    if n > TUNED_ROWS:
        some = runs[:CONDITIONED_ROWS]
        found = [
            untuned(tuned.structure, _anchored(some, tuned)) for tuned in _leaders(found, families)
        ]
    residuals = np.array([tuned.residuals for tuned in found])
    optimism = np.array([[tuned.optimism] for tuned in found])
    variances = np.array([tuned.deviations**2 for tuned in found])
    members = None
    if n > CONDITIONED_ROWS:
        fits = [extended(tuned, _anchored(runs, tuned)) for tuned in found]
        members, residuals = [fit[0] for fit in fits], np.array([fit[1] for fit in fits])
        last = U[-residuals.shape[1] :]
        variances = np.array([member.variance(last, noise=True) for member in members])
    evidence = residuals = residuals * optimism
    if families is not None:
        evidence, variances = np.stack([between_families(t, families) for t in found], axis=1)
    elif is_grid(U):
        evidence, variances = np.stack([between_levels(tuned) for tuned in found], axis=1)
    weights = shares(evidence)
    kept = np.flatnonzero(weights)
    factor = calibration(weights, evidence, variances)
    if families is not None or is_grid(
        U
    ):  # a few left out are too little evidence to narrow the intervals
        factor = max(factor, 1.0)
    pooled = tuple(members[i] if members else member_of(found[i]) for i in kept)
    structures = [found[i].structure for i in kept]
    return Ensemble(Mixture(pooled, weights[kept], factor), structures, weights @ residuals)


def _leaders(found: list[Tuned], families: Array | None) -> list[Tuned]:
    """Those with the largest shares, and the likeliest process, which gains most from more rows."""
    evidence = [
        t.residuals * t.optimism if families is None else between_families(t, families)[0]
        for t in found
    ]
    weights = shares(np.array(evidence))
    leaders = [found[i] for i in np.argsort(-weights)[:LEADERS] if weights[i]]
    if not any(tuned.structure.has_process for tuned in leaders):
        leaders += ranked(found)[:1]
    return leaders


def _retuned(found: list[Tuned], runs: Runs, families: Array | None) -> list[Tuned]:
    """The leaders on a few rows, tuned further on more, and a polynomial sought there afresh."""
    search = Search(runs, families)
    if not ranked(found):  # a polynomial was exact there, which need not hold here
        return search.run()
    search.polynomial(Structure({}))
    if search.is_exact:
        return search.found
    chosen = _leaders(found, families)
    chosen += [best for best in ranked(found)[:1] if not any(best is tuned for tuned in chosen)]
    return search.found + [tune(t.structure, _anchored(runs, t), RETUNING_STEPS) for t in chosen]


def _anchored(runs: Runs, tuned: Tuned) -> Runs:
    if not len(tuned.structure["raw_noise"]):
        return runs
    guesses = map(member_of(tuned).predict, np.array_split(runs.U, 1 + len(runs.U) // 2000))
    return replace(runs, anchor=np.clip(np.concatenate([*guesses]), 0, 1))
