"""Ranks of models, and tests of whether they differ."""

import numpy as np
from scipy import stats

from surrobench.arrays import Array

EXACT = 1e-9  # relative errors under this are rounding, and tie
LEVEL = 0.05


def rank(errors: Array, failures: Array) -> Array:
    """1 for the least error; ties share their average rank.

    A model ranks behind all that failed less often, so that it never gains by failing.
    """
    errors = np.where(np.isnan(errors), np.inf, errors)
    same_failures = failures[:, None] == failures
    ahead = (failures < failures[:, None]) | same_failures & (errors < errors[:, None])
    level = same_failures & (errors == errors[:, None])
    return ahead.sum(axis=1) + (level.sum(axis=1) + 1) / 2


def floored(errors: Array) -> Array:
    return np.maximum(errors, EXACT)


def signed_rank_test(differences: Array) -> tuple[float, float]:
    """Wilcoxon's two-sided p, and a number with the sign of the typical difference."""
    differences = differences[differences != 0]
    if not len(differences):
        return 1.0, 0.0
    lean = np.sign(differences) @ stats.rankdata(np.abs(differences))
    return float(stats.wilcoxon(differences).pvalue), float(lean)


def corrected_t_test(differences: Array, folds: int) -> tuple[float, float]:
    """Nadeau and Bengio's two-sided p for repeated k-fold differences, and their mean.

    t = mean / sqrt((1/m + 1/(k − 1)) variance): the second term pays for shared training rows.
    """
    count, mean = len(differences), float(differences.mean())
    if mean == 0:
        return 1.0, 0.0
    error = np.sqrt((1 / count + 1 / (folds - 1)) * differences.var(ddof=1))
    return (float(2 * stats.t.sf(abs(mean) / error, count - 1)) if error else 0.0), mean


def holm(p_values: Array) -> Array:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def friedman_test(ranks: Array) -> tuple[float, float, float]:
    """For (problems, models) ranks: Friedman's χ², its p, and Nemenyi's critical difference."""
    problems, models = ranks.shape
    q = stats.studentized_range.ppf(1 - LEVEL, models, np.inf)
    critical = float(q * np.sqrt(models * (models + 1) / (12 * problems)))
    if not np.ptp(ranks, axis=1).any():
        return 0.0, 1.0, critical
    result = stats.friedmanchisquare(*ranks.T)
    return float(result.statistic), float(result.pvalue), critical
