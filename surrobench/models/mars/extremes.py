"""Exact extremes of a MARS model over a box.

Between knots the model is linear in each input, so its extremes lie on the grid of knots and
bounds. Inputs are maximised out one at a time (variable elimination), so a table spans only inputs
that terms tie together, and never the whole grid unless it must.
"""

import math

import numpy as np

from surrobench.arrays import Array
from surrobench.models.climbing import climb
from surrobench.predictors.equation import Term
from surrobench.predictors.hinges import Hinges, factor_values

MOST_ENTRIES = 2_000_000  # of all tables for one row; beyond it, extremes are not proven

Scope = frozenset[int]  # places in the list of uncertain inputs
Plan = list[tuple[int, list[int]]]  # an input to eliminate, and the inputs of its table


def find_extremes(
    hinges: Hinges, U: Array, columns: Array, bounds: Array
) -> tuple[Array, Array, Array]:
    products = hinges.products()
    place = {int(column): j for j, column in enumerate(columns)}
    grids = [_grid(products, column, *bounds[j]) for column, j in place.items()]
    scopes = [frozenset(place[f.column] for f in fs if f.column in place) for _, fs in products]
    plan, entries = _plan(scopes, [len(grid) for grid in grids])
    if entries > MOST_ENTRIES:
        predict = hinges.predict
        starts = np.tile(bounds.mean(axis=1), (len(U), 1))
        least, greatest = (climb(predict, sign, U, columns, grids, starts) for sign in (-1, 1))
        return least, greatest, np.zeros(len(U), dtype=bool)
    places = np.empty((2, len(U), len(columns)))
    step = MOST_ENTRIES // entries
    for start in range(0, len(U), step):
        block = U[start : start + step]
        tables = [_table(term, block, place, grids) for term in products]
        for found, sign in zip(places, (-1, 1), strict=True):
            signed = [(scope, sign * table) for scope, table in zip(scopes, tables, strict=True)]
            for j, index in _argmax(signed, plan, len(block)).items():
                found[start : start + step, j] = grids[j][index]
    return places[0], places[1], np.ones(len(U), dtype=bool)


def _grid(products: list[Term], column: int, low: float, high: float) -> Array:
    own = [f for _, factors in products for f in factors if f.column == column]
    if not own:
        return np.array([(low + high) / 2])
    return np.unique([low, high, *(f.knot for f in own if f.side and low < f.knot < high)])


def _plan(scopes: list[Scope], sizes: list[int]) -> tuple[Plan, int]:
    """Always eliminates the input with the smallest table. Also returns the entries of them all."""
    tied = {j: {j}.union(*(scope for scope in scopes if j in scope)) for j in range(len(sizes))}
    plan, entries = [], len(scopes)
    while tied:
        size, j = min((math.prod(sizes[i] for i in tied[j]), j) for j in tied)
        scope = tied.pop(j)
        for other in scope - {j}:
            tied[other] = (tied[other] | scope) - {j}
        plan.append((j, sorted(scope)))
        entries += size
    return plan, entries


def _table(term: Term, U: Array, place: dict[int, int], grids: list[Array]) -> Array:
    """A term's values: an axis for the rows, then one for each uncertain input in it, in order."""
    coefficient, factors = term
    table = np.full(len(U), coefficient)
    for column, knot, side in sorted(factors, key=lambda factor: place.get(factor.column, -1)):
        if column in place:
            table = table[..., None] * factor_values(grids[place[column]], knot, side)
        else:
            table = table * factor_values(U[:, column], knot, side)
    return table


def _argmax(tables: list[tuple[Scope, Array]], plan: Plan, rows: int) -> dict[int, Array]:
    """For each input, each row's grid index where the sum of the tables is greatest."""
    choices = []
    for j, inputs in plan:
        total = np.zeros((rows,) + (1,) * len(inputs))
        for scope, table in tables:
            if j in scope:
                absent = [axis for axis, i in enumerate(inputs, start=1) if i not in scope]
                total = total + np.expand_dims(table, absent)
        axis, others = 1 + inputs.index(j), [i for i in inputs if i != j]
        tables = [(scope, table) for scope, table in tables if j not in scope]
        tables.append((frozenset(others), total.max(axis=axis)))
        choices.append((j, others, total.argmax(axis=axis)))
    indices: dict[int, Array] = {}
    for j, others, choice in reversed(choices):
        indices[j] = choice[np.arange(rows), *(indices[i] for i in others)]
    return indices
