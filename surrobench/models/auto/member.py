"""A structure conditioned on data: what predicts."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from surrobench.arrays import Array
from surrobench.metrics import rms
from surrobench.models.auto.legendre import term_values
from surrobench.models.auto.structure import Structure
from surrobench.models.auto.tuning import Tuned
from surrobench.models.auto.warps import unlink
from surrobench.predictors.gaussian_process import Process, error_covariance

BLOCK = 128  # points whose covariances are formed at once, to get their diagonal


@dataclass(frozen=True)
class Member:
    """link(prediction) = unit · (mean + Σ weightᵣ K(x, centreᵣ) + Σ coefficientⱼ termⱼ(x))"""

    structure: Structure
    unit: float
    mean: float
    centres: Array
    weights: Array
    coefficients: Array
    reach: float  # how far beyond the training outputs it may predict, in their range
    process: Process  # gives the uncertainty; on a large table it has seen only some rows
    seen: Array
    noise: tuple[float, float]  # its variances in the linked and in the raw output

    def predict(self, U: Array) -> Array:
        return self.restore(self.latent(U))[0]

    def latent(self, U: Array) -> Array:
        t = self.mean + self.coefficients @ term_values(self.structure.terms, U)
        if self.structure.has_process:
            t += self.structure.process_kernel(U, self.centres) @ self.weights
        return t

    def restore(self, t: Array) -> tuple[Array, Array]:
        """The output for a latent value, and how fast it moves with that value."""
        v, slope = unlink(self.unit * t, *self.structure.link)
        return np.clip(v, -self.reach, 1 + self.reach), self.unit * slope

    def covariance(self, A: Array, B: Array) -> Array:
        """Of the errors, without noise, the link being taken as straight near each prediction."""
        return self._slope(A)[:, None] * self._latent_covariance(A, B) * self._slope(B)

    def variance(self, U: Array) -> Array:
        """Of the difference between the prediction and a new run, so with noise."""
        blocks = np.array_split(U, -(-len(U) // BLOCK))
        latent = np.concatenate([self._latent_covariance(A, A).diagonal() for A in blocks])
        return self._slope(U) ** 2 * (np.maximum(latent, 0) + self.noise[0]) + self.noise[1]

    def _slope(self, U: Array) -> Array:
        return self.restore(self.latent(U))[1]

    def _latent_covariance(self, A: Array, B: Array) -> Array:
        if not self.structure.has_process:
            return self._polynomial_covariance(A, B)
        kernel = self.structure.kernel
        to_a = kernel(A, self.seen)
        to_b = to_a if B is A else kernel(B, self.seen)
        return error_covariance(self.process, to_a, to_b, kernel(A, B))

    def _polynomial_covariance(self, A: Array, B: Array) -> Array:
        """From that of the coefficients, since an exact fit's is lost in the kernel's rounding."""
        terms, noise = self.structure.terms, self.structure.even_noise
        seen, a, b = (
            np.vstack([np.ones(len(U)), term_values(terms, U)]) for U in (self.seen, A, B)
        )
        prior = np.diag(np.r_[0, np.sqrt(noise / self.structure.variances)])
        root = np.linalg.qr(np.vstack([seen.T, prior]), mode="r")
        white_a, white_b = (solve_triangular(root, values, trans=1) for values in (a, b))
        return self.process.variance * noise * white_a.T @ white_b


def member_of(tuned: Tuned) -> Member:
    structure, process, runs = tuned.structure, tuned.process, tuned.runs
    raw = float(np.exp(structure["raw_noise"]).sum())
    return Member(
        structure=structure,
        unit=structure.observed(runs)[2],
        mean=process.mean,
        centres=runs.U,
        weights=process.weights,
        coefficients=structure.coefficients(runs.U, process.weights),
        reach=_reach(tuned),
        process=process,
        seen=runs.U,
        noise=(process.variance * structure.even_noise, process.variance * raw),
    )


def _reach(tuned: Tuned) -> float:
    """A link can blow a small error up into a huge one, so only an accurate one may go far."""
    error = rms(tuned.residuals) + 1e-12
    return max(0.25 * tuned.runs.v.std() / error, 0.5) if tuned.structure.has_link else 1e100
