"""Where the solver fails: the failed runs, and a classifier that has learnt from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

import numpy as np

from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.predictors.surface import Predictor
from surrobench.runs import Runs


@dataclass(frozen=True, eq=False)
class Failures:
    inputs: Inputs  # the model's, with any levels that only failed runs have after its own
    X: Array  # of the failed runs; NaN where the table lacks an input
    rows: Array  # their positions in the table
    classifier: Predictor  # predicts the probability that a run succeeds

    @classmethod
    def among(cls, runs: Runs, succeeded: Array) -> Self:
        from surrobench.models.success.classifier import fit_classifier

        classifier = fit_classifier(runs.X, succeeded, runs.inputs.categorical)
        return cls(runs.inputs, runs.X[~succeeded], runs.rows[~succeeded], classifier)


def jointly(each: Sequence[tuple[Failures, Runs | None]], points: Sequence[Array]) -> Array:
    """The probability that a run gives several targets, each with its failed and its good runs."""
    apart = [own.classifier.predict(X) for (own, _), X in zip(each, points, strict=True)]
    if not _are_of_one_table(each):
        return reduce(np.multiply, apart)
    if together := failing_together(each):
        apart.append(together.classifier.predict(points[0]))
    return reduce(np.minimum, apart)


def failing_together(each: Sequence[tuple[Failures, Runs | None]]) -> Failures | None:
    """The runs of a table that lack any of these targets, unless they all lack one of them."""
    (first, good), failed = each[0], np.unique(np.concatenate([own.rows for own, _ in each]))
    if not _are_of_one_table(each) or any(len(own.rows) == len(failed) for own, _ in each):
        return None
    assert good is not None
    runs = Runs.of(first.inputs, np.vstack([good.X, first.X]), {})
    runs = replace(runs, rows=np.r_[good.rows, first.rows])
    return Failures.among(runs, ~np.isin(runs.rows, failed))


def _are_of_one_table(each: Sequence[tuple[Failures, Runs | None]]) -> bool:
    """Only runs of one table show what fails together."""
    tables = {(own.inputs.names, *np.union1d(own.rows, runs.rows)) for own, runs in each if runs}
    return each[0][1] is not None and len(tables) <= 1
