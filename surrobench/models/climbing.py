"""The best that can be found on a grid when proving an extreme would cost too much."""

import numpy as np

from surrobench.arrays import Array, Evaluate

STARTS = 8
MOST_LEVELS = 64  # tried along one input in one sweep
MOST_SWEEPS = 12


def climb(
    predict: Evaluate, sign: int, U: Array, columns: Array, grids: list[Array], starts: Array
) -> Array:
    """For each row, values of `columns` where sign · predict is at least what it is at its start.

    Moves one input at a time to its best level, from the row's start and from random ones.
    """
    found = np.empty_like(starts)
    for i, row in enumerate(U):
        random = np.random.default_rng(0)
        points = np.tile(row, (STARTS, 1))
        points[:, columns] = np.column_stack([random.choice(grid, STARTS) for grid in grids])
        points[0, columns] = starts[i]
        heights, rising = sign * predict(points), np.arange(STARTS)
        for _ in range(MOST_SWEEPS):
            before = heights.copy()
            for column, grid in zip(columns, grids, strict=True):
                levels = random.choice(grid, min(len(grid), MOST_LEVELS), replace=False)
                trials = points[rising].repeat(len(levels), axis=0)
                trials[:, column] = np.tile(levels, len(rising))
                values = sign * predict(trials).reshape(len(rising), -1)
                better = values.max(axis=1) > heights[rising]
                points[rising[better], column] = levels[values[better].argmax(axis=1)]
                heights[rising[better]] = values[better].max(axis=1)
            rising = np.flatnonzero(heights > before)
            if not len(rising):
                break
        found[i] = points[heights.argmax(), columns]
    return found
