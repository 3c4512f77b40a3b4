"""The work that a store still lacks for a plan, and the doing of it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from surrobench.designs import ADAPTIVE
from surrobench.errors import InputError
from surrobench.execution.tasks import Fetch, Shared, Task
from surrobench.models.protocols import PicksPoints
from surrobench.runner.engine import Engine
from surrobench.runner.plan import Entry, Plan
from surrobench.runner.supplies import Supplies
from surrobench.seeds import key_of
from surrobench.store.database import REDRAWABLE, Store
from surrobench.studies import LOOPS, studies_of, study, with_truth
from surrobench.studies.problem import Problem
from surrobench.studies.samples import SLOW_DESIGNS, Sample, draw

if TYPE_CHECKING:
    from surrobench.simulators.declared import Declared
    from surrobench.store.ledger import Point

CONFIG, CACHE = Shared("config"), Shared("cache")

Argument = Sample | Shared | None  # Shared, for a sample that is in the store


class Work:
    def __init__(self, plan: Plan, store: Store, supplies: Supplies) -> None:
        self.supplies = supplies
        self.plan, self.config, self.store = plan, plan.config, store
        by_cost = sorted(plan.entries, key=lambda e: -e.row.n * e.problem.dim * e.recipe.effort)
        self.cells = {entry.row.record_key: entry for entry in by_cost}
        self.truths = {
            key: (entry, name, self.config.replicas if per_replica else 1)
            for entry in by_cost
            for name, (key, per_replica) in entry.row.truth_keys.items()
        }
        self.finished = {key: store.finished_replicas(key) for key in self.cells | self.truths}
        self.stored: dict[str, tuple[Problem, Sample]] = {}  # those that tasks have asked for
        self.lost_samples: dict[str, tuple[str, str]] = {}
        self.shared: dict[str, Any] = {}
        self.wanted: dict[tuple[str, int], list[Point]] = {}  # by cells that wait for runs
        self.round = 0

    def missing_cells(self, key: str) -> int:
        replicas = self.config.replicas
        return replicas - sum(replica < replicas for replica in self.finished[key])

    @cached_property
    def count(self) -> int:
        return sum(map(self.missing_cells, self.cells)) + len(list(self._missing_truths()))

    @cached_property
    def samples(self) -> dict[str, tuple[Problem, Sample]]:
        """Those that are to be drawn and stored before the cells start."""
        for key, entry in self.cells.items():
            for replica in set(range(self.config.replicas)) - self.finished[key]:
                if not isinstance(self._samples(entry, replica)[0], Shared):
                    break  # Only the test set is stored, and all replicas share it.
        for _ in self._truth_tasks():
            pass
        return {key: both for key, both in self.stored.items() if not self.store.has_sample(key)}

    def most_calls(self, declared: "Declared") -> int:
        """An upper bound on the points at which this run evaluates the user's function."""
        supply = self.supplies.all[declared]
        calls = len(supply.kept.missing(supply.points))
        for key, (row, own, recipe) in self.cells.items():
            if self.supplies.of(own) is not supply:
                continue
            if row.sampling == ADAPTIVE:
                calls += self.missing_cells(key) * row.n
            elif isinstance(model := recipe.build(0), PicksPoints):
                calls += self.missing_cells(key) * model.most_evaluations(row.n, own.dim)
        for _, entry, name, _ in self._missing_truths():
            if self.supplies.of(entry.problem) is not supply:
                continue
            if name in LOOPS:
                calls += getattr(self.config.studies, LOOPS[name]).runs_for(entry.problem.dim)
            else:
                calls += with_truth(name).truth_calls(self.config, entry.problem)
        return calls

    def do(self, engine: Engine) -> None:
        for name in studies_of(self.config):
            study(name)  # loaded once, for all workers that are forked
        shared = self.shared
        shared |= {CONFIG.key: self.config, CACHE.key: engine.cache}
        shared |= {f"problem {problem.label}": problem for problem in self.plan.problems}
        shared |= {f"model {recipe.label}": recipe for recipe in self.plan.recipes}

        def fetch(key: str) -> Any:
            return shared[key] if key in shared else self.store.sample(key)

        for outcome in engine.outcomes("Samples", self._sample_tasks(), len(self.samples), fetch):
            if outcome and outcome.status == "ok":
                self.store.put_sample(outcome.name, outcome.value)
            elif outcome:
                self.lost_samples[outcome.name] = outcome.status, outcome.value
        self._compute(engine, self._runnable_tasks(), self.count, fetch)
        while self.wanted:
            self._compute(engine, self._resumed_tasks(engine), len(self.wanted), fetch)

    def _compute(self, engine: Engine, tasks: Iterator[Task], count: int, fetch: Fetch) -> None:
        from surrobench.runner.cell import WANTED

        for outcome in engine.outcomes("Cells", tasks, count, fetch):
            if outcome and outcome.status == "ok" and WANTED in outcome.value:
                self.wanted[outcome.name] = outcome.value[WANTED]["points"]
            elif outcome:
                self.store.put_record(outcome.name, outcome.status, outcome.value)
            self.store.commit_if_due()
        self.store.commit()

    def _resumed_tasks(self, engine: Engine) -> Iterator[Task]:
        """Makes the runs that models have picked. Those then start again, and get further."""
        wanted, self.wanted, tasks = self.wanted, {}, []
        self.round += 1
        entries = self.cells | {key: entry for key, (entry, _, _) in self.truths.items()}
        by_supply = {name: self.supplies.of(entries[name[0]].problem) for name in wanted}
        for supply in self.supplies.all.values():
            names = [name for name in wanted if by_supply[name] is supply]
            supply.make([point for name in names for point in wanted[name]], engine)
            for key, replica in names:
                if supply.trouble:
                    self.store.put_record((key, replica), "failed", supply.trouble)
                else:
                    task = self._cell_task if key in self.cells else self._loop_task
                    tasks.append(task(key, replica))
        return iter(tasks)

    def _missing_truths(self) -> Iterator[tuple[str, Entry, str, int]]:
        for key, (entry, name, replicas) in self.truths.items():
            for replica in range(replicas):
                if replica not in self.finished[key]:
                    yield key, entry, name, replica

    def _samples(self, entry: Entry, replica: int) -> tuple[Argument, Argument]:
        training, test = self.plan.samples(entry, replica)
        return self._training(entry.problem, training), test and self._stored(entry.problem, test)

    def _training(self, problem: Problem, sample: Sample | None) -> Argument:
        if sample and (self.supplies.of(problem) or sample.design in SLOW_DESIGNS):
            return self._stored(problem, sample)
        return sample

    def _stored(self, problem: Problem, sample: Sample) -> Shared:
        key, supply = REDRAWABLE + key_of(problem.key, sample), self.supplies.of(problem)
        if not (supply and problem.simulator):
            self.stored[key] = problem, sample
        elif key not in self.shared and key not in self.lost_samples:
            try:
                self.shared[key] = supply.drawn(sample, problem.simulator.output)
            except InputError as error:
                self.lost_samples[key] = "failed", str(error)
        return Shared(key)

    def _problem(self, entry: Entry, is_loop: bool = False) -> Shared:
        """For a model that picks its own points, with a simulator that gives only kept runs."""
        problem, supply = entry.problem, self.supplies.of(entry.problem)
        is_loop = is_loop or entry.row.sampling == ADAPTIVE
        if not (
            (is_loop or entry.row.picks_points)
            and (supply and problem.simulator)
            and (is_loop or self.round or supply.keeps_picked_points)
        ):
            return Shared(f"problem {problem.label}")
        if (key := f"round {self.round} of {problem.label}") not in self.shared:
            self.shared[key] = replace(problem, simulator=supply.as_kept(problem.simulator))
        return Shared(key)

    def _sample_tasks(self) -> Iterator[Task]:
        for key, (problem, sample) in sorted(self.samples.items(), key=lambda item: -item[1][1].n):
            yield Task(key, draw, (problem.simulator, sample))

    def _runnable_tasks(self) -> Iterator[Task]:
        """A task whose sample could not be drawn fails for the same reason."""
        for tasks in (self._truth_tasks(), self._cell_tasks()):
            for task in tasks:
                if lost := sorted(task.shared_keys() & self.lost_samples.keys()):
                    self.store.put_record(task.name, *self.lost_samples[lost[0]])
                else:
                    yield task

    def _truth_tasks(self) -> Iterator[Task]:
        from surrobench.runner.cell import run_truth

        for key, entry, name, replica in self._missing_truths():
            if name in LOOPS:
                yield self._loop_task(key, replica)
                continue
            problem, is_per_design = entry.problem, entry.row.truth_keys[name][1]
            design = problem.samples(self.config, entry.place(replica))[0]
            training = self._training(problem, design) if is_per_design else None
            arguments = (CONFIG, Shared(f"problem {problem.label}"), name, training)
            timeout = self.config.timeout if self.supplies.of(problem) else None  # Ours end.
            yield Task((key, replica), run_truth, arguments, timeout)

    def _loop_task(self, key: str, replica: int) -> Task:
        from surrobench.runner.cell import run_loop, warm_up_cell

        entry, name, _ = self.truths[key]
        shared = (CONFIG, Shared(f"model {entry.row.model}"), CACHE, self._problem(entry, True))
        arguments = (*shared, LOOPS[name], replica)
        return Task((key, replica), run_loop, arguments, self.config.timeout, warm_up_cell)

    def _cell_tasks(self) -> Iterator[Task]:
        """Replica by replica, so that a partial result is balanced; within one, longest first."""
        for replica in range(self.config.replicas):
            for key in self.cells:
                if replica not in self.finished[key]:
                    yield self._cell_task(key, replica)

    def _cell_task(self, key: str, replica: int) -> Task:
        from surrobench.runner.cell import run_cell, warm_up_cell

        entry = self.cells[key]
        shared = (CONFIG, Shared(f"model {entry.row.model}"), CACHE, self._problem(entry))
        arguments = (*shared, entry.place(replica), *self._samples(entry, replica))
        return Task((key, replica), run_cell, arguments, self.config.timeout, warm_up_cell)
