"""Candidates for the next design to run, and the choice among them.

The models' own optimum is preferred while that keeps paying. Otherwise the choice goes to the
greatest expected improvement, times the probability that the limits hold and the solver succeeds.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import log_ndtr

from surrobench.analysis.design.merit import SURE, WORSE
from surrobench.analysis.design.polish import Aim, best_of, polished, starts
from surrobench.arrays import Array
from surrobench.search.front import undominated, widest_gap
from surrobench.sequential.improvement import log_improvement
from surrobench.sequential.standing import Standing

CANDIDATES = 512  # anywhere, and as many near the best; under scatter each is dearer
FEWER_UNDER_SCATTER = 4
KINDS = 3  # combinations of categories that are polished
TOLERANCE = 1e-3  # a gain not worth a run: of the goal's size, or of its lead on a typical design
MARGIN = 0.3  # deviations inside the limits, so that most runs at the optimum hold
TO_BE_SURE = SURE + 0.3  # where the models are also the judge
LAST_RUNS = 4  # of the budget, which make sure of the answer
BOLD, SAFEST = 0.0, 2.2  # safeties: to try a design, and after many failures
SAFER = 0.2  # as a rule, than is safe
OVERDRAFT = 2  # failed runs beyond those allowed, which are many
COARSER = 3  # the factor on the tolerance, where each gain takes several runs
VAIN_RUNS = 3  # after which the models are doubted
NEAR_THE_BEST = 0.1  # of each range: the radius of a local try
GREED, FADING = 4.0, 1.2  # the log odds on the models' optimum, less so much for each vain run
BEYOND = 0.1  # of a front's extent: the reference point of its hypervolume
SAME, APART = 1e-7, 0.05  # the least distance from a run that was made, and from one under way
RULED_OUT = 1e6  # a log worth below which the order is kept, but not the size
DISTRUST = 3.0  # the factor on the deviations, under which an early stop must still be right
EXACT, BELIEVED = 0.02, 3  # an error, over the output's spread, that needs only so many vain runs
PATIENCE, PATIENCE_PER_INPUT = 15, 6  # the vain runs that other models need


class Proposals:
    """Runs that are `pending` are taken to come out as predicted.

    `slight` is the gain in the goal that is not worth a run, if these candidates cannot tell.
    """

    def __init__(self, standing: Standing, pending: Array, slight: float | None = None) -> None:
        self._slight = slight
        self.standing, self.pending, self.problem = standing, pending, standing.problem
        self.goals, self.left = len(self.problem.goals), standing.record.left - len(pending)
        self.taken = np.vstack([standing.record.runs.X, pending])
        self.front = standing.scores.mean[standing.front, : self.goals]
        self.merit = standing.merit.apart(self._remaining if len(pending) else None)
        if len(pending):
            awaited = self.merit(self.problem.as_designs(pending), is_doubted=False).mean
            held = awaited[(awaited[:, self.goals :] <= 0).all(axis=1), : self.goals]
            self.front = (both := np.vstack([self.front, held]))[undominated(both)]
        rng, space = standing.record.rng, self.problem.space
        count = CANDIDATES // (FEWER_UNDER_SCATTER if self.problem.scatter else 1)
        self.X = space.sample(rng.random((count, len(space.inputs))))
        self.leaders = standing.designs[standing.leaders]
        if len(self.leaders):
            self.X = np.vstack([self.X, space.neighbours(self.leaders, count, rng)])
        self.scores = self.merit(self.X)
        anywhere = self.scores.mean[:count, : self.goals]
        self.typical, self.spread = np.median(anywhere, axis=0), anywhere.std(axis=0) + 1e-12
        is_judge = self.problem.scatter or (standing.noisy and self.left <= LAST_RUNS)
        safety = standing.safe + SAFER if standing.may_fail >= -OVERDRAFT else SAFEST
        # Until some region is known to be safe, the safest of the candidates must do.
        safety = min(safety, np.quantile(self.scores.safety, 0.9))
        self.aim = Aim(self.typical, self.spread, 0, TO_BE_SURE if is_judge else MARGIN, safety)
        if self.problem.scatter:  # It must still hold when its scenarios are next sought.
            self.aim = replace(self.aim, inside=3 * WORSE)
        self.greedy = len(self.X)
        self._add([self._optimum(self.aim.alone(goal)) for goal in range(self.goals)])
        self._add(self._hopeful() if self.goals == 1 else self._between())

    def choice(self, safety: float = -np.inf) -> int | None:
        """Among the candidates that are so safe; None if all have been run."""
        worth = np.where(self.scores.safety >= safety, self.worth(self.distrust), -np.inf)
        if self.is_gaining:
            worth[self.greedy] += max(GREED - FADING * self.stalls * bool(len(self.front)), 0)
        return int(worth.argmax()) if np.isfinite(worth.max()) else None

    def worth(self, distrust: float = 1.0) -> Array:
        """Of each candidate, were the models' errors so many times what they say."""
        scores = self.scores._replace(deviation=distrust * self.scores.deviation)
        worth = self.merit.log_feasible(scores) + log_ndtr(scores.safety)
        if len(self.front):
            goals = scores.mean[:, : self.goals], scores.deviation[:, : self.goals]
            slight = self.tolerance * (self.goals == 1)
            worth += log_improvement(*goals, self.front - slight, self._reference()[0])
        worth = np.maximum(worth, -RULED_OUT) - np.log1p(np.maximum(-worth - RULED_OUT, 0))
        if len(self.pending):
            near = self.standing.distances(self.X, self.problem.as_designs(self.pending)).min(1)
            worth -= 2 * RULED_OUT * (near < APART) * (2 - near / APART)
        # Under scatter, a design may be run again in another scenario.
        return worth if self.problem.scatter else np.where(self.room(self.X) > SAME, worth, -np.inf)

    def room(self, X: Array) -> Array:
        """The distance to the nearest run that is made or pending."""
        return np.asarray(self.standing.distances(X, self.taken).min(axis=1))

    @property
    def is_gaining(self) -> bool:
        """Whether the models' optimum is notably better than the best design that was run."""
        mean = self.scores.mean[self.greedy]
        if not len(self.front):
            excess = self.standing.excess.min(initial=np.inf)
            return bool(mean[self.goals :].max(initial=-1) < excess - TOLERANCE)
        return self.goals == 1 and self.front[0, 0] - mean[0] > self.tolerance

    def is_hopeless(self, distrust: float) -> bool:
        return bool(self.worth(distrust).max() < np.log(self.tolerance))

    @cached_property
    def distrust(self) -> float:
        """Models that see no gain, or whose gains have not come, may be too sure."""
        is_turn = self.goals == 1 and self.stalls >= VAIN_RUNS and self.stalls % 2
        return DISTRUST if is_turn or self.is_hopeless(1) else 1.0

    @cached_property
    def is_nothing_left(self) -> bool:
        """Models that are nearly exact are soon believed. Others must outlast many vain runs."""
        dim = int(self.problem.space.is_free.sum()) + len(self.problem.scatter)
        errors = self.scores.deviation / (self.scores.mean.std(axis=0) + 1e-6)
        is_exact = np.quantile(errors[: self.greedy // 2], 0.9, axis=0).max() < EXACT
        patience = BELIEVED if is_exact else PATIENCE + PATIENCE_PER_INPUT * dim
        if self.stalls < patience or len(self.standing.record.runs) < 2 * dim + BELIEVED:
            return False
        is_near = not len(self.front) and self.is_gaining
        return not is_near and self.is_hopeless(1 if self.stalls >= 2 * patience else DISTRUST)

    @cached_property
    def stalls(self) -> int:
        """The runs since the first that was as good as the best."""
        standing = self.standing
        if not len(standing.rows):
            return 0
        if not len(standing.front):
            first = np.argmax(standing.excess <= standing.excess.min() + TOLERANCE)
        elif self.goals > 1:  # Any run may join a front; only the models can say that it is dense.
            first = np.intp(0)
        else:
            values = np.where(standing.excess <= 0, standing.scores.mean[:, 0], np.inf)
            first = np.argmax(values <= values.min() + self.tolerance)
        return len(standing.record.runs) - 1 - int(standing.rows[first])

    @cached_property
    def tolerance(self) -> float:
        """In the units of `worth`: a probability, a goal's, or a hypervolume."""
        if not len(self.front):
            return TOLERANCE**2
        if self.goals > 1:
            return float(TOLERANCE / 20 * self._reference()[1].prod())
        here, nudge = self.front[0, 0], 1e-6 * self.spread[0]
        rise = np.ptp(self.merit.in_units(0, np.array([here, here + nudge])))
        return float(max(self.slight * nudge / max(rise, 1e-300), nudge))

    @cached_property
    def slight(self) -> float:
        """That tolerance, in the units of the one goal."""
        best, typical = self.merit.in_units(0, np.r_[self.front[0], self.typical])
        lead = abs(typical - best)
        share = TOLERANCE * (COARSER if self.problem.scatter or self.merit.solver else 1)
        return self._slight or float(share * min(max(abs(best), 0.01 * lead), lead))

    def _add(self, designs: list[Array]) -> None:
        self.X = np.vstack([self.X, *designs])
        self.scores = self.scores.followed_by(self.merit(np.array(designs)))

    def _optimum(self, aim: Aim) -> Array:
        tried = [*starts(self.merit, aim, self.X, self.scores, KINDS)]
        tried += [*self.leaders[:1]] if self.goals == 1 else []
        found = best_of(self.merit, aim, [polished(self.merit, aim, x, False) for x in tried])
        return polished(self.merit, aim, found) if self.problem.scatter else found

    def _hopeful(self) -> list[Array]:
        """The best that the errors allow: from the worthiest candidate, and near the best run."""
        distrust = self.distrust
        start = self.X[self.worth(distrust)[: self.greedy].argmax()]
        aim = replace(self.aim, caution=-distrust, margin=0)
        near = replace(aim, radius=NEAR_THE_BEST)
        tried = [(aim, start), *((near, x) for x in self.leaders[:1])]
        if self.merit.solver:
            bold = replace(self.aim, safety=BOLD)
            tried += [(bold, x) for x in starts(self.merit, bold, self.X, self.scores, KINDS)]
        return [polished(self.merit, *pair, is_studied=False) for pair in tried]

    def _between(self) -> list[Array]:
        """Onto the models' front: from the worthiest candidate, and in the widest gap."""
        aim = replace(self.aim, scale=self._reference()[1])
        worthiest = self.worth().argmax()
        tried = [(self.scores.mean[worthiest, : self.goals], self.X[worthiest])]
        if (gap := widest_gap(self.front, self.front[:0])) is not None:
            start = starts(self.merit, replace(aim, target=gap), self.X, self.scores, 1)[0]
            tried.append((gap, start))
        return [polished(self.merit, replace(aim, target=target), x) for target, x in tried]

    def _reference(self) -> tuple[Array, Array]:
        """Beyond the worst of the front and of the models' own ends; with their extent."""
        ends = self.scores.mean[self.greedy : self.greedy + self.goals, : self.goals]
        both = np.vstack([self.front, ends])
        both = both[undominated(both)] if self.goals > 1 else both
        extent = np.maximum(np.ptp(both, axis=0), TOLERANCE * self.spread)
        return both.max(axis=0) + BEYOND * extent, extent

    def _remaining(self, X: Array) -> Array:
        """An error grows about as the distance from the nearest run."""
        known = self.standing.record.runs.X, self.pending
        made, awaited = (self.standing.distances(X, own).min(axis=1) for own in known)
        return np.asarray(np.minimum(awaited / np.maximum(made, SAME), 1))
