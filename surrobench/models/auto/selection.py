"""A few polynomial terms out of many: add greedily, then drop, under a description length.

    score = (n − k) log(RSS / (n − k)) + Σ (log(SSⱼ + RSS / (n − k)) + 1 + costⱼ)

SSⱼ is what term j alone explains, so each coefficient is charged for its own digits, and costⱼ is
twice the log of the odds against the term.
"""

import numpy as np
from scipy.linalg import lapack

from surrobench.arrays import Array
from surrobench.predictors.kernels import compiled

EXACT = 1e-22  # an unexplained share of the variance that is only rounding
PATIENCE = 40  # terms in a row that may fail to pay for themselves
DEPENDENT = 1e-9  # a candidate with so little of its own left is a copy of those chosen


def select(values: Array, y: Array, costs: Array, most: int) -> tuple[Array, float]:
    """The rows of `values` that explain y best, beside a constant, and their score."""
    values, y = np.subtract(values, values.mean(axis=1)[:, None], order="C"), y - y.mean()
    total = max(y @ y, 1e-300)
    path = _forward(values, y / np.sqrt(total), costs, min(most, int(0.7 * (len(y) - 1))))
    if not len(path):
        return path, 0.0
    Q, R = np.linalg.qr(values[path].T)
    along = Q.T @ y
    root, _ = lapack.dtrtri(R)
    unexplained = ((y - Q @ along) ** 2).sum() / total
    coefficients = root @ along / np.sqrt(total)
    kept, score = _backward(root @ root.T, coefficients, unexplained, costs[path], len(y) - 1)
    return path[kept], score


@compiled
def _forward(values: Array, y: Array, costs: Array, most: int) -> Array:
    """Orthogonal least squares. It runs on past the best score, which may be a false summit."""
    count, n = values.shape
    basis, path = np.zeros((most, n)), np.zeros(most, dtype=np.int64)
    residual, q = y.copy(), np.zeros(n)
    norms, overlaps, least = np.zeros(count), np.zeros(count), np.zeros(count)
    for j in range(count):
        norms[j], overlaps[j] = _dot(values[j], values[j]), _dot(values[j], y)
        least[j] = DEPENDENT * max(norms[j], 1e-3)
    idle = 0
    for k in range(most):
        unexplained = _dot(residual, residual)
        if unexplained < EXACT:
            return path[:k]
        best, best_gain = -1, -np.inf
        for j in range(count):
            if norms[j] > least[j]:
                share = min(overlaps[j] ** 2 / (norms[j] * unexplained), 1 - 1e-6)
                if (n - k) * share / (1 - share) - costs[j] > best_gain:  # bounds the gain
                    gain = -(n - k) * np.log1p(-share) - costs[j]
                    if gain > best_gain:
                        best, best_gain = j, gain
        idle = 0 if best_gain > 0 else idle + 1
        if best < 0 or idle > PATIENCE:
            return path[:k]
        path[k] = best
        for s in range(n):
            q[s] = values[best, s]
        for again in range(2 * k):
            _subtract(q, basis[again % k])
        length = np.sqrt(_dot(q, q))
        for s in range(n):
            basis[k, s] = q[s] / length
        _subtract(residual, basis[k])
        for j in range(count):
            along, overlap = 0.0, 0.0
            for s in range(n):
                along += values[j, s] * basis[k, s]
                overlap += values[j, s] * residual[s]
            norms[j] -= along**2
            overlaps[j] = overlap
        norms[best] = 0.0
    return path


@compiled
def _backward(inverse: Array, beta: Array, unexplained: float, costs: Array, n: int) -> tuple:
    """Drops the least useful term until none is left; returns the best set on the way."""
    size = len(beta)
    kept = np.ones(size, dtype=np.bool_)
    best, best_score, cost = kept.copy(), np.inf, costs.sum()
    for k in range(size, -1, -1):
        noise = max(unexplained, EXACT) / (n - k)
        score = (n - k) * np.log(noise) + cost
        for j in range(size):
            if kept[j] and inverse[j, j] > 0:
                score += np.log(beta[j] ** 2 / inverse[j, j] + noise) + 1
        if score < best_score:
            best, best_score = kept.copy(), score
        worst, least, floor = -1, np.inf, max(unexplained, EXACT)
        for j in range(size):
            if kept[j] and inverse[j, j] > 0:
                loss = (n - k) * np.log1p(beta[j] ** 2 / inverse[j, j] / floor) - costs[j]
                if loss < least:
                    worst, least = j, loss
        if worst < 0:
            break
        kept[worst] = False
        unexplained += beta[worst] ** 2 / inverse[worst, worst]
        cost -= costs[worst]
        for j in range(size):
            if kept[j]:
                factor = inverse[j, worst] / inverse[worst, worst]
                beta[j] -= factor * beta[worst]
                for i in range(size):
                    inverse[j, i] -= factor * inverse[worst, i]
    return best, best_score


@compiled
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for s in range(len(a)):
        total += a[s] * b[s]
    return total


@compiled
def _subtract(a: Array, unit: Array) -> None:
    along = _dot(a, unit)
    for s in range(len(a)):
        a[s] -= along * unit[s]
