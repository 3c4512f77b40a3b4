"""Designs of experiments on the unit cube. SciPy and Numba load only for those that use them."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from surrobench.arrays import Array
from surrobench.errors import InputError, check_whole, unknown
from surrobench.inputs import Inputs
from surrobench.limits import MOST_INPUTS

ADAPTIVE = "adaptive"  # not drawn here: a model chooses its points as it sees their values
MOST_POINTS = 10_000_000
MOST_NUMBERS = 100_000_000
MOST_MAXIMIN_WORK = 10**11  # n² × dim, the cost of looking at every distance once


def lhs(n: int, dim: int, rng: Generator) -> Array:
    """Latin hypercube: one point in each of n equal slices of every input"""
    return (_slices(n, dim, rng) + rng.random((n, dim))) / n


def maximin(n: int, dim: int, rng: Generator) -> Array:
    """Latin hypercube whose closest points are pushed apart

    All points of an input share one place within their slices, which keeps them evenly spaced.
    """
    slices = _slices(n, dim, rng)
    if n > 2 and dim > 1:  # otherwise all Latin hypercubes have the same distances
        from surrobench.designs.exchange import spread_out

        slices = spread_out(slices, rng)
    return (slices + rng.random(dim)) / n


def hss(n: int, dim: int, rng: Generator) -> Array:
    """Hammersley set with scrambled digits and inputs in random order"""
    from scipy.stats import qmc

    even = (np.arange(n) + rng.random()) / n
    points = np.column_stack([even, qmc.Halton(dim - 1, rng=rng).random(n)])
    return points.take(rng.permutation(dim), axis=1)


def hss_plain(n: int, dim: int, rng: Generator) -> Array:
    """Hammersley set as in the textbooks, the same for every seed"""
    from scipy.stats import qmc

    return np.column_stack([np.arange(n) / n, qmc.Halton(dim - 1, scramble=False).random(n)])


def sobol(n: int, dim: int, rng: Generator) -> Array:
    """Scrambled Sobol' sequence, most even when n is a power of 2"""
    from scipy.stats import qmc

    return qmc.Sobol(dim, rng=rng).random_base2((n - 1).bit_length())[:n]


def random(n: int, dim: int, rng: Generator) -> Array:
    """Independent uniform points"""
    return rng.random((n, dim))


DESIGNS: dict[str, Callable[[int, int, Generator], Array]] = {
    "lhs": lhs,
    "maximin": maximin,
    "hss": hss,
    "hss-plain": hss_plain,
    "sobol": sobol,
    "random": random,
}


def sample(design: str, n: int, dim: int, seed: int = 0) -> Array:
    """An (n, dim) design on the unit cube."""
    check_design(design, n, dim)
    check_whole("seed", seed, least=0)
    return np.ascontiguousarray(DESIGNS[design](int(n), int(dim), np.random.default_rng(seed)))


def points_of(inputs: Inputs, design: str, n: int, seed: int) -> Array:
    """A design in the inputs' own units."""
    return inputs.from_unit(unit_points(inputs, design, n, seed))


def unit_points(inputs: Inputs, design: str, n: int, seed: int) -> Array:
    U = sample(design, n, len(inputs), seed)
    if not inputs.is_box:  # hss-plain starts at 0, which is infinitely far into a normal tail
        U[U == 0] = 0.5 / n
    return U


def check_design(design: str, n: int, dim: int, may_adapt: bool = False) -> None:
    """Refuses what `sample` would, without making the design."""
    if design == ADAPTIVE and not may_adapt:
        raise InputError(
            "adaptive points depend on the runs, so they serve only a config's `sampling`; "
            "`suggest` gives the next ones for a table"
        )
    if design not in (known := [*DESIGNS, *[ADAPTIVE] * may_adapt]):
        raise unknown("design", design, known)
    check_whole("n", n, least=1)
    check_whole("dim", dim, least=1)
    n, dim = int(n), int(dim)
    if n > MOST_POINTS or dim > MOST_INPUTS or n * dim > MOST_NUMBERS:
        raise InputError(
            f"a design of {n:,} points in {dim:,} input(s) is too large: the limits are "
            f"{MOST_POINTS:,} points, {MOST_INPUTS:,} inputs and {MOST_NUMBERS:,} numbers in all"
        )
    if design == "maximin" and n * n * dim > MOST_MAXIMIN_WORK:
        most = int((MOST_MAXIMIN_WORK / dim) ** 0.5)
        raise InputError(
            f"maximin takes at most {most:,} points in {dim:,} input(s), not {n:,}; "
            "lhs and sobol take more"
        )


def _slices(n: int, dim: int, rng: Generator) -> Array:
    """Each column is 0, 1, ..., n − 1 in a random order."""
    return rng.permuted(np.broadcast_to(np.arange(n)[:, None], (n, dim)), axis=0)
