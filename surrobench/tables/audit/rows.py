"""Which rows must share a fold, and which only look as if they should."""

from dataclasses import dataclass, field

import numpy as np

from surrobench.arrays import Array
from surrobench.tables.audit.columns import Columns
from surrobench.tables.audit.families import (
    FEWEST_FAMILIES,
    block_size,
    family_columns,
    labels_of,
    united,
)
from surrobench.validation.twins import twin_labels
from surrobench.wording import counted, listed


@dataclass
class Kinship:
    groups: Array
    families: Array | None = None
    description: str = ""
    notes: list[str] = field(default_factory=list)


def relate_rows(columns: Columns, given: Array | None, positions: Array) -> Kinship:
    """Twins united with the groups `given`, or else with the families that the inputs show.

    `positions` are the rows' places in the table, from which failed runs may be missing.
    """
    X = columns.X
    twins = twin_labels((X - X.min(axis=0)) / np.ptp(X, axis=0))
    kinship, distinct = Kinship(twins), twins.max() + 1
    if distinct < len(X):
        nearly = "" if labels_of(X).max() + 1 == distinct else ", exactly or nearly,"
        kinship.notes.append(
            f"Twins: the inputs of an earlier row repeat{nearly} in "
            f"{counted(len(X) - distinct, 'row')}, which leaves {counted(distinct, 'distinct run')}"
            "; twins share a fold."
        )
    if given is not None:
        kinship.groups = united(twins, given)
        return kinship
    if members := family_columns(X):
        labels = labels_of(X[:, members])
        description = f"equal in {listed(columns.inputs[at] for at in members)}"
    elif size := block_size(_in_place(X, positions)):
        labels, description = positions // size, f"blocks of {size} rows"
    else:
        return kinship
    families = united(twins, labels)
    count = len(np.unique(families))
    if FEWEST_FAMILIES <= count <= distinct / 2:
        kinship.families, kinship.description = families, description
        kinship.notes.append(
            f"The rows come in {count:,} families ({description}), so a new family may be "
            "predicted worse than a new row."
        )
    return kinship


def _in_place(X: Array, positions: Array) -> Array:
    """X with each missing row filled by the one before, so that blocks keep their size."""
    before = np.searchsorted(positions, np.arange(positions[-1] + 1), side="right") - 1
    return X[np.maximum(before, 0)]
