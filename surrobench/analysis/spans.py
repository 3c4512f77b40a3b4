"""The sensitivity span: max − min of the output as a concept's uncertain inputs cross their box."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from surrobench.analysis.blackbox import as_input, check_whole, checked_bounds, evaluator
from surrobench.analysis.concepts import read_concepts
from surrobench.arrays import Array, batches, from_unit
from surrobench.errors import unknown
from surrobench.search import cmaes, scan
from surrobench.search.landscape import Best, Landscapes

if TYPE_CHECKING:
    import pandas as pd

OPTIMIZERS = ("auto", "cmaes")
NUMBERS_PER_SEARCH = 1024  # roughly what a search holds for one concept and uncertain input

Minimise = Callable[[Landscapes], Best]


@dataclass(frozen=True)
class Extremes:
    minimum: Array
    maximum: Array
    at_min: Array  # (concepts, uncertain)
    at_max: Array
    proven: Array  # no point of the box lies outside [minimum, maximum]

    @property
    def span(self) -> Array:
        return self.maximum - self.minimum


def spans(
    model: Any,
    concepts: Any,
    uncertain: Any,
    bounds: Any,
    optimizer: str = "auto",
    evaluations: int = 1000,
    seed: int = 0,
) -> "pd.DataFrame":
    """Each concept's least and greatest prediction: minimum, maximum, span, optimum_proven.

    `model` is anything with `predict`, or a function of an (n, d) array. `concepts` is an array or
    a DataFrame, `uncertain` lists positions from 0 or names, and `bounds` holds one [low, high] for
    each of those. `evaluations` is what `optimizer="cmaes"` spends on each extreme.
    """
    import pandas as pd

    found = find_extremes(model, concepts, uncertain, bounds, optimizer, evaluations, seed)
    columns = {
        "minimum": found.minimum,
        "maximum": found.maximum,
        "span": found.span,
        "optimum_proven": found.proven,
    }
    return pd.DataFrame(columns, index=concepts.index if hasattr(concepts, "columns") else None)


def find_extremes(
    model: Any,
    concepts: Any,
    uncertain: Any,
    bounds: Any,
    optimizer: str = "auto",
    evaluations: int = 1000,
    seed: int = 0,
) -> Extremes:
    if optimizer not in OPTIMIZERS:
        raise unknown("optimizer", optimizer, OPTIMIZERS)
    check_whole("evaluations", evaluations, 1)
    check_whole("seed", seed, 0)
    if optimizer == "cmaes":
        minimise = partial(cmaes.minimise, evaluations=evaluations, seed=seed)
        return _extremes(model, concepts, uncertain, bounds, minimise, exact=False)
    minimise = partial(scan.minimise, seed=seed)
    return _extremes(model, concepts, uncertain, bounds, minimise, hasattr(model, "extremes"))


def true_extremes(f: Any, concepts: Any, uncertain: Any, bounds: Any, seed: int = 0) -> Extremes:
    """The extremes of a function that models are judged against, by the widest search."""
    minimise = partial(scan.search_widely, effort=scan.EXHAUSTIVE, seed=seed)
    return _extremes(f, concepts, uncertain, bounds, minimise, exact=False)


def most_calls(concepts: int, uncertain: int) -> int:
    """An upper bound on the points at which `true_extremes` evaluates its function."""
    return concepts * (scan.most_evaluations(uncertain, scan.EXHAUSTIVE) + 2)


def _extremes(
    model: Any, concepts: Any, uncertain: Any, bounds: Any, minimise: Minimise, exact: bool
) -> Extremes:
    rows, uncertain, names = read_concepts(model, concepts, uncertain)
    bounds = checked_bounds(bounds, [names[i] for i in uncertain])
    rows[:, uncertain] = bounds[:, 0]
    rows, copy_of = np.unique(rows, axis=0, return_inverse=True)
    free = bounds[:, 0] < bounds[:, 1]
    places = np.tile(bounds[:, 0], (2, len(rows), 1))
    values, proven = np.empty((2, len(rows))), np.empty(len(rows), dtype=bool)
    for part in batches(len(rows), len(uncertain) * max(NUMBERS_PER_SEARCH, 16 * len(names))):
        places[:, part, free], values[:, part], proven[part] = _solve(
            model, rows[part], uncertain[free], bounds[free], minimise, exact
        )
    copy_of = copy_of.ravel()
    (minimum, maximum), (at_min, at_max) = values[:, copy_of], places[:, copy_of]
    return Extremes(minimum, maximum, at_min, at_max, proven[copy_of])


def _solve(
    model: Any, rows: Array, uncertain: Array, bounds: Array, minimise: Minimise, exact: bool
) -> tuple[Array, Array, Array]:
    """Places (2, m, k) and values (2, m) of the minima and maxima, and which rows are proven."""
    evaluate, count = evaluator(model), len(rows)
    if not len(uncertain):
        return np.empty((2, count, 0)), np.tile(evaluate(rows), (2, 1)), np.ones(count, dtype=bool)
    both, signs = np.vstack([rows, rows]), np.repeat([1.0, -1.0], count)
    best = Best(np.empty((2 * count, len(uncertain))), np.full(2 * count, np.inf))
    proven = np.zeros(count, dtype=bool)
    if exact:
        at_min, at_max, proven = model.extremes(as_input(model, rows), uncertain, bounds)
        X = both.copy()
        X[:, uncertain] = places = np.vstack([at_min, at_max])
        best = Best(places, signs * evaluate(X))
    unproven = np.flatnonzero(~np.tile(proven, 2))
    if len(unproven):
        found = minimise(Landscapes(evaluate, both, signs, uncertain, bounds)[unproven])
        best.offer(unproven, Best(from_unit(found.places, bounds), found.values))
    values = (signs * best.values).reshape(2, count)
    # Two short searches, or rounding, can leave the "minimum" above the "maximum".
    order = values.argsort(axis=0, kind="stable"), np.arange(count)
    return best.places.reshape(2, count, -1)[order], values[order], proven
