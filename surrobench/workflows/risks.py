"""What the models say of each concept's scatter, as a table and as a figure."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from surrobench.analysis.belief import Belief
from surrobench.analysis.concepts import check_effect_is_known
from surrobench.analysis.failure import Beliefs, Estimate, failure_probabilities
from surrobench.analysis.moments import DRAWN_SHARES, STATISTICS, Moments, moments_of, scattered
from surrobench.inputs import Inputs
from surrobench.inputs.limit import Limit
from surrobench.models.success import Failures, jointly
from surrobench.runner.inquiry import Candidate, Inquiry
from surrobench.studies.fit import Fit
from surrobench.workflows.new_points import beside, changed_constants
from surrobench.workflows.options import FilePath
from surrobench.workflows.scattering import Concepts
from surrobench.workflows.success import COLUMN

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger("surrobench")

ANY, FAILURE = "any", "failure_probability"
COLUMNS = ["target", "model", "cv_nrmse", "statistic", "value", "low", "high", "limit"]
MANY_CONCEPTS = 100


@dataclass(frozen=True)
class Findings:
    """Each list has an entry for each concept."""

    concepts: Concepts
    limits: Sequence[Limit]
    answered: dict[str, Candidate]  # by target
    beliefs: Beliefs
    moments: dict[str, list[Moments]]
    risks: list[list[Estimate]]  # for each limit, and then for any
    success: list[float]  # that the solver gives every target; none if it always has

    def table(self) -> pd.DataFrame:
        heads = {x: (x, own.fit.recipe.label, own.nrmse) for x, own in self.answered.items()}
        limited = [heads[limit.output] for limit in self.limits]
        models = ", ".join(dict.fromkeys(model for _, model, _ in limited))
        limited.append((ANY, models, np.max([nrmse for *_, nrmse in limited] or 0)))
        rows = []
        for at, risks in enumerate(self.risks):
            for target, own in self.moments.items():
                each = zip(STATISTICS, own[at].statistics, strict=True)
                rows += [(*heads[target], name, *numbers, "") for name, numbers in each]
            texts = [*map(str, self.limits), ANY]
            rows += [(*h, FAILURE, *r, x) for h, r, x in zip(limited, risks, texts, strict=False)]
        table = pd.DataFrame(rows, columns=COLUMNS).drop(columns=[] if self.limits else "limit")
        concept = np.arange(len(self.risks)).repeat(len(rows) // len(self.risks))
        if self.success:
            table[COLUMN] = np.array(self.success)[concept]
        return beside(self.concepts.shown.iloc[concept], table)

    def plot(self, path: FilePath) -> None:
        from surrobench.reporting.bands import write_plot

        write_plot(self.figure, Path(path))

    def figure(self) -> "Figure":
        from surrobench.reporting import distributions as figure

        targets = sorted(self.moments, key=lambda x: x not in self.beliefs)[: figure.MOST_TARGETS]
        # Of many concepts, the riskiest; with no limit, the first.
        order = np.argsort([-own[-1].value if own else 0 for own in self.risks], kind="stable")
        drawn = sorted(order[: figure.MOST_CONCEPTS])
        for noun, shown, count in ("target", targets, self.moments), ("concept", drawn, order):
            if len(shown) < len(count):
                log.info("The figure shows %d of the %d %ss.", len(shown), len(count), noun)
        spreads, marks = {}, {target: list[figure.Mark]() for target in targets}
        for target in targets:
            own = {self.concepts.label(at): self.moments[target][at] for at in drawn}
            spreads[target] = {
                label: figure.Spread(x.histogram, DRAWN_SHARES, x.quantiles)
                for label, x in own.items()
            }
        for limit, risk in zip(self.limits, self.risks[drawn[0]], strict=False):
            text = f"{limit} fails: {worded(*risk)}" if len(drawn) == 1 else str(limit)
            marks.get(limit.output, []).append(figure.Mark(limit.bound, limit.is_upper, text))
        return figure.draw(spreads, marks)


def worded(value: float, low: float, high: float) -> str:
    if Estimate(value, low, high).is_bound:
        return f"below {high:.2g}"
    return f"{value:.3g}" + ("" if np.isnan(low) else f" ({low:.3g} to {high:.3g})")


def findings_of(
    inquiry: Inquiry,
    failures: Mapping[str, Failures],
    concepts: Concepts,
    limits: Sequence[Limit],
    seed: int,
    beliefs: Beliefs | None = None,
) -> Findings:
    """`beliefs` are those that chose a simulator's runs, so that its loop and its table agree."""
    if len(concepts.each) > MANY_CONCEPTS:
        log.info("%d concepts will take a while.", len(concepts.each))
    answers = inquiry.ask(_moments, concepts)
    answered = {candidate.target: candidate for candidate, _ in answers}
    moments = {candidate.target: found for candidate, found in answers}
    fits = {target: candidate.fit for target, candidate in answered.items()}
    known = {}
    for name in dict.fromkeys(limit.output for limit in limits):
        fit = fits[name]
        known[name] = (
            beliefs[name] if beliefs else Belief(fit.model, fit.runs, fit.validation, seed)
        )
    risks = []
    for inputs in concepts.each:
        risks.append(failure_probabilities(known, limits, inputs, seed) if limits else [])
        if inquiry.engine.progress and limits:
            inquiry.engine.progress("Concepts", len(risks), len(concepts.each))
    for at in _unknowable([*fits.values()], concepts):
        risks[at] = [Estimate(own.value, 0.0, 1.0) for own in risks[at]]
        for own in moments.values():
            own[at].statistics[:, 1:] = own[at].quantiles[:, 1:] = -np.inf, np.inf
    success = _success(failures, fits, concepts.each, seed) if failures else []
    return Findings(concepts, limits, answered, known, moments, risks, success)


def _moments(fit: Fit, concepts: Concepts) -> list[Moments]:
    inputs = fit.runs.inputs
    varied = [at for at in map(inputs.index, concepts.varied) if np.ptp(inputs.bounds[at])]
    check_effect_is_known(fit.model, varied, inputs)
    return moments_of(fit.model, fit.validation, concepts.each, fit.seed)


def _unknowable(fits: Sequence[Fit], concepts: Concepts) -> list[int]:
    """The concepts that change something which was the same in every run."""
    inputs = fits[0].runs.inputs
    is_changed = changed_constants(concepts.shown, inputs.constants)
    asked = np.array([own.bounds for own in concepts.each])
    for fit in (fit for fit in fits if fit.runs):
        for at, column in enumerate(fit.runs.all_X.T):
            differs = ~np.isclose(asked[:, at], column[0], atol=0).all(axis=1)
            if differs.any() and not np.ptp(column):
                is_changed |= differs
    return np.flatnonzero(is_changed).tolist()


def _success(
    failures: Mapping[str, Failures], fits: Mapping[str, Fit], concepts: Sequence[Inputs], seed: int
) -> list[float]:
    X = np.vstack([next(scattered(inputs, seed))[0] for inputs in concepts])
    each = [(own, fits[target].runs) for target, own in failures.items()]
    return jointly(each, [X] * len(each)).reshape(len(concepts), -1).mean(axis=1).tolist()
