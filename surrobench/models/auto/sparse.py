"""The search for a sparse polynomial: which terms to offer, and at what odds.

Terms of one pattern of degrees, such as xᵢ xⱼ², tend to come together, and so do terms in the same
inputs. Each round learns those odds from the round before, and offers its terms' neighbours.
"""

from functools import cache
from itertools import combinations, combinations_with_replacement, product
from math import comb

import numpy as np
from scipy.linalg import lstsq

from surrobench.arrays import Array
from surrobench.metrics import rms
from surrobench.models.auto.selection import select
from surrobench.predictors.legendre import term_values

OFFERED = 1500
HIGHEST_DEGREE = 12
SPARE_ROWS = 3
ROUNDS = 4
MOST_TERMS = 250


def sparse_terms(U: Array, y: Array) -> tuple[Array, Array, Array]:
    """The terms on offer in the best round, their costs, and the rows of those that were chosen."""
    levels = np.array([len(np.unique(column)) for column in U.T])
    # A polynomial through every level would look exact, and say nothing of what lies between.
    limits = np.clip(levels - 2, 1, np.clip(len(y) // 3, 2, HIGHEST_DEGREE))
    if exact := _exact_terms(U, y, limits):
        return exact
    chosen, rounds = np.zeros((0, U.shape[1]), dtype=np.int8), {}
    for _ in range(ROUNDS):
        terms = _distinct(np.vstack([first_terms(U.shape[1]), chosen, _neighbours(chosen)]))
        terms = terms[((terms >= 0) & (terms <= limits)).all(axis=1)]
        terms = terms[np.isin(terms.sum(axis=1), range(1, max(3, len(y) // 3)))]
        costs = _costs(terms, chosen)
        rows, score = select(term_values(terms, U), y, costs, MOST_TERMS)
        rounds[score] = (terms, costs, rows)
        if np.array_equal(np.sort(rows), np.flatnonzero(_among(terms, chosen))):
            break
        chosen = terms[rows]
    return rounds[min(rounds)]


def _exact_terms(U: Array, y: Array, limits: Array) -> tuple[Array, Array, Array] | None:
    """A dense polynomial defeats a greedy search, so try every term up to the highest degree."""
    n, d = U.shape
    degree = sum(comb(d + degree, d) <= n - SPARE_ROWS for degree in range(1, 7))
    picks = np.array([*combinations_with_replacement(range(d + 1), degree)], dtype=int)
    terms = (picks[:, :, None] == np.arange(d)).sum(axis=1, dtype=np.int8)
    terms = terms[(terms <= limits).all(axis=1)]  # the last is the constant
    values = term_values(terms, U).T
    coefficients, _, rank, _ = lstsq(values, y, cond=1e-9, lapack_driver="gelsy")
    if rank < len(terms) or rms(y - values @ coefficients) > 1e-10:
        return None
    return terms, np.zeros(len(terms)), np.flatnonzero(np.abs(coefficients[:-1]) > 1e-10)


def _among(terms: Array, others: Array) -> Array:
    labels = _labels(np.vstack([terms, others]))
    return np.isin(labels[: len(terms)], labels[len(terms) :])


@cache
def first_terms(d: int) -> Array:
    """Whole patterns, simplest first, as many as are affordable."""
    patterns = [p for size in (1, 2, 3) for p in product(range(1, 9), repeat=size) if size <= d]
    blocks, count = [], 0
    for rank in sorted({_rank(p) for p in patterns}):
        group = [p for p in patterns if _rank(p) == rank]
        size = sum(comb(d, len(p)) for p in group)
        if len(group[0]) > 1 and (count + size > OFFERED or rank[0] > 9):
            continue
        count += size
        for pattern in group:
            inputs = np.array(list(combinations(range(d), len(pattern))))
            block = np.zeros((len(inputs), d), dtype=np.int8)
            np.put_along_axis(block, inputs, np.array(pattern, dtype=np.int8), axis=1)
            blocks.append(block)
    return np.vstack(blocks)


def _rank(pattern: tuple[int, ...]) -> tuple[int, int]:
    return sum(pattern) + 2 * (len(pattern) - 1), len(pattern)


def _neighbours(terms: Array) -> Array:
    """Up to two degrees lower or higher in a term's own inputs, or higher in any active input."""
    d = terms.shape[1]
    unit = np.eye(d, dtype=np.int8)
    rows, inputs = np.nonzero(terms)
    own = [terms[rows] + change * unit[inputs] for change in (-2, -1, 1, 2)]
    active = unit[terms.any(axis=0)]
    leading = terms[: OFFERED // (2 * len(active) + 1)]
    wider = [(leading[:, None] + change * active).reshape(-1, d) for change in (1, 2)]
    return np.vstack(own + wider)


def _labels(rows: Array) -> Array:
    rows = np.ascontiguousarray(rows)
    return np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), return_inverse=True)[1]


def _distinct(terms: Array) -> Array:
    return terms[np.sort(np.unique(_labels(terms), return_index=True)[1])]


def _costs(terms: Array, chosen: Array) -> Array:
    """Twice the log odds against each term, judged by how its like fared among the others."""
    both = np.vstack([terms, chosen])
    count = len(terms)

    def others(labels: Array) -> Array:
        return np.bincount(labels[count:], minlength=labels.max() + 1)[labels[:count]]

    # A term's own presence is no evidence for it. `beside`: another chosen term has the same
    # inputs. `known`: each of its inputs is in some other chosen term.
    was = others(_labels(both))
    beside = others(_labels(both > 0)) - was > 0
    active = (chosen > 0).sum(axis=0) - was[:, None] * (terms > 0) > 0
    known = (active | (terms == 0)).all(axis=1)
    pattern = _labels(np.sort(terms, axis=1))
    prior = 1 / (1 + np.bincount(pattern)[pattern]) / terms.sum(axis=1)
    rate = prior
    for group in (pattern, 3 * pattern + known + beside):
        rate = (np.bincount(group, was)[group] - was + 2 * rate) / (np.bincount(group)[group] + 1)
        rate = np.clip(rate, prior / 5, 0.9) if len(chosen) else prior
    return 2 * np.log(1 / rate - 1)
