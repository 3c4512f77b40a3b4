"""Inputs that lie near a ring or another thin shape, though they are not correlated."""

import numpy as np
from scipy.special import chdtrc, xlogy

from surrobench.arrays import Array
from surrobench.tables.audit.fits import are_stratified

BINS = 4  # of equal count, for each input
CELLS = 16  # of equal width. Rows in one cell of a pair's plane are one witness.
INFORMATIVE = 0.3  # nats, as in a correlation of 0.67; a thin ring has 0.69
ROWS_FOR_AN_INPUT = 15  # With fewer, pairs of a Sobol sequence form chequerboards.
CHANCE_OF_A_FALSE_ALARM = 1e-4


def shaped_links(X: Array) -> Array:
    """Pairs whose mutual information is large, and by the G test more than chance."""
    rows, count = X.shape
    links = np.zeros((count, count), dtype=bool)
    if rows < ROWS_FOR_AN_INPUT * count:
        return links
    bins = (np.quantile(X, np.arange(1, BINS) / BINS, axis=0)[:, None] < X).sum(axis=0)
    members = np.eye(BINS)[bins]
    joint = np.einsum("rai,rbj->abij", members, members, optimize=True) / rows
    entropy = -xlogy(joint, joint).sum(axis=(2, 3))
    information = np.tril(entropy.diagonal() + entropy.diagonal()[:, None] - entropy, -1)
    information[np.ix_(*[are_stratified(X)] * 2)] = 0
    for pair in np.argwhere(information > INFORMATIVE):
        plane = X[:, pair] - X[:, pair].min(axis=0)
        witnesses = len(np.unique(np.round(CELLS * plane / plane.max(axis=0)), axis=0))
        chance = chdtrc((BINS - 1) ** 2, 2 * witnesses * information[*pair])
        links[*pair] = chance * count * (count - 1) / 2 < CHANCE_OF_A_FALSE_ALARM
    return links
