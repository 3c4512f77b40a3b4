"""How far points lie from the runs. An input's whole range counts as 1, and so does a category."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from surrobench.analysis.blackbox import TOLERATED_REACH
from surrobench.arrays import Array, range_of
from surrobench.inputs import Inputs
from surrobench.metrics import extrapolation
from surrobench.runs import Runs
from surrobench.validation.folds import held_out

SAMPLED_RUNS, FOLDS = 500, 10
FAR = 4  # times the runs' spacing; the corners of a Latin hypercube are seldom so far


def nearest_run(runs: Runs, points: Array) -> Array:
    """NaN where no run is known."""
    if not runs:
        return np.full(len(points), np.nan)
    return KDTree(coordinates(runs, runs.X)).query(coordinates(runs, points))[0]


def is_far(runs: Runs, points: Array) -> Array:
    """Which of these points within the inputs' ranges lie over FAR spacings from every run."""
    reach = FAR * usual_spacing(runs)
    if reach > np.sqrt(len(runs.inputs)):  # the box's diagonal; with many inputs, a search is slow
        return np.zeros(len(points), dtype=bool)
    tree, places = KDTree(coordinates(runs, runs.X)), coordinates(runs, points)
    far = tree.query(places, eps=FAR)[0] > reach  # A rough search clears nearly all, and quickly.
    far[far] = tree.query(places[far])[0] > reach
    return np.asarray(far)


def share_outside(runs: Runs, points: Array) -> float:
    """Of the points that lie well beyond the runs' range, in an input that the runs vary."""
    box = range_of(runs.X)
    box[box[:, 0] == box[:, 1]] = -np.inf, np.inf
    return float(np.mean(extrapolation(points, box) > TOLERATED_REACH))


def reach_of(runs: Runs, names: Sequence[str] = ()) -> float:
    """How far from every run a point may lie, in all inputs or in these alone.

    That is as far as any run lies from those that are not held out with it, unless `is_far` says
    less.
    """
    if names:
        X = np.unique(runs.X[:, [*map(runs.inputs.index, names)]], axis=0)
        runs = Runs.of(Inputs({name: runs.inputs.variables[name] for name in names}), X, {})
    U, folds = coordinates(runs, runs.X), held_out(runs.groups, FOLDS, 0)
    if len(folds) < 2:
        return 0.0
    tested = max(KDTree(U[~fold]).query(U[fold][:SAMPLED_RUNS])[0].max() for fold in folds)
    return float(min(tested, FAR * usual_spacing(runs)))


def usual_spacing(runs: Runs) -> float:
    """The median distance from a run to the nearest other one. A whole sweep counts as one."""
    if not runs:
        return np.nan
    U = coordinates(runs, runs.X)
    _, first, family = np.unique(runs.groups, return_index=True, return_inverse=True)
    is_fixed = (U[first][family] == U).all(axis=0)
    is_swept = len(first) < len(U) / 2 and is_fixed.any() and not is_fixed.all()
    between = _spacing(U[first][:, is_fixed]) if is_swept else 0
    return max(between, _spacing(np.unique(U, axis=0)))


def _spacing(distinct: Array) -> float:
    some = distinct[:: 1 + len(distinct) // SAMPLED_RUNS]
    return float(np.median(KDTree(distinct).query(some, k=[2])[0]))


def coordinates(runs: Runs, X: Array) -> Array:
    inputs, U = runs.inputs, Inputs.of_columns(runs.X).to_unit(X)
    codes = ((len(inputs.labels[inputs[at]]), X[:, at].astype(int)) for at in inputs.categorical)
    indicators = [np.eye(count)[code] / np.sqrt(2) for count, code in codes]
    return np.hstack([np.delete(U, inputs.categorical, axis=1), *indicators])
