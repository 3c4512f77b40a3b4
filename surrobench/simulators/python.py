"""A Python function of the user's, which takes many points at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.execution.user_code import UserCode
from surrobench.execution.worker import reason_for
from surrobench.inputs import Inputs
from surrobench.simulators.solver import Batch, Ending, Solver
from surrobench.store.ledger import Run


@dataclass(frozen=True, eq=False, kw_only=True)
class PythonFunction(Solver):
    reference: str
    code: UserCode

    is_program: ClassVar = False

    @property
    def call(self) -> Any:
        return ["python", self.reference]

    def prepare(self) -> None:
        self.code.load()

    def start(self, batch: Batch, folder: Path) -> Ending:
        points: Any = batch.points
        if any(isinstance(value, str) for value in points[0]):
            import pandas as pd

            points = pd.DataFrame(points, columns=self.inputs)
        else:
            points = np.array(points, dtype=float)
        try:
            columns = self._columns(points)
        except (Exception, SystemExit) as error:
            is_misfit = isinstance(error, TypeError) and "argument" in str(error)
            hint = f"; {self.code.attribute} is called with one (n, d) array, a row a point"
            return Ending(reason_for(error) + hint * is_misfit, 0.0)
        return Ending("", 0.0, returned={name: own.tolist() for name, own in columns.items()})

    def collect(self, batch: Batch, folder: Path, ending: Ending | None) -> dict[int, Run]:
        if ending is None or ending.reason:
            return {}
        each, columns = ending.seconds / len(batch.points), ending.returned.items()
        return {
            row: Run(point, "ok", "", each, {name: own[row] for name, own in columns}, batch.name)
            for row, point in enumerate(batch.points)
        }

    def evaluate(self, inputs: Inputs, output: str, X: Array) -> Array:
        columns: Any = self._columns(inputs.frame(X) if inputs.labels else X.copy())
        found = self.values(Run((), "ok", results=columns))[self.outputs.index(output)]
        if isinstance(found, str):
            raise InputError(f"{output}: {found}")
        return np.asarray(found)

    def _columns(self, points: Any) -> dict[str, Array]:
        function = self.code.load()
        with self.code.at_home():
            returned = function(points)
        return columns_in(returned, points, self.outputs, self.code.attribute)


def columns_in(returned: Any, points: Any, outputs: Sequence[str], who: str) -> dict[str, Array]:
    """Each has a row a point. Those of an array are named by their numbers."""

    def refuse(part: Any, what: str) -> Array:
        values = np.asarray(part)
        raise InputError(
            f"{who} was given an array of shape {points.shape} and should return real numbers, a "
            f"row for each point, but {what} is {values.dtype} of shape {values.shape}"
        )

    if isinstance(returned, Mapping) or hasattr(returned, "columns"):
        named = {str(name): _by_point(own, len(points)) for name, own in returned.items()}
        return {
            name: own if own is not None else refuse(returned[name], name)
            for name, own in named.items()
            if own is not None or name in outputs
        }
    if isinstance(returned, tuple) and len(returned) == len(outputs) > 1:
        returned = np.column_stack(returned)  # as from `return mass, stress`
    table = _by_point(returned, len(points))
    if table is None:
        table = refuse(returned, "its result")
    columns = [table] if table.ndim == 1 or len(outputs) == 1 else table.T
    return {f"#{number}": own for number, own in enumerate(columns, 1)}


def _by_point(returned: Any, count: int) -> Array | None:
    """(count,) numbers, or (count, m) for curves. None stands for NaN."""
    try:
        values = np.atleast_1d(returned)
        if values.dtype.kind not in "biufO" or len(values) != count or values.ndim > 2:
            return None
        return (values[:, 0] if values.shape[1:] == (1,) else values).astype(float)
    except (TypeError, ValueError):
        return None
