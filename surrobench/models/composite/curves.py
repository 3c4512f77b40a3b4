"""From curves to their principal components, as many as can be predicted."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from surrobench.arrays import Array
from surrobench.limits import FEWEST_ROWS
from surrobench.metrics import rms
from surrobench.models.composite.parts import Learner, Part
from surrobench.models.composite.scores import TUNED_ROWS, ChainedScores, Scores
from surrobench.predictors.curve import Curve
from surrobench.validation.folds import held_out
from surrobench.validation.labels import some_rows

MOST_COMPONENTS, TRIAL_COMPONENTS = 24, 8  # of one stretch
NEGLIGIBLE = 0.1  # what all later components hold, over the error so far; it adds 0.5% to that
ROUNDING = 1e-9  # the same, over the first component
USEFUL = 0.95  # a component's error over its size
PATIENCE = 2  # useless components in a row
# A run that ends within a stretch is lost to it. So such a stretch keeps this share of its runs,
# and is only one of so many along the axis.
STRETCH_SHARE, STRETCHES = 0.7, 10
TRIAL_FOLDS, BASIS_FOLDS = 4, 8
FEWEST_FOR_TRIAL = 16  # With fewer runs, the quarter that is held out tells nothing.
SHIFT = 0.01  # of the typical value; keeps values near 0 from ruling the logarithm
HEADROOM = 1.0  # A curve may pass the runs' greatest value by a factor of e.


def fit_curve(learner: Learner, X: Array, Y: Array, families: Array | None = None) -> Part:
    """Y is NaN where a run does not reach."""
    if not learner.is_free:
        return _fit(Scores(learner, X, families), Y, None)
    return _fit(ChainedScores(learner, X, families), Y, _best_shift(learner, X, Y, families))


def _best_shift(learner: Learner, X: Array, Y: Array, families: Array | None) -> float | None:
    """None, unless held-out curves are better predicted through their logarithms."""
    rows, is_positive = some_rows(len(X), TUNED_ROWS), np.nanmin(Y) >= 0 and np.nanmax(Y) > 0
    X, Y, groups = X[rows], Y[rows], rows if families is None else families[rows]
    if not is_positive or len(np.unique(groups)) < FEWEST_FOR_TRIAL:
        return None
    out = held_out(groups, TRIAL_FOLDS, seed=0)[0]

    def error(shift: float | None) -> float:
        quick = ChainedScores(learner, X[~out], None, searches=0)
        return rms(_fit(quick, Y[~out], shift, TRIAL_COMPONENTS).predictor.predict(X[out]) - Y[out])

    return min([None, SHIFT * rms(Y)], key=error)


def _fit(scores: Scores, Y: Array, shift: float | None, most: int = MOST_COMPONENTS) -> Part:
    Z = Y if shift is None else np.log(Y + shift)
    mean, leftover = np.zeros((2, Y.shape[1]))
    basis = np.zeros((0, Y.shape[1]))
    # The stretch with most values comes first, since the others may read its scores.
    for rows, points in sorted(_stretches(np.isfinite(Z)), key=lambda own: -Z[own].size):
        mean[points] = Z[rows, points].mean(axis=0)
        first, centred = len(scores.kept), Z[rows, points] - mean[points]
        shapes, leftover[points] = _components(scores, rows, centred, most)
        basis = np.vstack([basis, np.zeros((len(shapes), Y.shape[1]))])
        basis[first:, points] = shapes
    misses = leftover + np.square([part.error for part in scores.kept]) @ basis**2
    curve = Curve(mean, basis, tuple(part.predictor for part in scores.kept), leftover)
    if shift is None:
        return Part(curve, rms(np.sqrt(misses)))
    curve = replace(curve, shift=shift, top=float(np.nanmax(Z)) + HEADROOM)
    return Part(curve, rms((Y + shift) * np.sqrt(misses)))


def _stretches(is_known: Array) -> Iterator[tuple[Array, slice]]:
    """Stretches of the axis, each with the runs that cover it. So no missing value is filled in."""
    counts, start = is_known.sum(axis=0), 0
    while start < len(counts):
        covers = np.logical_and.accumulate(is_known[:, start:], axis=1)
        shares = covers.sum(axis=0) / np.maximum.accumulate(counts[start:]).clip(1)
        lossy = min((shares >= STRETCH_SHARE).sum(), math.ceil(len(counts) / STRETCHES))
        if length := int(max((shares == 1).sum(), lossy)):
            yield covers[:, length - 1], slice(start, start + length)
        start += max(length, 1)


def _components(scores: Scores, rows: Array, centred: Array, most: int) -> tuple[Array, Array]:
    """Adds to `scores`. Returns the shapes that they weigh, and the variance that those leave."""
    _, sizes, shapes = np.linalg.svd(centred / np.sqrt(len(centred)), full_matrices=False)
    kept: list[int] = []
    error = 0.0
    for k in range(min(most, len(sizes)) if len(centred) >= FEWEST_ROWS else 0):
        is_negligible = np.linalg.norm(sizes[k:]) <= max(NEGLIGIBLE * error, ROUNDING * sizes[0])
        if is_negligible or k > max(kept, default=0) + PATIENCE:
            break
        part = scores.fit(rows, centred @ shapes[k])
        error = float(np.hypot(error, min(part.error, sizes[k])))
        if not k or part.error < USEFUL * sizes[k]:
            scores.keep(part)
            kept.append(k)
    return shapes[kept], _left_out(centred, kept)


def _left_out(centred: Array, kept: list[int]) -> Array:
    """Of runs that had no part in the components, since those fit their own runs too well."""
    some = centred[some_rows(len(centred), TUNED_ROWS)]
    left = some.copy()
    for fold in held_out(np.arange(len(left)), BASIS_FOLDS, seed=0) if kept else ():
        shapes = np.linalg.svd(some[~fold], full_matrices=False)[2]
        shapes = shapes[[k for k in kept if k < len(shapes)]]
        left[fold] -= left[fold] @ shapes.T @ shapes
    return np.asarray((left**2).mean(axis=0))
