"""The estimator, and its choice of `trees` and `mtry`."""

from itertools import pairwise
from typing import cast

import numpy as np
from sklearn.utils import check_random_state

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.models.forest.extremes import find_extremes
from surrobench.models.forest.growing import Grower
from surrobench.models.offers import WithExtremes, WithLeaveOneOut
from surrobench.models.parameters import COUNT, NONE, SEED, one_of
from surrobench.predictors.trees import Trees
from surrobench.validation.folds import assign_folds
from surrobench.validation.twins import twin_labels

TREE_COUNTS = list(range(10, 131, 10))
UNTUNED_TREES = 500
FOLDS = 10
MOST_OOB_MTRIES = 10
MTRY_SHARES = np.array([0.1, 0.2, 1 / 3, 0.6, 1])  # of the inputs, when there are more than that
MOST_OOB_ROWS = 2000
MOST_DRAWS = 200_000_000  # trees × rows; growing takes about 60 bytes for each


class Forest(WithExtremes, WithLeaveOneOut):
    """The mean of `trees` regression trees, each grown on a bootstrap sample.

    A split takes the best of `mtry` random inputs; a node of `node_size` distinct rows or fewer is
    a leaf. `tuning` chooses what is left None by out-of-bag error ("oob") or by 10 folds ("cv"),
    or takes R's defaults ("none").
    """

    rules = {
        "trees": COUNT | NONE,
        "mtry": COUNT | NONE,
        "tuning": one_of("oob", "cv", "none"),
        "node_size": COUNT,
        "rows_per_tree": COUNT,
        "random_state": SEED,
    }

    def __init__(
        self,
        trees: int | None = None,
        mtry: int | None = None,
        tuning: str = "oob",
        node_size: int = 5,
        rows_per_tree: int = 20_000,
        random_state: int | None = 0,
    ):
        self.trees = trees
        self.mtry = mtry
        self.tuning = tuning
        self.node_size = node_size
        self.rows_per_tree = rows_per_tree
        self.random_state = random_state

    def check(self, rows: int, inputs: int) -> None:
        super().check(rows, inputs)
        if self.mtry and self.mtry > inputs:
            raise InputError(f"mtry is {self.mtry}, but there are only {inputs} input(s)")
        if self._tree_counts()[-1] * max(100, min(rows, self.rows_per_tree)) > MOST_DRAWS:
            raise InputError(
                f"{self._tree_counts()[-1]:,} trees on {rows:,} rows would not fit in memory; "
                "lower trees or rows_per_tree"
            )

    def _fit(self, U: Array, z: Array) -> Trees:
        seed = check_random_state(self.random_state).randint(2**31)
        grower = Grower(self.node_size, self.rows_per_tree, seed)
        counts, mtries = self._tree_counts(), self._mtries(U.shape[1])
        if len(counts) * len(mtries) > 1:
            if self.tuning == "cv":
                counts, mtries = _best_by_folds(grower, U, z, counts, mtries)
            elif len(U) > MOST_OOB_ROWS and len(mtries) > 1:
                some = np.random.default_rng(seed).choice(len(U), MOST_OOB_ROWS, replace=False)
                mtries = [_best_out_of_bag(grower, U[some], z[some], counts, mtries)[1]]
        trees, mtry, self.residuals_ = _best_out_of_bag(grower, U, z, counts, mtries)
        chosen = {"trees": len(trees), "mtry": mtry}
        self.chosen_ = {key: value for key, value in chosen.items() if getattr(self, key) is None}
        return trees

    @property
    def trees_(self) -> Trees:
        return cast(Trees, self.predictor_.surface)

    def _extremes(self, U: Array, columns: Array, bounds: Array) -> tuple[Array, Array, Array]:
        return find_extremes(self.trees_, self.scaling_, U, columns, bounds)

    def _tree_counts(self) -> list[int]:
        if self.trees:
            return [self.trees]
        return [UNTUNED_TREES] if self.tuning == "none" else TREE_COUNTS

    def _mtries(self, columns: int) -> list[int]:
        # A category has a column for each level, but mtry cannot exceed the user's inputs.
        d = min(columns, self.n_features_in_)
        if self.mtry:
            return [min(self.mtry, d)]
        if self.tuning == "none":
            return [max(1, d // 3)]
        if self.tuning == "oob" and d > MOST_OOB_MTRIES:
            return np.rint(d * MTRY_SHARES).astype(int).tolist()
        return list(range(1, d + 1))


def _best_out_of_bag(
    grower: Grower, U: Array, z: Array, counts: list[int], mtries: list[int]
) -> tuple[Trees, int, Array]:
    """The forest with the least out-of-bag error, its mtry, and its residuals."""

    def best_with(mtry: int) -> tuple[Trees, int, Array]:
        forest = grower.grow(U, z, counts[-1], mtry)
        residuals = grower.out_of_bag(forest, U, z, counts)
        best = np.square(residuals).sum(axis=1).argmin()
        return forest.first(counts[best]), mtry, residuals[best].copy()

    return min(map(best_with, mtries), key=lambda found: np.square(found[2]).sum())


def _best_by_folds(
    grower: Grower, U: Array, z: Array, counts: list[int], mtries: list[int]
) -> tuple[list[int], list[int]]:
    """Narrows both lists to the setting with the least cross-validated error."""
    folds = assign_folds(twin_labels(U), FOLDS, grower.seed)
    losses = np.zeros((len(counts), len(mtries)))
    for fold in range(folds.max() + 1):
        held = folds == fold
        for j, mtry in enumerate(mtries):
            forest = grower.grow(U[~held], z[~held], counts[-1], mtry)
            parts = [forest.total(U[held], *ends) for ends in pairwise([0, *counts])]
            predicted = np.cumsum(parts, axis=0) / np.array(counts)[:, None]
            losses[:, j] += np.square(predicted - z[held]).sum(axis=1)
    best_count, best_mtry = np.unravel_index(losses.argmin(), losses.shape)
    return [counts[best_count]], [mtries[best_mtry]]
