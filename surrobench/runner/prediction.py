"""A saved model's predictions for the rows of a table."""

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.execution.tasks import Pool, Progress, Shared, Task, results_of
from surrobench.metrics import extrapolation
from surrobench.models.storage import ModelFile
from surrobench.runner.answers import beside, changed_constants
from surrobench.tables.values import encode_inputs

BLOCK_ROWS = 4096


def predict_table(
    file: ModelFile, table: pd.DataFrame, pool: Pool, progress: Progress
) -> pd.DataFrame:
    X = encode_inputs(table, file.inputs or _unnamed_inputs(file, table), file.levels, "")
    blocks = (X[start : start + BLOCK_ROWS] for start in range(0, len(X), BLOCK_ROWS))
    tasks = [Task("predict", _predict_block, (Shared("file"), block)) for block in blocks]
    parts = results_of(pool, tasks, lambda _: file, "Blocks of rows", progress)
    added = pd.concat(parts, ignore_index=True)
    added.loc[changed_constants(table, file.constants), "extrapolation"] = np.inf
    return beside(table, added)


def _predict_block(file: ModelFile, X: Array) -> pd.DataFrame:
    added = {}
    for target, model in file.models.items():
        added[f"{target}_predicted"] = model.predict(X)
        if hasattr(model, "std"):
            added[f"{target}_std"] = model.std(X)
    outside = [extrapolation(X, model.input_bounds_) for model in file.models.values()]
    return pd.DataFrame(added | {"extrapolation": np.max(outside, axis=0)})


def _unnamed_inputs(file: ModelFile, table: pd.DataFrame) -> list[str]:
    """A model that was fitted on a plain array calls its inputs x1, x2, ..."""
    dim = len(next(iter(file.models.values())).input_bounds_)
    names = [f"x{i + 1}" for i in range(dim)]
    if not set(names) <= set(table.columns):
        raise InputError(
            f"the model has no column names, so the table needs x1 to x{dim}, or no header"
        )
    return names
