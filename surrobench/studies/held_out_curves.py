"""A few curves as a model predicted them without having seen them."""

import numpy as np

from surrobench.analysis.calibration import DEVIATIONS, calibrated, held_out_bands, widening
from surrobench.arrays import Array
from surrobench.metrics import rms
from surrobench.models.protocols import HasStd
from surrobench.studies.fit import Fit

COLUMNS = ["run", "along", "step", "observed", "predicted", "low", "high"]
SHOWN = {"best": 0.0, "median": 0.5, "worst": 1.0}  # by their error


def held_out_curves(fit: Fit) -> dict[str, Array]:
    """The COLUMNS, with a row for each point of each run. `low` and `high` are its 95% band."""
    axis = fit.runs.axis
    assert axis
    if fit.test:
        model = calibrated(fit.model, fit.validation)
        assert isinstance(model, HasStd)
        (observed, predicted), std = fit.held_out, model.std(fit.test.X)
    else:
        observed, predicted, std = held_out_bands(fit.validation)
        std = std * widening(observed, predicted, std)
    order = np.argsort([*map(rms, observed - predicted)], kind="stable")
    rows = order[[round(share * (len(order) - 1)) for share in SHOWN.values()]]
    reach, shape = DEVIATIONS * std[rows], (len(rows), len(axis.steps))
    columns = [np.c_[[*SHOWN]], np.array(axis.title), axis.steps, observed[rows], predicted[rows]]
    columns += [predicted[rows] - reach, predicted[rows] + reach]
    return {x: np.broadcast_to(own, shape).ravel() for x, own in zip(COLUMNS, columns, strict=True)}
