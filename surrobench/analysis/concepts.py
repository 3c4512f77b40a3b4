"""Checks the concepts and uncertain inputs that Python code gives, and turns them into arrays."""

import logging
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from surrobench.analysis.blackbox import (
    Blackbox,
    Named,
    column_names,
    in_order,
    input_names,
    own_inputs,
)
from surrobench.arrays import Array
from surrobench.errors import InputError, unknown
from surrobench.inputs import Inputs
from surrobench.inputs.notation import assignments, is_by_name, variables_of
from surrobench.inputs.variables import Levels, Range, Variable
from surrobench.search.landscape import Uncertain

log = logging.getLogger("surrobench")


def read_concepts(
    model: Blackbox, concepts: Any, uncertain: Any, bounds: Any
) -> tuple[Array, Uncertain, Inputs]:
    """The concepts as rows of numbers, how the uncertain inputs vary, and all the inputs.

    A DataFrame's columns are matched by name where the model has names, and an uncertain one may
    then be absent, unless it varies about the concept's value.
    """
    own = own_inputs(model)
    if hasattr(concepts, "columns"):
        headings = [str(heading) for heading in concepts.columns]
        columns = [column for _, column in concepts.items()]
        names = list(own) if own and set(own) & set(headings) else column_names(model) or headings
        input_names(model, len(names), "concepts")
    else:
        columns = list(_as_table(concepts).T)
        names = headings = input_names(model, len(columns), "concepts")
    given = dict(zip(headings, columns, strict=True))
    stated = _stated(_named(uncertain, names, headings), bounds)
    if own:
        inputs = Inputs(dict(zip(names, own.variables.values(), strict=True)))
    else:
        texts = given if hasattr(concepts, "columns") else {}
        inputs = Inputs({x: _guessed(x, texts.get(x), stated) for x in names})
    varied = {names[at]: variable for at, variable in uncertain_in(inputs, stated).items()}
    rows = np.zeros((len(columns[0]), len(names)))
    for at, name in enumerate(names):
        if name in varied and not varied[name].is_relative:
            continue
        if name not in headings:
            raise InputError(f"the concepts have no column {name!r}")
        column = columns[at if names is headings else headings.index(name)]
        rows[:, at] = _numbers(column, name, inputs.labels)
    return rows, {names.index(name): variable for name, variable in varied.items()}, inputs


def uncertain_in(inputs: Inputs, uncertain: Mapping[str, Variable | None]) -> Uncertain:
    """By position; an input that does not say how it varies does so over all its values."""
    return {
        inputs.index(name): spanned(name, inputs.suited(name, v)) for name, v in uncertain.items()
    }


def spanned(name: str, variable: Variable) -> Variable:
    """A span knows no probabilities, so of a distribution only its ends count."""
    ends = variable.about(np.ones(1)).ends
    if not np.isfinite(ends).all():
        raise InputError(
            f"{name} has no least or no greatest value, so it has no span; give it a range, or "
            "cut its distribution off with low= and high="
        )
    return Range(*ends) if variable.is_distribution else variable


def check_effect_is_known(model: Blackbox, varied: Sequence[int], names: Sequence[str]) -> None:
    """An input that the fit set aside would seem to do nothing."""
    aside = model.set_aside() if isinstance(model, Named) else {}
    for at in filter(aside.__contains__, varied):
        original = aside[at]
        if original is None:
            log.warning("%s never varied in training, so the model ignores it.", names[at])
        elif original == at or original not in varied:
            other = "another input" if original == at else names[original]
            raise InputError(
                f"{names[at]} was a copy of {other} in every run, so the model cannot tell them "
                f"apart and uses only {other}; make that one uncertain"
            )


def _as_table(concepts: Any) -> Array:
    try:
        table = np.atleast_2d(np.asarray(concepts))
    except ValueError:
        table = np.empty(0)
    if table.ndim != 2 or not table.shape[1]:
        raise InputError("concepts must be a table: one row a concept, one column an input")
    return table


def _numbers(column: Any, name: str, labels: Mapping[str, Sequence[str]]) -> Array:
    if name in labels:
        import pandas as pd

        from surrobench.tables.values import encode_inputs

        frame = pd.DataFrame({name: list(column)})
        return encode_inputs(frame, [name], labels, "the concepts")[:, 0]
    try:
        numbers = np.asarray(column, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"input {name} of the concepts must hold numbers: {error}") from None
    for row in np.flatnonzero(~np.isfinite(numbers))[:1]:
        raise InputError(f"input {name} is {numbers[row]} in the concept at position {row}")
    return numbers


def _named(uncertain: Any, names: list[str], headings: list[str]) -> dict[str, Variable | None]:
    if not isinstance(uncertain, Mapping):
        items = [uncertain] if np.isscalar(uncertain) else uncertain
        uncertain = [x if isinstance(x, str) else _name_at(x, names, headings) for x in items]
    found = assignments(uncertain, names)
    for name in found.keys() - names:
        raise unknown("uncertain input", str(name), names)
    if not found:
        raise InputError("name at least one uncertain input")
    return found


def _name_at(position: Any, names: list[str], headings: list[str]) -> str:
    if isinstance(position, bool) or not isinstance(position, Integral):
        raise InputError(f"uncertain input {position!r} is neither a name nor a position")
    at = int(position)
    if not 0 <= at < len(names):
        raise InputError(f"uncertain input {at} is no position 0 to {len(names) - 1}")
    if str(at) in names and names[at] != str(at):
        raise InputError(
            f"{at} could be a position or a column's name; write names as text, '{at}'"
        )
    if headings[at : at + 1] != [names[at]]:
        raise InputError(
            "the concepts' columns are not in the model's order; name the uncertain ones"
        )
    return names[at]


def _stated(uncertain: dict[str, Variable | None], bounds: Any) -> dict[str, Variable | None]:
    given = variables_of(bounds or {}) if is_by_name(bounds) else in_order(bounds, [*uncertain])
    return with_bounds(uncertain, given)


def _guessed(name: str, column: Any, stated: Mapping[str, Variable | None]) -> Variable:
    """For a model that does not know its inputs: all that matters is which have text levels."""
    if name in stated and stated[name] is None:
        raise InputError(f"give bounds for {name}: this function or model has none of its own")
    variable = stated.get(name)
    if isinstance(variable, Levels) and variable.is_categorical:
        return variable
    if variable is None and column is not None and all(isinstance(x, str) for x in column):
        return Levels.categories(tuple(dict.fromkeys(column)))
    return Range(0.0, 0.0)


def with_bounds(
    uncertain: Mapping[str, Variable | None], bounds: Mapping[str, Variable]
) -> dict[str, Variable | None]:
    """Bounds say how an uncertain input varies, where it does not say so itself."""
    for name in bounds:
        if name not in uncertain:
            raise InputError(f"bounds: {name!r} is not uncertain; add it with -u")
        if uncertain[name]:
            raise InputError(f"how {name} varies is given twice, also in its bounds")
    return {**uncertain, **bounds}
