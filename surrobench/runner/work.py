"""The work that a store still lacks for a plan, and the doing of it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from surrobench.execution.tasks import Shared, Task
from surrobench.models.protocols import PicksPoints
from surrobench.runner.engine import Engine
from surrobench.runner.plan import Entry, Plan, box_follows_design
from surrobench.seeds import key_of
from surrobench.store.database import Store
from surrobench.studies import studies_of, study, with_truth
from surrobench.studies.problem import Problem
from surrobench.studies.samples import SLOW_DESIGNS, Sample, draw

CONFIG, CACHE = Shared("config"), Shared("cache")

Argument = Sample | Shared | None  # Shared, for a sample that is in the store


class Work:
    def __init__(self, plan: Plan, store: Store) -> None:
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

    def most_calls(self, problem: Problem) -> int:
        """An upper bound on the points at which this run evaluates the user's function."""
        calls = sum(sample.n for own, sample in self.samples.values() if own.key == problem.key)
        for key, (row, own, recipe) in self.cells.items():
            if own.key == problem.key and isinstance(model := recipe.build(0), PicksPoints):
                calls += self.missing_cells(key) * model.most_evaluations(row.n, own.dim)
        for _, entry, name, _ in self._missing_truths():
            if entry.problem.key == problem.key:
                calls += with_truth(name).truth_calls(self.config, problem)
        return calls

    def do(self, engine: Engine) -> None:
        for name in studies_of(self.config):
            study(name)  # loaded once, for all workers that are forked
        shared: dict[str, Any] = {CONFIG.key: self.config, CACHE.key: engine.cache}
        shared |= {f"problem {problem.label}": problem for problem in self.plan.problems}
        shared |= {f"model {recipe.label}": recipe for recipe in self.plan.recipes}

        def fetch(key: str) -> Any:
            return shared[key] if key in shared else self.store.sample(key)

        for outcome in engine.outcomes("Samples", self._sample_tasks(), len(self.samples), fetch):
            if outcome and outcome.status == "ok":
                self.store.put_sample(outcome.name, outcome.value)
            elif outcome:
                self.lost_samples[outcome.name] = outcome.status, outcome.value
        for outcome in engine.outcomes("Cells", self._runnable_tasks(), self.count, fetch):
            if outcome:
                self.store.put_record(*outcome)
            self.store.commit_if_due()
        self.store.commit()

    def _missing_truths(self) -> Iterator[tuple[str, Entry, str, int]]:
        for key, (entry, name, replicas) in self.truths.items():
            for replica in range(replicas):
                if replica not in self.finished[key]:
                    yield key, entry, name, replica

    def _samples(self, entry: Entry, replica: int) -> tuple[Argument, Argument]:
        training, test = entry.problem.samples(self.config, entry.place(replica))
        if entry.row.picks_points and not box_follows_design(self.config):
            training = None
        return self._training(entry.problem, training), test and self._stored(entry.problem, test)

    def _training(self, problem: Problem, sample: Sample | None) -> Argument:
        if sample and (_is_costly(problem) or sample.design in SLOW_DESIGNS):
            return self._stored(problem, sample)
        return sample

    def _stored(self, problem: Problem, sample: Sample) -> Shared:
        key = key_of(problem.key, sample)  # without our version: paid values outlive an upgrade
        self.stored[key] = problem, sample
        return Shared(key)

    def _timeout(self, problem: Problem) -> float | None:
        """Only the user's own function can hang while it is sampled."""
        return self.config.timeout if _is_costly(problem) else None

    def _sample_tasks(self) -> Iterator[Task]:
        for key, (problem, sample) in sorted(self.samples.items(), key=lambda item: -item[1][1].n):
            yield Task(key, draw, (problem.simulator, sample), self._timeout(problem))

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
            problem, is_per_design = entry.problem, entry.row.truth_keys[name][1]
            design = problem.samples(self.config, entry.place(replica))[0]
            training = self._training(problem, design) if is_per_design else None
            arguments = (CONFIG, Shared(f"problem {problem.label}"), name, training)
            yield Task((key, replica), run_truth, arguments, self._timeout(problem))

    def _cell_tasks(self) -> Iterator[Task]:
        """Replica by replica, so that a partial result is balanced; within one, longest first."""
        from surrobench.runner.cell import run_cell, warm_up_cell

        for replica in range(self.config.replicas):
            for key, entry in self.cells.items():
                if replica not in self.finished[key]:
                    model, problem = f"model {entry.row.model}", f"problem {entry.row.problem}"
                    shared = (CONFIG, Shared(model), CACHE, Shared(problem))
                    arguments = (*shared, entry.place(replica), *self._samples(entry, replica))
                    yield Task(
                        (key, replica), run_cell, arguments, self.config.timeout, warm_up_cell
                    )


def _is_costly(problem: Problem) -> bool:
    return bool(problem.simulator and problem.simulator.is_costly)
