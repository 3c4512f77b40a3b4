"""The runs that a plan needs of the user's own simulators."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from surrobench.designs import points_of
from surrobench.errors import InputError
from surrobench.execution.tasks import Choice
from surrobench.runner.engine import Engine
from surrobench.runner.plan import Plan
from surrobench.seeds import key_of
from surrobench.studies.problem import Problem

if TYPE_CHECKING:  # A study of built-in functions starts sooner without them.
    from surrobench.runner.supply import Supply
    from surrobench.simulators.declared import Declared

log = logging.getLogger("surrobench")


class Supplies:
    def __init__(self, plan: Plan, supplies: "dict[Declared, Supply]") -> None:
        self.all = supplies
        for entry in plan.entries:
            if supply := self.of(entry.problem):
                for replica in range(plan.config.replicas):
                    for sample in filter(None, plan.samples(entry, replica)):
                        if sample not in supply.designs:
                            supply.designs[sample] = points_of(entry.problem.inputs, *sample)

    def of(self, problem: Problem) -> "Supply | None":
        declared = problem.simulator and problem.simulator.declared
        return self.all[declared] if declared else None

    def make(self, engine: Engine) -> None:
        for supply in self.all.values():
            supply.make_designs(engine)

    def settled(self, plan: Plan, is_forecast: bool = False) -> Plan:
        """Without curves, and under keys that follow the runs."""
        problems = []
        for problem in plan.problems:
            supply = self.of(problem)
            if supply is None or problem.simulator is None:
                problems.append(problem)
            elif supply.is_curve(problem.simulator.output):
                log.info("Left out: %s, since it is a curve. `simulate` prints it.", problem.label)
            else:
                will_change = is_forecast and bool(supply.kept.to_retry)
                key = key_of(problem.key, supply.kept.key, will_change)
                problems.append(replace(problem, key=key))
        if not problems:
            raise InputError("no output is left to study")
        if not self.all:
            return plan
        failed = []
        for supply in () if is_forecast else self.all.values():
            own = (p for p in problems if self.of(p) is supply)
            failed += supply.failures({p.simulator.output: p.label for p in own if p.simulator})
        return replace(plan.on(problems), failed_runs=failed)


@contextmanager
def open_supplies(
    plan: Plan, out: Path | None, choice: Choice, is_trial: bool = False
) -> Iterator[Supplies]:
    if not plan.declared:
        yield Supplies(plan, {})
        return
    from surrobench.runner.supply import Supply, open_runs

    with open_runs(plan.declared, plan.config, plan.origin, choice, is_trial, out) as opened:
        yield Supplies(plan, {declared: Supply(kept, {}) for declared, kept in opened.items()})
