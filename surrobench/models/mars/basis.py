"""A growing set of terms, with the QR factors of their values on the training rows."""

import numpy as np
from numba.extending import register_jitable

from surrobench.arrays import Array
from surrobench.jit import jit
from surrobench.predictors.hinges import Hinges, factor_values

DEPENDENT = 1e-18  # share of a term's squared length that lies outside the earlier terms


class Basis:
    """values = Rᵀ Q, a term to a row. Rows of the data outside `training` are 0 in every term."""

    def __init__(self, inputs: Array, z: Array, training: Array, capacity: int):
        self.inputs = inputs  # (d, n)
        self.rows = int(np.count_nonzero(training))
        self.residuals = z * training
        self.values = np.empty((capacity, len(z)))
        self.Q = np.zeros((capacity + 1, len(z)))  # the knot search reads two rows at a time
        self.R = np.zeros((capacity, capacity))
        self.along = np.zeros(capacity + 1)  # Q z
        self.uses = np.zeros((capacity, len(inputs)), dtype=np.bool_)
        self.degrees = [0]
        self.links = [(0, 0, 0.0, 0)]
        self.values[0] = training
        self.rss = _orthogonalise(self.values, self.Q, self.R, self.along, self.residuals, 0)

    def __len__(self) -> int:
        return len(self.links)

    def add(self, parent: int, column: int, knot: float, side: int) -> None:
        """Appends a term, unless the earlier ones already span it."""
        m = len(self)
        factor = factor_values(self.inputs[column], knot, side)
        np.multiply(self.values[parent], factor, out=self.values[m])
        rss = _orthogonalise(self.values, self.Q, self.R, self.along, self.residuals, m)
        if rss >= 0:
            self.rss = rss
            self.links.append((parent, column, knot, side))
            self.degrees.append(self.degrees[parent] + 1)
            self.uses[m] = self.uses[parent]
            self.uses[m, column] = True

    def hinges(self, coefficients: Array) -> Hinges:
        parent, column, knot, side = map(np.array, zip(*self.links, strict=True))
        return Hinges(parent, column, knot, side, coefficients)


@register_jitable(fastmath=True, error_model="numpy")
def dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@register_jitable(fastmath=True, error_model="numpy")
def subtract(a: Array, weight: float, b: Array) -> None:
    """a −= weight · b"""
    for i in range(len(a)):
        a[i] -= weight * b[i]


@jit(fastmath=True, error_model="numpy")
def _orthogonalise(
    values: Array, Q: Array, R: Array, along: Array, residuals: Array, m: int
) -> float:
    """Gram-Schmidt on term m. Returns the new residual sum of squares, or −1 if it is dependent."""
    q = Q[m]
    subtract(q, -1.0, values[m])
    whole = left = dot(q, q)
    for k in range(m):
        R[k, m] = 0.0
    for _ in range(2):
        for k in range(m):
            overlap = dot(q, Q[k])
            subtract(q, overlap, Q[k])
            R[k, m] += overlap
        left = dot(q, q)
        if left > 1e-4 * whole:  # few digits were cancelled, so one round is enough
            break
    independent = left > DEPENDENT * whole
    R[m, m] = np.sqrt(left)
    scale = 1 / R[m, m] if independent else 0.0
    for i in range(len(q)):
        q[i] *= scale
    along[m] = dot(q, residuals)
    subtract(residuals, along[m], q)
    return dot(residuals, residuals) if independent else -1.0
