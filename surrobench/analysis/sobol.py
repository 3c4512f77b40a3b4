"""Sobol indices of a function or model whose inputs are independent."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from surrobench.analysis.blackbox import Blackbox, coded, evaluator
from surrobench.analysis.pickfreeze import calls_per_point, swapped_points, variance_sums
from surrobench.analysis.replicates import REPLICATES, Replicates, power_of_two_below
from surrobench.arrays import Array
from surrobench.errors import InputError, check_whole
from surrobench.inputs import Inputs
from surrobench.models.protocols import HasSobolIndices

FEWEST_SAMPLES, MOST_SAMPLES = 2**12, 2**16
HALF_WIDTH = 0.005


class Index(NamedTuple):
    index: str  # type: ignore[assignment]  # first, second or total
    inputs: tuple[int, ...]  # from 0
    value: float
    low: float
    high: float


def estimate_indices(
    model: Blackbox,
    inputs: Inputs,
    second_order: bool = True,
    seed: int = 0,
    samples: int | None = None,
) -> list[Index]:
    """The indices with 95% intervals, unclipped, and NaN for a constant output.

    Each sample costs 2d + 2 evaluations. `samples` is rounded up to a power of two; by default it
    doubles until every interval is within ±HALF_WIDTH, or MOST_SAMPLES is reached. A model's own
    closed form needs no samples, and has intervals of no width.
    """
    check_varies_alone(inputs)
    check_whole("seed", seed, 0)
    sizes = _sample_sizes(samples)
    value = closed_form(coded(model), inputs, second_order)
    if value is not None:
        return label(len(inputs), second_order, value, value, value)
    evaluate, d = evaluator(model, inputs), len(inputs)

    def tally(U: Array) -> Array:
        X = swapped_points(U, inputs)
        return variance_sums(evaluate(X.reshape(-1, d)).reshape(X.shape[:-1]), second_order)

    replicates = Replicates(tally, 2 * d, d * calls_per_point(d), seed)
    for size in sizes:
        replicates.grow_to(size)
        value, half_width = replicates.ratios(0.95)
        if not half_width.max() > HALF_WIDTH:
            break
    assert value is not None
    return label(d, second_order, value, value - half_width, value + half_width)


def most_calls(dim: int, samples: int | None = None) -> int:
    """An upper bound on the points at which `estimate_indices` evaluates its function."""
    return _sample_sizes(samples)[-1] * calls_per_point(dim)


def check_varies_alone(inputs: Inputs) -> None:
    for a, b, _ in inputs.correlations:
        raise InputError(f"Sobol indices need independent inputs, but {a} and {b} are correlated")
    for name in (name for name, variable in inputs.variables.items() if variable.is_relative):
        raise InputError(
            f"{name} varies about a concept, but Sobol indices have none; give a range"
        )


def closed_form(model: Blackbox, inputs: Inputs, second_order: bool) -> Array | None:
    """The model's own indices, in the order of `label`, where it has them."""
    bounds = inputs.bounds
    is_open_box = inputs.is_box and (bounds[:, 0] < bounds[:, 1]).all()
    if not is_open_box or not isinstance(model, HasSobolIndices):
        return None
    if (found := model.sobol_indices(bounds)) is None:
        return None
    first, second, total = found
    pairs = second[np.triu_indices(len(bounds), 1)] if second_order else []
    return np.concatenate([first, pairs, total])


def label(dim: int, second_order: bool, value: Array, low: Array, high: Array) -> list[Index]:
    """Names the entries of arrays that hold the first-order, second-order and total indices."""
    orders = [("first", 1), *([("second", 2)] if second_order else []), ("total", 1)]
    names = [(kind, inputs) for kind, size in orders for inputs in combinations(range(dim), size)]
    numbers = (np.column_stack([value, low, high]) + 0.0).tolist()  # adding 0 turns −0 into 0
    return [Index(*name, *row) for name, row in zip(names, numbers, strict=True)]


def _sample_sizes(samples: int | None) -> list[int]:
    if samples is None:
        return [2**n for n in range(FEWEST_SAMPLES.bit_length() - 1, MOST_SAMPLES.bit_length())]
    check_whole("samples", samples, 1)
    return [max(REPLICATES, power_of_two_below(2 * samples - 1))]
