"""Draws of a model's error, from the covariance that the model itself gives."""

import numpy as np

from surrobench.arrays import Array
from surrobench.models.protocols import HasCovariance
from surrobench.validation.cross_validation import CrossValidation

POINTS_PER_CALL = 128
MOST_CALIBRATION_ROWS, MOST_HELD_OUT_ROWS = 512, 4096
SCALES = np.geomspace(1, 100, 200)
TAIL_FREEDOM, NOISE_TAIL_FREEDOM = 4, 30


class PosteriorErrors:
    """The model's Gaussian errors, enlarged if held-out rows show that it is too sure.

    Errors are exact in law within a block of points. Between blocks they are tied through their
    values at `anchors`, if any, and what those leave is independent.
    """

    def __init__(
        self,
        model: HasCovariance,
        validation: CrossValidation,
        draws: int,
        seed: int,
        anchors: Array | None = None,
    ) -> None:
        self.model, self.draws, self.anchors = model, draws, anchors
        self.scale, noise_share = calibration(validation)
        # Errors that come of noise are nearly normal; those of a wrong shape are not.
        self.tail_freedom = 1 / (
            (1 - noise_share) / TAIL_FREEDOM + noise_share / NOISE_TAIL_FREEDOM
        )
        self.rng = np.random.default_rng(seed)
        if anchors is not None:
            variances, directions = np.linalg.eigh(model.covariance(anchors, anchors))
            # Negative eigenvalues show the size of the rounding error, which must not be inverted.
            kept = variances > max(1e-8 * variances[-1], -100 * variances[0], 0)
            self.whitening = directions[:, kept] / np.sqrt(variances[kept])
            self.at_anchors = self.rng.standard_normal((kept.sum(), draws))

    def __call__(self, X: Array) -> Array:
        """Errors (blocks, p, draws) at points (blocks, p, d)."""
        blocks, p, d = X.shape
        within, tied = _block_covariances(self.model, X), np.zeros(1)
        if self.anchors is not None:
            loads = self.model.covariance(X.reshape(-1, d), self.anchors) @ self.whitening
            loads = loads.reshape(blocks, p, self.whitening.shape[1])
            within, tied = within - loads @ loads.mT, loads @ self.at_anchors
        variances, directions = np.linalg.eigh(within)
        roots = directions * np.sqrt(np.maximum(variances, 0))[:, None]
        return self.scale * (tied + roots @ self.rng.standard_normal((blocks, p, self.draws)))


def calibration(validation: CrossValidation) -> tuple[float, float]:
    """The scale s, and the share of noise, in held-out residuals ~ N(0, s² · variance + noise).

    s is the likeliest value from 1 up.
    """
    X, y = validation.runs.X, validation.runs.y
    rows = np.arange(len(y))[:: 1 + len(y) // MOST_HELD_OUT_ROWS]
    variance, noise = np.empty((2, len(rows)))
    for fold, refit in zip(validation.folds, validation.refits(), strict=True):
        assert isinstance(refit, HasCovariance)
        if not (out := fold[rows]).any():
            continue
        variance[out] = _variances(refit, X[rows[out]])
        # At a Gaussian process's best noise level, noise = mean(residual² + variance) on its data.
        seen = np.flatnonzero(~fold)[:: 1 + len(y) // MOST_CALIBRATION_ROWS]
        noise[out] = np.mean((y[seen] - refit.predict(X[seen])) ** 2 + _variances(refit, X[seen]))
    total = SCALES[:, None] ** 2 * variance + noise + np.finfo(float).tiny
    with np.errstate(over="ignore"):
        deviance = (np.log(total) + validation.residuals[rows] ** 2 / total).sum(axis=1)
    chosen = deviance.argmin()
    return float(SCALES[chosen]), float(noise.sum() / total[chosen].sum())


def _variances(model: HasCovariance, X: Array) -> Array:
    return np.maximum(_block_covariances(model, X[:, None]).ravel(), 0)


def _block_covariances(model: HasCovariance, X: Array) -> Array:
    """(blocks, p, p). Small blocks share a call, which costs more than a few wasted entries."""
    blocks, p, d = X.shape
    parts = []
    for run in np.array_split(X, min(blocks, 1 + blocks * p // POINTS_PER_CALL)):
        points = run.reshape(-1, d)
        joint = model.covariance(points, points).reshape(len(run), p, len(run), p)
        parts.append(np.einsum("bibj->bij", joint))
    return np.concatenate(parts)
