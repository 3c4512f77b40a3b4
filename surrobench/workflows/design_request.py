"""From the options of `optimize` to a problem of design."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from surrobench.analysis.design import DesignProblem, Goal
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.inputs.copula import Correlation
from surrobench.inputs.limit import Limit, parse_limits
from surrobench.inputs.notation import Specs, assignments, variables_of
from surrobench.inputs.variables import Variable, Whole
from surrobench.runs import Runs
from surrobench.tables.lookup import find_column
from surrobench.wording import listed
from surrobench.workflows.options import Names
from surrobench.workflows.risk_request import limits_on, share_in
from surrobench.workflows.scattering import by_exact_name, correlations_of

log = logging.getLogger("surrobench")

RELIABILITY, MOST_RELIABLE = 0.999, 1 - 1e-9
NO_CURVES = "{} is a curve, and optimize takes numbers; name single columns or outputs"


@dataclass(frozen=True)
class DesignRequest:
    """With names as they were typed."""

    goals: tuple[Goal, ...]
    limits: tuple[Limit, ...]
    bounds: dict[str, Variable]
    uncertain: Any
    correlations: Sequence[Correlation]
    reliability: float | None

    @classmethod
    def of(
        cls,
        minimize: Names = (),
        maximize: Names = (),
        minimize_span: Names = (),
        limits: Names = (),
        bounds: Specs | None = None,
        uncertain: Specs = (),
        correlations: Sequence[Correlation] = (),
        reliability: float | str | None = None,
    ) -> Self:
        goals = (
            *map(Goal, names_in(minimize)),
            *(Goal(name, sign=-1) for name in names_in(maximize)),
            *(Goal(name, is_span=True) for name in names_in(minimize_span)),
        )
        if not goals:
            raise InputError(
                "say what is sought, with --minimize, --maximize or --minimize-span (in Python, "
                "minimize=)"
            )
        held, space = parse_limits(limits or ()), variables_of(bounds or {})
        return cls(goals, held, space, uncertain or (), correlations or (), _share(reliability))

    @property
    def named(self) -> list[str]:
        """The outputs."""
        return list(
            dict.fromkeys([*(x.output for x in self.goals), *(x.output for x in self.limits)])
        )

    def problem(
        self,
        inputs: Inputs,
        outputs: Sequence[str],
        declared: Sequence[str] = (),
        own_limits: tuple[Limit, ...] = (),
    ) -> DesignProblem:
        """`declared` are a config's uncertain inputs, and `own_limits` hold by default."""
        goals = tuple(Goal(find_column(outputs, x.output), x.sign, x.is_span) for x in self.goals)
        for name in {x.name for x in goals if [y.name for y in goals].count(x.name) > 1}:
            raise InputError(f"{name} is a goal twice")
        bounds = bounds_in(inputs, self.bounds)
        asked = by_exact_name(inputs, assignments(self.uncertain, inputs))
        for name in (x for x in bounds if (own := asked.get(x)) and not own.is_relative):
            raise InputError(f"{name} is uncertain, so it is not chosen and takes no --bounds")
        # Were a declared load chosen, the best design would be the one that carries least.
        kept = by_exact_name(inputs, assignments(declared, inputs)).items()
        varied = {x: own for x, own in kept if x not in bounds or (own and own.is_relative)} | asked
        inputs = inputs.having(bounds)
        for name in (x for x, own in asked.items() if own and own.is_relative):
            if inputs.variables[name].is_distribution:
                raise InputError(
                    f"{name} is not chosen, so it has no value of its own to vary about"
                )
        scatter = {
            name: inputs.suited(name, varied.get(name))
            for name, own in inputs.variables.items()
            if name in varied or own.is_distribution
        }
        problem = DesignProblem(
            inputs,
            goals,
            limits_on(self.limits, outputs) or own_limits,
            scatter,
            self.reliability or RELIABILITY,
            correlations_of(inputs, scatter, self.correlations),
        )
        self._check(problem)
        return problem

    def _check(self, problem: DesignProblem) -> None:
        if any(goal.is_span for goal in problem.goals) and not problem.scatter:
            raise InputError("a span is over uncertain inputs; name at least one with -u")
        if self.reliability and not problem.is_random.any():
            raise InputError(
                "--reliability needs an input with a distribution, as in -u 'F=normal(5000, 10%)'; "
                "ranges count at their worst case"
            )
        for name in (name for pair in problem.correlations for name in pair[:2]):
            if not problem.scatter[name].is_distribution:
                raise InputError(f"{name} counts at its worst case, so it has no correlation")
        if not problem.space.is_free.any():
            raise InputError(
                "no input is left to choose; for one that is chosen and also scatters, write "
                "-u t=+-0.1 or -u 't=normal(*, 0.05)'"
            )
        for name, own in problem.scatter.items():
            try:
                own.about(np.array(problem.inputs.variables[name].ends))
            except InputError as error:
                raise InputError(
                    f"{name} cannot scatter so at the ends of its range: {error}"
                ) from None


def names_in(names: Names | None) -> list[str]:
    return [names] if isinstance(names, str) else [] if names is None else list(map(str, names))


def as_choices(inputs: Inputs, runs: Runs, stated: Sequence[str] = ()) -> Inputs:
    """A table's inputs, of which those that count something take only whole numbers.

    Such a column holds most of the whole numbers in its range, each twice on average.
    """
    counts, named = {}, set()
    for typed in stated:
        with suppress(InputError):
            named.add(find_column(inputs, typed))
    for name, column in zip(inputs, runs.X.T, strict=True):
        distinct = np.unique(column)
        if name in inputs.labels or name in named or len(distinct) < 2 or (distinct % 1).any():
            continue
        if np.ptp(distinct) + 1 < 1.5 * len(distinct) <= 0.75 * len(column):
            counts[name] = Whole(distinct[0], distinct[-1])
    if counts:
        name, own = next(iter(counts.items()))
        example = f"--bounds {name}={own.low:g}:{own.high:g}"
        log.info("Kept to whole numbers: %s. %s would allow any.", listed(counts), example)
    return inputs.having(counts)


def bounds_in(inputs: Inputs, typed: Mapping[str, Variable]) -> dict[str, Variable]:
    bounds = by_exact_name(inputs, typed)
    for name in (name for name, own in bounds.items() if own.is_relative):
        raise InputError(f"{name}: a tolerance belongs with -u, and not with --bounds")
    return bounds


def _share(reliability: float | str | None) -> float | None:
    if reliability is None:
        return None
    text = str(reliability).strip()
    if 0.5 <= (share := share_in(text)) <= MOST_RELIABLE:
        return share
    raise InputError(
        f"the reliability must be at least 0.5 and below 1, such as 0.999 or 99.9%, not {text}"
    )
