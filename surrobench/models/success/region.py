"""Where the solver fails, in words: a few boxes in the inputs that the classifier uses."""

from collections.abc import Iterator

import numpy as np
from scipy.special import xlogy

from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.runs import Runs
from surrobench.wording import counted, listed

MOST_BOXES, MOST_CONDITIONS = 3, 3
GAIN_OF_A_CONDITION, GAIN_OF_A_BOX = 3.0, 6.0  # in log-likelihood; chance often gives less


def describe(runs: Runs, succeeded: Array, seen: list[int]) -> str:
    is_placed = np.isfinite(runs.X).all(axis=1)
    X, failed = runs.X[is_placed], ~succeeded[is_placed]
    words = [f"{(~succeeded).sum():,} of {counted(len(runs), 'run')} failed."]
    if not is_placed.all():
        words.append(f"Of these, {(~is_placed).sum():,} cannot be placed, for lack of an input.")
    if not seen:
        return " ".join([*words, "The runs show no region in which the solver fails more often."])
    boxes: list[str] = []
    for _ in range(MOST_BOXES):
        conditions, inside = _box(X, failed, runs.inputs, seen)
        if not conditions or (boxes and _gain_of(inside, failed) < GAIN_OF_A_BOX):
            break
        counts = f"{failed[inside].sum():,} of {counted(inside.sum(), 'run')}"
        boxes.append(f"where {' and '.join(conditions)} ({counts})")
        X, failed = X[~inside], failed[~inside]
    if not boxes:
        return " ".join([*words, f"That depends on {listed(runs.inputs[at] for at in seen)}."])
    rest = f"elsewhere, {failed.sum():,} of {len(failed):,} failed"
    return " ".join([*words, f"The solver fails {', and otherwise '.join(boxes)}; {rest}."])


def _box(X: Array, failed: Array, inputs: Inputs, seen: list[int]) -> tuple[list[str], Array]:
    inside, gain = np.ones(len(X), dtype=bool), 0.0
    conditions: list[str] = []
    for _ in range(MOST_CONDITIONS):
        options = [o for at in seen for o in _cuts(X[:, at], inputs, at, inside, failed)]
        best = max(options, key=lambda option: _gain_of(option[1], failed), default=None)
        if best is None or _gain_of(best[1], failed) < gain + GAIN_OF_A_CONDITION:
            break
        conditions.append(best[0])
        inside, gain = best[1], _gain_of(best[1], failed)
    return conditions, inside


def _cuts(
    column: Array, inputs: Inputs, at: int, inside: Array, failed: Array
) -> Iterator[tuple[str, Array]]:
    """Conditions on one input, each with the rows of the box that meet it."""
    name = inputs[at]
    for code, label in enumerate(inputs.labels.get(name, ())):
        yield f"{name} is {label}", inside & (column == code)
    values, position = np.unique(column[inside], return_inverse=True)
    if name in inputs.labels or len(values) < 2:
        return
    runs, bad = np.bincount(position).cumsum(), np.bincount(position, failed[inside]).cumsum()
    cut = _between(values, _gain(runs, bad, failed)[:-1].argmax())
    yield f"{name} < {cut:.12g}", inside & (column < cut)
    cut = _between(values, _gain(runs[-1] - runs, bad[-1] - bad, failed)[:-1].argmax())
    yield f"{name} > {cut:.12g}", inside & (column > cut)


def _between(values: Array, at: np.intp) -> float:
    """The shortest number near the middle of two neighbours."""
    middle, quarter = (values[at] + values[at + 1]) / 2, (values[at + 1] - values[at]) / 4
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next(value for value in rounded if abs(value - middle) <= quarter)


def _gain_of(inside: Array, failed: Array) -> float:
    return float(_gain(inside.sum(), failed[inside].sum(), failed))


def _gain(runs: Array, bad: Array, failed: Array) -> Array:
    """In log-likelihood, from a rate of their own for `runs` of which `bad` failed, if higher."""

    def likelihood(n: Array | int, k: Array) -> Array:
        return np.asarray(xlogy(k, k) + xlogy(n - k, n - k) - xlogy(n, n))

    n, k = len(failed), failed.sum()
    gain = likelihood(runs, bad) + likelihood(n - runs, k - bad) - likelihood(n, k)
    return np.where(bad * n > k * runs, gain, 0.0)
