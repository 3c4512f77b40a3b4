"""Rows that lie nearer to each other than a new design would: paths, clusters, histories.

They are cut into neighbourhoods so large that a held-out row is as far from the others as a new
design is. That is the nearest neighbour distance matching of Linnenbrink et al. (2024).
"""

from collections.abc import Sequence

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
APART = 0.2  # of the same; families that share values and lie nearer are the steps of a path
FINE, FEWEST_PILED = 1 / 8, 7  # values to a row, of which sweeps and grids have fewer; rows
PILED = 0.15  # of the room to either side; normal inputs have 0.45, and skewed ones more
HUDDLED, CLOSING_IN = 0.12, 3.3  # the median offset, 0.25 in an even design; standard errors
MATCHED = (0.05, 0.25, 0.5)  # quantiles of the distance


def neighbourhoods(X: Array, shared: Sequence[Array] = ()) -> Array | None:
    """A label for each of the distinct rows X, or None if they may have been drawn one by one.

    None also where a labelling by `shared` values holds rows far enough apart.
    """
    U = on_unit_cube(X[:, :MOST_COLUMNS])
    sample = U[rows := some_rows(len(U), MOST_ROWS)]
    if len(U) < FEWEST_ROWS:
        return None
    ranks = _without_derived(_ranks(_without_derived(sample[:, np.ptp(sample, axis=0) > 0])))
    if ranks.shape[1] < 2:
        return None
    is_a_history = _is_a_path(ranks) or converge(sample)
    if not (is_a_history or not shared and _are_crowded(ranks)):
        return None
    new = np.random.default_rng(0).random((PROBES, U.shape[1]))
    wanted = np.quantile(cdist(new, sample).min(axis=1), MATCHED)
    probes, tree = some_rows(len(sample), PROBES), ward(sample)
    distances = cdist(sample[probes], sample)

    def reach(labels: Array) -> Array:
        """How far held-out rows lie from the rest, over how far new designs do."""
        held_out = np.where(labels[probes, None] == labels, np.inf, distances).min(axis=1)
        return np.asarray(np.quantile(held_out, MATCHED, method="lower") / wanted)

    if any(reach(labels[rows])[-1] >= APART for labels in shared):
        return None
    finest = 2 if lie_on_a_curve(X) else STRETCHES if is_a_history else len(sample) / 2
    labels = fcluster(tree, FEWEST_FAMILIES, "maxclust")
    for count in np.unique(np.geomspace(finest, 2, 60).round().astype(int))[::-1]:
        cut = fcluster(tree, count, "maxclust")
        if count < FEWEST_FAMILIES and len(cut) - np.bincount(cut).max() < FEWEST_LEFT:
            break
        if reach(labels := cut).min() >= (1 if count > FEWEST_FAMILIES else NEAR_ENOUGH):
            break
    nearest = [cdist(U[part], sample).argmin(axis=1) for part in batches(len(U), len(sample))]
    return codes_of(labels[np.concatenate(nearest)])


def lie_on_a_curve(X: Array) -> bool:
    """Whether most rows are in line with their neighbours, so that none shows what lies aside."""
    U = on_unit_cube(X[some_rows(len(X), PROBES), :MOST_COLUMNS])
    near = U[np.argsort(cdist(U, U))[:, :IN_LINE_ROWS]]
    spreads = np.linalg.svd(near - near.mean(axis=1, keepdims=True), compute_uv=False)
    return bool(np.mean(spreads[:, 1] < IN_LINE * spreads[:, 0]) > 0.5)


def converge(X: Array) -> bool:
    """Whether rows close in on one point, as an optimiser's do, which skew does not explain.

    A third of them may pile up at one value of most inputs, or those that lie near the middle in
    one input do so in the others too.
    """
    U = on_unit_cube(X[some_rows(len(X), MOST_ROWS), :MOST_COLUMNS])
    counts = np.array([len(np.unique(values)) for values in U.T])
    U = U[:, is_fine := counts > max(FINE * len(U), FEWEST_PILED)]
    if U.shape[1] < 2 or len(U) < FEWEST_ROWS:
        return False
    values, third = np.sort(U, axis=0), max(len(U) // 3, FEWEST_PILED)
    low, high = values[:-third], values[third:]
    if (high - low < PILED * np.minimum(low, 1 - high)).any(axis=0).sum() >= max(2, len(U.T) / 2):
        return True
    if np.median(abs(U - np.median(U, axis=0))) > HUDDLED:
        return False
    offsets = (_ranks(abs(V - np.median(V, axis=0))) for V in (U, _drawn_alike(U)))
    own, alike = (np.corrcoef(V.T)[np.triu_indices(len(U.T), 1)].mean() for V in offsets)
    gap = np.arctanh(0.999 * own) - np.arctanh(0.999 * alike)  # Fisher's z, kept finite
    return bool(gap * np.sqrt(counts[is_fine].min()) > CLOSING_IN)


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
    new = cdist(_drawn_alike(ranks), ranks)
    # Nothing is nearer than one rank, nor does a row that repeats another count as its neighbour.
    own, new = (np.log(np.where(d > 0, d, inputs).min(axis=1) + 1 / rows) for d in (own, new))
    gap, error = new.mean() - own.mean(), np.sqrt(new.var() * (1 / len(own) + 1 / len(new)))
    return bool(inputs * gap > np.log(CROWDING) and gap > STANDARD_ERRORS * error)


def _drawn_alike(U: Array) -> Array:
    """From the Gaussian copula of the rows."""
    variances, axes = np.linalg.eigh(np.corrcoef(ndtri(_ranks(U)).T))
    root = axes * np.sqrt(np.maximum(variances, LEAST_VARIANCE))
    normal = np.random.default_rng(0).standard_normal((PROBES, len(root))) @ root.T
    places = np.minimum(ndtr(normal) * len(U), len(U) - 1).astype(int)
    return np.take_along_axis(np.sort(U, axis=0), places, axis=0)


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
