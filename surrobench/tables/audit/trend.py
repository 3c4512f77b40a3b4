"""What the other runs foretell of a run's result, by the best of a few quick models."""

import numpy as np

from surrobench.arrays import Array
from surrobench.tables.audit.fits import ranks, standardised

MOST_COLUMNS = 30
MOST_AXES = 4  # In more, the nearest runs are not near.
NEIGHBOURS = 4
RIDGE = 1e-3  # just enough to bear more terms than runs


def foretold(X: Array, y: Array) -> Array:
    """For each row of X. Only the first have a y, and each of those is left out of its own fit."""
    U = ranks(X)
    terms = np.stack([U, standardised(U**2)])
    relevance = (((y - y.mean()) @ terms[:, : len(y)]) ** 2).sum(axis=0)
    terms = terms[..., np.argsort(-relevance)[:MOST_COLUMNS]]
    guesses = [_by_ridge(terms[0], y), _by_ridge(np.hstack([*terms]), y)]

    def error(guess: Array) -> float:
        return float(((guess[: len(y)] - y) ** 2).sum())

    distances, axes = np.zeros((len(X), len(y))), [*terms[0].T]
    np.fill_diagonal(distances, np.inf)
    for _ in range(min(MOST_AXES, len(axes))):
        trials = [_by_neighbours(distances + (u[:, None] - u[: len(y)]) ** 2, y) for u in axes]
        best = int(np.argmin([*map(error, trials)]))
        guesses.append(trials[best])
        distances += ((u := axes.pop(best))[:, None] - u[: len(y)]) ** 2
    return min(guesses, key=error)


def _by_ridge(terms: Array, y: Array) -> Array:
    terms = np.c_[np.ones(len(terms)), terms]
    known = terms[: len(y)]
    hat = terms @ np.linalg.solve(known.T @ known + RIDGE * np.eye(terms.shape[1]), known.T)
    guess, leverage = hat @ y, hat.diagonal()
    guess[: len(y)] = (guess[: len(y)] - leverage * y) / (1 - leverage)
    return guess


def _by_neighbours(squared_distances: Array, y: Array) -> Array:
    nearest = np.argpartition(squared_distances, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    weights = (np.take_along_axis(squared_distances, nearest, axis=1) + 1e-9) ** -0.5
    return np.average(y[nearest], axis=1, weights=weights)
