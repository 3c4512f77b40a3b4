"""One output of a user's table, ready to fit. It travels to workers, so it needs no pandas."""

from dataclasses import dataclass

from surrobench.arrays import Array


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    X: Array  # without the runs that failed for this target
    y: Array
    rows: Array  # their positions in the table, from 0
    groups: Array  # rows with equal values must share a fold: twins, and the user's groups
    families: Array | None = None  # the same for the families that the audit found
    family_description: str = ""  # such as "blocks of 14 rows"
    X_test: Array | None = None
    y_test: Array | None = None
