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
from surrobench.validation.neighbourhoods import converge, lie_on_a_curve, neighbourhoods
from surrobench.validation.shared_values import Sharing, coarse_inputs, sharings
from surrobench.validation.twins import on_unit_cube, twins_of
from surrobench.wording import listed

ONE_CURVE = "stretches of one curve"
JUDGED_ROWS = 600
JUDGES_LENGTH, JUDGES_NUGGET = 0.5, 1e-6
ROUGH, BENT = 0.01, 0.1  # the share of the variance that parabolas, or lines, along an input leave


class Families(NamedTuple):
    labels: Array
    description: str


def find_families(runs: Runs) -> Families | None:
    """`runs` have one output, and their groups are their twins."""
    _, first, twin_of = np.unique(runs.groups, return_index=True, return_inverse=True)
    order = np.argsort(first)  # The table's order may show a path.
    distinct, twin_of = runs[first[order]], np.argsort(order)[twin_of]
    found = _groupings(distinct)
    if not found:
        return None
    best = _hardest(found, distinct) if found[1:] else found[0]
    return best._replace(labels=best.labels[twin_of])


def _groupings(runs: Runs) -> list[Families]:
    varies, categorical = np.ptp(runs.X, axis=0) > 0, list(runs.inputs.categorical)
    kinds = labels_of(runs.X[:, categorical])
    varies[categorical] = False  # A new run has no new category.
    X, names = runs.X[:, varies], np.array(runs.inputs.names)[varies]
    found = [
        Families(labels, f"equal in {listed(names[at])}" if at else "rows that share values")
        for labels, at in [*sharings(X), *_rough_levels(X, runs.y)]
        if refined(kinds, labels).max() > kinds.max()  # or they are only a material's properties
        and not (at and converge(X))  # or an optimiser's line searches
    ]
    if (near := neighbourhoods(X, [families.labels for families in found])) is not None:
        found.append(Families(near, ONE_CURVE if lie_on_a_curve(X) else "close neighbours"))
    return found


def _rough_levels(X: Array, y: Array) -> Iterator[Sharing]:
    """The inputs of a coarse grid that may hide something between their levels."""
    for at in coarse_inputs(X):
        levels, lines = codes_of(X[:, at]), labels_of(np.delete(X, at, axis=1))
        powers = np.vander(levels, min(levels.max(), 3))  # a line for three levels, or a parabola
        members = (lines == line for line in some_rows(lines.max() + 1, JUDGED_ROWS))
        left = [y[f] - powers[f] @ np.linalg.lstsq(powers[f], y[f])[0] for f in members]
        if np.concatenate(left).var() > (ROUGH if levels.max() > 2 else BENT) * y.var():
            yield Sharing(levels, [at])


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
