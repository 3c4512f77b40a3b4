"""Rows that come in families, which a random split would separate."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from surrobench.arrays import Array
from surrobench.tables.audit.fits import sample_rows

FEWEST_FAMILIES = 4
SMALLEST_FAMILY = 3  # rows, on average
LARGEST_BLOCK = 500
MOST_COLUMNS = 40


def labels_of(columns: Array) -> Array:
    """One label a row, from 0, shared by equal rows."""
    labels = np.zeros(len(columns), dtype=int)
    for column in columns.T:
        labels = _refined(labels, pd.factorize(column)[0])
    return labels


def united(one: Array, other: Array) -> Array:
    """Labels shared by rows that either labelling links, however indirectly."""
    size = one.max() + other.max() + 2
    links = coo_array((np.ones(len(one)), (one, one.max() + 1 + other)), shape=(size, size))
    return connected_components(links, directed=False)[1][one]


def family_columns(X: Array) -> list[int]:
    """Two or more columns that change together, while the other columns vary within a family.

    The inputs of a full factorial also repeat, but rows equal in one are no likelier to be equal
    in another.
    """
    sample = np.unique(X[sample_rows(len(X), 2000)], axis=0)
    codes = [np.unique(column, return_inverse=True)[1] for column in sample.T]
    repeating = [at for at in range(X.shape[1]) if _pairs(codes[at]) >= max(12, len(sample) / 20)]
    repeating = sorted(repeating, key=lambda at: _pairs(codes[at]))[:MOST_COLUMNS]
    tried: set[int] = set()
    for seed in repeating:
        if seed in tried:
            continue
        members, labels = [seed], codes[seed]
        while True:
            others = [at for at in repeating if at not in members]
            kinship = {at: _kinship(labels, codes[at]) for at in others}
            close = [at for at in others if kinship[at] >= (0.3 if members[1:] else 0.7)]
            if not close:
                break
            members += close
            labels = labels_of(sample[:, members])
        tried.update(members)
        if len(members) > 1 and _pairs(labels) >= 12:
            families = labels_of(X[:, members]).max() + 1
            if FEWEST_FAMILIES <= families <= len(X) / SMALLEST_FAMILY:
                return sorted(members)
    return []


def block_size(X: Array) -> int | None:
    """The size of consecutive blocks whose rows share values that other blocks lack."""
    X = X[: 10 * LARGEST_BLOCK, :MOST_COLUMNS]
    shared = (X[1:] == X[:-1]).mean(axis=1)
    for size in range(SMALLEST_FAMILY, min(len(X) // FEWEST_FAMILIES, LARGEST_BLOCK) + 1):
        if shared.mean() < 0.2 or shared[size - 1 :: size].mean() > 0.3 * shared.mean():
            continue
        codes = [pd.factorize(column)[0] for column in X.T]
        within, doubled = (
            np.array([_pairs(_refined(np.arange(len(X)) // span, column)) for column in codes])
            for span in (size, 2 * size)
        )
        if doubled.sum() > 1.15 * within.sum():
            continue  # halves of a block, as in a Saltelli design
        private = (2 * within > [_pairs(column) for column in codes]).sum()
        return size if private >= 2 and 2 * private > X.shape[1] else None
    return None


def _refined(labels: Array, codes: Array) -> Array:
    return pd.factorize(labels * (codes.max() + 2) + codes)[0]


def _pairs(labels: Array) -> float:
    counts = np.bincount(labels)
    return float(counts @ (counts - 1)) / 2


def _kinship(labels: Array, codes: Array) -> float:
    """Cohen's kappa for "equal in codes", over the pairs of rows with equal labels."""
    anyhow = _pairs(codes) / (len(codes) * (len(codes) - 1) / 2)
    if not _pairs(labels) or anyhow == 1:
        return 0.0
    # Few rows agree by luck too easily to count.
    if anyhow ** (len(labels) - labels.max() - 1) > 1e-6:
        return 0.0
    return (_pairs(_refined(labels, codes)) / _pairs(labels) - anyhow) / (1 - anyhow)
