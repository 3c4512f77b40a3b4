"""Cut-HDMR as a model: its parameters, the user's units, and the sum of its terms."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from surrobench.arrays import Array, Evaluate
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.limits import FEWEST_ROWS
from surrobench.models.base import Surrogate
from surrobench.models.hdmr.learners import LEARNERS, sum_of
from surrobench.models.hdmr.refinement import TO_BUDGET, TO_CONVERGENCE, Refinement
from surrobench.models.hdmr.runs import CENTRE, Runs
from surrobench.models.parameters import LIST, NONE, one_of, whole
from surrobench.models.provenance import Provenance
from surrobench.predictors.scaling import Scaling
from surrobench.predictors.surface import Predictor
from surrobench.runs import check_finite

CAP_PER_INPUT = 200
CAP_PER_PAIR = 20


class CutHDMR(Surrogate):
    """f(x) ≈ f₀ + Σ fᵢ(xᵢ) + Σ fᵢⱼ(xᵢ, xⱼ), fitted on lines and planes through a centre.

    component   the model of each line and plane
    budget      None keeps to the budget of `fit_function`; "adaptive" runs to convergence instead
    centre      None draws it from the middle half of the box; "middle"; or one value an input
    """

    rules = {
        "component": one_of(*LEARNERS),
        "budget": one_of("adaptive") | NONE,
        "centre": one_of("middle") | LIST | NONE,
        "random_state": whole(0) | NONE,
    }

    def __init__(
        self,
        component: str = "kriging",
        budget: str | None = None,
        centre: str | list[float] | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.component = component
        self.budget = budget
        self.centre = centre
        self.random_state = random_state

    def check(self, rows: int, inputs: int) -> None:
        """`rows` is the budget of evaluations."""
        super().check(FEWEST_ROWS, inputs)
        least = 2 * inputs + 2
        if self.most_evaluations(rows, inputs) < least:
            raise InputError(
                f"a budget of {rows} is too small for cut-HDMR: {inputs} input(s) take at least "
                f"{least} evaluations, two at the centre and two along each input"
            )
        if self.centre is not None and not isinstance(self.centre, str):
            numbers = all(isinstance(value, Real) for value in self.centre)
            if len(self.centre) != inputs or not numbers:
                raise InputError(f"centre must be {inputs} number(s), not {self.centre}")

    def most_evaluations(self, budget: int, inputs: int) -> int:
        """An upper bound on the points at which `fit_function` calls the function."""
        if self.budget == "adaptive":
            return CAP_PER_INPUT * inputs + CAP_PER_PAIR * inputs * (inputs - 1) // 2
        if isinstance(budget, bool) or not isinstance(budget, Integral):
            raise InputError(f"the budget must be a whole number of evaluations, not {budget!r}")
        return int(budget)

    def fit(self, X: Any, y: Any, categorical: Any = ()) -> Self:
        raise InputError(
            "cut-HDMR chooses its own points, so it needs a function to call and cannot be fitted "
            "to a table; choose another model, or use fit_function(f, bounds, budget)"
        )

    def fit_function(self, f: Evaluate, bounds: ArrayLike, budget: int) -> Self:
        """`f` maps (n, d) points to (n,) values, and `bounds` is (d, 2)."""
        box = _checked_box(bounds)
        self.check(budget, len(box))
        rng = np.random.default_rng(self.random_state)
        centre = self._place_centre(box, rng)
        free = np.flatnonzero(box[:, 0] < box[:, 1])
        low, high = box[free].T

        def on_unit_cube(U: Array) -> Array:
            X = np.tile(centre, (len(U), 1))
            X[:, free] = np.clip(low + U * (high - low), low, high)
            return check_finite(f(X), X, "the function")

        most = self.most_evaluations(budget, len(box))
        runs = Runs(on_unit_cube, (centre[free] - low) / (high - low), most, rng)
        goal = TO_CONVERGENCE if self.budget == "adaptive" else TO_BUDGET
        terms = Refinement(runs, LEARNERS[self.component], goal).run()
        self.pairs_ = sorted(free[t.inputs].tolist() for t in terms if len(t.inputs) == 2)
        self.evaluations_, self.noise_ = runs.used, runs.noise
        self.chosen_ = {"centre": centre.tolist()}
        no_levels = np.full(len(free), np.nan)
        fixed = tuple((i, None) for i in range(len(box)) if i not in free)
        scaling = Scaling(free, no_levels, low, high - low, runs.values[CENTRE], 1.0, fixed)
        self.adopt(Predictor(scaling, sum_of(terms)), box)
        self._provenance, self._takes_labels = Provenance(Inputs.of_box(box)), False
        return self

    def _place_centre(self, box: Array, rng: np.random.Generator) -> Array:
        low, high = box.T
        drawn = rng.uniform(0.25, 0.75, len(box))  # always, so that a recorded centre repeats a fit
        if self.centre is None or isinstance(self.centre, str):
            return low + (high - low) * (drawn if self.centre is None else 0.5)
        centre = np.array(self.centre, dtype=float)
        for i in np.flatnonzero(~((low <= centre) & (centre <= high))):
            raise InputError(f"centre has {centre[i]} for input {i + 1}, outside {box[i].tolist()}")
        return centre


def _checked_box(bounds: ArrayLike) -> Array:
    try:
        box = np.array(bounds, dtype=float)
    except (TypeError, ValueError):
        box = np.empty(0)
    if box.ndim != 2 or box.shape[1] != 2 or not len(box):
        raise InputError(f"bounds must be one [low, high] for each input, not {bounds!r}")
    for i in np.flatnonzero(~(np.isfinite(box).all(axis=1) & (box[:, 0] <= box[:, 1]))):
        raise InputError(f"input {i + 1} needs finite bounds, low first, not {box[i].tolist()}")
    return box
