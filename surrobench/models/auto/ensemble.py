"""From runs to a weighted set of members, spending less on each row as the rows grow."""

from dataclasses import dataclass, replace

import numpy as np

from surrobench.arrays import Array
from surrobench.models.auto.grids import between_levels, is_grid
from surrobench.models.auto.held_out import between_families, supported
from surrobench.models.auto.large import extended
from surrobench.models.auto.member import member_of
from surrobench.models.auto.search import Search, ranked
from surrobench.models.auto.stack import calibration, doubts, shares
from surrobench.models.auto.steps import moved_steps
from surrobench.models.auto.structure import Runs, Structure
from surrobench.models.auto.tuning import Tuned, tune, untuned
from surrobench.predictors.gaussian_process import TINY
from surrobench.predictors.mixture import Mixture

FEWEST_SEARCHED, SEARCHED_ROWS = 200, 300
TUNED_ROWS = 600
CONDITIONED_ROWS = 1200
LEADERS = 2
RETUNING_STEPS = 4
CHOICES = 5  # that the search makes whatever the number of inputs
PROBES, BEYOND = 100, 1.2  # so many rows are moved so much further from the middle
WILD = 3  # the growth of a variance out there, over that of the likeliest process
FAR_BETTER = 0.6  # an error, over the others' least, that overrules a doubt
PLAIN_LEAD = 3  # in deviance for each row
MOVED_STEP = 0.25  # of a member's say in the variance, for each other place of its step
ABOVE_ZERO = 1e-3  # a positive output's floor, over its least value


@dataclass(frozen=True)
class Ensemble:
    mixture: Mixture
    structures: list[Structure]  # of its members
    residuals: Array


def fit_ensemble(U: Array, v: Array, families: Array | None, zero: float | None) -> Ensemble:
    """The rows must be in random order, since the first few stand for the rest."""
    runs, n = Runs(U, v, v, zero), len(v)
    searched = (
        n if n <= SEARCHED_ROWS else min(max(FEWEST_SEARCHED, 20 * U.shape[1]), SEARCHED_ROWS)
    )
    found = supported(Search(runs[:searched], families).run(), families)
    if n > searched:
        found = supported(_retuned(found, runs[:TUNED_ROWS], families), families)
    found = _tame(_in_proportion(found) if zero else found)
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
    heard = doubts(weights, evidence, np.argmax([t.structure.has_process for t in found]).item())
    factor = calibration(weights @ evidence, heard @ variances)
    if families is not None or is_grid(U):
        factor = max(factor, 1.0)  # A few left out are too little evidence to narrow the intervals.
    designs = n if families is None else len(np.unique(families))
    # The freer the search, the more it flatters the residuals.
    factor *= 1 + min((U.shape[1] + CHOICES) / designs, 1)
    residuals = weights @ residuals
    for at in np.flatnonzero(weights) if n <= SEARCHED_ROWS else ():
        # The residuals know nothing of this doubt, so their calibration must not shrink it.
        say = MOVED_STEP * weights[at] / np.clip(factor, TINY, 1)
        for moved in moved_steps(found[at]):
            found, weights, heard = [*found, moved], np.r_[weights, 0], np.r_[heard, say]
    kept = np.flatnonzero(heard)
    pooled = tuple(members[i] if members else member_of(found[i]) for i in kept)
    floor = None if zero is None else (1 - ABOVE_ZERO) * zero
    mixture = Mixture(pooled, weights[kept], factor, doubts=heard[kept], floor=floor)
    return Ensemble(mixture, [found[i].structure for i in kept], residuals)


def _in_proportion(found: list[Tuned]) -> list[Tuned]:
    """Only those with a link, where errors plainly grow with the output.

    The others may do as well on its large values, but they would swamp the small ones.
    """
    linked = [tuned for tuned in found if tuned.structure.has_link]
    plain = [tuned for tuned in found if not tuned.structure.has_link]
    if not (ranked(linked) and ranked(plain)):
        return found
    lead = (ranked(plain)[0].cost - ranked(linked)[0].cost) / len(found[0].runs.v)
    least = min(tuned.error for tuned in linked)
    return linked + [t for t in plain if lead < PLAIN_LEAD or t.error < FAR_BETTER * least]


def _tame(found: list[Tuned]) -> list[Tuned]:
    """Without the polynomials that run wild just outside the runs' box, unless they are far better.

    New rows of scattered inputs fall there, and no residual shows what a high degree does to them.
    """
    beyond = 0.5 + BEYOND * (found[0].runs.U[:PROBES] - 0.5)

    def growth(tuned: Tuned) -> float:
        variance = member_of(tuned).variance(beyond, noise=True).mean()
        return (variance + TINY) / (np.mean(tuned.deviations**2) + TINY)

    if not (processes := ranked(found)):
        return found
    usual, least = growth(processes[0]), min(tuned.error for tuned in processes)
    return [
        tuned
        for tuned in found
        if not len(tuned.structure.terms)
        or tuned.error < FAR_BETTER * least
        or growth(tuned) < WILD * usual
    ]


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
