"""One simulator's kept runs, as the samples of a study."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from surrobench.arrays import Array
from surrobench.config import Origin
from surrobench.config.schema import Config
from surrobench.errors import InputError
from surrobench.execution.tasks import Choice
from surrobench.inputs import Inputs
from surrobench.limits import FEWEST_ROWS
from surrobench.runner.batches import AllFail
from surrobench.runner.engine import Engine
from surrobench.runner.failures import failures_for_page
from surrobench.runner.format1 import carry_over
from surrobench.runner.kept import KeptRuns, open_kept
from surrobench.runs import Runs
from surrobench.simulators import Simulator
from surrobench.simulators.declared import Declared
from surrobench.simulators.lookup import Lookup, look_up_all
from surrobench.store.ledger import Point, point_key
from surrobench.studies.samples import Sample

log = logging.getLogger("surrobench")

CHEAP_SECONDS = 0.001  # A Python function that takes less a point is quicker called than looked up.


@contextmanager
def open_runs(
    simulators: Sequence[Declared],
    config: Config,
    origin: Origin,
    choice: Choice,
    is_trial: bool,
    out: Path | None = None,
) -> Iterator[dict[Declared, KeptRuns]]:
    """With the runs that were given in tables, or stored by release 0.1.0."""
    default = Path("results", Path(origin.name).stem)
    names = [spec.label or spec.name for spec in config.functions]
    with open_kept(simulators, names, choice, is_trial) as opened:
        for declared, kept in opened.items():
            carry_over(kept, config, [out or default, default, origin.folder / default], choice)
            for path in declared.spec.runs:
                from surrobench.runner.given import take_over

                take_over(kept, path)
        yield opened


@dataclass
class Supply:
    kept: KeptRuns
    designs: dict[Sample, Array]
    trouble: str = ""  # why some runs were not made

    @property
    def points(self) -> list[Point]:
        return [point for X in self.designs.values() for point in self.kept.points(X)]

    def make(self, points: list[Point], engine: Engine, announce: bool = True) -> None:
        try:
            if not self.trouble:
                self.kept.make(points, engine, announce)
        except AllFail as error:
            self.trouble = str(error)
            log.warning("%s", error)

    def make_designs(self, engine: Engine) -> None:
        self.make(points := self.points, engine)
        distinct = {point_key(point): point for point in points}.values()
        self.kept.tell_failures(self.kept.at(distinct))

    def drawn(self, sample: Sample, output: str) -> Array:
        """As `draw` gives it, with NaN for the runs that failed."""
        X, kept = self.designs[sample], self.kept
        runs = kept.at(kept.points(X))
        y = kept.outputs(runs)[output]
        is_broken_off = any(run.status == "not run" for run in runs)
        if is_broken_off or np.isfinite(y).sum() < min(len(y), FEWEST_ROWS):
            reasons = (kept.solver.verdict(run)[1] for run in runs)
            raise InputError(self.trouble or f"too few runs succeeded: {max(reasons)}")
        return np.column_stack([X, y])

    def failures(self, labels: dict[str, str]) -> list[dict[str, Any]]:
        """For the page. `labels` are those of the problems, by their outputs."""
        if not (self.designs and labels):
            return []
        kept, inputs = self.kept, self.kept.declared.inputs
        X = np.unique(np.vstack([*self.designs.values()]), axis=0)
        runs = kept.at(kept.points(X))
        if self.trouble or len({*map(kept.is_ok, runs)}) < 2:  # If all failed, the cells say so.
            return []
        outputs = {labels[x]: y for x, y in kept.outputs(runs).items() if x in labels}
        return failures_for_page(Runs.of(Inputs.of_columns(X, inputs, inputs.labels), X, outputs))

    def is_curve(self, output: str) -> bool:
        return self.kept.outputs(list(self.kept.by_point.values()))[output].ndim > 1

    @property
    def keeps_picked_points(self) -> bool:
        seconds = [run.seconds for run in self.kept.by_point.values()]
        return self.kept.solver.is_program or bool(np.median(seconds or [0]) > CHEAP_SECONDS)

    def as_kept(self, simulator: Simulator) -> Simulator:
        """It gives only the kept runs: of its own output, and of those that limit its goal."""
        simulator = replace(simulator, solve=self._lookup(simulator.output))
        if not (simulator.sense and simulator.has_named_outputs):
            return simulator
        names = dict.fromkeys([simulator.output, *(limit.output for limit in simulator.limits)])
        lookups = {name: self._lookup(name) for name in names}
        return replace(simulator, several=(tuple(names), partial(look_up_all, lookups)))

    def _lookup(self, output: str) -> Lookup:
        kept = self.kept
        runs = [run for key, run in kept.by_point.items() if key not in kept.to_retry]
        values = zip(runs, kept.outputs(runs)[output].tolist(), strict=True)
        known = {point_key(run.point): value for run, value in values}
        return Lookup(kept.solver, kept.declared.inputs, known)
