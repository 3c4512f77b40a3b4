"""Sobol indices of a function or model or, where its inputs are dependent, Shapley effects."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from surrobench.analysis.blackbox import Blackbox, coded, evaluator
from surrobench.analysis.pickfreeze import Swaps, calls_per_point
from surrobench.analysis.replicates import REPLICATES, Replicates, power_of_two_below
from surrobench.analysis.shapley import Chains
from surrobench.arrays import Array, batches
from surrobench.errors import InputError, check_whole
from surrobench.inputs import Inputs
from surrobench.models.protocols import HasSobolIndices

FEWEST_SAMPLES, MOST_SAMPLES = 2**12, 2**16
HALF_WIDTH = 0.005
SAMPLES_OF_A_HALF = 2**10
DEVIATIONS = 2.2  # Student's, for the ten to sixteen values behind each standard error

Names = list[tuple[str, tuple[int, ...]]]


class Scheme(Protocol):
    """Where to evaluate a function, and how its values there give shares of its variance."""

    @property
    def inputs(self) -> Inputs: ...

    @property
    def dim(self) -> int:
        """Of the unit cube that is sampled."""

    @property
    def calls(self) -> int:
        """For each point of that cube."""

    @property
    def names(self) -> Names:
        """Of each share: its kind, and its inputs."""

    def drawn(self, count: int, seed: int) -> Array:
        """Points that vary as the inputs do."""

    def points(self, U: Array) -> Array:
        """(..., calls, d), from (..., dim)."""

    def sums(self, U: Array, values: Array) -> Array:
        """From values (r, n, calls), sums over n for the variance, and for each part of it."""

    def halves(self, seed: int) -> Sequence["Scheme"]:
        """Where rows show how the inputs depend: the same, from random halves of those rows."""


class Index(NamedTuple):
    index: str  # type: ignore[assignment]  # first, second, total or shapley
    inputs: tuple[int, ...]  # from 0
    value: float
    low: float
    high: float


def estimate_indices(
    model: Blackbox,
    varying: Inputs | Chains,
    second_order: bool = True,
    seed: int = 0,
    samples: int | None = None,
) -> list[Index]:
    """The indices with 95% intervals, unclipped, and NaN for a constant output.

    `samples` is rounded up to a power of two; by default it doubles until every interval is within
    ±HALF_WIDTH, or MOST_SAMPLES is reached. A model's own closed form needs no samples, and has
    intervals of no width.
    """
    scheme = scheme_of(varying, second_order)
    check_whole("seed", seed, 0)
    sizes, d = _sample_sizes(samples), len(scheme.inputs)
    value = closed_form(coded(model), scheme) if isinstance(scheme, Swaps) else None
    if value is not None:
        return label(scheme.names, value, value, value)
    evaluate = evaluator(model, scheme.inputs)

    def tally(scheme: Scheme, U: Array) -> Array:
        X = scheme.points(U)
        return scheme.sums(U, evaluate(X.reshape(-1, d)).reshape(X.shape[:-1]))

    def shares(scheme: Scheme, U: Array) -> Array:
        sums = np.sum([tally(scheme, U[None, p])[0] for p in batches(len(U), numbers)], axis=0)
        return sums[1:] / (sums[0] or np.nan)

    numbers = d * scheme.calls
    replicates = Replicates(lambda U: tally(scheme, U), scheme.dim, numbers, seed)
    for size in sizes:
        replicates.grow_to(size)
        value, half_width = replicates.ratios(0.95)
        if not half_width.max() > HALF_WIDTH:
            break
    assert value is not None
    half_width = np.hypot(half_width, DEVIATIONS * error_of_rows(scheme, shares, seed))
    return label(scheme.names, value, value - half_width, value + half_width)


def scheme_of(varying: Inputs | Chains, second_order: bool) -> Scheme:
    if isinstance(varying, Chains):
        return varying
    check_no_concept(varying)
    return Chains(varying) if varying.correlations else Swaps(varying, second_order)


def error_of_rows(scheme: Scheme, shares: Callable[[Scheme, Array], Array], seed: int) -> Array:
    """The standard error that comes of knowing how the inputs depend only from so many rows."""
    from scipy.stats import qmc

    if not (halves := scheme.halves(seed)):
        return np.zeros(1)
    U = qmc.Sobol(scheme.dim, rng=seed).random(SAMPLES_OF_A_HALF)
    gaps = np.array([shares(half, U) for half in halves]) - shares(scheme, U)
    return np.sqrt(np.mean(np.nan_to_num(gaps, nan=1.0) ** 2, axis=0))


def most_calls(dim: int, samples: int | None = None) -> int:
    """An upper bound on the points at which `estimate_indices` evaluates its function."""
    return _sample_sizes(samples)[-1] * calls_per_point(dim)


def check_no_concept(inputs: Inputs) -> None:
    for name in (name for name, variable in inputs.variables.items() if variable.is_relative):
        raise InputError(
            f"{name} varies about a concept, but Sobol indices have none; give a range"
        )


def closed_form(model: Blackbox, swaps: Swaps) -> Array | None:
    """The model's own indices, in the order of their names, where it has them."""
    bounds = swaps.inputs.bounds
    is_open_box = swaps.inputs.is_box and (bounds[:, 0] < bounds[:, 1]).all()
    if not is_open_box or not isinstance(model, HasSobolIndices):
        return None
    if (found := model.sobol_indices(bounds)) is None:
        return None
    first, second, total = found
    pairs = second[np.triu_indices(len(bounds), 1)] if swaps.second_order else []
    return np.concatenate([first, pairs, total])


def label(names: Names, value: Array, low: Array, high: Array) -> list[Index]:
    numbers = (np.column_stack([value, low, high]) + 0.0).tolist()  # adding 0 turns −0 into 0
    return [Index(*name, *row) for name, row in zip(names, numbers, strict=True)]


def _sample_sizes(samples: int | None) -> list[int]:
    if samples is None:
        return [2**n for n in range(FEWEST_SAMPLES.bit_length() - 1, MOST_SAMPLES.bit_length())]
    check_whole("samples", samples, 1)
    return [max(REPLICATES, power_of_two_below(2 * samples - 1))]
