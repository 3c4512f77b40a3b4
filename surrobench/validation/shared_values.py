"""Rows that share values of their inputs, as a new design would not."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.validation.labels import (
    FEWEST_FAMILIES,
    codes_of,
    labels_of,
    refined,
    some_rows,
    united,
)

MOST_COLUMNS, SAMPLED_ROWS = 40, 2000
FEWEST_PAIRS = 12  # of rows that share a value; fewer may do so by rounding
CHANCE = 1e-6  # that columns agree by luck
KINSHIP_OF_TWO, KINSHIP_OF_MORE = 0.7, 0.3
SMALLEST_FAMILY = 2  # rows, on average
MOVING_ONE = 0.8  # of the rows; the rest are the design itself, and checks
MANY_LEVELS = 7  # Fewer even steps are settings to choose from, as in a small factorial.
FILLED = 0.75  # of a grid; its other runs may have failed


class Sharing(NamedTuple):
    labels: Array
    columns: list[int]  # in which a family's rows are equal; none where that varies


def sharings(X: Array) -> Iterator[Sharing]:
    """Each way in which the distinct rows X may have been made from fewer designs."""
    sample = X[some_rows(len(X), SAMPLED_ROWS)]
    ties = (np.diff(np.sort(sample, axis=0), axis=0) == 0).sum(axis=0)
    repeating = [at for at in np.argsort(ties, kind="stable").tolist() if ties[at]]
    codes = {at: codes_of(sample[:, at]) for at in repeating}
    enough = max(FEWEST_PAIRS, len(sample) ** 2 / len(X) / 4)
    repeating = [at for at in repeating if _pairs(codes[at]) >= enough][:MOST_COLUMNS]
    if not repeating:
        return
    if (arms := _arms(X[:, repeating])) is not None:
        yield Sharing(arms, [])
        return
    levels = {at: np.unique(X[:, at]) for at in repeating}
    found = [*_changing_together({at: codes[at] for at in repeating})]
    many = [at for at in repeating if MANY_LEVELS <= len(levels[at]) <= len(X) / 1.5]
    blocks = _blocks([codes_of(X[:, at]) for at in many])
    alone = set(repeating).difference(*found, many if blocks is not None else ())
    found += [[at] for at in sorted(alone) if _is_stepped(at, levels, X.shape)]
    for columns in found:
        labels = labels_of(X[:, columns])
        if FEWEST_FAMILIES <= labels.max() + 1 <= len(X) / SMALLEST_FAMILY:
            yield Sharing(labels, columns)
    if blocks is not None:
        yield Sharing(blocks, [])
    yield from _all_but_the_sweep(X, levels)


def coarse_inputs(X: Array) -> list[int]:
    """Those of a grid that have few levels. Three count only in a sweep, not in a factorial."""
    counts = np.array([len(np.unique(column)) for column in X.T])
    if len(counts) < 2 or np.log(counts).sum() > np.log(len(X) / FILLED):
        return []
    fewest = 3 if counts.max() >= MANY_LEVELS else FEWEST_FAMILIES
    return np.flatnonzero((counts >= fewest) & (counts < MANY_LEVELS)).tolist()


def _all_but_the_sweep(X: Array, levels: dict[int, Array]) -> Iterator[Sharing]:
    """A few runs or a small factorial, with one more input swept finely at each of its points."""
    coarse = sorted(at for at, values in levels.items() if len(values) < MANY_LEVELS)
    if len(coarse) != X.shape[1] - 1 or all(_is_a_switch(levels[at]) for at in coarse):
        return
    runs = (labels := labels_of(X[:, coarse])).max() + 1
    steps = len(np.unique(np.delete(X, coarse, axis=1)))
    change_together = runs == 3 and len(coarse) > 1
    if steps >= MANY_LEVELS and (change_together or len(X) >= FILLED * runs * steps):
        yield Sharing(labels, coarse)


def _is_a_switch(values: Array) -> bool:
    return values.tolist() in ([0, 1], [-1, 1], [1, 2])


def _arms(X: Array) -> Array | None:
    """Of a study that leaves one design an input at a time: which input each row moves."""
    moved = np.median(X, axis=0) != X
    moved = moved[:, moved.mean(axis=0) <= 2 / 3]
    is_such = moved.shape[1] > 1 and (moved.sum(axis=1) == 1).mean() >= MOVING_ONE
    return labels_of(moved) if is_such and len(np.unique(X[:, 0])) > 2 else None


def _blocks(codes: list[Array]) -> Array | None:
    """Rows linked by a value, as in Saltelli's design, or where that links all, by two values."""
    twos = [
        both
        for one, other in zip(codes, codes[1:] + codes[:1], strict=True)
        if _pairs(both := refined(one, other)) > FEWEST_PAIRS + 3 * _pairs(one) * _agreement(other)
    ]
    for links in (links for links in (codes, twos) if links[1:]):
        sizes = np.bincount(labels := reduce(united, links))
        if sizes.mean() >= SMALLEST_FAMILY and sizes.max() <= len(labels) / FEWEST_FAMILIES:
            return labels
    return None


def _changing_together(codes: dict[int, Array]) -> Iterator[list[int]]:
    """The inputs of a factorial also repeat, but rows equal in one are no likelier in another."""
    tried: set[int] = set()
    for seed in (at for at in codes if at not in tried):
        members, labels = [seed], codes[seed]
        while close := [
            at
            for at in codes.keys() - members
            if _kinship(labels, codes[at]) >= (KINSHIP_OF_MORE if members[1:] else KINSHIP_OF_TWO)
        ]:
            members += close
            labels = labels_of(np.column_stack([codes[at] for at in members]))
        tried.update(members)
        if members[1:] and _pairs(labels) >= FEWEST_PAIRS:
            yield sorted(members)


def _is_stepped(column: int, levels: dict[int, Array], shape: tuple[int, ...]) -> bool:
    """Whether the other inputs were explored at each of its values, which is not mere rounding."""
    (rows, inputs), count = shape, len(levels[column])
    if count < FEWEST_FAMILIES or inputs == 1:
        return False
    is_star = count == 5 and np.allclose(steps := np.diff(levels[column]), steps[::-1], rtol=0.05)
    if not (is_star or _are_even_steps(levels[column])):  # as in a central composite design
        return True
    steps_of_others = (rows / count) ** (1 / (inputs - 1))
    if count < MANY_LEVELS:
        return steps_of_others >= 2 * count
    grid = np.prod([float(len(values)) for values in levels.values()])
    return bool(steps_of_others >= 0.75 * count or len(levels) == inputs and rows >= grid / 2)


def _are_even_steps(values: Array) -> bool:
    """On a linear scale, where some may be missing, or on a logarithmic one."""
    steps = np.diff(values) / np.diff(values).min()
    if np.median(steps) <= 10 and abs(steps - np.rint(steps)).max() < 0.05 or steps.max() < 1.2:
        return True
    ratios = np.diff(np.log(values)) if values[0] > 0 else np.array([0, 1])
    return bool(ratios.max() < 1.5 * ratios.min())  # which admits 1, 2, 5, 10


def _pairs(labels: Array) -> float:
    counts = np.bincount(labels)
    return float(counts @ (counts - 1)) / 2


def _agreement(codes: Array) -> float:
    """The chance that two rows are equal."""
    return _pairs(codes) / (len(codes) * (len(codes) - 1) / 2)


def _kinship(labels: Array, codes: Array) -> float:
    """Cohen's kappa for "equal in codes", over the pairs of rows with equal labels."""
    anyhow = _agreement(codes)
    if not _pairs(labels) or anyhow ** (len(labels) - labels.max() - 1) > CHANCE:
        return 0.0
    return (_pairs(refined(labels, codes)) / _pairs(labels) - anyhow) / (1 - anyhow)
