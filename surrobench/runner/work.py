"""The work that a store still lacks for a plan, and the doing of it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from surrobench.execution.tasks import Pool, Progress, Shared, Task
from surrobench.runner.plan import Entry, Plan, box_follows_design
from surrobench.runner.samples import Sample, draw, testing_sample, training_sample
from surrobench.store.database import Store
from surrobench.studies import studies_of, study
from surrobench.studies.problem import FunctionProblem

CONFIG = Shared("config")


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
        self.lost_samples: dict[str, tuple[str, str]] = {}

    def missing_cells(self, key: str) -> int:
        replicas = self.config.replicas
        return replicas - sum(replica < replicas for replica in self.finished[key])

    @cached_property
    def count(self) -> int:
        return sum(map(self.missing_cells, self.cells)) + len(list(self._missing_truths()))

    @cached_property
    def samples(self) -> dict[str, tuple[FunctionProblem, Sample]]:
        """Those that are to be drawn and stored before the cells start."""
        needed: dict[tuple[FunctionProblem, Sample], None] = {}
        for key, entry in self.cells.items():
            if isinstance(entry.problem, FunctionProblem) and self.missing_cells(key):
                needed[entry.problem, testing_sample(self.config)] = None
                first = self._training(entry, 0)
                if first and first.is_worth_storing(entry.problem):
                    for replica in set(range(self.config.replicas)) - self.finished[key]:
                        needed[entry.problem, self._training(entry, replica) or first] = None
        for _, (entry, _, _), replica in self._missing_truths():
            sample = self._training(entry, replica) if box_follows_design(self.config) else None
            assert isinstance(entry.problem, FunctionProblem)
            if sample and sample.is_worth_storing(entry.problem):
                needed[entry.problem, sample] = None
        keyed = {sample.key(problem): (problem, sample) for problem, sample in needed}
        return {key: both for key, both in keyed.items() if not self.store.has_sample(key)}

    def most_calls(self, problem: FunctionProblem) -> int:
        """An upper bound on the points at which this run evaluates the user's function."""
        calls = sum(sample.n for own, sample in self.samples.values() if own.key == problem.key)
        for key, (row, own, recipe) in self.cells.items():
            if own.key == problem.key and recipe.picks_points:
                calls += self.missing_cells(key) * recipe.build(0).most_evaluations(row.n, own.dim)
        for _, (entry, name, _), _ in self._missing_truths():
            if entry.problem.key == problem.key:
                calls += study(name).truth_calls(self.config, problem)
        return calls

    def do(self, pool: Pool, progress: Progress) -> None:
        for name in studies_of(self.config):
            study(name)  # loaded once, for all workers that are forked
        shared: dict[str, Any] = {CONFIG.key: self.config}
        shared |= {f"problem {problem.label}": problem for problem in self.plan.problems}
        shared |= {f"model {recipe.label}": recipe for recipe in self.plan.recipes}

        def fetch(key: str) -> Any:
            return shared[key] if key in shared else self.store.sample(key)

        ended = 0
        for outcome in pool.run(self._sample_tasks(), fetch):
            if outcome and outcome.status == "ok":
                self.store.put_sample(outcome.name, outcome.value)
            elif outcome:
                self.lost_samples[outcome.name] = outcome.status, outcome.value
            ended += bool(outcome)
            progress("Samples", ended, len(self.samples))
        ended = 0
        for outcome in pool.run(self._runnable_tasks(), fetch):
            if outcome:
                self.store.put_record(*outcome)
                ended += 1
            self.store.commit_if_due()
            progress("Cells", ended, self.count)
        self.store.commit()

    def _missing_truths(self) -> Iterator[tuple[str, tuple[Entry, str, int], int]]:
        for key, truth in self.truths.items():
            for replica in range(truth[2]):
                if replica not in self.finished[key]:
                    yield key, truth, replica

    def _training(self, entry: Entry, replica: int) -> Sample | None:
        row = entry.row
        if row.picks_points and not box_follows_design(self.config):
            return None
        return training_sample(self.config, entry.problem.dim, row.sampling, row.n, replica)

    def _training_argument(self, entry: Entry, replica: int) -> Sample | Shared | None:
        assert isinstance(entry.problem, FunctionProblem)
        sample = self._training(entry, replica)
        if sample and sample.is_worth_storing(entry.problem):
            return Shared(sample.key(entry.problem))
        return sample

    def _timeout(self, problem: Any) -> float | None:
        """Only the user's own function can hang while it is sampled."""
        return self.config.timeout if problem.costly else None

    def _sample_tasks(self) -> Iterator[Task]:
        for key, (problem, sample) in sorted(self.samples.items(), key=lambda item: -item[1][1].n):
            arguments = (Shared(f"problem {problem.label}"), sample)
            yield Task(key, draw, arguments, self._timeout(problem))

    def _runnable_tasks(self) -> Iterator[Task]:
        """A task whose sample could not be drawn fails for the same reason."""
        for task in self._tasks():
            lost = sorted(task.shared_keys() & self.lost_samples.keys())
            if lost:
                self.store.put_record(task.name, *self.lost_samples[lost[0]])
            else:
                yield task

    def _tasks(self) -> Iterator[Task]:
        """Replica by replica, so that a partial result is balanced; within one, longest first."""
        from surrobench.runner.cell import Place, run_cell, run_truth, warm_up

        for key, (entry, name, _), replica in self._missing_truths():
            per_design = entry.row.truth_keys[name][1]
            training = self._training_argument(entry, replica) if per_design else None
            arguments = (CONFIG, Shared(f"problem {entry.row.problem}"), name, training)
            yield Task((key, replica), run_truth, arguments, self._timeout(entry.problem))
        tests = {
            problem.label: Shared(testing_sample(self.config).key(problem))
            for problem in self.plan.problems
            if isinstance(problem, FunctionProblem)
        }
        for replica in range(self.config.replicas):
            for key, entry in self.cells.items():
                if replica not in self.finished[key]:
                    row, test = entry.row, tests.get(entry.row.problem)
                    shared = (
                        CONFIG,
                        Shared(f"problem {row.problem}"),
                        Shared(f"model {row.model}"),
                    )
                    place = Place(row.sampling, row.n, row.noise, replica)
                    samples = (test and self._training_argument(entry, replica), test)
                    yield Task(
                        (key, replica),
                        run_cell,
                        (*shared, place, *samples),
                        self.config.timeout,
                        warm_up,
                    )
