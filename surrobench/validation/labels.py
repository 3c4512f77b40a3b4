"""Labellings of rows: whole numbers from 0, equal for rows that belong together."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from surrobench.arrays import Array

FEWEST_FAMILIES = 4  # With fewer, too little is left to fit on when one is held out.


def labels_of(columns: Array) -> Array:
    """Shared by equal rows."""
    labels = np.zeros(len(columns), dtype=int)
    for column in columns.T:
        labels = refined(labels, codes_of(column))
    return labels


def codes_of(values: Array) -> Array:
    return np.unique(values, return_inverse=True)[1]


def refined(one: Array, other: Array) -> Array:
    """Shared by rows that both labellings link."""
    return codes_of(one * (other.max() + 1) + other)


def united(one: Array, other: Array) -> Array:
    """Shared by rows that either labelling links, however indirectly."""
    size = one.max() + other.max() + 2
    links = coo_array((np.ones(len(one)), (one, one.max() + 1 + other)), shape=(size, size))
    return codes_of(connected_components(links, directed=False)[1][one])


def some_rows(rows: int, most: int) -> Array:
    """At random, since every k-th row of a grid hides some of its inputs."""
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, most), replace=False))
