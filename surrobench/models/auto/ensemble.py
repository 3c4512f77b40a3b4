"""From runs to a weighted set of members, spending less on each row as the rows grow."""

from dataclasses import dataclass, replace

import numpy as np

from surrobench.arrays import Array
from surrobench.models.auto.large import extended
from surrobench.models.auto.member import Member, member_of
from surrobench.models.auto.search import Search
from surrobench.models.auto.stack import calibration, pooled_variance, shares
from surrobench.models.auto.structure import Runs, Structure
from surrobench.models.auto.tuning import Tuned, tune

SEARCHED_ROWS = 300
TUNED_ROWS = 1000
RETUNING_STEPS = 4


@dataclass(frozen=True)
class Ensemble:
    members: list[Member]
    shares: Array
    calibration: float
    residuals: Array

    def predictions(self, U: Array) -> Array:
        return np.array([member.predict(U) for member in self.members])

    def variance(self, U: Array) -> Array:
        variances = np.array([member.variance(U) for member in self.members])
        return self.calibration * pooled_variance(self.shares, self.predictions(U), variances)

    def covariance(self, A: Array, B: Array) -> Array:
        a, b = (found - self.shares @ found for found in map(self.predictions, (A, B)))
        total = (a.T * self.shares) @ b
        for share, member in zip(self.shares, self.members, strict=True):
            total += share * member.covariance(A, B)
        return self.calibration * total


def fit_ensemble(U: Array, v: Array) -> Ensemble:
    """The rows must be in random order, since the first few stand for the rest."""
    runs = Runs(U, v, v)
    found = Search(runs.first(SEARCHED_ROWS)).run()
    if len(v) > SEARCHED_ROWS:
        found = _retuned(found, runs.first(TUNED_ROWS))
    weights, found = _stacked(found)
    members = [member_of(tuned) for tuned in found]
    residuals = np.array([tuned.residuals for tuned in found])
    variances = np.array([tuned.deviations**2 for tuned in found])
    if len(v) > TUNED_ROWS:
        fits = [extended(member, _anchored(runs, member)) for member in members]
        members, residuals = [fit[0] for fit in fits], np.array([fit[1] for fit in fits])
        variances = np.array([member.variance(U[-residuals.shape[1] :]) for member in members])
        weights = shares(residuals)
    else:
        residuals *= np.array([[tuned.optimism] for tuned in found])
    return Ensemble(
        [member for member, weight in zip(members, weights, strict=True) if weight],
        weights[weights > 0],
        calibration(weights, residuals, variances),
        weights @ residuals,
    )


def _stacked(found: list[Tuned]) -> tuple[Array, list[Tuned]]:
    weights = shares(np.array([tuned.residuals * tuned.optimism for tuned in found]))
    return weights[weights > 0], [found[i] for i in np.flatnonzero(weights)]


def _retuned(found: list[Tuned], runs: Runs) -> list[Tuned]:
    """The leaders on a few rows, tuned further on more, and a polynomial sought there afresh."""
    search = Search(runs)
    search.polynomial(Structure({}))
    if not search.is_exact:
        plain = [t for t in found if t.structure.has_process and not len(t.structure.terms)]
        weights, leaders = _stacked(found)
        leaders = [leaders[i] for i in np.argsort(-weights)[:2]]
        leaders += [
            t for t in sorted(plain, key=lambda t: t.cost)[:1] if all(t is not o for o in leaders)
        ]
        for tuned in leaders:
            anchored = _anchored(runs, member_of(tuned))
            search.found.append(tune(tuned.structure, anchored, RETUNING_STEPS))
    return search.found


def _anchored(runs: Runs, member: Member) -> Runs:
    if not len(member.structure["raw_noise"]):
        return runs
    blocks = np.array_split(runs.U, 1 + len(runs.U) // 2000)
    return replace(runs, anchor=np.clip(np.concatenate([*map(member.predict, blocks)]), 0, 1))
