"""Folds for cross-validation that keep related rows together."""

import numpy as np

from surrobench.arrays import Array


def assign_folds(groups: Array, folds: int, seed: int) -> Array:
    """Each row's fold, from 0. Rows of one group share a fold; folds shrink to the groups."""
    names, group_of = np.unique(groups, return_inverse=True)
    return (np.random.default_rng(seed).permutation(len(names)) % folds)[group_of]


def held_out(groups: Array, folds: int, seed: int) -> list[Array]:
    """For each fold, a mask of its rows."""
    fold_of = assign_folds(groups, folds, seed)
    return [fold_of == fold for fold in range(fold_of.max(initial=-1) + 1)]
