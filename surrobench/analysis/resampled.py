"""Draws of the error of a model that gives no covariance, learnt from refits and held-out rows.

The spread of the refits shows variance, but not bias: a forest flattens every peak in all of them
alike. So a draw is the sum of three parts:

    spread   a random mix of (refit − model)
    bias     a draw from a Bayesian regression of the held-out residuals on random waves of the
             inputs and on powers of the prediction
    rest     what that regression leaves, as a random field that varies from one row to the next
"""

import numpy as np

from surrobench.analysis.blackbox import evaluator
from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.metrics import rms
from surrobench.validation.cross_validation import CrossValidation, Predicts
from surrobench.validation.families import are_in_families

WAVES = 96  # in each family
FAMILIES = ((1, 1.5), (1, 6.0), (2, 3.0))  # inputs in a wave, and its typical radians per range
EM_STEPS = 15
MOST_PROBED_ROWS, MOST_REGRESSED_ROWS = 256, 10_000


class ResampledErrors:
    tail_freedom = 3.0

    def __init__(self, model: Predicts, validation: CrossValidation, draws: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.predict, self.refits = evaluator(model), [*map(evaluator, validation.refits())]
        self.runs, self.box = validation.runs, Inputs.of_columns(validation.runs.X)
        count = len(self.refits)
        self.mix = rng.standard_normal((count, draws)) / np.sqrt(count)

        some = rng.permutation(len(self.runs))[:MOST_REGRESSED_ROWS]
        rows, residuals = self.runs.X[some[:MOST_PROBED_ROWS]], validation.residuals[some]
        relevance = self._relevance(rows)
        frequencies = [_sparse_frequencies(relevance, *family, rng) for family in FAMILIES]
        frequencies.append(self._rough_frequencies(rows, relevance, rng))
        self.frequencies = np.hstack(frequencies)
        self.phases = rng.uniform(0, 2 * np.pi, self.frequencies.shape[1])

        features = self._features(self.runs.X[some], self.runs.y[some] - residuals)
        family = np.minimum(np.arange(features.shape[1]) // WAVES, len(frequencies))
        learnt = family != len(FAMILIES)
        self.weights = np.zeros((len(family), draws))
        size = rms(residuals)
        self.weights[learnt], left = _regression_draws(
            features[:, learnt], residuals / (size or 1), family[learnt], draws, rng
        )
        if are_in_families(self.runs):
            # The waves can learn a few families' errors by heart. Those are errors of the refits,
            # which tell the size of the model's own, but not its sign.
            left, self.weights = 1.0, self.weights * rng.choice([-1, 1], draws)
        self.weights[~learnt] = np.sqrt(2 * left / WAVES) * rng.standard_normal((WAVES, draws))
        self.weights *= size

    def __call__(self, X: Array) -> Array:
        """Errors (blocks, p, draws) at points (blocks, p, d)."""
        points = X.reshape(-1, X.shape[2])
        predicted = self.predict(points)
        refits = np.column_stack([refit(points) for refit in self.refits])
        errors = (refits - predicted[:, None]) @ self.mix
        errors += self._features(points, predicted) @ self.weights
        return errors.reshape(*X.shape[:2], -1)

    def _features(self, X: Array, predicted: Array) -> Array:
        y = self.runs.y
        level = (predicted - y.mean()) / (rms(y - y.mean()) or 1)
        waves = np.cos(self.box.to_unit(X) @ self.frequencies + self.phases)
        return np.column_stack([waves, np.ones(len(X)), level, level**2 / 2])

    def _relevance(self, rows: Array) -> Array:
        """Shares that sum to 1: half by how much each input moves the model, half evenly."""
        before, moves = self.predict(rows), []
        for i in range(rows.shape[1]):
            shuffled = rows.copy()
            shuffled[:, i] = np.roll(rows[:, i], 1)
            moves.append(rms(self.predict(shuffled) - before))
        shares = np.array(moves) + (np.mean(moves) or 1)
        return shares / shares.sum()

    def _rough_frequencies(self, rows: Array, relevance: Array, rng: np.random.Generator) -> Array:
        """Those of a field whose correlation falls to 1/e between a row and its neighbour."""
        from scipy.spatial import KDTree

        table = np.unique(self.box.to_unit(self.runs.X) * relevance, axis=0)
        spacing = np.median(KDTree(table).query(self.box.to_unit(rows) * relevance, k=[2])[0])
        normal = rng.standard_normal((len(relevance), WAVES))
        return np.sqrt(2) / spacing * relevance[:, None] * normal


def _sparse_frequencies(
    relevance: Array, inputs: int, radians: float, rng: np.random.Generator
) -> Array:
    frequencies = np.zeros((len(relevance), WAVES))
    chosen = rng.choice(len(relevance), (inputs, WAVES), p=relevance)
    frequencies[chosen, np.arange(WAVES)] = radians * rng.standard_normal(chosen.shape)
    return frequencies


def _regression_draws(
    features: Array, values: Array, family: Array, draws: int, rng: np.random.Generator
) -> tuple[Array, float]:
    """Posterior draws of the weights, and the variance left over. `values` have unit size.

    Each family of features has its own prior variance, found by EM. A few steps from an even start
    stop short of the maximum likelihood, which would rule families out on little evidence.
    """
    _, family, sizes = np.unique(family, return_inverse=True, return_counts=True)
    gram, projection = features.T @ features, features.T @ values
    prior, left = 1 / (len(sizes) * sizes), 0.5
    for _ in range(EM_STEPS):
        covariance = np.linalg.inv(gram / left + np.diag(1 / prior[family]))
        mean = covariance @ projection / left
        prior = np.bincount(family, mean**2 + covariance.diagonal()) / sizes
        misfit = ((values - features @ mean) ** 2).sum() + (covariance * gram).sum()
        left = max(misfit / len(values), 1e-4)
    normal = rng.standard_normal((len(mean), draws))
    return mean[:, None] + np.linalg.cholesky(covariance) @ normal, left
