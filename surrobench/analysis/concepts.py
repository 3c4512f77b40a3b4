"""Checks a user's concepts and uncertain inputs, and turns them into arrays."""

from numbers import Integral
from typing import Any

import numpy as np

from surrobench.analysis.blackbox import check_width, input_names, own_names
from surrobench.arrays import Array
from surrobench.errors import InputError, unknown


def read_concepts(model: Any, concepts: Any, uncertain: Any) -> tuple[Array, Array, list[str]]:
    """The concepts as rows of numbers, the uncertain inputs' positions, and all inputs' names.

    A DataFrame's columns are matched by name where the model has names, and the uncertain ones may
    then be absent. Their entries in the rows are 0.
    """
    if hasattr(concepts, "columns"):
        headings = [str(heading) for heading in concepts.columns]
        columns = list(concepts.to_numpy(dtype=object).T)
        named = hasattr(model, "feature_names_in_") or set(own_names(model)) & set(headings)
        names = own_names(model) if named else headings
    else:
        columns = list(_as_table(concepts).T)
        names = headings = input_names(model, len(columns))
        check_width(model, len(columns), "concepts")
    check_width(model, len(names), "concepts")
    positions = _positions(uncertain, names)
    by_name = all(isinstance(item, str) for item in np.atleast_1d(np.array(uncertain, object)))
    if not by_name and any(headings[i : i + 1] != [names[i]] for i in positions):
        raise InputError(
            "the concepts' columns are not in the model's order; name the uncertain ones"
        )
    rows = np.zeros((len(columns[0]), len(names)))
    for i, name in enumerate(names):
        if i in positions:
            continue
        if name not in headings:
            raise InputError(f"the concepts have no column {name!r}")
        rows[:, i] = _numbers(columns[i if names is headings else headings.index(name)], name)
    return rows, positions, names


def _as_table(concepts: Any) -> Array:
    try:
        table = np.atleast_2d(np.asarray(concepts))
    except ValueError:
        table = np.empty(0)
    if table.ndim != 2 or not table.shape[1]:
        raise InputError("concepts must be a table: one row a concept, one column an input")
    return table


def _numbers(column: Array, name: str) -> Array:
    try:
        numbers = column.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"input {name} of the concepts must hold numbers: {error}") from None
    finite = np.isfinite(numbers)
    if not finite.all():
        row = finite.argmin()
        raise InputError(f"input {name} is {numbers[row]} in the concept at position {row}")
    return numbers


def _positions(uncertain: Any, names: list[str]) -> Array:
    positions: list[int] = []
    for item in [uncertain] if np.isscalar(uncertain) else uncertain:
        if isinstance(item, str):
            if item not in names:
                raise unknown("uncertain input", str(item), names)
            position = names.index(item)
        elif (
            isinstance(item, Integral)
            and not isinstance(item, bool)
            and 0 <= int(item) < len(names)
        ):
            position = int(item)
        else:
            last = len(names) - 1
            raise InputError(f"uncertain input {item!r} is no name, nor a position 0 to {last}")
        if position in positions:
            raise InputError(f"uncertain input {names[position]} is listed twice")
        positions.append(position)
    if not positions:
        raise InputError("name at least one uncertain input")
    return np.array(positions)
