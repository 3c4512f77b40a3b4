"""The logarithm of the expected improvement of a front's hypervolume.

Over disjoint boxes [l, u] that the front leaves open, and independent normal goals y,

    EHVI = Σ Πᵢ (ψᵢ(uᵢ) − ψᵢ(lᵢ)),   ψ(a) = E max(a − y, 0) = σ h((a − μ) / σ)
    h(z) = z Φ(z) + φ(z)

With one goal it is the expected improvement of Jones, Schonlau and Welch (1998). The logarithm
still tells designs apart where that rounds to 0 (Ament and others, 2023).
"""

import numpy as np
from scipy.special import erfcx, logsumexp, ndtr

from surrobench.arrays import Array
from surrobench.search.front import open_boxes, spread_out

FAR = 1e4  # deviations, beyond which h's digits cancel
FARTHEST = 1e100  # beyond which their square overflows
MOST_POINTS = {2: 200, 3: 60, 4: 25}  # of a front, by its goals: the boxes multiply with both
FEWEST_POINTS = 12


def log_improvement(mean: Array, deviation: Array, front: Array, reference: Array) -> Array:
    front = front[spread_out(front, MOST_POINTS.get(front.shape[1], FEWEST_POINTS))]
    low, high = open_boxes(front, reference)
    total = np.zeros((len(mean), len(low)))
    for goal in range(len(reference)):
        edges, at = np.unique(np.r_[low[:, goal], high[:, goal]], return_inverse=True)
        sigma = deviation[:, [goal]]
        psi = np.log(sigma) + _log_h((edges - mean[:, [goal]]) / sigma)
        lower, upper = psi[:, at[: len(low)]], psi[:, at[len(low) :]]
        total += upper + np.log1p(-np.exp(np.minimum(lower - upper, -1e-12)))
    return np.asarray(logsumexp(total, axis=1))


def _log_h(z: Array) -> Array:
    """Below 0, h(z) = φ(z) (1 + z Φ(z) / φ(z))."""
    above, below = np.maximum(z, 0), np.clip(z, -FAR, 0)
    plain = np.log(above * ndtr(above) + np.exp(-(above**2) / 2) / np.sqrt(2 * np.pi))
    ratio = np.sqrt(np.pi / 2) * erfcx(-below / np.sqrt(2))
    tail = np.log1p(below * ratio) - np.clip(z, -FARTHEST, 0) ** 2 / 2 - np.log(2 * np.pi) / 2
    return np.where(z > 0, plain, tail)
