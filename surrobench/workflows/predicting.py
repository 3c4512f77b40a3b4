"""The command predict."""

import logging
from collections.abc import Mapping

import numpy as np
import pandas as pd

from surrobench.analysis.distances import is_far
from surrobench.arrays import Array, range_of
from surrobench.errors import Failure, InputError
from surrobench.execution.tasks import Progress, Resources, Shared, Task
from surrobench.metrics import extrapolation
from surrobench.models import storage
from surrobench.models.base import Surrogate
from surrobench.models.protocols import HasStd
from surrobench.models.provenance import has_names
from surrobench.runner.engine import open_engine
from surrobench.tables.frames import table_and_echo
from surrobench.tables.values import encode_inputs
from surrobench.wording import counted
from surrobench.workflows.curves import (
    Predicted,
    check_figure,
    distinct_points,
    plot_predicted,
)
from surrobench.workflows.new_points import beside, changed_constants, warn_of_extrapolation
from surrobench.workflows.options import (
    FilePath,
    Table,
)
from surrobench.workflows.sources import Models
from surrobench.workflows.success import success_columns, warn_of_failure

log = logging.getLogger("surrobench")

BLOCK_ROWS = 4096


def predict(
    model: FilePath | Surrogate | Models,
    table: Table,
    *,
    encoding: str | None = None,
    as_typed: bool = False,
    plot: FilePath | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """The table, with `<target>_predicted`, `<target>_std` where there is one, and `extrapolation`.

    If runs failed in training, `success_probability` is the chance that a run gives every target.
    A curve has such columns for each point, unless the table has a column of its steps.

    Parameters:
        model: A model file, a fitted model, or models by target.
        table: A DataFrame, a path, or "-" for standard input. Columns are matched by name.
        encoding: Of a text file. Default: detected.
        as_typed: Whether a file's own columns stay text, so that 1.10 does not become 1.1.
        plot: A file to draw the first rows' curves in, with their bands: .svg, .pdf or .png.
        jobs: Worker processes. Default: all cores.
        progress: Called with the stage, the tasks that have ended, and their number.
    """
    if isinstance(model, Surrogate):
        models: Models = {model.target_: model}
    else:
        models = model if isinstance(model, Mapping) else storage.load_all(model)
    axes = {target: one.axis_ for target, one in models.items()}
    if plot:
        check_figure(plot, axes, model, table)
    frame, shown = table_and_echo(table, encoding, as_typed)
    added: dict[str, Array] = {}
    points = {target: _points(one, frame) for target, one in models.items()}
    # A level at which every run failed has a probability, and no prediction.
    is_unseen = {target: _has_unseen_level(models[target], X) for target, X in points.items()}
    seen = {target: np.where(is_unseen[target][:, None], 0, X) for target, X in points.items()}
    distinct = {target: distinct_points(X, axes[target]) for target, X in points.items()}
    asked, predicted = {target: seen[target][rows] for target, (rows, _) in distinct.items()}, {}
    for target, found in _predictions(models, asked, Resources(jobs, progress=progress)).items():
        rows, point_of = distinct[target]
        for values in found.values():
            values[is_unseen[target][rows]] = np.nan
        predicted[target] = Predicted(axes[target], found, point_of)
        added |= predicted[target].columns(target, frame)
    if plot:
        plot_predicted(predicted, plot)
    added |= success_columns(models, frame)
    outside = np.max([extrapolation(points[t], _ranges(m)) for t, m in models.items()], axis=0)
    constants = {k: v for one in models.values() for k, v in one.inputs_.constants.items()}
    outside[changed_constants(frame, constants)] = np.inf
    result = beside(shown, pd.DataFrame(added | {"extrapolation": outside}))
    warn_of_extrapolation(result)
    warn_of_failure(added, "row")
    _warn_of_gaps(models, {target: X[outside == 0] for target, X in seen.items()})
    return result.set_axis(table.index) if isinstance(table, pd.DataFrame) else result


def _ranges(model: Surrogate) -> Array:
    """Coarse runs do not show what fine ones would give."""
    runs = model.runs_
    return range_of(runs.X) if runs and runs.coarse else model.inputs_.bounds


def _warn_of_gaps(models: Models, inside: Mapping[str, Array]) -> None:
    """`extrapolation` knows each input's range alone, not the holes between the runs."""
    far = [is_far(m.runs_, inside[target]) for target, m in models.items() if m.runs_]
    if count := int(np.any(far, axis=0).sum()):
        log.warning(
            "%s within the training range but far from every run. Run such points before you "
            "rely on them.",
            counted(count, "row") + (" is" if count == 1 else " are"),
        )


def _points(model: Surrogate, frame: pd.DataFrame) -> Array:
    inputs = model.inputs_
    if not has_names(inputs) and not set(inputs) <= set(frame.columns):
        raise InputError(
            f"the model calls its inputs x1 to x{len(inputs)}, so the table needs those columns, "
            "or no header"
        )
    known = model.failures_.inputs if model.failures_ else inputs
    return encode_inputs(frame, inputs, known.labels, "")


def _has_unseen_level(model: Surrogate, X: Array) -> Array:
    categorical = list(model.inputs_.categorical)
    return np.asarray((X[:, categorical] > model.inputs_.bounds[categorical, 1]).any(axis=1))


def _predictions(
    models: Models, points: Mapping[str, Array], resources: Resources
) -> dict[str, dict[str, Array]]:
    """A short table is not worth starting workers for."""
    coded = {target: model.coded() for target, model in models.items()}
    if max(map(len, points.values())) <= BLOCK_ROWS:
        return {target: _predict_block(coded[target], X) for target, X in points.items()}
    blocks = [
        (target, X[start : start + BLOCK_ROWS])
        for target, X in points.items()
        for start in range(0, len(X), BLOCK_ROWS)
    ]
    tasks = [Task(None, _predict_block, (Shared(target), X)) for target, X in blocks]
    with open_engine(resources) as engine:
        outcomes = engine.in_order("Blocks of rows", tasks, coded.__getitem__)
    parts: dict[str, list[dict[str, Array]]] = {target: [] for target in models}
    for (target, _), outcome in zip(blocks, outcomes, strict=True):
        if outcome.status != "ok":
            raise Failure(f"{target}: {outcome.value}")
        parts[target].append(outcome.value)
    return {
        target: {name: np.concatenate([part[name] for part in own]) for name in own[0]}
        for target, own in parts.items()
    }


def _predict_block(model: Surrogate, X: Array) -> dict[str, Array]:
    std = {"std": model.std(X)} if isinstance(model, HasStd) else {}
    return {"predicted": model.predict(X)} | std
