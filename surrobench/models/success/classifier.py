"""The probability that a run succeeds: Gaussian-process classifiers, averaged by their evidence.

Each sees a few inputs, which are added for as long as the evidence grows. Unless together they
are far likelier than failures at random, the answer is the share of runs that succeeded.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import betaln, logsumexp

from surrobench.arrays import Array
from surrobench.models.success.members import Member, Sample
from surrobench.predictors.coordinates import Coordinates
from surrobench.predictors.expansion import Expansion
from surrobench.predictors.probability import Logistic
from surrobench.predictors.scaling import learn_scaling
from surrobench.predictors.surface import Predictor, Sum, Surface

SEARCH_ROWS, FINAL_ROWS = 400, 4000  # of each outcome, at most
SEARCH_CENTRES, FINAL_CENTRES = 50, 150
MEMBERS = 5
BAYES_FACTOR = 10  # what Jeffreys calls strong evidence


def fit_classifier(X: Array, succeeded: Array, categorical: Sequence[int] = ()) -> Predictor:
    """Failed runs that lack inputs count as failures at random."""
    is_placed = np.isfinite(X).all(axis=1)
    X, known = X[is_placed], succeeded[is_placed]
    scaling = replace(learn_scaling(X, known * 1.0, categorical), y_mean=0.0, y_scale=1.0)
    kept = _one_of_each_family(X, known, categorical)
    members = _members(scaling.to_unit(X[kept]), known[kept], scaling.source)
    if not members:
        return Predictor(scaling, Sum(float(succeeded.mean()), (), ()))
    scores = np.array([member.score for member in members])
    shares = np.exp(scores - logsumexp(scores))
    # Rule of succession: no number of good runs makes the next one certain.
    doubt = 1 / (len(kept) + 2) / 2
    weights = (1 - doubt) * is_placed.mean() * shares
    parts: tuple[Surface, ...] = tuple(Logistic(member.latent) for member in members)
    return Predictor(scaling, Sum(doubt * float(succeeded.mean()), tuple(weights.tolist()), parts))


def inputs_seen(classifier: Predictor) -> list[int]:
    """The inputs of its weightiest member; none if runs fail at random."""
    assert isinstance(classifier.surface, Sum)
    for part in classifier.surface.parts[:1]:
        assert isinstance(part, Logistic) and isinstance(part.latent, Expansion)
        assert isinstance(part.latent.coordinates, Coordinates)
        return [*dict.fromkeys(classifier.scaling.source[part.latent.coordinates.axes].tolist())]
    return []


def _one_of_each_family(X: Array, succeeded: Array, categorical: Sequence[int]) -> Array:
    """The rows of a sweep that fails or succeeds as a whole are one witness, and so are twins."""
    firsts: list[Array] = []
    for column in np.delete(X, list(categorical), axis=1).T:
        _, first, family = np.unique(column, return_index=True, return_inverse=True)
        if 1 < len(first) <= len(X) / 2 and (succeeded[first[family]] == succeeded).all():
            if any(np.array_equal(other, first[family]) for other in firsts):
                return np.sort(first)
            firsts.append(first[family])
    key = X @ np.random.default_rng(0).random(X.shape[1])
    _, first, twin = np.unique(key, return_index=True, return_inverse=True)
    return np.sort(first) if (succeeded[first[twin]] == succeeded).all() else np.arange(len(X))


def _members(U: Array, succeeded: Array, source: Array) -> list[Member]:
    if succeeded.all() or not succeeded.any() or not len(source):
        return []
    sample = Sample.of(U, succeeded, source, SEARCH_ROWS, SEARCH_CENTRES)
    found = sorted(sample.search(), key=lambda member: -member.score)
    good, bad = sample.succeeded.sum(), (~sample.succeeded).sum()
    if logsumexp([m.score for m in found]) < betaln(good + 1, bad + 1) + math.log(BAYES_FACTOR):
        return []
    if len(sample.U) < len(U):
        sample = Sample.of(U, succeeded, source, FINAL_ROWS, FINAL_CENTRES)
        shapes = {(m.inputs, n) for m in found[:3] for n in (m.length, min(m.length, 1.6) / 2)}
        found = sorted((sample.fit(*shape) for shape in sorted(shapes)), key=lambda m: -m.score)
    return [member for member in found[:MEMBERS] if member.score > found[0].score - 5]
