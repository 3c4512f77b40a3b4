"""Shapley effects (Owen, 2014): shares of the variance that sum to 1, however inputs depend.

Take the inputs in a random order, and a point A. Let Xₖ agree with A in the first k inputs, and be
drawn anew, given those, in the others. Knowing k inputs then leaves the variance

    Lₖ = E[(f(Xₖ) − f(A))²] / 2

and an input's effect is the mean fall Lₖ₋₁ − Lₖ when its turn comes (Song, Nelson and Staum, 2016).
One chain X₀ ... A serves all inputs, at d + 1 evaluations (Goda, 2021).
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.stats import qmc

from surrobench.analysis.shapley.conditional import copula_chain, has_levels, row_chain
from surrobench.analysis.shapley.normality import fitted_correlations
from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.inputs.observed import Observed
from surrobench.metrics import is_constant
from surrobench.validation.labels import labels_of

MOST_INPUTS = 100  # The cost grows as their cube, and here reaches minutes.
HALVES = 16
STAND_INS = 512  # rows drawn from a copula that ties levels
Columns = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Chains:
    """Inputs that have stated correlations, or sets of them that depend on each other as in X."""

    stated: Inputs
    X: Array = field(default_factory=lambda: np.empty((0, 0)))
    fitted: tuple[Columns, ...] = ()  # sets that a Gaussian copula describes
    tied: tuple[Columns, ...] = ()  # sets that only their rows describe

    def __post_init__(self) -> None:
        check_size(self.stated)

    @cached_property
    def inputs(self) -> Inputs:
        """With the fitted correlations too, of pairs that have no stated one."""
        own = self.stated.correlations
        pairs = {frozenset(pair[:2]) for pair in own}
        seen = [
            (self.stated[columns[a]], self.stated[columns[b]], rank)
            for columns in self.fitted
            for a, b, rank in fitted_correlations(self.X[:, columns])
        ]
        return replace(
            self.stated, correlations=(*own, *(c for c in seen if frozenset(c[:2]) not in pairs))
        )

    @property
    def dim(self) -> int:
        return 3 * len(self.stated)

    @property
    def calls(self) -> int:
        return len(self.stated) + 1

    @property
    def names(self) -> list[tuple[str, Columns]]:
        return effect_names(len(self.stated))

    def drawn(self, count: int, seed: int) -> Array:
        return self.points(qmc.Sobol(self.dim, rng=seed).random(count))[:, -1]

    def points(self, U: Array) -> Array:
        """Each point of the cube holds two of the inputs' own cube, and the keys of an order."""
        if U.ndim > 2:
            return np.stack([*map(self.points, U)])
        inputs, (first, second, keys) = self.inputs, np.split(U, 3, axis=1)
        is_known = _turns(keys)[:, None] < np.arange(self.calls)[:, None]
        X = np.where(is_known, inputs.from_unit(first)[:, None], inputs.from_unit(second)[:, None])
        rng = np.random.default_rng((U[0] * 2**32).astype(np.int64))

        def put(columns: Columns, chain: Array) -> None:
            X[..., columns] = chain[np.arange(len(U))[:, None], is_known[..., columns].sum(axis=2)]

        sets = {columns: self.X[:, columns] for columns in self.tied}
        if inputs.correlations:
            columns = tuple(inputs.copula.columns)
            drawn = inputs.from_unit(rng.random((STAND_INS, len(inputs))))[:, columns]
            if has_levels(drawn).any():  # A level does not give away its normal score.
                sets[columns] = drawn
            else:
                put(columns, copula_chain(inputs, *(u[:, columns] for u in (first, second, keys))))
        for columns, rows in sets.items():
            picks = first[:, columns[0]], second[:, columns[0]]
            put(columns, row_chain(rows, *picks, keys[:, columns], rng))
        return X

    def sums(self, U: Array, values: Array) -> Array:
        if is_constant(values.ravel()):
            values = np.zeros_like(values)
        left = (values - values[..., -1:]) ** 2 / 2
        turns = np.broadcast_to(_turns(np.split(U, 3, axis=-1)[2]), left[..., 1:].shape)
        falls = np.take_along_axis(-np.diff(left), turns, axis=-1)
        return np.concatenate([left[..., :1], falls], axis=-1).sum(axis=1)

    def halves(self, seed: int) -> list[Self]:
        """As half the rows would have it. They differ from all rows as those do from the truth."""
        rng = np.random.default_rng(seed)
        sets = [self.X[:, columns] for columns in (*self.fitted, *self.tied)]
        if all(has_levels(rows).all() for rows in sets):
            return []  # A list of designs is no sample.
        # Rows of one family are one witness.
        family = labels_of(np.hstack(sets))
        orders = (rng.permutation(family.max() + 1) for _ in range(HALVES))
        return [self._of_rows(self.X[order[family] % 2 == 0]) for order in orders]

    def _of_rows(self, X: Array) -> Self:
        observed = {
            name: replace(variable, values=np.sort(column))
            for (name, variable), column in zip(self.stated.variables.items(), X.T, strict=True)
            if isinstance(variable, Observed) and variable.is_smooth
        }
        variables = self.stated.variables | observed
        return replace(self, stated=replace(self.stated, variables=variables), X=X)


def effect_names(dim: int) -> list[tuple[str, Columns]]:
    return [("shapley", (at,)) for at in range(dim)]


def check_size(inputs: Inputs) -> None:
    if len(inputs) > MOST_INPUTS:
        raise InputError(
            f"inputs that depend on each other get Shapley effects, which take at most "
            f"{MOST_INPUTS} inputs, not {len(inputs):,}; leave some out"
        )


def _turns(keys: Array) -> Array:
    return keys.argsort(axis=-1).argsort(axis=-1)
