"""The functions of NumPy's that the records use, in terms of the graph's few operations."""

from typing import Any

import numpy as np
from scipy.special import expit

from surrobench.exporting.symbols import Symbol, symbol_among


def matmul(a: Any, b: Any) -> Any:
    if 0 in (*a.shape, *b.shape):
        return np.zeros(a.shape) @ np.zeros(b.shape)
    if len(b.shape) == 1:
        return (a * b).sum(axis=-1)
    if len(a.shape) == 1:
        return (b.mT * a).sum(axis=-1)
    return (a[..., :, None, :] * b.mT[..., None, :, :]).sum(axis=-1)


def einsum(subscripts: str, a: Any, b: Any) -> Any:
    """Of two arrays with one letter to sum over. Those of b are among those of a, in order."""
    of_a, of_b, kept = subscripts.replace("->", ",").split(",")
    aligned = b[tuple(slice(None) if letter in of_b else None for letter in of_a)]
    (axis,) = (at for at, letter in enumerate(of_a) if letter not in kept)
    return (a * aligned).sum(axis=axis)


def tensordot(weights: Any, arrays: Any, axes: int) -> Any:
    assert axes == 1
    return np.moveaxis(arrays, 0, -1) @ weights


def where(*operands: Any) -> Any:
    return symbol_among(operands).elementwise(np.where, *operands)


def look_up(table: Any, positions: Symbol) -> Any:
    """The entries of a flat table at positions that depend on the point."""
    return positions.apply("gather", lambda a, at: a.ravel()[at.astype(int)], table, positions)


OF_NUMPY: dict[Any, Any] = {
    np.matmul: matmul,
    np.einsum: einsum,
    np.tensordot: tensordot,
    np.where: where,
    np.outer: lambda a, b: a[:, None] * b,
    np.clip: lambda a, low, high: np.minimum(np.maximum(a, low), high),
    np.hypot: lambda a, b: np.sqrt(a * a + b * b),
    np.array_split: lambda a, parts: [a[rows] for rows in np.array_split(range(len(a)), parts)],
    expit: lambda a: (1 + np.tanh(a / 2)) / 2,  # which cannot overflow
}
