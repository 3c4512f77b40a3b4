"""Rows that must share a fold whatever the target: twins, and the user's groups."""

from surrobench.arrays import Array
from surrobench.validation.labels import labels_of, united
from surrobench.validation.twins import twins_of
from surrobench.wording import counted


def relate_rows(X: Array, given: Array | None) -> tuple[Array, list[str]]:
    """A label for each row, and what there is to say of twins."""
    twins, notes = twins_of(X), []
    if (distinct := twins.max() + 1) < len(X):
        nearly = "" if labels_of(X).max() + 1 == distinct else ", exactly or nearly,"
        notes.append(
            f"Twins: the inputs of an earlier row repeat{nearly} in "
            f"{counted(len(X) - distinct, 'row')}, which leaves {counted(distinct, 'distinct run')}"
            "; twins share a fold."
        )
    return twins if given is None else united(twins, given), notes
