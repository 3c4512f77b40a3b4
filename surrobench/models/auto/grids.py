"""Full factorial tables, where leaving out one row says nothing of what lies between the levels."""

import numpy as np

from surrobench.arrays import Array
from surrobench.models.auto.member import member_of
from surrobench.models.auto.tuning import Tuned, untuned

NEARLY_FULL = 0.95


def is_grid(U: Array) -> bool:
    levels = np.array([len(np.unique(column)) for column in U.T], dtype=float)
    return bool(len(levels) > 1 and levels.max() > 2 and len(U) >= NEARLY_FULL * levels.prod())


def between_levels(tuned: Tuned) -> tuple[Array, Array]:
    """Residuals and predicted variances when each input's middle level is left out in turn."""
    runs, residuals, variances = tuned.runs, [], []
    for column in runs.U.T:
        levels = np.unique(column)
        if len(levels) > 2:
            unseen = column == levels[len(levels) // 2]
            member = member_of(untuned(tuned.structure, runs[~unseen]))
            residuals.append(runs.v[unseen] - member.predict(runs.U[unseen]))
            variances.append(member.variance(runs.U[unseen], noise=True))
    return np.concatenate(residuals), np.concatenate(variances)
