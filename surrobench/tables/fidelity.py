"""Coarse and fine runs in one table."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.config.schema import DatasetSpec
from surrobench.errors import InputError, unknown
from surrobench.limits import FEWEST_ROWS
from surrobench.runs import FREE, Runs
from surrobench.tables.lookup import folded, place_of
from surrobench.tables.values import column_in, labels_in, same_number
from surrobench.validation.labels import labels_of
from surrobench.wording import counted, listed

BY_CHANCE, MOST = 0.05, 0.8  # fine runs that are not spread by so much cover part of a range


class Fidelity(NamedTuple):
    column: str
    fine: str
    levels: Array  # of each row, as text

    @property
    def is_fine(self) -> Array:
        return np.asarray(self.levels == self.fine)


def column_of(frame: pd.DataFrame, typed: str) -> str:
    if "=" not in typed:
        raise InputError(f"--fidelity takes COLUMN=LEVEL, such as mesh=fine, not {typed!r}")
    return column_in(frame, typed.rpartition("=")[0])


def read_fidelity(frame: pd.DataFrame, typed: str) -> Fidelity:
    column, wanted = column_of(frame, typed), typed.rpartition("=")[2]
    levels = np.array(labels_in(frame[column]), dtype=object)
    for row in np.flatnonzero((levels == "") & frame.notna().any(axis=1).to_numpy())[:1]:
        raise InputError(f"{place_of(frame, row, column)} is empty, but a run needs its level")
    names = sorted(set(levels) - {""})
    same = [x for x in names if folded(x) == folded(wanted) or same_number(x, wanted)]
    if not same:
        raise unknown(f"level of {column}", wanted, names)
    return Fidelity(column, same[0], np.where(np.isin(levels, same), same[0], levels))


def level_markers(frame: pd.DataFrame, fidelity: Fidelity, spec: DatasetSpec) -> list[str]:
    """The columns that say only which level a run is of, as its number of cells does."""
    counts = frame.groupby(fidelity.levels[frame.index]).nunique().max()
    named = {*spec.targets, *spec.inputs, *spec.groups}
    if fidelity.column in named:
        raise InputError(f"{fidelity.column!r} gives the fidelity, so it can have no other role")
    markers = (name for name in frame if counts[name] == 1 and frame[name].nunique() > 1)
    return list({fidelity.column, *markers} - named)


def split_levels(runs: Runs, fidelity: Fidelity) -> tuple[Runs, tuple[Runs, ...], str]:
    """The fine runs, the others by level, and a sentence that counts them."""
    levels, column = fidelity.levels[runs.rows], fidelity.column
    by_level = {name: runs[levels == name] for name in sorted(set(levels) - {fidelity.fine})}
    fine = runs[levels == fidelity.fine]
    if not by_level:
        raise InputError(f"every run has {column}={fidelity.fine}, so leave out --fidelity")
    for target in runs.outputs:
        if (count := len(set(fine.groups[fine.succeeded(target)]))) <= FEWEST_ROWS:
            raise InputError(
                f"too few fine runs: {target!r} has {counted(count, 'distinct run')} with "
                f"{column}={fidelity.fine}, and it takes {FEWEST_ROWS + 1} to validate a model"
            )
    cheaper = listed(f"{len(own):,} with {column}={name}" for name, own in by_level.items())
    sentence = (
        f"Errors and answers are for {column}={fidelity.fine}, of which there are "
        f"{counted(len(fine), 'run')}; the cheaper runs are {cheaper}."
    )
    # The chance that so many even draws would all fall within their share of the range.
    shares = np.ptp(fine.X, axis=0) / np.maximum(np.ptp(runs.X, axis=0), np.finfo(float).tiny)
    chances = shares ** (len(fine) - 1) * (len(fine) - (len(fine) - 1) * shares)
    is_narrow = (chances < BY_CHANCE) & (shares < MOST) & (np.ptp(runs.X, axis=0) > 0)
    if narrow := [runs.inputs[at] for at in np.flatnonzero(is_narrow)]:
        sentence += (
            f" The fine runs cover only part of the range of {listed(narrow)}, and the errors say "
            "nothing of the rest."
        )
    return fine, tuple(by_level.values()), sentence


def with_coarse(fine: Runs, groups: Array, levels: tuple[Runs, ...]) -> Runs:
    """Each coarse run is tied to a fine one of its group, if there is one, to be held out with it.

    So the error is that at a new point, where no run of any level has been made. `groups` label
    the fine runs as the coarse ones are labelled. Levels with too few runs to fit are left out.
    """
    row_of, tied = dict(zip(groups.tolist(), fine.rows.tolist(), strict=True)), []
    for level in (level[level.succeeded(fine.target)] for level in levels):
        rows = np.array([row_of.get(group, FREE) for group in level.groups.tolist()], dtype=int)
        outputs = {fine.target: level.outputs[fine.target]}
        tied += [replace(level, outputs=outputs, groups=rows)] * (len(level) >= FEWEST_ROWS)
    return replace(fine, coarse=tuple(sorted(tied, key=len, reverse=True)))


def in_families(runs: Runs, labels: Array) -> Runs:
    """Coarse runs join the family of fine runs with which they share its common inputs."""
    first = np.unique(labels, return_index=True)[1]
    common, coarse = (runs.X[first[labels]] == runs.X).all(axis=0), []
    common &= np.ptp(runs.X, axis=0) > 0
    for level in runs.coarse:
        keys = labels_of(np.vstack([runs.X, level.X])[:, common]).tolist()
        row_of = dict(zip(keys, runs.rows.tolist(), strict=False)) if common.any() else {}
        pairs = zip(keys[len(runs) :], level.groups, strict=True)
        coarse.append(replace(level, groups=np.array([row_of.get(*pair) for pair in pairs])))
    return replace(runs, groups=labels, coarse=tuple(coarse))
