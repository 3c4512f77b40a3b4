"""Logistic regression under a Gaussian prior, with Laplace's approximation of its evidence.

See Rasmussen and Williams (2006), Gaussian Processes for Machine Learning, section 3.4.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from surrobench.arrays import Array

AMPLITUDES = (1.0, 3.0, 9.0, 27.0, 81.0, 243.0)  # of the log-odds: from a faint trend to a wall
OFFSET_DEVIATION = 2.0
MOST_STEPS, MOST_HALVINGS = 50, 20
CONVERGED = 1e-3  # the gain that Newton's step promises


class Mode(NamedTuple):
    evidence: float  # its logarithm
    weights: Array  # the offset, then one for each feature
    latent: Array  # the log-odds at the rows
    precision: Array  # of the weights

    def chance(self, features: Array) -> Array:
        """At new rows, moderated by the doubt of the weights (MacKay, 1992)."""
        design = np.c_[np.ones(len(features)), features]
        variances = (design * np.linalg.solve(self.precision, design.T).T).sum(axis=1)
        return expit(design @ self.weights / np.sqrt(1 + np.pi * variances / 8))


def best_mode(features: Array, succeeded: Array) -> Mode:
    """At the amplitude with the most evidence. Each starts from the mode of the one before."""
    design, best = np.c_[np.ones(len(features)), features], None
    for amplitude in AMPLITUDES:
        deviations = np.r_[np.hypot(OFFSET_DEVIATION, amplitude), [amplitude] * features.shape[1]]
        start = best.weights if best else np.zeros(len(deviations))
        mode = _mode(design, succeeded, deviations**-2, start)
        if best and mode.evidence < best.evidence:
            break
        best = mode
    assert best
    return best


def _mode(design: Array, succeeded: Array, precisions: Array, weights: Array) -> Mode:
    signs = 2.0 * succeeded - 1

    def log_posterior(w: Array) -> float:
        return float(log_expit(signs * (design @ w)).sum() - precisions @ w**2 / 2)

    for _ in range(MOST_STEPS):
        p, value = expit(design @ weights), log_posterior(weights)
        gradient = design.T @ (succeeded - p) - precisions * weights
        weighted = design * np.sqrt(p * (1 - p))[:, None]
        hessian = weighted.T @ weighted + np.diag(precisions)
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < CONVERGED:
            break
        trials = (weights + step / 2**halvings for halvings in range(MOST_HALVINGS))
        weights = next((trial for trial in trials if log_posterior(trial) > value), weights)
    evidence = value + (np.log(precisions).sum() - np.linalg.slogdet(hessian)[1]) / 2
    return Mode(float(evidence), weights, design @ weights, hessian)
