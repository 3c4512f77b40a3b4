"""From any source to the fits that a page is about. A simulator gives only its kept runs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from surrobench.errors import InputError
from surrobench.execution.tasks import Choice
from surrobench.inputs import Inputs
from surrobench.inputs.limit import Limit
from surrobench.limits import FEWEST_ROWS
from surrobench.models.success import Failures
from surrobench.runner.failures import failures_by_target
from surrobench.runner.inquiry import Inquiry
from surrobench.runs import Axis, Runs
from surrobench.tables.lookup import find_column
from surrobench.tables.patterns import expanded
from surrobench.wording import counted
from surrobench.workflows.best_designs import Chosen
from surrobench.workflows.design_loop import simulated
from surrobench.workflows.design_of_runs import of_source
from surrobench.workflows.design_request import NO_CURVES, DesignRequest
from surrobench.workflows.risk_request import Request
from surrobench.workflows.scattering import Varied, varied_in_simulator
from surrobench.workflows.simulating import output_columns
from surrobench.workflows.sources import Source, as_models, open_source
from surrobench.workflows.workshop import (
    Workshop,
    as_made,
    is_simulator,
    open_workshop,
    refuse_loop_options,
)

MOST_INPUTS = 100  # Beyond that there are no Shapley effects or pairs, and sliders are of no use.


@dataclass(frozen=True)
class Subject:
    source: Source
    failures: Mapping[str, Failures]
    limits: tuple[Limit, ...]
    inputs: Inputs  # as a simulator declares them, or else as in the runs
    varied: Varied = field(default_factory=dict)  # the inputs that scatter
    fidelity: str | None = None
    workshop: Workshop | None = None
    is_guided: bool = True  # as in `optimize`, unless a model is named

    def __post_init__(self) -> None:
        if len(self.inputs) > MOST_INPUTS:
            raise InputError(
                f"a page takes at most {MOST_INPUTS} inputs, not {len(self.inputs):,}; name the "
                "likely ones with -i"
            )
        for fit in (fit for fit in self.source.inquiry.fits if not fit.recipe.is_built_in):
            raise InputError(
                f"a page holds its models, and only surrobench's own can be put there, not "
                f"{fit.recipe.label}"
            )
        for limit in (limit for limit in self.limits if self.source.axes[limit.output]):
            raise InputError(f"the limit {limit}: {limit.output} is a curve, and not a number")

    @property
    def numbers(self) -> Inquiry:
        """About the outputs that are no curves."""
        inquiry, axes = self.source.inquiry, self.source.axes
        return replace(inquiry, rivals={x: own for x, own in inquiry.rivals.items() if not axes[x]})

    def best(self, request: DesignRequest, seed: int) -> Chosen:
        """What `optimize` gives with no new run."""
        if self.workshop:
            return simulated(self.workshop, request, 0, 1, seed, self.is_guided)[0]
        for name in (
            x for x in request.named if self.source.axes[find_column(self.source.axes, x)]
        ):
            raise InputError(NO_CURVES.format(name))
        numbers = replace(self.source, inquiry=self.numbers)
        vars(numbers)["failures"] = self.failures  # so that they are not studied again
        return of_source(numbers, request, seed)


@contextmanager
def open_subject(
    source: Any,
    request: Request,
    sought: Sequence[str],
    options: Mapping[str, Any],
    function: str | None,
    choice: Choice,
) -> Iterator[Subject]:
    """`sought` are the outputs that are goals. All but a table show every output by default."""
    is_named = bool(request.targets)
    request = replace(request, targets=[*request.targets, *sought])
    if is_simulator(source):
        if callable(source):
            raise InputError("explore makes no runs of a function; give it the models from sb.fit")
        with open_workshop(source, options, (), function, choice, request.seed) as workshop:
            subject = _of_kept_runs(workshop, request if is_named else replace(request, targets=[]))
            yield replace(subject, is_guided=not options.get("models"))
        return
    refuse_loop_options(None, None, function, choice)
    targets = request.named
    source = as_models(source)
    if isinstance(source, Mapping):
        request.limits_on(list(source))
        targets = targets if is_named else []
    own = {"targets": targets, "uncertain": request.uncertain, "seed": request.seed}
    with open_source(source, options, **own) as opened:
        limits, fidelity = request.limits_on(list(opened.axes)), options.get("fidelity")
        yield Subject(
            opened, opened.failures, limits, opened.inputs, opened.uncertain, fidelity=fidelity
        )


def _of_kept_runs(workshop: Workshop, request: Request) -> Subject:
    bench, outputs = workshop.bench, workshop.bench.outputs
    limits = request.limits_on(outputs) or workshop.limits
    typed = [find_column(outputs, x) for x in expanded(request.targets, outputs, ())]
    targets = dict.fromkeys([*(typed or outputs), *(limit.output for limit in limits)])
    made = bench.run(bench.points) if len(bench.points) else None
    for target in targets:
        if (count := made.succeeded(target).sum() if made else 0) < FEWEST_ROWS:
            raise InputError(
                f"{bench.name} has {counted(count, 'kept run')} with {target}, and a model takes "
                f"at least {FEWEST_ROWS}; explore makes none, but `simulate` does"
            )
    assert made
    attempts = as_made(_with_axes(replace(made, outputs={x: made.outputs[x] for x in targets})))
    varied: Varied = {}
    if request.uncertain or request.concepts is not None:
        asked = request.uncertain, workshop.uncertain, request.concepts
        varied = varied_in_simulator(bench.inputs, *asked)
    source, failures = Source(workshop.inquiry(attempts), None), failures_by_target(attempts)
    return Subject(source, failures, limits, bench.inputs, varied, workshop=workshop)


def _with_axes(runs: Runs) -> Runs:
    """A simulator's curves count their points from 1, as `simulate` prints them."""
    axes = {
        name: Axis("", np.arange(1.0, y.shape[1] + 1), tuple(output_columns({name: y})))
        for name, y in runs.outputs.items()
        if y.ndim > 1
    }
    return replace(runs, axes=axes)
