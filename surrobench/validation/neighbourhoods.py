"""Rows that lie nearer to each other than a new design would: paths, clusters, histories.

They are cut into neighbourhoods so large that a held-out row is as far from the others as a new
design is. That is the nearest neighbour distance matching of Linnenbrink et al. (2024).
"""

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.linalg import eigvalsh
from scipy.spatial.distance import cdist
from scipy.special import ndtr, ndtri

from surrobench.arrays import Array, batches
from surrobench.validation.labels import FEWEST_FAMILIES, codes_of, some_rows
from surrobench.validation.twins import on_unit_cube

MOST_ROWS, MOST_COLUMNS, PROBES = 2000, 40, 500
FEWEST_ROWS = 12
CROWDING = 2.0  # how many times as densely as independent rows they must lie
STANDARD_ERRORS = 5.0  # by which they must do so, since neighbours' distances are not independent
FOLLOWING = 0.4  # a correlation with the row before; chance gives up to 4 / √rows
STRETCHES = 6  # of a path at most, since its output may drift with it though it fills the box
LEAST_VARIANCE = 0.01  # across a correlation; rows in a thinner band are a path
DETERMINED = 0.03  # the share of its variance that the others leave of an input derived from them
NEAR_ENOUGH = 0.5  # of a new design's distance, where more would cost half of the rows
FEWEST_LEFT = 5  # rows to fit on
IN_LINE_ROWS, IN_LINE = 7, 0.1  # so many neighbours, whose width is this share of their length
MATCHED = (0.05, 0.25, 0.5)  # quantiles of the distance


def neighbourhoods(X: Array) -> Array | None:
    """A label for each of the distinct rows X, or None if they may have been drawn one by one."""
    U = on_unit_cube(X[:, :MOST_COLUMNS])
    if len(U) < FEWEST_ROWS:
        return None
    sample = U[some_rows(len(U), MOST_ROWS)]
    ranks = _without_derived(_ranks(_without_derived(sample[:, np.ptp(sample, axis=0) > 0])))
    if ranks.shape[1] < 2:
        return None
    if not ((is_a_path := _is_a_path(ranks)) or _are_crowded(ranks)):
        return None
    new = np.random.default_rng(0).random((PROBES, U.shape[1]))
    wanted = np.quantile(cdist(new, sample).min(axis=1), MATCHED)
    probes, tree = some_rows(len(sample), PROBES), ward(sample)
    distances = cdist(sample[probes], sample)
    finest = STRETCHES if is_a_path else len(sample) / 2
    counts = np.unique(np.geomspace(finest, 2, 60).round().astype(int))
    for count in counts[::-1]:
        cut = fcluster(tree, count, "maxclust")
        if count < FEWEST_FAMILIES and len(cut) - np.bincount(cut).max() < FEWEST_LEFT:
            break
        labels = cut
        held_out = np.where(labels[probes, None] == labels, np.inf, distances).min(axis=1)
        enough = wanted if count > FEWEST_FAMILIES else NEAR_ENOUGH * wanted
        if (np.quantile(held_out, MATCHED) >= enough).all():
            break
    nearest = [cdist(U[part], sample).argmin(axis=1) for part in batches(len(U), len(sample))]
    return codes_of(labels[np.concatenate(nearest)])


def lie_on_a_curve(X: Array) -> bool:
    """Whether most rows are in line with their neighbours, so that none shows what lies aside."""
    U = on_unit_cube(X[some_rows(len(X), PROBES), :MOST_COLUMNS])
    near = U[np.argsort(cdist(U, U))[:, :IN_LINE_ROWS]]
    spreads = np.linalg.svd(near - near.mean(axis=1, keepdims=True), compute_uv=False)
    return bool(np.mean(spreads[:, 1] < IN_LINE * spreads[:, 0]) > 0.5)


def _ranks(U: Array) -> Array:
    """From 0 to 1, so that no skew or scale of an input counts."""
    ranks = np.empty_like(U)
    for at, values in enumerate(U.T):
        _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
        ranks[:, at] = (counts.cumsum() - counts / 2)[codes] / len(U)
    return ranks


def _is_a_path(ranks: Array) -> bool:
    """Whether each row follows the last in every direction. A sorted table does so in one."""
    rows, inputs = ranks.shape
    if rows <= 2 * inputs or sum(len(np.unique(values)) > 3 for values in ranks.T) < 2:
        return False
    steps, spread = np.diff(ranks, axis=0), np.cov(ranks.T) + 1e-9 * np.eye(inputs)
    least_autocorrelation = 1 - eigvalsh(steps.T @ steps / len(steps), spread)[-1] / 2
    return bool(least_autocorrelation > max(FOLLOWING, 4 / np.sqrt(rows)))


def _are_crowded(ranks: Array) -> bool:
    """Against rows drawn one by one, with the same values and the same correlations."""
    (rows, inputs), probes = ranks.shape, some_rows(len(ranks), PROBES)
    own = cdist(ranks[probes], ranks)
    new = cdist(_drawn_alike(ranks, PROBES), ranks)
    # Nothing is nearer than one rank, nor does a row that repeats another count as its neighbour.
    own, new = (np.log(np.where(d > 0, d, inputs).min(axis=1) + 1 / rows) for d in (own, new))
    gap, error = new.mean() - own.mean(), np.sqrt(new.var() * (1 / len(own) + 1 / len(new)))
    return bool(inputs * gap > np.log(CROWDING) and gap > STANDARD_ERRORS * error)


def _drawn_alike(ranks: Array, count: int) -> Array:
    """From the Gaussian copula of the rows."""
    variances, axes = np.linalg.eigh(np.corrcoef(ndtri(ranks).T))
    root = axes * np.sqrt(np.maximum(variances, LEAST_VARIANCE))
    normal = np.random.default_rng(0).standard_normal((count, len(root))) @ root.T
    places = np.minimum(ndtr(normal) * len(ranks), len(ranks) - 1).astype(int)
    return np.take_along_axis(np.sort(ranks, axis=0), places, axis=0)


def _without_derived(U: Array) -> Array:
    """A new design would keep an input that is a smooth function of others, so it adds no room."""
    for column in reversed(range(U.shape[1])):
        others, own = np.delete(U, column, axis=1) - 0.5, U[:, column]
        first, second = np.triu_indices(others.shape[1])
        if others.shape[1] < 2 or len(first) > min(len(U) / 5, 100):
            break
        terms = np.c_[np.ones(len(own)), others, others[:, first] * others[:, second], others**3]
        if np.var(own - terms @ np.linalg.lstsq(terms, own)[0]) < DETERMINED * own.var():
            U = others + 0.5
    return U
