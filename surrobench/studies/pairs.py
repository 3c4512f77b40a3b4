"""Whether two models differ on one scenario, by the test that suits how they were measured."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.studies.results import Cell, Series
from surrobench.validation.ranks import corrected_t_test, floored, signed_rank_test

Error = Callable[[Cell], float]  # without units


class Difference(NamedTuple):
    pairs: int
    p_value: float
    lean: float  # negative where the first model has the lower errors


def nrmse(cell: Cell) -> float:
    return cell.record["accuracy"]["nrmse"]


def difference(a: Series, b: Series, error: Error = nrmse) -> Difference | None:
    """None where the two have no defined errors in common."""
    of_b = {cell.replica: cell for cell in b.done}
    cells = [(cell, of_b[cell.replica]) for cell in a.done if cell.replica in of_b]
    errors = np.array([[error(x), error(y)] for x, y in cells])
    if not cells or np.isnan(errors).any():
        return None
    records = [[cell.record["accuracy"] for cell in pair] for pair in cells]
    if "folds" in records[0][0]:
        # Logarithms, or one bad fold would hide that a model is worse in all of them.
        logs = np.log(floored(np.array([[x["folds"], y["folds"]] for x, y in records])))
        differences = (logs[:, 0] - logs[:, 1]).ravel()
        return Difference(len(differences), *corrected_t_test(differences, logs.shape[2]))
    if a.row.sampling == "holdout":
        x, y = records[0]
        return paired(x["rows"], y["rows"]) if "rows" in x else None
    # Replicas that are mere copies, as on a design without randomness, count once.
    return paired(*(errors if np.ptp(errors, axis=0).any() else errors[:1]).T)


def paired(a: Array, b: Array) -> Difference:
    return Difference(len(a), *signed_rank_test(floored(a) - floored(b)))
