"""One turn of the loop, on runs that were made by hand."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from surrobench.analysis.belief import Belief
from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.inputs.copula import Correlation
from surrobench.inputs.limit import Limit
from surrobench.inputs.notation import Specs
from surrobench.inputs.variables import Variable, Whole
from surrobench.models.protocols import HasCovariance
from surrobench.runs import Runs
from surrobench.sequential.accuracy import Accuracy, as_numbers
from surrobench.sequential.loop import belief_in
from surrobench.sequential.optimum import Optimum
from surrobench.sequential.record import Record, is_among
from surrobench.sequential.risk import Risk
from surrobench.sequential.scatter import Scatter
from surrobench.wording import counted, listed
from surrobench.workflows.design_request import DesignRequest, as_choices, bounds_in
from surrobench.workflows.risk_request import limits_on
from surrobench.workflows.scattering import (
    by_exact_name,
    concepts_of,
    varied_in_simulator,
    with_stated_law,
)
from surrobench.workflows.sources import Source

log = logging.getLogger("surrobench")


class Advice(NamedTuple):
    X: Array
    record: Record


@dataclass(frozen=True)
class Adviser:
    source: Source
    pending: Array
    count: int
    seed: int

    def __post_init__(self) -> None:
        for first, *others in self.source.inquiry.rivals.values():
            if others or not isinstance(first.given or first.recipe.build(0), HasCovariance):
                raise InputError(
                    "runs are chosen by one model that knows its own error, such as auto or krg-ga"
                )
            if not first.runs:
                raise InputError("this model holds no runs; give its table")

    def for_accuracy(self, bounds: Mapping[str, Variable]) -> Advice:
        runs = as_numbers(replace(self._attempts, inputs=self._space(bounds)))
        record = self._record(runs)
        answer = Accuracy(runs.inputs, [*runs.outputs]).answer(self._beliefs(runs), self.seed)
        self._announce(f"the accuracy of {listed(self._attempts.outputs)}")
        return Advice(answer.next_runs(record, self.count), record)

    def for_scatter(
        self,
        limits: Sequence[Limit],
        bounds: Mapping[str, Variable],
        uncertain: Specs,
        correlations: Sequence[Correlation],
        table: pd.DataFrame | None,
    ) -> Advice:
        stated = with_stated_law(uncertain, self.source.inputs)
        inputs, limits = self._space(bounds, stated), limits_on(limits, [*self.source.axes])
        varied = varied_in_simulator(inputs, uncertain, (), table)
        each = concepts_of(inputs, varied, correlations, table).each
        question = Risk(each, limits) if limits else Scatter(each, [*self.source.axes])
        runs = self._of(question.outputs, inputs)
        record = self._record(runs)
        answer = question.answer(beliefs := self._beliefs(runs), self.seed)
        self._announce(listed(map(str, limits)) or f"the scatter of {listed(runs.outputs)}")
        if answer.is_precise:
            log.info("By the models, the runs that are made settle that already.")
        if len(X := answer.next_runs(record, self.count)) < self.count:  # The rest would fail.
            rest = Accuracy(each[0], question.outputs).answer(beliefs, self.seed)
            after = replace(record, pending=np.vstack([self.pending, X]))
            X = np.vstack([X, rest.next_runs(after, self.count - len(X))])
        return Advice(X, record)

    def for_optimum(self, request: DesignRequest, is_guided: bool) -> Advice:
        source = self.source
        stated = [*request.bounds, *with_stated_law(request.uncertain, source.inputs)]
        tried = Inputs.of_columns(self._attempts.X, source.inputs, source.inputs.labels)
        inputs = as_choices(tried, source.fits[0].runs, stated)
        problem = request.problem(inputs, [*source.axes])
        record = self._record(self._of(problem.outputs, inputs))
        answer = Optimum(problem, is_guided).answer_from(record, source.fits[0].refit)
        self._announce("the best design")
        return Advice(answer.next_runs(record, self.count, self.pending), record)

    @cached_property
    def _attempts(self) -> Runs:
        """With the runs that failed. A row that has no results because it is pending has not."""
        X, rows = [fit.runs.X for fit in self.source.fits], [x.runs.rows for x in self.source.fits]
        if dataset := self.source.dataset:
            failed = [(dataset.attempts.X, dataset.attempts.rows)]
        else:
            failed = [(own.X, own.rows) for own in self.source.failures.values()]
        inputs, kinds = self.source.inputs, list(self.source.inputs.categorical)
        for points, own in failed:
            is_known = (points[:, kinds] <= inputs.bounds[kinds, 1]).all(axis=1)
            kept = is_known & np.isfinite(points).all(axis=1) & ~is_among(points, self.pending)
            X, rows = [*X, points[kept]], [*rows, own[kept]]
        table = np.column_stack([np.concatenate(rows), np.vstack(X)])
        distinct, places = np.unique(table, axis=0, return_inverse=True)
        outputs, each = {}, np.split(places, np.cumsum([*map(len, rows)]))
        for fit, at in zip(self.source.fits, each, strict=False):
            outputs[fit.runs.target] = y = np.full((len(distinct), *fit.runs.y.shape[1:]), np.nan)
            y[at] = fit.runs.y
        return Runs.of(inputs, distinct[:, 1:], outputs)

    def _record(self, runs: Runs) -> Record:
        """Wary, since a whole batch is lost if it strays into a region that fails."""
        return Record(runs, self.seed, pending=self.pending, is_wary=True)

    def _of(self, outputs: Sequence[str], inputs: Inputs) -> Runs:
        for name in (name for name in outputs if self.source.axes[name]):
            raise InputError(f"{name} is a curve, and this question takes numbers; name columns")
        own = {name: self._attempts.outputs[name] for name in outputs}
        return replace(self._attempts, inputs=inputs, outputs=own)

    def _beliefs(self, runs: Runs) -> dict[str, Belief]:
        """By the fits that other commands share, except for the parts of curves."""
        fits = {fit.runs.target: fit for fit in self.source.fits if not fit.runs.axis}
        return {
            name: Belief(fits[name].model, fits[name].runs)
            if name in fits
            else belief_in(runs.only(name), self.source.fits[0].refit)
            for name in runs.outputs
        }

    def _space(self, bounds: Mapping[str, Variable], stated: Sequence[str] = ()) -> Inputs:
        """Over the range of all runs. A column of whole numbers may be a count, so it stays so."""
        X, inputs = self._attempts.X, self.source.inputs
        given = bounds_in(inputs, bounds)
        named = {*inputs.labels, *given, *by_exact_name(inputs, dict.fromkeys(stated))}
        whole = {
            name: Whole(column.min(), column.max())
            for name, column in zip(inputs, X.T, strict=True)
            if name not in named and not (column % 1).any()
        }
        if whole:
            log.info("Kept to whole numbers: %s. --bounds can allow any.", listed(whole))
        return Inputs.of_columns(X, inputs, inputs.labels).having(whole | given)

    def _announce(self, purpose: str) -> None:
        log.info("Choosing %s for %s.", counted(self.count, "run"), purpose)
