"""What a search needs of one output's model: a normal law at each point, on some rising scale."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np
from scipy.special import ndtri

from surrobench.analysis.belief import Belief
from surrobench.arrays import Array, Evaluate
from surrobench.inputs.copula import EDGE


class Outlook(Protocol):
    def __call__(self, X: Array) -> tuple[Array, Array]:
        """The mean, and the deviation of its error."""

    def mean(self, X: Array) -> Array: ...

    def link(self, y: Array) -> Array:
        """From the output to the scale of the law, on which the runs deviate by about 1."""

    def unlink(self, t: Array) -> Array: ...

    @property
    def is_noisy(self) -> bool:
        """Whether a run's own value says less than the model does."""


Outlooks = Mapping[str, Outlook]  # by output


class Classified:
    """That of a solver, from the probability that it succeeds."""

    is_noisy = False

    def __init__(self, success: Evaluate) -> None:
        self.success = success

    def __call__(self, X: Array) -> tuple[Array, Array]:
        return self.mean(X), np.ones(len(X))

    def mean(self, X: Array) -> Array:
        return np.asarray(-ndtri(np.clip(self.success(X), EDGE, 1 - EDGE)))

    def link(self, y: Array) -> Array:
        return y

    unlink = link


class Believed:
    """That of any model. Its deviation is enlarged, so that two of them span its 95% interval."""

    def __init__(self, belief: Belief, X: Array) -> None:
        """The scale is taken from the predictions at X."""
        self.belief, y = belief, belief.predict(X)
        self.middle, self.size = y.mean(), y.std() or abs(y.mean()) or 1.0
        self.widening = np.nan_to_num(belief.reach) / 2
        self.is_noisy = bool(belief.runs and belief.noise(belief.runs.y).any())

    def __call__(self, X: Array) -> tuple[Array, Array]:
        mean = self.belief.predict(X)
        return self.link(mean), self.widening * self.belief.deviation(X, mean) / self.size

    def mean(self, X: Array) -> Array:
        return self.link(self.belief.predict(X))

    def link(self, y: Array) -> Array:
        return (y - self.middle) / self.size

    def unlink(self, t: Array) -> Array:
        return self.middle + self.size * t
