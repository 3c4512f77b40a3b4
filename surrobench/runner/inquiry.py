"""Puts a question to each target's most accurate model."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

import numpy as np

from surrobench.config.schema import VerdictSettings
from surrobench.errors import Failure
from surrobench.execution.tasks import Outcome, Shared, Task
from surrobench.metrics import errors, spread
from surrobench.runner.engine import Engine, warm_up
from surrobench.studies.fit import Fit
from surrobench.validation.choice import best_first

log = logging.getLogger("surrobench")

Answer = TypeVar("Answer")
Call = tuple[Callable[..., Any], Fit, tuple[Any, ...]]  # the function gets the fit and the rest


class Candidate(NamedTuple):
    fit: Fit
    rmse: float = math.nan
    nrmse: float = math.nan
    failure: str = ""

    @property
    def target(self) -> str:
        return self.fit.runs.target


@dataclass(frozen=True)
class Inquiry:
    engine: Engine
    rivals: dict[str, list[Fit]]  # by target
    announced: set[str] = field(default_factory=set)  # Of these, the model has been named.

    @property
    def fits(self) -> list[Fit]:
        return [fit for rivals in self.rivals.values() for fit in rivals]

    def ask(self, question: Callable[..., Answer], *details: Any) -> list[tuple[Candidate, Answer]]:
        """For each target, its best candidate that can answer, and question(fit, *details)."""
        queues = self._ranked()
        answers: dict[str, tuple[Candidate, Answer]] = {}
        while leaders := [queue[0] for target, queue in queues.items() if target not in answers]:
            for leader in (leader for leader in leaders if leader.failure):
                raise Failure("; ".join(map(_trouble, queues[leader.target])))
            outcomes = self._run("Answers", [(question, c.fit, details) for c in leaders])
            for leader, outcome in zip(leaders, outcomes, strict=True):
                queue = queues[leader.target]
                if outcome.status == "ok":
                    answers[leader.target] = leader, outcome.value
                else:
                    queue[:] = [*queue[1:], leader._replace(failure=outcome.value)]
        for target in (target for target in queues if target not in self.announced):
            self.announced.add(target)
            _announce(queues[target])
        return [answers[target] for target in queues]

    def score(self, fits: Sequence[Fit], also: Sequence[Call] = ()) -> list[Candidate]:
        """Cross-validates each over the config's replicas, as a study does, a fold a task."""
        shuffles = [
            (position, replace(fit, place=fit.place._replace(replica=replica)))
            for position, fit in enumerate(fits)
            for replica in range(fit.config.replicas if fit.validation.is_possible else 0)
        ]
        calls: list[Call] = [
            (_predict_fold, shuffle, (fold,))
            for _, shuffle in shuffles
            for fold in range(len(shuffle.validation.folds))
        ]
        outcomes = iter(self._run("Fits", [*also, *calls])[len(also) :])
        scored = [Candidate(fit) for fit in fits]
        for position, own in groupby(shuffles, key=lambda pair: pair[0]):
            folds = [(fit, [next(outcomes) for _ in fit.validation.folds]) for _, fit in own]
            scored[position] = _scored(fits[position], folds)
        return scored

    def _ranked(self) -> dict[str, list[Candidate]]:
        # Where there is no choice, the model itself is fitted beside its folds.
        alone = [rivals[0] for rivals in self.rivals.values() if len(rivals) == 1]
        scored = self.score(
            self.fits, [(_fit_whole, fit, ()) for fit in alone if fit.given is None]
        )
        scored, queues = [*map(_as_saved, scored)], {}
        for target in self.rivals:
            own = sorted(
                (c for c in scored if c.target == target), key=lambda c: c.fit.recipe.label
            )
            queues[target] = [
                own[at] for at in best_first([(bool(c.failure), c.rmse) for c in own])
            ]
        return queues

    def _run(self, stage: str, calls: Sequence[Call]) -> list[Outcome]:
        """A candidate's first failure stands for its other calls, which may each take a timeout."""
        fits = {fit.token: fit for _, fit, _ in calls}
        owners = [(fit.runs.target, fit.recipe.label) for _, fit, _ in calls]
        ended: dict[int, Outcome] = {}
        failures: dict[tuple[str, str], Outcome] = {}
        tasks = (
            Task(at, work, (Shared(fit.token), *rest), fit.config.timeout, _warm_up)
            for at, (work, fit, rest) in enumerate(calls)
            if owners[at] not in failures
        )
        for outcome in filter(None, self.engine.outcomes(stage, tasks, len(calls), fits.get)):
            ended[outcome.name] = outcome
            if outcome.status != "ok":
                failures.setdefault(owners[outcome.name], outcome)
        return [failures.get(owner) or ended[at] for at, owner in enumerate(owners)]


def _warm_up(fit: Fit, *_: Any) -> None:
    if fit.config.timeout:
        warm_up(fit.config, fit.recipe)
    else:
        fit.recipe.build(0)  # A user's class must be loaded before its fits are unpickled.


def _fit_whole(fit: Fit) -> None:
    _ = fit.model


def _predict_fold(fit: Fit, fold: int) -> Any:
    return fit.validation.predict_fold(fold)


def _scored(fit: Fit, shuffles: list[tuple[Fit, list[Outcome]]]) -> Candidate:
    found = []
    for shuffle, outcomes in shuffles:
        for outcome in (outcome for outcome in outcomes if outcome.status != "ok"):
            return Candidate(fit, failure=outcome.value)
        found.append(errors(fit.runs.y, shuffle.validation.pooled(o.value for o in outcomes)))
    rmse, nrmse = (float(np.mean([one[name] for one in found])) for name in ("rmse", "nrmse"))
    return Candidate(fit, rmse, nrmse)


def _as_saved(candidate: Candidate) -> Candidate:
    """A saved model keeps the error that it was saved with."""
    fit = candidate.fit
    if fit.given is None or math.isnan(fit.given.cv_nrmse_):
        return candidate
    scale = spread(fit.runs.y) if len(fit.runs) else math.nan
    return candidate._replace(rmse=fit.given.cv_nrmse_ * scale, nrmse=fit.given.cv_nrmse_)


def _trouble(candidate: Candidate) -> str:
    return f"{candidate.fit.recipe.label} on {candidate.target}: {candidate.failure}"


def _announce(queue: list[Candidate]) -> None:
    """Says which model answered, and how far it can be trusted."""
    best = queue[0]
    for candidate in (candidate for candidate in queue if candidate.failure):
        log.warning("Left out, since it failed: %s.", _trouble(candidate))
    if math.isnan(best.nrmse):
        if not math.isnan(best.rmse):
            log.warning(
                "%s is constant, so its NRMSE and Sobol indices are undefined.", best.target
            )
        return
    among = f", the best of {len(queue)}," if len(queue) > 1 else ""
    size = "" if math.isnan(best.rmse) else f" of {best.rmse:.3g}"
    error = f"a cross-validated error{size} (NRMSE {best.nrmse:.2g})"
    log.info("%s: %s%s has %s.", best.target, best.fit.recipe.label, among, error)
    if best.nrmse > VerdictSettings().good_enough:
        log.warning("%s: that is not good enough to trust what the model says.", best.target)
