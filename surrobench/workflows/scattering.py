"""From `-u`, `--correlation` and `--concepts` to how all inputs vary in each concept."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.inputs.copula import Correlation
from surrobench.inputs.notation import Specs, assignments
from surrobench.inputs.variables import Levels, Number, Range, Variable
from surrobench.runner.given import points_in
from surrobench.tables.frames import table_of
from surrobench.tables.lookup import find_column, folded
from surrobench.tables.values import is_text
from surrobench.wording import MOST_LISTED, listed

log = logging.getLogger("surrobench")

ALIKE = 0.8  # of the letters of two names: a slip, where T_in beside T_out is not

Varied = Mapping[str, Variable | None]


class Concepts(NamedTuple):
    shown: pd.DataFrame  # the user's columns; there are none for the one default concept
    each: list[Inputs]  # in which an input that is held has a range of no width
    varied: list[str]

    def label(self, at: int) -> str:
        """By its first column that is text and differs in all, or else by its number."""
        if len(self.each) == 1:
            return "model"
        names = (x for _, x in self.shown.items() if is_text(x) and x.is_unique)
        return next((f"concept {x.iloc[at]}" for x in names), f"concept {at + 1}")


def concept_table(concepts: Any, encoding: str | None) -> pd.DataFrame | None:
    if isinstance(concepts, pd.Series | Mapping):
        is_one = not any(map(np.ndim, dict(concepts).values()))
        concepts = pd.DataFrame([concepts] if is_one else concepts)
    elif isinstance(concepts, list):
        concepts = pd.DataFrame(concepts)
    return None if concepts is None else table_of(concepts, encoding)


def by_exact_name(inputs: Inputs, by_name: Mapping[str, Any]) -> dict[str, Any]:
    found = {}
    for typed, value in by_name.items():
        if (name := find_column(inputs, typed)) in found:
            raise InputError(f"{name} is listed twice")
        found[name] = value
    return found


def with_stated_law(uncertain: Specs, inputs: Inputs) -> list[str]:
    """The inputs of which `-u` says how they vary, whatever their columns hold."""
    return [name for name, own in assignments(uncertain, inputs).items() if own]


def varied_in_simulator(
    inputs: Inputs, asked: Specs, declared: Sequence[str], table: pd.DataFrame | None
) -> Varied:
    """Inputs with a distribution, and those that are named; if none is, all that no concept gives.

    What is `asked` replaces what the config has `declared` under `uncertain`.
    """
    named = by_exact_name(inputs, assignments(asked or declared, inputs))
    given = set() if table is None else set(map(folded, table.columns))
    return {
        name: named.get(name)
        for name, own in inputs.variables.items()
        if name in named or own.is_distribution or not (named or folded(name) in given)
    }


def concepts_of(
    inputs: Inputs, varied: Varied, correlations: Sequence[Correlation], table: pd.DataFrame | None
) -> Concepts:
    """With no table there is one, in which the other inputs are mid-range."""
    if not varied:
        raise InputError("name at least one uncertain input, with -u (in Python, uncertain=)")
    how = inputs.having({name: own for name, own in varied.items() if own})
    how = replace(how, correlations=correlations_of(inputs, varied, correlations))
    own = {
        x: inputs.variables[x] for x in inputs if x not in varied or how.variables[x].is_relative
    }
    if table is None:
        X = np.array([[variable.from_unit(np.array([0.5]))[0] for variable in own.values()]])
    else:
        _check_columns(table, inputs)
        X = points_in(table, Inputs(own))
    each = []
    for number, row in enumerate(X, 1):
        values = dict(zip(own, row.tolist(), strict=True))
        where = f" in concept {number}" * (table is not None)
        variables = {x: _about(how, x, values[x], x in varied, where) for x in own}
        each.append(replace(how, variables=how.variables | variables))
    held = f"; the concept is mid-range, at {described(Inputs(own), X[0])}" if own else ""
    scattering = [x for x in varied if any(np.ptp(c.variables[x].ends) for c in each)]
    log.info("Scatter in %s%s.", listed(scattering) or "no input", held * (table is None))
    return Concepts(pd.DataFrame(index=[0]) if table is None else table, each, [*varied])


def _check_columns(table: pd.DataFrame, inputs: Inputs) -> None:
    """Other columns are labels, so a slip in a name would make all concepts the same."""
    columns = {folded(x): x for x in table.columns}
    lacking = {folded(x): x for x in inputs if folded(x) not in columns}
    for column in columns.keys() - set(map(folded, inputs)):
        for near in get_close_matches(column, lacking, n=1, cutoff=ALIKE):
            raise InputError(
                f"the concepts' column {columns[column]!r} is no input; did you mean "
                f"{lacking[near]!r}? If it is a label, give it a name less like that"
            )
    if len(lacking) == len(inputs):
        raise InputError(f"the concepts give none of the inputs, which are {listed(inputs)}")


def described(
    inputs: Inputs, point: Any, names: Sequence[str] = (), most: int = MOST_LISTED
) -> str:
    """Rounded, for a message."""
    values = {x: inputs.column(x, point[[inputs.index(x)]])[0] for x in names or inputs}
    texts = (f"{x}={v if isinstance(v, str) else format(v, '.5g')}" for x, v in values.items())
    return listed(texts, most)


def _about(how: Inputs, name: str, value: Number, is_varied: bool, where: str) -> Variable:
    if name in how.labels:
        return how.suited(name, Levels.categories((how.labels[name][int(value)],)))
    try:
        return how.variables[name].about(value) if is_varied else Range(value, value)
    except InputError as error:
        raise InputError(f"{name} is {value:g}{where}: {error}") from None


def correlations_of(
    inputs: Inputs, varied: Varied, given: Sequence[Correlation]
) -> tuple[Correlation, ...]:
    """Those `given`, and the simulator's own of other pairs."""
    stated: list[Correlation] = []
    for pair in given:
        if isinstance(pair, str) or np.shape(pair) != (3,) or not isinstance(pair[2], Real):
            raise InputError('correlations must be a list such as [("a", "b", 0.3)]')
        a, b = (find_column(inputs, str(typed)) for typed in pair[:2])
        for name in {a, b} - varied.keys():
            raise InputError(f"{name} is not uncertain, so it has no correlation; add it with -u")
        stated.append((a, b, float(pair[2])))
    taken = [{a, b} for a, b, _ in stated]
    kept = (c for c in inputs.correlations if {*c[:2]} <= varied.keys() and {*c[:2]} not in taken)
    return (*kept, *stated)
