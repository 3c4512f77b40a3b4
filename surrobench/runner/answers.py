"""The tables that `span` and `sobol` print."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from surrobench.analysis.intervals import span_intervals
from surrobench.analysis.sobol import Index
from surrobench.analysis.spans import find_extremes
from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.metrics import extrapolation
from surrobench.runner.questions import Choice, Inquiry
from surrobench.seeds import key_of
from surrobench.studies.problem import TableProblem
from surrobench.studies.sensitivity import table_indices
from surrobench.tables.dataset import Dataset, encode_inputs
from surrobench.tables.lookup import find_column
from surrobench.tables.reader import read_table
from surrobench.wording import listed

log = logging.getLogger("surrobench")

Bounds = Mapping[str, tuple[float, float]]
MANY_CONCEPTS = 2000
NEGLIGIBLE_VARIANCE = 0.01  # what the dropped inputs may explain together
NEGLIGIBLE_AT_WORST = 0.05  # the most that the interval of a dropped input may reach


def box_with(problem: TableProblem, bounds: Bounds, varied: Sequence[int]) -> Array:
    """The range of the data, but for the inputs that are given bounds."""
    box = problem.box
    for typed, pair in bounds.items():
        position = problem.inputs.index(find_column(problem.inputs, typed))
        if position in problem.categorical:
            raise InputError(f"--bounds: {typed!r} is categorical, so it has no range")
        if position not in varied:
            raise InputError(f"--bounds: {typed!r} is not uncertain; add it with -u")
        box[position] = pair
    return box


def concepts_of(dataset: Dataset, path: str | None, box: Array) -> tuple[pd.DataFrame, Array]:
    """The concepts' columns to show, and their inputs as numbers.

    A concept that gives no value for an uncertain input is nominally in the middle of its range.
    """
    if path is None:
        ran = set(np.concatenate([target.rows for target in dataset.targets]).tolist())
        frame = dataset.frame
        frame = frame.iloc[[i for i in range(len(frame)) if i in ran or _is_whole(dataset, i)]]
    else:
        frame = read_table(path)
        changed_constants(frame, dataset.constants)
        given = {name.strip().casefold() for name in frame}
        for name in dataset.uncertain:
            if name.strip().casefold() not in given:
                frame[name] = box[dataset.inputs.index(name)].mean()
    return frame, encode_inputs(frame, dataset.inputs, dataset.levels, "")


def _is_whole(dataset: Dataset, row: int) -> bool:
    """A run that failed is still a concept, if it has all its inputs."""
    try:
        encode_inputs(dataset.frame.iloc[[row]], dataset.inputs, dataset.levels, "")
    except InputError:
        return False
    return True


def changed_constants(table: pd.DataFrame, constants: Mapping[str, float]) -> Array:
    """Marks, and warns of, the rows that change a number that was constant in training."""
    changed = np.zeros(len(table), dtype=bool)
    for name in table.select_dtypes("number").columns.intersection(list(constants)):
        differs = ~np.isclose(table[name].fillna(constants[name]), constants[name], atol=0)
        if differs.any():
            log.warning(
                "%s was always %g in training, so the model ignores it.", name, constants[name]
            )
        changed |= differs
    return changed


def span_table(
    inquiry: Inquiry, boxes: list[Array], concepts: pd.DataFrame, X: Array
) -> pd.DataFrame:
    if len(X) > MANY_CONCEPTS:
        log.info("%d concepts will take a while; --concepts TABLE picks fewer.", len(X))
    answers = inquiry.ask(_spans, [(X, box) for box in boxes])
    parts = [_about(choice, pd.DataFrame(found)) for choice, found in answers]
    return pd.concat([beside(concepts, part) for part in parts], ignore_index=True)


def beside(users: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """Where names clash, the user's column is kept as `<name>_given`."""
    names = {}
    for name in users.columns.intersection(added.columns):
        names[name] = f"{name}_given"
        while names[name] in users or names[name] in added:
            names[name] += "_"
    return pd.concat([users.rename(columns=names).reset_index(drop=True), added], axis=1)


def _spans(
    problem: TableProblem, model: Any, seed: int, concepts: Array, box: Array
) -> dict[str, Array]:
    uncertain, target = list(problem.uncertain), problem.target
    bounds = box[uncertain]
    found = find_extremes(model, concepts, uncertain, bounds, seed=seed)
    intervals = span_intervals(
        model,
        target.X,
        target.y,
        concepts,
        uncertain,
        bounds,
        found,
        problem.categorical,
        seed,
        target.groups,
    )
    columns = {"nominal": model.predict(concepts)}
    columns |= {name: getattr(found, name) for name in ("minimum", "maximum", "span")} | intervals
    for end in ("at_min", "at_max"):
        for position, places in zip(uncertain, getattr(found, end).T, strict=True):
            columns[f"{problem.inputs[position]}_{end}"] = places
    corners = np.stack([concepts, concepts])
    corners[:, :, uncertain] = bounds.T[:, None]
    outside = np.max([extrapolation(X, problem.box) for X in (concepts, *corners)], axis=0)
    return columns | {"optimum_proven": found.proven, "extrapolation": outside}


def sobol_table(inquiry: Inquiry, boxes: list[Array]) -> pd.DataFrame:
    answers = inquiry.ask(_indices, [(box,) for box in boxes])
    screened = [(choice, indices, _negligible(indices)) for choice, indices in answers]
    reduced = [(_without(c.problem, inputs), c.recipe) for c, _, inputs in screened if inputs]
    after = iter(inquiry.cross_validate(reduced))
    parts = []
    for choice, indices, inputs in screened:
        names = choice.problem.inputs
        without = next(after).nrmse if inputs else np.nan
        _say_what_to_drop(choice, [names[i] for i in inputs], without)
        part = pd.DataFrame(indices)
        part["droppable"] = [i.index == "total" and i.inputs[0] in inputs for i in indices]
        part["inputs"] = [" ".join(names[i] for i in index.inputs) for index in indices]
        parts.append(_about(choice, part.assign(cv_nrmse_after_dropping=without)))
    return pd.concat(parts, ignore_index=True)


def _indices(problem: TableProblem, model: Any, seed: int, box: Array) -> list[Index]:
    return table_indices(problem, model, box, True, seed)


def _negligible(indices: list[Index]) -> list[int]:
    totals = sorted((i for i in indices if i.index == "total"), key=lambda index: index.value)
    small = [index for index in totals[:-1] if index.high < NEGLIGIBLE_AT_WORST]
    within = np.cumsum([max(index.value, 0) for index in small]) < NEGLIGIBLE_VARIANCE
    return sorted(index.inputs[0] for index in small[: within.sum()])


def _without(problem: TableProblem, dropped: list[int]) -> TableProblem:
    """Models set a constant input aside."""
    X = problem.target.X.copy()
    X[:, dropped] = 0.0
    return replace(problem, key=key_of(problem.key, dropped), target=replace(problem.target, X=X))


def _say_what_to_drop(choice: Choice, names: list[str], without: float) -> None:
    target = choice.problem.target.name
    if names:
        log.info(
            "%s: these inputs explain under 1%% of the variance together, and can be dropped: %s. "
            "Without them the cross-validated NRMSE goes from %.2g to %.2g.",
            *(target, listed(names, most=len(names)), choice.nrmse, without),
        )
    elif not np.isnan(choice.nrmse):
        log.info("%s: no input can be dropped.", target)


def _about(choice: Choice, table: pd.DataFrame) -> pd.DataFrame:
    head = {
        "target": choice.problem.target.name,
        "model": choice.recipe.label,
        "cv_nrmse": choice.nrmse,
    }
    return pd.concat([pd.DataFrame(head, index=table.index), table], axis=1)
