"""What the report draws of the first replica: fitted surfaces, and predictions of a table."""

from typing import Any

import numpy as np
import pandas as pd

from surrobench.studies.fit import Fit
from surrobench.studies.frames import stacked
from surrobench.studies.held_out_curves import COLUMNS, held_out_curves
from surrobench.studies.results import KEY, Results
from surrobench.validation.labels import some_rows

GRID_SIDE = 25
MOST_PREDICTIONS = 2000


def measure(fit: Fit) -> dict[str, Any]:
    simulator = fit.problem.simulator
    if fit.place.replica > 0:
        return {}
    if simulator is None:
        observed, predicted = fit.held_out
        observed, predicted = observed[np.isfinite(observed)], predicted[np.isfinite(observed)]
        shown = some_rows(len(observed), MOST_PREDICTIONS)
        curves = held_out_curves(fit) if fit.runs.axis else {}
        return {"observed": observed[shown], "predicted": predicted[shown]} | {
            f"curve_{name}": values for name, values in curves.items()
        }
    if not fit.problem.has_surface:
        return {}
    centres = (np.indices((GRID_SIDE, GRID_SIDE)).reshape(2, -1).T + 0.5) / GRID_SIDE
    X = simulator.inputs.from_unit(centres)
    with np.errstate(all="ignore"):
        true = np.full(len(X), np.nan) if simulator.declared else simulator.solve(X)
    return {"x1": X[:, 0], "x2": X[:, 1], "true": true, "predicted": fit.model.predict(X)}


def tabulate(results: Results) -> dict[str, pd.DataFrame]:
    records = [(s.row.key, s.first("pictures")) for s in results.series]
    layouts = {
        "surface": ["x1", "x2", "true", "predicted"],
        "predictions": ["observed", "predicted"],
        "curves": [f"curve_{name}" for name in COLUMNS],
    }
    tables = {}
    for name, columns in layouts.items():
        blocks = [
            (key, [found[c] for c in columns]) for key, found in records if columns[0] in found
        ]
        if blocks:
            tables[name] = stacked(KEY, [c.removeprefix("curve_") for c in columns], blocks)
    return tables
