"""The sensitivity span: max − min of the output as a concept's uncertain inputs vary."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from surrobench.analysis.blackbox import Blackbox, Named, coded, evaluator, warn_outside
from surrobench.analysis.concepts import check_effect_is_known, read_concepts
from surrobench.arrays import Array, Evaluate, batches
from surrobench.errors import check_whole, unknown
from surrobench.models.protocols import HasExtremes
from surrobench.search import cmaes, scan
from surrobench.search.landscape import Best, Landscapes, Uncertain, placed

NUMBERS_PER_SEARCH = 1024  # roughly what a search holds for one concept and uncertain input
MOST_COMBINATIONS = 4096  # of levels and whole numbers that are all tried, at one call each
MOST_SEARCHED_COMBINATIONS = 64  # the same where each takes a search of the other inputs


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


@dataclass(frozen=True)
class Optimizer:
    minimise: Callable[[Landscapes], Best]
    asks_model: bool = False  # for its exact extremes, first


def optimizer_named(name: str = "auto", evaluations: int = 1000, seed: int = 0) -> Optimizer:
    check_whole("evaluations", evaluations, 1)
    check_whole("seed", seed, 0)
    optimizers = {
        "auto": Optimizer(partial(scan.minimise, seed=seed), asks_model=True),
        "cmaes": Optimizer(partial(cmaes.minimise, evaluations=evaluations, seed=seed)),
    }
    if name not in optimizers:
        raise unknown("optimizer", name, optimizers)
    return optimizers[name]


def exhaustive(seed: int = 0) -> Optimizer:
    """The widest search, for the extremes of a function that models are judged against."""
    return Optimizer(partial(scan.search_widely, effort=scan.EXHAUSTIVE, seed=seed))


def most_calls(concepts: int, uncertain: Uncertain) -> int:
    """An upper bound on the points at which the `exhaustive` search evaluates its function."""
    tried, searched = _split(uncertain)
    search = scan.most_evaluations(len(searched), scan.EXHAUSTIVE) if searched else 0
    return concepts * int(math.prod(v.count for v in tried.values())) * (search + 2)


def find_extremes(
    model: Blackbox,
    concepts: Any,
    uncertain: Any,
    bounds: Any = None,
    optimizer: str = "auto",
    evaluations: int = 1000,
    seed: int = 0,
) -> Extremes:
    """Takes the arguments of `surrobench.spans`, and also gives where each extreme lies."""
    search = optimizer_named(optimizer, evaluations, seed)
    rows, varied, inputs = read_concepts(model, concepts, uncertain, bounds)
    check_effect_is_known(model, list(varied), inputs)
    if isinstance(model, Named):
        warn_outside(inputs, {inputs[at]: v for at, v in varied.items() if not v.is_relative})
    return extremes_of(model, rows, varied, search, inputs)


def extremes_of(
    model: Blackbox,
    rows: Array,
    uncertain: Uncertain,
    optimizer: Optimizer,
    names: Sequence[str] = (),
) -> Extremes:
    model, evaluate = coded(model), evaluator(model, names)
    rows, copy_of = np.unique(anchored(rows, uncertain), axis=0, return_inverse=True)
    tried, searched = _split(uncertain)
    slices = [(np.arange(variable.count) + 0.5) / variable.count for variable in tried.values()]
    combinations = np.array([*product(*slices)])
    is_exact = optimizer.asks_model and all(v.count == np.inf for v in searched.values())
    exact = model if is_exact and isinstance(model, HasExtremes) else None
    points, values = np.empty((2, *rows.shape)), np.empty((2, len(rows)))
    proven = np.empty(len(rows), dtype=bool)
    each = max(len(searched), 1) * max(NUMBERS_PER_SEARCH, 16 * rows.shape[1])
    for part in batches(len(rows), len(combinations) * each):
        cases = placed(rows[part], tried, combinations)
        X, y, sure = _solve(evaluate, exact, cases.reshape(-1, rows.shape[1]), searched, optimizer)
        y = y.reshape(2, *cases.shape[:2])
        for end, best in enumerate([y[0].argmin(axis=1), y[1].argmax(axis=1)]):
            chosen = np.arange(len(cases)), best
            points[end, part], values[end, part] = (
                X[end].reshape(cases.shape)[chosen],
                y[end][chosen],
            )
        proven[part] = sure.reshape(cases.shape[:2]).all(axis=1)
    copy_of = copy_of.ravel()
    (minimum, maximum), (at_min, at_max) = values[:, copy_of], points[:, copy_of][..., [*uncertain]]
    return Extremes(minimum, maximum, at_min, at_max, proven[copy_of])


def anchored(rows: Array, uncertain: Uncertain) -> Array:
    """Concepts that differ only in what is varied anyway become equal, and can share a search."""
    absolute = {at: variable for at, variable in uncertain.items() if not variable.is_relative}
    return placed(rows, absolute, np.zeros((1, len(absolute))))[:, 0]


def _split(uncertain: Uncertain) -> tuple[Uncertain, Uncertain]:
    """The inputs whose every value is tried, and those to search. Fixed ones are neither."""
    free = {at: v for at, v in uncertain.items() if v.is_relative or v.ends[0] < v.ends[1]}
    if math.prod(variable.count for variable in free.values()) <= MOST_COMBINATIONS:
        return free, {}
    tried, count = {}, 1.0
    for at, variable in sorted(free.items(), key=lambda item: item[1].count):
        count *= variable.count
        if count <= MOST_SEARCHED_COMBINATIONS:
            tried[at] = variable
    return tried, {at: variable for at, variable in free.items() if at not in tried}


def _solve(
    evaluate: Evaluate,
    exact: HasExtremes | None,
    rows: Array,
    uncertain: Uncertain,
    optimizer: Optimizer,
) -> tuple[Array, Array, Array]:
    """Points (2, m, d) and values (2, m) of the minima and maxima, and which rows are proven."""
    count = len(rows)
    if not uncertain:
        return np.stack([rows, rows]), np.tile(evaluate(rows), (2, 1)), np.ones(count, dtype=bool)
    both, signs = np.vstack([rows, rows]), np.repeat([1.0, -1.0], count)
    best, proven = Best(both.copy(), np.full(2 * count, np.inf)), np.zeros(count, dtype=bool)
    if exact:
        points, proven = _exact_extremes(exact, rows, uncertain)
        best = Best(points, signs * evaluate(points))
    unproven = np.flatnonzero(~np.tile(proven, 2))
    if len(unproven):
        found = optimizer.minimise(Landscapes(evaluate, both, signs, uncertain)[unproven])
        points = placed(both[unproven], uncertain, found.places[:, None])[:, 0]
        best.offer(unproven, Best(points, found.values))
    values = (signs * best.values).reshape(2, count)
    # Two short searches, or rounding, can leave the "minimum" above the "maximum".
    order = values.argsort(axis=0, kind="stable"), np.arange(count)
    return best.places.reshape(2, count, -1)[order], values[order], proven


def _exact_extremes(model: HasExtremes, rows: Array, uncertain: Uncertain) -> tuple[Array, Array]:
    """The minima's points and then the maxima's. Rows that have the same box share a call."""
    columns = np.array([*uncertain])
    points, proven = np.stack([rows, rows]), np.empty(len(rows), dtype=bool)
    corners = placed(rows, uncertain, np.outer([0, 1], np.ones(len(columns))))[..., columns]
    boxes, box_of = np.unique(corners, axis=0, return_inverse=True)
    for number, box in enumerate(boxes):
        own = np.flatnonzero(box_of.ravel() == number)
        *places, proven[own] = model.extremes(rows[own], columns, box.T)
        points[:, own[:, None], columns] = places
    return points.reshape(2 * len(rows), -1), proven
