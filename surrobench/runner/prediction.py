"""A saved model's predictions for the rows of a table."""

import numpy as np
import pandas as pd

from surrobench.errors import InputError
from surrobench.metrics import extrapolation
from surrobench.models.storage import ModelFile
from surrobench.problems.tables.values import encode_inputs
from surrobench.runner.answers import beside, changed_constants


def predict_table(file: ModelFile, table: pd.DataFrame) -> pd.DataFrame:
    X = encode_inputs(table, file.inputs or _unnamed_inputs(file, table), file.levels, "")
    added, outside = {}, np.where(changed_constants(table, file.constants), np.inf, 0.0)
    for target, model in file.models.items():
        added[f"{target}_predicted"] = model.predict(X)
        if hasattr(model, "std"):
            added[f"{target}_std"] = model.std(X)
        outside = np.maximum(outside, extrapolation(X, model.input_bounds_))
    return beside(table, pd.DataFrame(added | {"extrapolation": outside}))


def _unnamed_inputs(file: ModelFile, table: pd.DataFrame) -> list[str]:
    """A model that was fitted on a plain array calls its inputs x1, x2, ..."""
    dim = len(next(iter(file.models.values())).input_bounds_)
    names = [f"x{i + 1}" for i in range(dim)]
    if not set(names) <= set(table.columns):
        raise InputError(
            f"the model has no column names, so the table needs x1 to x{dim}, or no header"
        )
    return names
