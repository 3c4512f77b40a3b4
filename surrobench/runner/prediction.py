"""A saved model's predictions for the rows of a table."""

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.execution.tasks import Pool, Progress, Shared, Task, results_of
from surrobench.metrics import extrapolation
from surrobench.models.base import Surrogate
from surrobench.models.protocols import HasStd
from surrobench.runner.answers import beside, changed_constants
from surrobench.tables.values import encode_inputs

BLOCK_ROWS = 4096


def predict_table(
    file: dict[str, Surrogate], table: pd.DataFrame, pool: Pool, progress: Progress
) -> pd.DataFrame:
    inputs = next(iter(file.values())).inputs_
    X = encode_inputs(table, inputs, inputs.labels, "")
    file = {target: model.coded() for target, model in file.items()}
    blocks = (X[start : start + BLOCK_ROWS] for start in range(0, len(X), BLOCK_ROWS))
    tasks = [Task("predict", _predict_block, (Shared("file"), block)) for block in blocks]
    parts = results_of(pool, tasks, lambda _: file, "Blocks of rows", progress)
    added = pd.concat(parts, ignore_index=True)
    constants: dict = inputs.constants
    added.loc[changed_constants(table, constants), "extrapolation"] = np.inf
    return beside(table, added)


def _predict_block(file: dict[str, Surrogate], X: Array) -> pd.DataFrame:
    added = {}
    for target, model in file.items():
        added[f"{target}_predicted"] = model.predict(X)
        if isinstance(model, HasStd):
            added[f"{target}_std"] = model.std(X)
    outside = [extrapolation(X, model.input_bounds_) for model in file.values()]
    return pd.DataFrame(added | {"extrapolation": np.max(outside, axis=0)})
