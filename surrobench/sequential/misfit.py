"""The error of a model whose shape is wrong, which its own covariance cannot know of.

It is taken for a rough process that is 0 at the runs, and largest where the model bends least
willingly to them: near kinks, steps and peaks. A Gaussian process misses run i by its nugget times
the weight αᵢ, which is the leave-one-out residual times its precision (Dubrule, 1983). So even the
faint misses of a near interpolant show where it is strained.
"""

from functools import cached_property
from typing import cast

import numpy as np
from numpy.random import Generator
from scipy.linalg import LinAlgError, cholesky, solve_triangular
from scipy.spatial.distance import cdist

from surrobench.analysis.belief import Belief
from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.models.offers import WithUncertainty
from surrobench.validation.labels import some_rows

SHARE = 0.7  # its variance, over the model's own, on average over the inputs
PAIRS = 64  # of points that differ in one input, from which that input's effect is judged
LEAST_EFFECT = 1e-3  # over the greatest; an input that seems inert may only have been overlooked
LENGTH = 2  # of its correlation, in distances between neighbouring runs
MOST_RUNS = 1000
NUGGET = 1e-6
TINY = 1e-300


class WithMisfit(Belief):
    """A belief about all of `inputs`, of which `sample` is typical.

    It leaves out a belief's doubt of values beyond the runs', which would send all to the extremes.
    """

    def __init__(self, belief: Belief, inputs: Inputs, sample: Array, rng: Generator) -> None:
        assert belief.runs
        super().__init__(belief.model, belief.runs)
        self.own, self.inputs, self.sample = cast(WithUncertainty, belief.model), inputs, sample
        self.seen = belief.runs[some_rows(len(belief.runs), MOST_RUNS)]
        self.effects = _effects(belief, *rng.permutation(sample)[: 2 * PAIRS].reshape(2, PAIRS, -1))
        # The fourth root evens them out: the misfit need not vary as the model does.
        self.scales = (self.effects + LEAST_EFFECT) ** 0.25
        distinct = np.unique(self._places(self.seen.X), axis=0)
        if len(distinct) > 1:
            self.scales /= LENGTH * np.median(np.sort(cdist(distinct, distinct))[:, 1])
        self.places = self._places(self.seen.X)
        prior = _matern(self.places, self.places) + NUGGET * np.eye(len(self.places))
        self.factor = cholesky(prior, lower=True)
        misses = abs(self.seen.y - self.predict(self.seen.X))
        self.strains = misses / misses.max() if misses.any() else np.ones(len(misses))

    def variance(self, X: Array) -> Array:
        return self.own.std(X, noise=False) ** 2 + self._signal * self._misfit_variance(X)

    def covariance(self, X: Array) -> Array:
        places, white, sizes = self._misfit(X)
        misfit = np.outer(sizes, sizes) * (_matern(places, places) - white.T @ white)
        return _positive(self.own.covariance(X, X) + self._signal * misfit)

    @cached_property
    def own_variance(self) -> float:
        """The mean of the model's own."""
        return float(np.mean(self.own.std(self.sample, noise=False) ** 2))

    @cached_property
    def _signal(self) -> float:
        """A model that is sure of everything leaves the misfit to spread the runs."""
        return SHARE * (self.own_variance or 1) / (self._misfit_variance(self.sample).mean() + TINY)

    def _misfit_variance(self, X: Array) -> Array:
        _, white, sizes = self._misfit(X)
        return sizes**2 * np.maximum(1 - (white**2).sum(axis=0), NUGGET)

    def _misfit(self, X: Array) -> tuple[Array, Array, Array]:
        """The points' places, their whitened correlations with the runs, and the size there."""
        places = self._places(X)
        white = solve_triangular(self.factor, _matern(self.places, places), lower=True)
        nearness = (cdist(places, self.places, "sqeuclidean") + 0.1 / LENGTH**2) ** -3
        return places, white, nearness @ self.strains / nearness.sum(axis=1)

    def _places(self, X: Array) -> Array:
        with np.errstate(all="ignore"):  # A run may lie outside a logarithmic range.
            return self.scales * np.clip(np.nan_to_num(self.inputs.to_unit(X)), -1, 2)


def _effects(belief: Belief, A: Array, B: Array) -> Array:
    """Each input's total effect (Jansen, 1999), over the greatest."""
    swapped = np.where(np.eye(A.shape[1], dtype=bool)[:, None], B, A).reshape(-1, A.shape[1])
    changes = belief.predict(swapped).reshape(-1, len(A)) - belief.predict(A)
    effects = (changes**2).mean(axis=1)
    return effects / effects.max() if effects.any() else np.ones(len(effects))


def _positive(covariance: Array) -> Array:
    """That of a nearly exact fit is mostly rounding error, which each chosen run would magnify."""
    try:
        cholesky(covariance + NUGGET * np.diag(covariance.diagonal()))
    except LinAlgError:
        values, vectors = np.linalg.eigh(covariance)
        return (vectors * np.maximum(values, NUGGET * values[-1])) @ vectors.T
    return covariance


def _matern(A: Array, B: Array) -> Array:
    distances = np.sqrt(3) * cdist(A, B)
    return (1 + distances) * np.exp(-distances)
