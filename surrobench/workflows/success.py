"""The column `success_probability`, for rows to predict and for concepts."""

import logging
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from surrobench.analysis.spans import Optimizer, extremes_of
from surrobench.arrays import Array
from surrobench.models.success import Failures, jointly
from surrobench.runs import Runs
from surrobench.search.landscape import Uncertain
from surrobench.tables.audit.columns import CHANCE
from surrobench.tables.values import encode_inputs
from surrobench.wording import counted
from surrobench.workflows.sources import Models

log = logging.getLogger("surrobench")

COLUMN = CHANCE
NOTABLY_NARROWER = 0.95  # Failures at random trim a range by less.


def success_columns(models: Models, frame: pd.DataFrame) -> dict[str, Array]:
    """For all targets together and, if they failed in different runs, for each that did."""
    failing = {t: (m.failures_, m.runs_) for t, m in models.items() if m.failures_ is not None}
    if not failing:
        return {}
    points = {
        t: encode_inputs(frame, f.inputs, f.inputs.labels, "") for t, (f, _) in failing.items()
    }
    together = {COLUMN: jointly([*failing.values()], [*points.values()])}
    if len({failures.rows.tobytes() for failures, _ in failing.values()}) == 1:
        return together
    each = {f"{t}_{COLUMN}": f.classifier.predict(points[t]) for t, (f, _) in failing.items()}
    return each | together


def least_success(
    failures: Failures | None, concepts: Array, uncertain: Uncertain, search: Optimizer
) -> Array:
    """A span is a worst case, so this is too: the least over each concept's uncertain inputs."""
    if failures is None:
        return np.ones(len(concepts))
    if failures.classifier.is_constant:
        return failures.classifier.predict(concepts)
    return extremes_of(failures.classifier.predict, concepts, uncertain, search).minimum


def remark_on_narrowed(failures: Failures, runs: Runs, names: Iterable[str]) -> None:
    """An input's default range is that of the good runs, which leaves out an end that fails."""
    for name in (name for name in names if name not in failures.inputs.labels):
        good = runs.X[:, runs.inputs.index(name)]
        tried = np.r_[good, failures.X[:, failures.inputs.index(name)]]
        low, high = np.nanmin(tried), np.nanmax(tried)
        if np.ptp(good) < NOTABLY_NARROWER * (high - low):
            log.warning(
                "%s varies over %g to %g, where runs gave %s; all beyond failed. "
                "-u %s=%g:%g covers those too.",
                *(name, good.min(), good.max(), runs.target, name, low, high),
            )


def warn_of_failure(table: Mapping[str, Array] | pd.DataFrame, noun: str) -> None:
    if COLUMN in table and (count := int((table[COLUMN] < 0.5).sum())):
        log.warning(
            "In %s of %s the solver is likelier to fail than to succeed; see the column `%s`.",
            *(f"{count:,}", counted(len(table[COLUMN]), noun), COLUMN),
        )
