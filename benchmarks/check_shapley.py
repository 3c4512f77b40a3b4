"""Shapley effects against closed forms and brute force: their errors, and how often intervals hold.

python -m benchmarks.check_shapley stated --seeds 20
python -m benchmarks.check_shapley tables --seeds 5 [--cases ring mixture]
"""

import argparse
import logging
import math
import time
from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

import surrobench as sb
from surrobench.arrays import Array, Evaluate
from surrobench.metrics import rms

Draw = Callable[[np.random.Generator, int], Array]
Known = tuple[int, ...]


def effects_from(explained: Callable[[Known], float], dim: int) -> Array:
    """By their definition, from Var E[y | x_u] for every set u."""
    sets = [u for size in range(1, dim + 1) for u in combinations(range(dim), size)]
    worth = {(): 0.0} | {u: explained(u) for u in sets}
    effects = np.zeros(dim)
    for u in sets:
        gains = np.array([worth[u] - worth[tuple(j for j in u if j != i)] for i in u])
        effects[[*u]] += gains / (dim * math.comb(dim - 1, len(u) - 1))
    return effects / (worth[sets[-1]] or 1)


def linear_gaussian(weights: Array, covariance: Array) -> Array:
    with_output = covariance @ weights

    def explained(u: Known) -> float:
        own = with_output[[*u]]
        return float(own @ np.linalg.pinv(covariance[np.ix_(u, u)]) @ own)

    return effects_from(explained, len(weights))


def by_cells(X: Array, y: Array, cells: int = 40) -> Array:
    """For up to four inputs and millions of rows: the variance within the cells of a grid."""
    codes = (X.argsort(axis=0).argsort(axis=0) * cells) // len(X)

    def explained(u: Known) -> float:
        if len(u) == X.shape[1]:
            return float(y.var())
        cell = np.ravel_multi_index(tuple(codes[:, u].T), [cells] * len(u))
        counts = np.bincount(cell)
        between = (np.bincount(cell, y) ** 2 / np.maximum(counts, 1)).sum()
        return float(y.var() - (y @ y - between) / (len(y) - np.count_nonzero(counts)))

    return effects_from(explained, X.shape[1])


class Case(NamedTuple):
    draw: Draw
    f: Evaluate
    rows: int
    exact: Array | None = None
    noise: float = 0.0

    def truth(self) -> Array:
        if self.exact is not None:
            return self.exact
        X = self.draw(np.random.default_rng(0), 2_000_000)
        return by_cells(X, self.f(X))


def decaying(dim: int, correlation: float) -> Array:
    return correlation ** abs(np.subtract.outer(range(dim), range(dim)))


def gaussian(covariance: Array) -> Draw:
    return lambda rng, n: rng.multivariate_normal(np.zeros(len(covariance)), covariance, n)


def in_groups(weights: Array, covariance: Array, rows: int, noise: float = 0.0) -> Case:
    """A weighted sum of independent groups of normal inputs, each group a row of `weights`."""
    each = [linear_gaussian(own, covariance) * (own @ covariance @ own) for own in weights]
    draw = gaussian(np.kron(np.eye(len(weights)), covariance))
    return Case(draw, lambda X: X @ weights.ravel(), rows, np.ravel(each) / np.sum(each), noise)


def ring(rng: np.random.Generator, n: int) -> Array:
    angle, radius = rng.uniform(0, 2 * np.pi, n), rng.uniform(0.95, 1.05, n)
    return np.c_[radius * np.cos(angle), radius * np.sin(angle), rng.random(n)]


def product(rng: np.random.Generator, n: int) -> Array:
    a, b, d = rng.uniform(1, 3, (3, n))
    return np.c_[a, b, a * b, d]


def boxes(rng: np.random.Generator, n: int) -> Array:
    corners = np.array([[0, 0, 0], [2, 3, 0], [4, 4, 0], [6, 8, 0]])
    return corners[rng.integers(4, size=n)] + rng.random((n, 3))


def wedge(rng: np.random.Generator, n: int) -> Array:
    return np.c_[np.sort(rng.random((n, 2)), axis=1) ** [1, 2], rng.random(n)]


def parabola(rng: np.random.Generator, n: int) -> Array:
    a = rng.uniform(-1, 1, n)
    return np.c_[a, a**2 + rng.normal(0, 0.04, n), rng.random((n, 2))]


def ishigami(X: Array) -> Array:
    return np.sin(X[:, 0]) * (1 + 0.1 * X[:, 2] ** 4) + 7 * np.sin(X[:, 1]) ** 2


LINKED = np.array([[1, 0, 0.8], [0, 1, 0], [0.8, 0, 1]])
TRIED = {
    "normal": in_groups(np.array([[1.0, 2, 0, -1]]), decaying(4, 0.8), 100),
    "ring": Case(ring, lambda X: X[:, 0] + 2 * X[:, 1] ** 2 + X[:, 2], 150),
    "mixture": Case(lambda rng, n: rng.dirichlet([2, 2, 2, 2], n), lambda X: X @ [5, 1, 0, 0], 80),
    "boxes": Case(boxes, lambda X: np.sin(X[:, 0]) + 0.2 * X[:, 1] + 2 * X[:, 2], 120),
    "twenty": in_groups(np.outer([2, 1, 0.5, 0], [1, -1, 2, 0, 0.5]), decaying(5, 0.7), 200),
}
SET_ASIDE = {  # Nothing in the method was chosen on these.
    "ishigami": Case(lambda r, n: np.pi * (2 * ndtr(gaussian(LINKED)(r, n)) - 1), ishigami, 120),
    "lognormal": Case(
        lambda rng, n: np.exp(0.3 * gaussian(decaying(3, 0.75))(rng, n)),
        lambda X: X[:, 0] ** 2 / X[:, 2],
        100,
    ),
    "noisy": in_groups(np.array([[2.0, 0, 1], [0, 1, 0]]), decaying(3, -0.85), 60, noise=0.15),
    "product": Case(product, lambda X: X[:, 2] - X[:, 0] ** 2 + X[:, 3], 120),
    "wedge": Case(wedge, lambda X: abs(X[:, 1] - X[:, 0]) + 0.5 * X[:, 2], 150),
    "parabola": Case(parabola, lambda X: X[:, 1] + X[:, 2] * X[:, 3] + 0.2 * X[:, 0], 100),
}
CASES = TRIED | SET_ASIDE


def table_of(case: Case, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    y = case.f(X := case.draw(rng, case.rows))
    return pd.DataFrame(X).add_prefix("x").assign(y=y + rng.normal(0, case.noise * y.std(), len(y)))


def report(name: str, found: list[pd.DataFrame], truth: Array, seconds: float) -> None:
    effects = [table for table in found if (table["index"] == "shapley").all()]
    if not effects:
        print(f"| {name} | no dependence was seen |")
        return
    value, low, high = (np.array([table[x] for table in effects]) for x in ("value", "low", "high"))
    held = abs(np.clip(truth, low, high) - truth) < 1e-12
    print(
        f"| {name} | {len(effects)} of {len(found)} | {rms((value - truth).ravel()):.4f} "
        f"| {np.median(high - low):.3f} | {held.sum()} of {held.size} "
        f"| {seconds / len(found):.1f} |",
        flush=True,
    )


def stated(seeds: int) -> None:
    for name, covariance in (
        ("normal", decaying(4, 0.8)),
        ("twenty", np.kron(np.eye(4), decaying(5, 0.7))),
    ):
        ranks, dim = 6 / np.pi * np.arcsin(covariance / 2), len(covariance)
        pairs = [(f"x{a + 1}", f"x{b + 1}", ranks[a, b]) for a, b in combinations(range(dim), 2)]
        started, bounds = time.process_time(), ["normal(0, 1)"] * dim
        found = [sb.sobol(CASES[name].f, bounds, seed=s, correlations=pairs) for s in range(seeds)]
        report(name, found, CASES[name].truth(), time.process_time() - started)


def tables(names: list[str], model: str, seeds: int) -> None:
    for name in names:
        case, truth, started = CASES[name], CASES[name].truth(), time.process_time()
        each = (table_of(case, seed) for seed in range(seeds))
        found = [sb.sobol(t, targets="y", inputs=[*t][:-1], models=model, jobs=1) for t in each]
        report(name, found, truth, time.process_time() - started)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["stated", "tables"])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=[*CASES])
    parser.add_argument("--model", default="auto")
    given = parser.parse_args()
    logging.disable()
    print("| Case | Shapley effects | RMS error | Median width | Held | CPU seconds |")
    stated(given.seeds) if given.part == "stated" else tables(given.cases, given.model, given.seeds)
