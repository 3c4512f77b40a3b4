"""Twin rows, merged into their means, and the noise that this hides from a model."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from surrobench.arrays import Array
from surrobench.validation.twins import twin_labels


@dataclass(frozen=True)
class Twins:
    labels: Array  # one for each row, shared by twins
    counts: Array  # of the rows with each label

    @classmethod
    def among(cls, U: Array) -> Self | None:
        labels = twin_labels(U)
        counts = np.bincount(labels)
        return cls(labels, counts) if len(counts) < len(U) else None

    @property
    def rows(self) -> Array:
        """Marks those that have a twin."""
        return self.counts[self.labels] > 1

    def merged(self, values: Array) -> Array:
        if values.ndim == 2:
            return np.column_stack([self.merged(column) for column in values.T])
        return np.bincount(self.labels, values) / self.counts

    def deviations(self, values: Array) -> Array:
        return values - self.merged(values)[self.labels]

    def hidden_variance(self, residuals: Array) -> float:
        """s² (1 − mean(1 / m)), s² being the variance among twins: the mean of m shows only s² / m.

        It is taken of residuals, so that the slope between near twins does not count as noise.
        """
        within = np.square(self.deviations(residuals)).sum() / (len(residuals) - len(self.counts))
        return float(within * (1 - np.mean(1 / self.counts)))
