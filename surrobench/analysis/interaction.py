"""The order of interaction of a function: 1, 2, or 3 for "three or more".

It rests on the shares of variance left over by the first order, 1 − ΣSᵢ, and by the first two,
1 − ΣSᵢ − ΣSᵢⱼ. A sum of noisy indices cannot resolve a share of 0.001, so small shares are
estimated directly, as E[r(x, z) r(x, z′)] / Var f, where r is the residual of the cut expansion
at anchor z. (Averaged over z, that expansion is the ANOVA expansion of the same order.) Large
shares come more cheaply from the sum.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from surrobench.analysis.blackbox import Blackbox, evaluator
from surrobench.analysis.pickfreeze import calls_per_point, swapped_points, variance_sums
from surrobench.analysis.replicates import Replicates, power_of_two_below
from surrobench.arrays import Array, Evaluate
from surrobench.inputs import Inputs
from surrobench.metrics import is_constant

NEGLIGIBLE_SHARE = 0.001
CONFIDENCE = 0.999  # high, because the interval is looked at after every doubling
HALF_WIDTH = 0.012
FEWEST_SAMPLES = 512
MOST_CALLS = (2**23, 2**26)  # for the cut residuals, and for the sum of indices


class Interaction(NamedTuple):
    sum_first: float
    sum_first_second: float
    order: int | None  # None for a constant function
    borderline: bool  # an interval that decides the order still holds the threshold


def interaction_order(f: Blackbox, inputs: Inputs, seed: int = 0) -> Interaction:
    evaluate, d = evaluator(f, inputs), len(inputs)
    estimators = [
        Replicates(partial(_cut_tally, evaluate, inputs), 3 * d, d * _cut_calls(d), seed),
        Replicates(partial(_sum_tally, evaluate, inputs), 2 * d, d * calls_per_point(d), seed),
    ]
    costs = np.array([_cut_calls(d), calls_per_point(d)])
    for estimator, cost in zip(estimators, costs, strict=True):
        estimator.grow_to(FEWEST_SAMPLES * power_of_two_below(costs[0] // cost))
    while True:
        shares, half_widths = np.stack([e.ratios(CONFIDENCE) for e in estimators], axis=1)
        if np.isnan(shares).any():
            return Interaction(np.nan, np.nan, None, False)
        sharper = half_widths.argmin(axis=0)
        share, half_width = shares[sharper, [0, 1]], half_widths.min(axis=0)
        order = 1 if share[0] <= NEGLIGIBLE_SHARE else 2 if share[1] <= NEGLIGIBLE_SHARE else 3
        undecided = (np.abs(share - NEGLIGIBLE_SHARE) <= half_width) & [True, order > 1]
        wanted = sharper[undecided | (half_width > HALF_WIDTH)]
        growing = [
            i for i in np.unique(wanted) if 2 * estimators[i].points * costs[i] <= MOST_CALLS[i]
        ]
        if not growing:
            first, first_second = (1 - share).tolist()
            return Interaction(first, first_second, order, bool(undecided.any()))
        for i in growing:
            estimators[i].grow_to(2 * estimators[i].points)


def most_calls(dim: int) -> int:
    """An upper bound on the points at which `interaction_order` evaluates its function."""
    return sum(max(most, FEWEST_SAMPLES * _cut_calls(dim)) for most in MOST_CALLS)


def _cut_calls(d: int) -> int:
    return 1 + 2 * (1 + d + d * (d - 1) // 2)


def _cut_tally(evaluate: Evaluate, inputs: Inputs, U: Array) -> Array:
    """Sums for the variance, and for the products of first-order and of second-order residuals."""
    d = len(inputs)
    points = inputs.from_unit(U.reshape(-1, 3, d))
    x, anchors = points[:, 0], points[:, 1:]
    single, (i, j) = np.eye(d, dtype=bool), np.triu_indices(d, 1)
    from_x = np.vstack([np.zeros(d, dtype=bool), single, single[i] | single[j]])
    cuts = np.where(from_x, x[:, None, None], anchors[:, :, None])
    values = evaluate(np.vstack([x, cuts.reshape(-1, d)]))
    if is_constant(values):
        values = np.zeros_like(values)
    at_cuts = values[len(x) :].reshape(cuts.shape[:-1])
    whole = values[: len(x), None] - at_cuts[..., 0]
    rises = at_cuts - at_cuts[..., :1]
    lines, planes = rises[..., 1 : d + 1].sum(axis=2), rises[..., d + 1 :].sum(axis=2)
    first, second = whole - lines, whole - planes + (d - 2) * lines
    terms = [(whole**2).mean(axis=1) / 2, first.prod(axis=1), second.prod(axis=1)]
    return np.stack(terms, axis=1).reshape(len(U), -1, 3).sum(axis=1)


def _sum_tally(evaluate: Evaluate, inputs: Inputs, U: Array) -> Array:
    """Sums for the variance, and for what the indices of the first and second order leave of it."""
    d = len(inputs)
    X = swapped_points(U, inputs)
    sums = variance_sums(evaluate(X.reshape(-1, d)).reshape(X.shape[:-1]), second_order=True)
    variance, first, second = sums[:, 0], sums[:, 1 : d + 1], sums[:, d + 1 : -d]
    left = variance - first.sum(axis=1)
    return np.column_stack([variance, left, left - second.sum(axis=1)])
