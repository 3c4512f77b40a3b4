"""Building blocks of the result tables."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.studies.results import SCENARIO
from surrobench.validation.ranks import EXACT, rank


def table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> pd.DataFrame:
    frame = pd.DataFrame(list(rows), columns=columns)
    whole = frame.columns.intersection(["n", "replica", "evaluations"])
    return frame.astype(dict.fromkeys(whole, "Int64"))


def stacked(
    heads: Sequence[str], bodies: Sequence[str], blocks: Iterable[tuple[Any, Sequence[Array]]]
) -> pd.DataFrame:
    """Each block is some values that repeat down its rows, and an array for each other column."""
    blocks = list(blocks)
    if not blocks:
        return table([*heads, *bodies], [])
    lengths = [len(arrays[0]) for _, arrays in blocks]
    frame = table(heads, (head for head, _ in blocks))
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))
    frame = frame.take(np.repeat(np.arange(len(blocks)), lengths)).reset_index(drop=True)
    columns = zip(*(arrays for _, arrays in blocks), strict=True)
    return frame.assign(**dict(zip(bodies, map(np.concatenate, columns), strict=True)))


def standings(frame: pd.DataFrame, error: str, relative: Any, failed: Any) -> pd.DataFrame:
    """`rmse_ratio` and `rank` within each scenario. `relative` is the error without its units."""
    errors, failed = frame[error].to_numpy(float), np.asarray(failed)
    scores = np.where(np.asarray(relative, dtype=float) < EXACT, 0.0, errors)
    ratios, ranks = np.full((2, len(frame)), np.nan)
    for rows in frame.groupby(SCENARIO).indices.values():
        if not np.isnan(errors[rows]).all():
            ranks[rows] = rank(scores[rows], failed[rows])
        whole = rows[(failed[rows] == 0) & ~np.isnan(errors[rows])]
        if len(whole):
            mean = errors[whole].mean()
            ratios[whole] = errors[whole] / mean if mean else 1.0
    return frame.assign(rmse_ratio=ratios, rank=ranks)
