"""Which inputs a model can do without."""

import logging
import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from surrobench.analysis.sobol import Index
from surrobench.config.schema import VerdictSettings
from surrobench.runner.inquiry import Candidate, Inquiry
from surrobench.runs import Runs
from surrobench.studies.fit import Fit
from surrobench.studies.problem import Evidence
from surrobench.wording import listed

log = logging.getLogger("surrobench")

WHOLE_EFFECTS = ("total", "shapley")  # the indices that count an input's interactions
NEGLIGIBLE_VARIANCE = 0.01  # what the dropped inputs may explain together
NEGLIGIBLE_AT_WORST = 0.05  # the most that the interval of a dropped input may reach
TOLERATED_RISE = 1.25  # of the error; one shuffle of the folds can move it by as much
HARMLESS = 1e-4  # an NRMSE below what any solver resolves


class Advice(NamedTuple):
    dropped: tuple[int, ...] = ()
    nrmse: float = math.nan  # without them


def advise(inquiry: Inquiry, answers: list[tuple[Candidate, list[Index]]]) -> list[Advice]:
    """Each list is tried by cross-validation. If the error rises, its weaker half is tried next."""
    advice = [Advice() for _ in answers]
    trials = {at: weak for at, answer in enumerate(answers) if (weak := _negligible(*answer))}
    while trials:
        scored = inquiry.score([_without(answers[at][0].fit, weak) for at, weak in trials.items()])
        for (at, weak), after in zip(list(trials.items()), scored, strict=True):
            trials[at] = weak[: len(weak) // 2]
            if after.nrmse <= _tolerated(answers[at][0]):
                advice[at], trials[at] = Advice(tuple(sorted(weak)), after.nrmse), []
        trials = {at: weak for at, weak in trials.items() if weak}
    for (answered, _), own in zip(answers, advice, strict=True):
        _say(answered, own)
    return advice


def _tolerated(answered: Candidate) -> float:
    return max(TOLERATED_RISE * answered.nrmse, HARMLESS)


def _negligible(answered: Candidate, indices: list[Index]) -> list[int]:
    """The weakest first. Dropping an input adds its total index to the squared NRMSE.

    A Shapley effect may be less than that, so only the trial decides.
    A model that is not good enough may have missed what an input does, so it advises nothing.
    """
    if not answered.nrmse <= VerdictSettings().good_enough:
        return []
    totals = sorted((i for i in indices if i.index in WHOLE_EFFECTS), key=lambda i: i.value)
    small = [index for index in totals[:-1] if index.high < NEGLIGIBLE_AT_WORST]
    room = min(NEGLIGIBLE_VARIANCE, _tolerated(answered) ** 2)
    within = np.cumsum([max(index.value, 0) for index in small]) < room
    return [index.inputs[0] for index in small[: within.sum()]]


def _without(fit: Fit, dropped: list[int]) -> Fit:
    """Models set a constant input aside."""

    def held(runs: Runs) -> Runs:
        X = runs.X.copy()
        X[:, dropped] = fit.runs.X[:1, dropped]
        return replace(runs, X=X, coarse=tuple(map(held, runs.coarse)))

    return replace(fit, evidence=Evidence(held(fit.runs)), given=None)


def _say(answered: Candidate, advice: Advice) -> None:
    names = [answered.fit.problem.inputs[at] for at in advice.dropped]
    if names:
        log.info(
            "%s: these inputs explain under 1%% of the variance together, and can be dropped: %s. "
            "Without them the cross-validated NRMSE goes from %.2g to %.2g.",
            *(answered.target, listed(names, most=len(names)), answered.nrmse, advice.nrmse),
        )
    elif answered.nrmse <= VerdictSettings().good_enough and answered.fit.runs:
        log.info("%s: no input can safely be dropped.", answered.target)
