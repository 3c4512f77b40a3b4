"""Bringing runs with different steps onto one axis."""

from typing import NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.runs import Axis

FEWEST_RUNS = 5  # at a point, so that a fold leaves enough to fit on
SHARED = 2  # If all runs' steps are at most so many times the longest's, they are kept as they are.
MOST_STEPS = 1000  # of an axis that has to be made


class Traces(NamedTuple):
    """One curve of every run, as the table has it. A run that failed has no steps."""

    along: str
    runs: list[tuple[Array, Array]]  # rising steps, and finite values
    axis: Axis | None = None  # where the columns are the steps


def common_axis(name: str, along: str, each: list[Array]) -> Axis:
    """The runs' own steps if they share them; else steps that are dense where theirs are."""
    steps, longest = np.unique(np.concatenate(each)), max(map(len, each))
    if len(steps) > SHARED * longest:
        shares = np.linspace(0, 1, min(longest, MOST_STEPS))
        ends = sorted(own[-1] for own in each)
        last = ends[-min(FEWEST_RUNS, len(ends))]
        steps = _rounded(np.unique(np.quantile(steps[steps <= last], shares)))
    labels = (repr(step + 0.0).removesuffix(".0") for step in steps.tolist())
    return Axis(along, steps, tuple(f"{name}_{label}" for label in labels))


def _rounded(steps: Array) -> Array:
    """To a hundredth of their spacing, for short names. The ends stay."""
    digits = np.ceil(2 - np.log10(np.gradient(steps))) if len(steps) > 1 else [0]
    inner = [round(step, int(own)) for step, own in zip(steps.tolist(), digits, strict=True)]
    return np.unique(np.clip([steps[0], *inner[1:-1], steps[-1]], steps[0], steps[-1]))


def resampled(traces: Traces, steps: Array) -> Array:
    """By Akima's cubics, which do not ring beside a jump. NaN beyond a run's own ends."""
    Y = np.full((len(traces.runs), len(steps)), np.nan)
    for row, (own, values) in zip(Y, traces.runs, strict=True):
        if len(own) > 1 and not np.array_equal(own, steps):
            row[:] = between(own, values, steps)
        row[np.isin(steps, own)] = values[np.isin(own, steps)]
    return Y


def between(steps: Array, values: Array, wanted: Array) -> Array:
    from scipy.interpolate import Akima1DInterpolator

    if len(steps) < 3:
        return np.interp(wanted, steps, values, left=np.nan, right=np.nan)
    return np.asarray(Akima1DInterpolator(steps, values, method="makima")(wanted))


def reached(name: str, axis: Axis, Y: Array) -> Axis:
    """Without the points that too few runs reach."""
    is_known = np.isfinite(Y)
    kept = is_known.sum(axis=0) >= min(FEWEST_RUNS, is_known.any(axis=1).sum())
    if kept.sum() < 2:
        raise InputError(
            f"{name!r} is no curve: it needs at least 2 steps that {FEWEST_RUNS} runs reach, "
            f"and has {kept.sum()}"
        )
    columns = tuple(column for column, own in zip(axis.columns, kept, strict=True) if own)
    return Axis(axis.name, axis.steps[kept], columns)


def trace(steps: Array, values: Array) -> tuple[Array, Array, tuple[int, int] | None]:
    """Sorted, without gaps or repeats; and two positions where one step has different values."""
    known = np.flatnonzero(np.isfinite(values) & np.isfinite(steps))
    order = known[np.argsort(steps[known], kind="stable")]
    steps, values = steps[order], values[order]
    is_new = np.diff(steps, prepend=-np.inf) > 0
    clashes = np.flatnonzero(~is_new & (values != np.roll(values, 1)))
    clash = (int(order[clashes[0] - 1]), int(order[clashes[0]])) if len(clashes) else None
    return steps[is_new], values[is_new], clash
