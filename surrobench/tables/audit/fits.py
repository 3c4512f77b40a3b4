"""How far some columns determine another: a quick, sparse regression on ranks.

Ranks make it blind to units, skew and outliers. The terms are each column's first three powers
and the products of two columns. All first powers enter if the rows allow it; the other terms
enter one at a time, for as long as the best one does more than chance would.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from surrobench.arrays import Array

SAMPLE_ROWS = 600  # ample to see a near-exact relation, and keeps the audit quick on long tables
MOST_FOR_PRODUCTS = 45  # columns; they make about a thousand products
MOST_FOR_POWERS = 100  # columns
MOST_EXTRA_TERMS = 25  # a relation that needs more is not a simple one
MOST_TERMS_PER_ROW, SPARE_ROWS = 0.7, 2  # all first powers enter only if rows remain to judge them
CHANCE_OF_A_FALSE_TERM = 0.05
ROUNDING = 1e-9
REDUNDANT = 1e-6  # the squared length left of a term that those before it already span

FEWEST_ROWS_FOR_STRATA = 12  # a random column passes for stratified 2% of the time; on 8 rows, 10%
DESIGN_UNEVENNESS = 0.5  # a random column stays under it 26% of the time on 12 rows, 5% on 600
SCATTER_IN_A_DESIGN = 2.5  # its later columns are less even than its usual one


@dataclass(frozen=True)
class Fit:
    unexplained: float  # 1 − R², adjusted for the number of terms
    chance: float  # a bound on the probability of so good a fit from unrelated columns
    weights: Array  # how much each column contributes


def sample_rows(rows: int, most: int = SAMPLE_ROWS) -> Array:
    """At random, since every k-th row of a grid hides some of its inputs."""
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, most), replace=False))


def standardised(values: Array) -> Array:
    """Columns of mean 0 and length 1, or all 0 if constant."""
    centred = values - values[0]
    centred = centred / np.maximum(np.abs(centred).max(axis=0), np.finfo(float).tiny)
    centred -= centred.mean(axis=0)
    return centred / np.maximum(np.linalg.norm(centred, axis=0), ROUNDING)


def ranks(values: Array) -> Array:
    """Standardised ranks of each column, equal for ties."""
    doubled = [
        np.searchsorted(ordered, column) + np.searchsorted(ordered, column, side="right")
        for column, ordered in zip(values.T, np.sort(values, axis=0).T, strict=True)
    ]
    return standardised(np.array(doubled, dtype=float).T)


def unevenness(values: Array) -> Array:
    """Each column's √n·D (Kolmogorov) against a uniform spread: under 1.36 for 95% of those."""
    ordered = np.sort(values, axis=0)
    even = np.linspace(ordered[0], ordered[-1], len(ordered))
    widths = np.maximum(np.ptp(even, axis=0), np.finfo(float).tiny)
    return np.sqrt(len(ordered)) * np.abs(ordered - even).max(axis=0) / widths


def are_stratified(values: Array) -> Array:
    """Which columns are spread more evenly than chance would, as a design's inputs are.

    Short Sobol and Hammersley sequences do have related columns, but those are still inputs.
    """
    spread, rows = unevenness(values), len(values)
    # As in a Latin hypercube, no value is a whole stratum, 1 / rows, from its even place.
    one_in_each_stratum = (spread < 1 / np.sqrt(rows)) & (rows >= FEWEST_ROWS_FOR_STRATA)
    usual = np.quantile(spread, 0.5, method="lower")
    table_is_a_design = usual < DESIGN_UNEVENNESS
    as_even_as_the_rest = spread <= SCATTER_IN_A_DESIGN * usual
    return one_in_each_stratum | (table_is_a_design & as_even_as_the_rest)


def chance_of(left: float, terms: int, freedom: int) -> float:
    """The F test: the probability that `terms` unrelated terms leave only the share `left`."""
    if terms < 1 or freedom < 1:
        return 1.0
    return float(betainc(freedom / 2, terms / 2, np.clip(left, ROUNDING, 1)))


class Regressions:
    """Fits of any one column of `values` on any of the others."""

    def __init__(self, values: Array, categorical: Iterable[int] = ()) -> None:
        self.rows, self.columns = values.shape
        self.ranks = linear = ranks(values)
        each = np.arange(self.columns)
        terms, owners = [linear], [(each, each)]
        for column in categorical:
            levels = np.unique(values[:, column])[1:]
            terms.append((values[:, [column]] == levels).astype(float))
            owners.append((np.full(len(levels), column),) * 2)
        if self.columns <= MOST_FOR_POWERS:
            unit = linear * np.sqrt(self.rows / 3)
            terms += [unit**2, unit**3 - 3 / 5 * unit]  # Legendre's, so nearly uncorrelated
            owners += [(each, each)] * 2
        if self.columns <= MOST_FOR_PRODUCTS:
            first, second = np.triu_indices(self.columns, 1)
            terms.append(linear[:, first] * linear[:, second])
            owners.append((first, second))
        self._terms = standardised(np.hstack(terms))
        self._owners = np.hstack(owners)
        self._products: dict[int, Array] = {}

    def fit(self, column: int, others: Iterable[int], sparse: bool = False) -> Fit:
        """In a sparse fit even first powers must earn their place, so a weak relation shows."""
        forced, usable = self._candidates(column, others)
        chosen, left, searches = self._select(column, [] if sparse else forced, usable)
        freedom = self.rows - 1 - len(chosen)
        weights = np.zeros(self.columns)
        coefficients = self._coefficients(column, chosen)
        for owners in self._owners[:, chosen]:
            weights += np.bincount(owners, coefficients**2 / 2, self.columns)
        chance = chance_of(left, len(chosen), freedom) * float(usable.sum()) ** searches
        return Fit(left * (self.rows - 1) / freedom, chance, weights)

    def residuals(self, column: int, others: Iterable[int]) -> Array:
        chosen = self._select(column, *self._candidates(column, others))[0]
        return self.ranks[:, column] - self._terms[:, chosen] @ self._coefficients(column, chosen)

    def _candidates(self, column: int, others: Iterable[int]) -> tuple[list[int], Array]:
        """The terms that must enter, and a mask of those that may."""
        allowed = np.zeros(self.columns, dtype=bool)
        allowed[[other for other in others if other != column]] = True
        usable = allowed[self._owners[0]] & allowed[self._owners[1]]
        roomy = allowed.sum() <= min(MOST_TERMS_PER_ROW * self.rows - SPARE_ROWS, MOST_FOR_POWERS)
        return np.flatnonzero(allowed).tolist() if roomy else [], usable

    def _coefficients(self, column: int, chosen: list[int]) -> Array:
        if not chosen:
            return np.zeros(0)
        gram = np.array([self._product(term)[chosen] for term in chosen])
        return np.linalg.solve(gram, self._product(column)[chosen])

    def _select(self, column: int, forced: list[int], usable: Array) -> tuple[list, float, int]:
        """Forward selection by a Cholesky factor of the terms' Gram matrix, a row a term."""
        most = min(len(forced) + MOST_EXTRA_TERMS, self.rows - 3)
        factor = np.empty((max(most, 0), len(usable)))
        lengths, agreement = usable.astype(float), self._product(column).copy()
        chosen: list[int] = []
        left, searches, waiting = 1.0, 0, forced[::-1]
        while len(chosen) < most and left > ROUNDING:
            if waiting:
                term = waiting.pop()
                if lengths[term] < REDUNDANT:
                    continue
            else:
                gains = np.where(lengths > REDUNDANT, agreement**2, 0)
                gains /= np.maximum(lengths, REDUNDANT)
                term = int(gains.argmax())
                chance = chance_of(1 - gains[term] / left, 1, self.rows - 2 - len(chosen))
                if not gains[term] or chance * usable.sum() > CHANCE_OF_A_FALSE_TERM:
                    break
                searches += 1
            done, length = factor[: len(chosen)], np.sqrt(lengths[term])
            factor[len(chosen)] = row = (self._product(term) - done[:, term] @ done) / length
            step = agreement[term] / length
            agreement -= step * row
            lengths -= row**2
            left -= step**2
            chosen.append(term)
        return chosen, max(left, 0.0), searches

    def _product(self, term: int) -> Array:
        if term not in self._products:
            self._products[term] = self._terms[:, term] @ self._terms
        return self._products[term]
