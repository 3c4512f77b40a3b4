"""Residuals of whole families, where leaving out one row says nothing of a new run."""

import numpy as np

from surrobench.arrays import Array
from surrobench.models.auto.member import member_of
from surrobench.models.auto.tuning import Tuned, untuned
from surrobench.validation.folds import held_out

FOLDS = 10
FAMILIES_PER_TERM = 2


def between_families(tuned: Tuned, families: Array) -> Array:
    """Residuals and predicted variances, (2, rows). The runs are the first of those labelled."""
    runs = tuned.runs
    found = np.empty((2, len(runs.v)))
    for unseen in held_out(families[: len(runs.v)], FOLDS, seed=0):
        member, U = member_of(untuned(tuned.structure, runs[~unseen])), runs.U[unseen]
        found[:, unseen] = runs.v[unseen] - member.predict(U), member.variance(U, noise=True)
    return found


def supported(found: list[Tuned], families: Array | None) -> list[Tuned]:
    """Terms were picked to suit all families, so that with few of those no residual tests them.

    A high degree counts as so many terms.
    """
    if families is None:
        return found
    most = len(np.unique(families)) / FAMILIES_PER_TERM
    sizes = (max(len(t.structure.terms), t.structure.terms.max(initial=0)) for t in found)
    return [tuned for tuned, size in zip(found, sizes, strict=True) if size <= most] or found
