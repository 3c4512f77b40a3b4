"""Rows that must be held out together, if their error is to be that of a new run.

A new design shares no values with the runs, and lies no nearer to them than chance puts it. Rows
that do either are a family. Where they can be grouped in several ways, as in a grid, a new design
is new in all of them, so the way that is hardest to predict is taken.
"""

from collections.abc import Iterator
from math import fsum
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from surrobench.arrays import Array
from surrobench.runs import Runs
from surrobench.validation.labels import codes_of, labels_of, refined, some_rows
from surrobench.validation.neighbourhoods import lie_on_a_curve, neighbourhoods
from surrobench.validation.shared_values import COARSE_LEVELS, coarse_inputs, sharings
from surrobench.validation.twins import on_unit_cube, twins_of
from surrobench.wording import listed

ONE_CURVE = "stretches of one curve"
JUDGED_ROWS = 600
JUDGES_LENGTH, JUDGES_NUGGET = 0.5, 1e-6
ROUGH = 0.01  # the share of the variance that parabolas along an input leave


class Families(NamedTuple):
    labels: Array
    description: str


def find_families(runs: Runs) -> Families | None:
    """`runs` have one output, and their groups are their twins."""
    _, first, twin_of = np.unique(runs.groups, return_index=True, return_inverse=True)
    order = np.argsort(first)  # The table's order may show a path.
    distinct, twin_of = runs[first[order]], np.argsort(order)[twin_of]
    found = [*_groupings(distinct)]
    if not found:
        return None
    best = _hardest(found, distinct) if found[1:] else found[0]
    return best._replace(labels=best.labels[twin_of])


def _groupings(runs: Runs) -> Iterator[Families]:
    varies, categorical = np.ptp(runs.X, axis=0) > 0, list(runs.inputs.categorical)
    kinds = labels_of(runs.X[:, categorical])
    varies[categorical] = False  # A new run has no new category.
    X, names = runs.X[:, varies], np.array(runs.inputs.names)[varies]
    is_shared = False
    for labels, columns in sharings(X):
        if refined(kinds, labels).max() > kinds.max():  # or they are only a material's properties
            is_shared = True
            yield Families(
                labels,
                f"equal in {listed(names[columns])}" if columns else "rows that share values",
            )
    for at in coarse_inputs(X):
        if is_shared or _is_rough(X, runs.y, at):
            is_shared = True
            yield Families(codes_of(X[:, at]), f"equal in {names[at]}")
    if not is_shared and (near := neighbourhoods(X)) is not None:
        yield Families(near, ONE_CURVE if lie_on_a_curve(X) else "close neighbours")


def _is_rough(X: Array, y: Array, column: int) -> bool:
    """Whether a grid that is no small factorial may hide something between this input's levels."""
    if min(len(np.unique(values)) for values in X.T) < COARSE_LEVELS:
        return False
    powers, lines = np.vander(codes_of(X[:, column]), 3), labels_of(np.delete(X, column, axis=1))
    members = (lines == line for line in some_rows(lines.max() + 1, JUDGED_ROWS))
    left = [y[f] - powers[f] @ np.linalg.lstsq(powers[f], y[f])[0] for f in members]
    return bool(np.concatenate(left).var() > ROUGH * y.var())


def _hardest(found: list[Families], runs: Runs) -> Families:
    """For a plain Gaussian process, whose held-out residuals are (K⁻¹)_ff⁻¹ (K⁻¹ y)_f."""
    rows = some_rows(len(runs), JUDGED_ROWS)
    U, y = on_unit_cube(runs.X[rows]), runs.y[rows] - runs.y[rows].mean()
    r = cdist(U, U) / JUDGES_LENGTH
    precision = np.linalg.inv((1 + r) * np.exp(-r) + U @ U.T + JUDGES_NUGGET * np.eye(len(U)))
    weights = precision @ (y / (abs(y).max() or 1))

    def squared_error(families: Families) -> float:
        labels = families.labels[rows]
        members = (np.flatnonzero(labels == label) for label in np.unique(labels))
        return fsum((np.linalg.solve(precision[f][:, f], weights[f]) ** 2).sum() for f in members)

    return max(found, key=squared_error)


def are_in_families(runs: Runs) -> bool:
    """Whether their groups hold more than twins."""
    groups = len(np.unique(runs.groups))
    return bool(groups < len(runs) and groups < len(np.unique(twins_of(runs.X))))
