"""The keywords that the functions on tables share, and the plan that they stand for."""

import os
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Union

from surrobench.config import Origin, validate
from surrobench.config.schema import Config
from surrobench.errors import InputError, unknown
from surrobench.execution.tasks import Progress, Resources

if TYPE_CHECKING:
    import pandas as pd

    from surrobench.runner.plan import Plan

FilePath = str | os.PathLike[str]
Table = Union[FilePath, "pd.DataFrame"]  # noqa: UP007
Names = str | Sequence[str]
Function = TypeVar("Function", bound=Callable[..., Any])

ROWS_WORTH_RESHUFFLING = 200  # With fewer, one shuffle of the folds can decide a close contest.
RESHUFFLES = 3
SETTINGS = ("models", "folds", "seed", "timeout", "replicas", "studies")  # The rest is the table's.


class TableOptions(TypedDict, total=False):
    """
    curve: Outputs that are curves: "force=F*" in a wide table, or with `along` a column.
    along: The column of steps, in a table with a row for each step of each run.
    fidelity: Such as "mesh=fine": that column's other levels are cheaper approximations.
    inputs: The input columns. Default: all others, after the audit. * and ? make a pattern.
    ignore: Columns that are not inputs.
    categorical: Inputs whose numbers are codes of categories.
    groups: Rows that are equal in these columns stay in one fold.
    group_size: Blocks of this many rows stay in one fold.
    known_families: Whether errors are for new rows of the table's families, not a new family.
    failed: Output values that mark a failed run, such as -9999 or "stress=0"; or "none".
    join: A second table, whose columns are added row by row.
    encoding: Of the text files. Default: detected.
    models: Names, classes such as "mine.py:MyModel", or a config's entries; "best" for all.
    folds: Of cross-validation; 10.
    timeout: Seconds after which a fit is stopped, and counts as failed.
    jobs: Worker processes. Default: all cores.
    scheduler: The address of a Dask scheduler, whose workers then compute.
    fresh: Whether to compute everything again, whatever is cached.
    progress: Called with the stage, the tasks that have ended, and their number.
    """

    curve: Names
    along: str | None
    fidelity: str | None
    inputs: Names
    ignore: Names
    categorical: Names
    groups: Names
    group_size: int | None
    known_families: bool | None
    failed: float | str | Sequence[float | str]
    join: Table | None
    encoding: str | None
    models: Names | Mapping[str, Any] | Sequence[str | Mapping[str, Any]]
    folds: int | None
    timeout: float | None
    jobs: int | None
    scheduler: str | None
    fresh: bool
    progress: Progress | None


def takes_table_options(function: Function) -> Function:
    """Adds them to the parameters that end its docstring."""
    listed = textwrap.indent(textwrap.dedent(TableOptions.__doc__ or "").strip(), " " * 8)
    function.__doc__ = f"{(function.__doc__ or '').rstrip()}\n{listed}\n"
    return function


def split(options: Mapping[str, Any]) -> tuple[dict[str, Any], Resources]:
    """What is to be computed, and with what."""
    for key in options.keys() - TableOptions.__annotations__:
        raise unknown("keyword", key, ["targets", *TableOptions.__annotations__])
    how = set(Resources._fields)
    resources = Resources(**{key: options[key] for key in how & options.keys()})
    return given({key: options[key] for key in options.keys() - how}), resources


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    """Without those that are None or empty, and with an Index or an array of names as a list."""

    def is_absent(value: Any) -> bool:
        return value is None or isinstance(value, tuple | list) and not value

    plain = {key: list(v) if getattr(v, "ndim", 0) == 1 else v for key, v in values.items()}
    return {key: value for key, value in plain.items() if not is_absent(value)}


def table_config(source: Table, options: Mapping[str, Any]) -> tuple[Config, Origin]:
    dataset, frames = given({"path": source, **options}), {}
    for role in dataset.keys() & {"path", "join", "test"}:
        if isinstance(dataset[role], str | os.PathLike):
            dataset[role] = os.fspath(dataset[role])
        else:
            name = "table" if role == "path" else f"<{role}>"
            frames[name], dataset[role] = dataset[role], name
    if {"table", "<join>"} <= frames.keys():
        frames["<join>"] = _aligned(frames["<join>"], frames["table"])
    if not dataset.keys() & {"targets", "curve"}:
        raise InputError("name the output to model, with -t or --curve (in Python, targets=)")
    settings = {key: dataset.pop(key) for key in dataset.keys() & SETTINGS}
    models = settings.get("models", ())
    models = models if isinstance(models, list | tuple) else [models]
    if not all(isinstance(model, str | Mapping) for model in models):
        raise InputError(
            'give models as text or dicts, such as "rf", "sklearn.svm.SVR" or '
            '{"name": "rf", "params": {"trees": 500}}'
        )
    if "best" in models:
        del settings["models"]
    origin = Origin(Path.cwd(), frames=frames)
    return validate({"replicas": 1, **settings, "datasets": dataset}, origin), origin


def _aligned(second: "pd.DataFrame", first: "pd.DataFrame") -> "pd.DataFrame":
    """Rows are joined in order, unless both DataFrames have the same labels in different orders."""
    has_same_rows = second.index.is_unique and set(second.index) == set(first.index)
    return second.loc[first.index] if has_same_rows else second


def reshuffled(plan: "Plan") -> "Plan":
    """With as many shuffles of the folds as it takes to compare models on so many rows."""
    has_curves = any(dataset.runs.axes for dataset in plan.datasets)  # Each takes many fits.
    if has_curves or max(entry.row.n for entry in plan.entries) > ROWS_WORTH_RESHUFFLING:
        return plan
    return replace(plan, config=plan.config.model_copy(update={"replicas": RESHUFFLES}))


def check_destination(path: Path, *read: object) -> None:
    if path.is_dir() or not path.parent.is_dir():
        cause = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
        raise InputError(f"cannot write {path}: {cause}")
    if path.resolve() in [Path(x).resolve() for x in read if isinstance(x, str | os.PathLike)]:
        raise InputError(f"{path} is one of the tables, and would be lost; choose another name")
