"""The records' compiled loops as array expressions, for one point. Their formulas are documented
with the loops, in `surrobench.predictors`."""

from functools import partial
from typing import Any

import numpy as np

from surrobench.arrays import Array
from surrobench.exporting.algebra import look_up
from surrobench.predictors.equation import Factor
from surrobench.predictors.expansion import Kernel
from surrobench.predictors.hinges import Hinges
from surrobench.predictors.kernels import LARGEST_EXPONENT
from surrobench.predictors.legendre import term_values
from surrobench.predictors.monomials import Monomials
from surrobench.predictors.posterior import solve_lower
from surrobench.predictors.trees import Trees


def gaussian(theta: Array, a: Any, B: Array, exp: Any = np.exp) -> Any:
    root = np.sqrt(theta)
    return exp(-np.minimum(_squared_distances(a * root, B * root), LARGEST_EXPONENT))


def cubic_spline(theta: Array, a: Any, B: Array) -> Any:
    x = np.abs(a * theta - B * theta)
    left = np.maximum(1 - x, 0)
    return np.where(x < 0.2, 1 + x * x * (30 * x - 15), 1.25 * left * left * left).prod(axis=1)


def thin_plate(_: None, a: Any, B: Array) -> Any:
    squares = _squared_distances(a, B)
    return squares * (0.5 * np.log(np.maximum(squares, 1e-300)))


def linear_spline(scale: float, a: Any, B: Array) -> Any:
    K = 0.0
    for at, v in enumerate(B.T * scale):
        u = a[0, at] * scale
        m = np.maximum(np.minimum(u, v), 0)
        K = K + (u * v + m * (u * v + m * (m * (1 / 3) - 0.5 * (u + v)))) * (1 + K)
    return K


def radial(roughness: float, a: Any, B: Array) -> Any:
    return _matern(roughness, _squared_distances(a, B))


def product(shape: Array, a: Any, B: Array) -> Any:
    w, roughness = shape
    k, c = _matern(roughness, (a - B) ** 2), np.prod(1 - w)
    if c < 0.5:
        return (_remembered(1 - w + w * k, a).prod(axis=1) - c) / (1 - c)
    # Near 1, subtracting c would cancel digits.
    return np.expm1(_remembered(np.log1p(w / (1 - w) * k), a).sum(axis=1)) * (c / (1 - c))


def _matern(roughness: Any, squares: Any) -> Any:
    a = 2 * squares / (1 + np.sqrt(1 + roughness * squares))
    return (1 + roughness / (roughness + 2) * a) * np.exp(-np.minimum(a, LARGEST_EXPONENT))


def _squared_distances(a: Any, B: Array) -> Any:
    return ((a - B) ** 2).sum(axis=1)


def _remembered(columns: Any, keys: Any) -> Any:
    return keys.apply("remember", lambda values, _: values, columns, keys)


KERNELS: dict[str, Any] = {
    "gaussian": gaussian,
    "gaussian_less_one": partial(gaussian, exp=np.expm1),
    "cubic_spline": cubic_spline,
    "thin_plate": thin_plate,
    "linear_spline": linear_spline,
    "product": product,
    "radial": radial,
}


def kernel_row(kernel: Kernel, a: Any, B: Array) -> Any:
    return KERNELS[kernel.formula](kernel.parameters, a, B)[None]


def legendre_terms(terms: Array, u: Any) -> Any:
    """By Bonnet's recurrence. A term multiplies only as many factors as the longest has."""
    if not terms.any():
        return np.ones((len(terms), 1))
    x = 2 * u[0] - 1
    P = [np.ones(len(x)), x]
    for k in range(2, terms.max() + 1):
        P.append((P[-1] * x * (2 * k - 1) - P[-2] * (k - 1)) / k)
    table = np.stack([each * np.sqrt(2 * k + 1) for k, each in enumerate(P)])
    columns = np.argsort(terms == 0, axis=1, stable=True)[:, : (terms > 0).sum(axis=1).max()]
    return table[np.take_along_axis(terms, columns, axis=1), columns].prod(axis=1)[:, None]


def sum_of_products(surface: Hinges | Monomials, u: Any) -> Any:
    """Short terms are filled up with an extra column that holds 1."""
    terms, one = surface.products(), Factor(u.shape[1], 0.0)
    most = max((len(factors) for _, factors in terms), default=0)
    coefficients = np.array([coefficient for coefficient, _ in terms])
    if not most:
        return coefficients.sum(keepdims=True)
    table = np.array([[*factors, *[one] * (most - len(factors))] for _, factors in terms])
    column, knot, side = np.moveaxis(table, 2, 0)
    values = np.hstack([u[0], 1.0])[column.astype(int)] - knot
    if side.any():
        values = np.where(side == 0, values, np.maximum(side * values, 0))
    return values.prod(axis=1)[None] @ coefficients


def mean_of_trees(trees: Trees, u: Any) -> Any:
    """All trees descend together, as many times as the deepest needs."""
    roots, children = trees.roots[:-1], trees.children.astype(int)
    right = u[0, trees.column[roots]] > trees.threshold[roots]
    nodes, level = look_up(children, 2 * roots + right), np.unique(children[roots])
    while len(level := level[children[level, 0] != level]):
        right = look_up(u, look_up(trees.column, nodes)) > look_up(trees.threshold, nodes)
        nodes, level = look_up(children, 2 * nodes + right), children[level].ravel()
    return look_up(trees.value, nodes)[None].mean(axis=1)


def substitute_forward(L: Array, b: Any) -> Any:
    rows = L[np.tril_indices(len(L))]
    return b.apply("solve", lambda _, value: solve_lower(L, value), rows, b)


OF_RECORDS: dict[Any, Any] = {
    Kernel.__call__: kernel_row,
    term_values: legendre_terms,
    Hinges.predict: sum_of_products,
    Monomials.predict: sum_of_products,
    Trees.predict: mean_of_trees,
    solve_lower: substitute_forward,
}
