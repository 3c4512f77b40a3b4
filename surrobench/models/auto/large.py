"""Tables with more rows than a Gaussian process can hold.

The process is replaced by its projection on some rows, the centres ("subset of regressors"), and
that is fitted to every row. Time grows as rows · centres², so more rows get fewer centres.
"""

import numpy as np
from scipy.linalg import blas, cho_solve, cholesky, solve_triangular

from surrobench.arrays import Array
from surrobench.models.auto.member import latent_mean, member_of
from surrobench.models.auto.structure import Runs
from surrobench.models.auto.tuning import Tuned
from surrobench.predictors.link import Link, link
from surrobench.predictors.surface import UncertainSurface

WORK = 4e10  # rows · centres²
CENTRES = (300, 2000)
BLOCK = 2000
JITTER = 1e-12


def extended(tuned: Tuned, runs: Runs) -> tuple[UncertainSurface, Array]:
    """The member fitted to all the runs, and the leave-one-out residuals of the last few."""
    structure, offset = tuned.structure, tuned.process.mean
    tuned_unit = structure.observed(tuned.runs)[2]
    count = int(np.clip(np.sqrt(WORK / len(runs.v)), *CENTRES))
    centres = runs.U[: count if structure.has_process else 2 * len(structure.terms) + 1]
    K = structure.kernel(centres, centres)
    root = cholesky(K + JITTER * max(K.diagonal().max(), 1) * np.eye(len(K)), lower=True)
    t, noise, unit = structure.observed(runs)
    t = t * unit / tuned_unit - offset
    slope = link(runs.anchor, *structure.link)[1] / tuned_unit
    noise = structure.even_noise + np.exp(structure["raw_noise"]).sum() * slope**2

    def features(rows: slice) -> Array:
        """Those of the centres, with unit prior variance, and a constant; over the noise."""
        white = blas.dtrsm(1.0, root, structure.kernel(runs.U[rows], centres).T, lower=1)
        return np.vstack([white, np.ones(white.shape[1])]) / np.sqrt(noise[rows])

    precision, moment = np.eye(len(K) + 1), np.zeros(len(K) + 1)
    for start in range(0, len(t), BLOCK):
        rows = slice(start, start + BLOCK)
        F = features(rows)
        precision += F @ F.T
        moment += F @ (t[rows] / np.sqrt(noise[rows]))
    factor = cholesky(precision + np.diag(JITTER * precision.diagonal()), lower=True)
    solution = cho_solve((factor, True), moment)
    weights = solve_triangular(root, solution[:-1], lower=True, trans=1)
    mean = latent_mean(structure, offset + float(solution[-1]), centres, weights)
    rows = slice(-BLOCK, None)
    leverage = (solve_triangular(factor, features(rows), lower=True) ** 2).sum(axis=0)
    fitted = mean.predict(runs.U[rows])
    errors = t[rows] + offset - fitted
    left_out = fitted - errors * leverage / np.maximum(1 - leverage, 1e-9)
    member = member_of(tuned, mean)
    restored = member.restore(left_out)[0] if isinstance(member, Link) else left_out
    return member, runs.v[rows] - restored
