"""A structure that has been conditioned on data, as the records that predict."""

import numpy as np

from surrobench.arrays import Array
from surrobench.metrics import rms
from surrobench.models.auto.structure import Structure
from surrobench.models.auto.tuning import Tuned
from surrobench.predictors.expansion import Expansion
from surrobench.predictors.legendre import Legendre, term_values
from surrobench.predictors.link import Link, link
from surrobench.predictors.posterior import Posterior, Regression
from surrobench.predictors.surface import Sum, Surface, UncertainSurface


def member_of(tuned: Tuned, mean: Sum | None = None) -> UncertainSurface:
    """`mean` replaces the latent mean by one that has seen more rows."""
    structure, process, U = tuned.structure, tuned.process, tuned.runs.U
    mean = mean or latent_mean(structure, process.mean, U, process.weights)
    signal, noise = process.variance, process.variance * structure.even_noise
    latent: UncertainSurface
    if structure.has_process:
        factor, white_ones = process.factor, process.white_ones
        latent = Posterior(mean, structure.kernel, U, factor, white_ones, signal, noise)
    else:
        spreads = structure.variances / structure.even_noise
        latent = Regression.of(mean, structure.terms, spreads, U, noise)
    if not structure.has_link:
        return latent
    unit, raw_noise = structure.observed(tuned.runs)[2], np.exp(structure["raw_noise"]).sum()
    steepest = unit / float(link(np.array([0.0, 1.0]), *structure.link)[1].min())  # at an end
    return Link(latent, unit, *structure.link, _reach(tuned), signal * raw_noise, steepest)


def latent_mean(structure: Structure, offset: float, centres: Array, weights: Array) -> Sum:
    """offset + Σ weightᵣ K(u, centreᵣ), in which the terms' part of K is summed beforehand."""
    parts: list[Surface] = []
    if len(structure.terms):
        coefficients = structure.variances * (term_values(structure.terms, centres) @ weights)
        parts.append(Legendre(structure.terms, coefficients))
    if kernel := structure.kernel.kernel:
        coordinates = structure.coordinates
        parts.append(Expansion(kernel, coordinates(centres), weights, coordinates=coordinates))
    return Sum(offset, (1.0,) * len(parts), tuple(parts))


def _reach(tuned: Tuned) -> float:
    """A link can blow a small error up into a huge one, so only an accurate one may go far."""
    error = rms(tuned.residuals) + 1e-12
    return max(0.25 * tuned.runs.v.std() / error, 0.5)
