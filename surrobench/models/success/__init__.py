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
    tables = {(own.inputs.names, *np.union1d(own.rows, runs.rows)) for own, runs in each if runs}
    first, good = each[0]
    if good is None or len(tables) > 1:  # Only runs of one table show what fails together.
        return reduce(np.multiply, apart)
    failed = np.unique(np.concatenate([own.rows for own, _ in each]))
    if all(len(own.rows) < len(failed) for own, _ in each):
        runs = replace(
            Runs.of(first.inputs, np.vstack([good.X, first.X]), {}),
            rows=np.r_[good.rows, first.rows],
        )
        apart.append(
            Failures.among(runs, ~np.isin(runs.rows, failed)).classifier.predict(points[0])
        )
    return reduce(np.minimum, apart)
