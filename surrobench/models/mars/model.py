"""The estimator: a forward pass, pruning, and the choice of degree."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
from sklearn.utils import check_random_state

from surrobench.arrays import Array
from surrobench.models.mars.extremes import find_extremes
from surrobench.models.mars.forward import EXACT, Search
from surrobench.models.mars.pruning import gcv, prune
from surrobench.models.offers import WithEquation, WithExtremes
from surrobench.models.parameters import COUNT, NONE, NOT_NEGATIVE, SEED, number, one_of, whole
from surrobench.predictors.hinges import Hinges
from surrobench.validation.folds import assign_folds
from surrobench.validation.twins import twin_labels

DEGREES = (1, 2, 3, 4)
FOLDS = 10
MOST_TUNING_ROWS = 5000


class Mars(WithEquation, WithExtremes):
    """A sum of products of at most `degree` hinges max(0, ±(x − t)) or plain inputs.

    Left None, `degree` is chosen by 10-fold cross-validation (or is 1, with tuning="none"), and
    the other settings follow R's earth, where `max_terms` is nk and `threshold` is thresh.
    """

    rules = {
        "degree": COUNT | NONE,
        "tuning": one_of("cv", "none"),
        "max_terms": whole(1, 1001) | NONE,
        "penalty": NOT_NEGATIVE | NONE,
        "threshold": number(0, 1),
        "minspan": COUNT | NONE,
        "endspan": COUNT | NONE,
        "random_state": SEED,
    }

    def __init__(
        self,
        degree: int | None = None,
        tuning: str = "cv",
        max_terms: int | None = None,
        penalty: float | None = None,
        threshold: float = 0.001,
        minspan: int | None = None,
        endspan: int | None = None,
        random_state: int | None = 0,
    ):
        self.degree = degree
        self.tuning = tuning
        self.max_terms = max_terms
        self.penalty = penalty
        self.threshold = threshold
        self.minspan = minspan
        self.endspan = endspan
        self.random_state = random_state

    def _fit(self, U: Array, z: Array) -> Hinges:
        degree = self.degree
        if degree is None:
            degree = self._best_degree(U, z) if self.tuning == "cv" else 1
            self.chosen_ = {"degree": degree}
        every_row = np.ones(len(U), dtype=bool)
        return next(self._fits(self._search(U, z), every_row, [degree]))

    def _extremes(self, U: Array, columns: Array, bounds: Array) -> tuple[Array, Array, Array]:
        return find_extremes(cast(Hinges, self.predictor_.surface), U, columns, bounds)

    def _search(self, U: Array, z: Array) -> Search:
        max_terms = self.max_terms or min(200, max(20, 2 * U.shape[1])) + 1
        return Search(U, z, max_terms, self.threshold, self.minspan, self.endspan)

    def _fits(
        self, search: Search, training: Array, falling_degrees: Sequence[int]
    ) -> Iterator[Hinges]:
        plane = search.all_linear(training)
        plane_score = gcv(plane.rss, len(plane), plane.rows, penalty=0)  # it has no knots
        basis = None
        for degree in falling_degrees:
            # A pass that never went above this degree is also this degree's pass.
            if basis is None or max(basis.degrees) > degree:
                basis = search.forward(training, degree)
            usual_penalty = 2 if degree == 1 else 3
            coefficients, score = prune(
                basis, usual_penalty if self.penalty is None else self.penalty
            )
            if plane_score <= score and len(plane) <= search.max_terms:
                yield plane.hinges(prune(plane, penalty=0)[0])
            else:
                yield basis.hinges(coefficients)

    def _best_degree(self, U: Array, z: Array) -> int:
        random = check_random_state(self.random_state)
        if len(U) > MOST_TUNING_ROWS:
            some = random.choice(len(U), MOST_TUNING_ROWS, replace=False)
            U, z = U[some], z[some]
        folds = assign_folds(twin_labels(U), FOLDS, random.randint(2**31))
        if not folds.any():
            return DEGREES[0]
        search, losses = self._search(U, z), np.zeros(len(DEGREES))
        for fold in range(folds.max() + 1):
            held = folds == fold
            fits = self._fits(search, ~held, DEGREES[::-1])
            errors = [hinges.predict(U[held]) - z[held] for hinges in fits]
            losses += np.square(errors[::-1]).sum(axis=1)
        return DEGREES[np.argmin(np.maximum(losses, EXACT * len(z)))]
