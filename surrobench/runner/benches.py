"""A simulator as a loop sees it: the runs that it has, and a way to make more."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from surrobench.arrays import Array
from surrobench.execution.worker import reason_for
from surrobench.inputs import Inputs
from surrobench.runner.engine import Engine
from surrobench.runner.kept import KeptRuns
from surrobench.runs import Runs
from surrobench.seeds import key_of
from surrobench.simulators.python import columns_in
from surrobench.store.ledger import point_key
from surrobench.wording import counted

log = logging.getLogger("surrobench")

Key = tuple[float | str, ...]


class Bench(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def inputs(self) -> Inputs: ...

    @property
    def outputs(self) -> Sequence[str]:
        """Empty for a function that has not yet answered."""

    @property
    def points(self) -> Array:
        """Of the runs that it has, the oldest first."""

    def run(self, X: Array) -> Runs:
        """Makes the runs that it does not have. Outputs are NaN where a run failed."""

    def notebook(self, question: str) -> Path | None:
        """Where the batches of the question with this key are noted, if runs outlast a command."""

    def report_failures(self) -> None: ...


def keys_of(X: Array) -> list[Key]:
    """Equal for points that are the same run."""
    return [*map(point_key, X.tolist())]


@dataclass(frozen=True)
class KeptBench:
    """A config's program or Python function, whose runs are in the ledger."""

    kept: KeptRuns
    engine: Engine

    @property
    def name(self) -> str:
        return self.kept.solver.name

    @property
    def inputs(self) -> Inputs:
        return self.kept.declared.inputs

    @property
    def outputs(self) -> Sequence[str]:
        return self.kept.solver.outputs

    @property
    def points(self) -> Array:
        """Without the runs at a level that is no longer declared."""
        X = np.empty((len(self.kept.by_point), len(self.inputs)))
        for at, name in enumerate(self.kept.solver.inputs):
            values: list[Any] = [run.point[at] for run in self.kept.by_point.values()]
            codes = {label: code for code, label in enumerate(self.inputs.labels.get(name, ()))}
            coded = (codes.get(x, np.nan) if codes or isinstance(x, str) else x for x in values)
            X[:, self.inputs.index(name)] = list(coded)
        return X[np.isfinite(X).all(axis=1)]

    def run(self, X: Array) -> Runs:
        self.kept.make(points := self.kept.points(X), self.engine, announce=False)
        return Runs.of(self.inputs, X, self.kept.outputs(self.kept.at(points)))

    def notebook(self, question: str) -> Path | None:
        key = key_of(self.kept.watch.version.token, question)
        return self.kept.ledger.folder / f".batches-{key}.json"

    def report_failures(self) -> None:
        self.kept.tell_failures([*self.kept.by_point.values()])


@dataclass
class CalledBench:
    """A function that is called in this process. Its runs last as long as this object."""

    name: str
    inputs: Inputs
    function: Callable[[Array], Any]
    expected: Sequence[str]  # the names of its outputs, if it returns a bare array
    outputs: Sequence[str] = ()
    made: dict[Key, tuple[Array, dict[str, Array]]] = field(default_factory=dict)
    errors: list[Exception] = field(default_factory=list)

    @property
    def points(self) -> Array:
        return np.array([point for point, _ in self.made.values()]).reshape(-1, len(self.inputs))

    def run(self, X: Array) -> Runs:
        keys, outputs = keys_of(X), {}
        if new := {key: row for row, key in enumerate(keys) if key not in self.made}:
            self._call(X[[*new.values()]])
        for name in self.outputs:
            values = (self.made[key][1].get(name, np.nan) for key in keys)
            outputs[name] = np.array(np.broadcast_arrays(*values))
        return Runs.of(self.inputs, X, outputs)

    def learn_outputs(self, X: Array) -> None:
        """From the first of these points that it answers. If it answers none, it has a bug."""
        for point in X:
            if not self.outputs:
                self.run(point[None])
        if self.errors and not self.outputs:
            raise self.errors[0]

    def notebook(self, question: str) -> Path | None:
        return None

    def report_failures(self) -> None:
        if self.errors:
            calls, reason = counted(len(self.errors), "run"), reason_for(self.errors[0])
            log.warning("%s: %s failed with an error, the first: %s", self.name, calls, reason)

    def _call(self, X: Array) -> None:
        """An error fails one run, so the points of a call that raised it are tried one by one."""
        columns: dict[str, Array] = {}
        try:
            with np.errstate(all="ignore"):
                returned = self.function(X.copy())
        except Exception as error:
            if len(X) > 1:
                for point in X:
                    self._call(point[None])
                return
            self.errors.append(error)
        else:
            columns = columns_in(returned, X, self.expected, self.name)
            if all(name.startswith("#") for name in columns) and len(columns) == len(self.expected):
                columns = dict(zip(self.expected, columns.values(), strict=True))
            self.outputs = self.outputs or tuple(columns)
        for row, key in enumerate(keys_of(X)):
            self.made[key] = X[row], {name: own[row] for name, own in columns.items()}
