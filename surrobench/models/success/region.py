"""Where the solver fails, in words: a few boxes in the inputs that the classifier uses."""

from collections.abc import Iterator

import numpy as np
from scipy.special import xlogy

from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.inputs.condition import Condition
from surrobench.models.success.classifier import inputs_seen
from surrobench.predictors.surface import Predictor
from surrobench.runs import Runs
from surrobench.wording import counted, listed

MOST_BOXES, MOST_CONDITIONS = 3, 3
GAIN_OF_A_CONDITION, GAIN_OF_A_BOX = 3.0, 6.0  # in log-likelihood; chance often gives less
PROBES = 2000  # new designs, of which the classifier is asked
NEARLY_ALL, MOST = 0.95, 0.6  # shares of runs
LIKELY = 0.75  # The classifier hedges near the edge of even a sharp region.
RUNS_FOR_A_CUT = 5  # in a box of which it is said that the solver fails there


def describe(runs: Runs, succeeded: Array, classifier: Predictor) -> str:
    is_placed = np.isfinite(runs.X).all(axis=1)
    words = [f"{(~succeeded).sum():,} of {counted(len(runs), 'run')} failed."]
    if not is_placed.all():
        words.append(f"Of these, {(~is_placed).sum():,} cannot be placed, for lack of an input.")
    words.append(_where(runs.X[is_placed], ~succeeded[is_placed], runs.inputs, classifier))
    return " ".join(words)


def _where(X: Array, failed: Array, inputs: Inputs, classifier: Predictor) -> str:
    """Boxes can be drawn around any failures, so they are told only as far as they fit."""
    if not (seen := inputs_seen(classifier)):
        return "No region was found in which the solver fails more often."
    probes = np.tile(X[0], (PROBES, 1))
    drawn = np.random.default_rng(0).integers(len(X), size=(PROBES, len(seen)))
    probes[:, seen] = X[drawn, seen]
    risks, total = 1 - classifier.predict(probes), failed.sum()
    boxes: list[str] = []
    is_sharp = True
    while len(boxes) < MOST_BOXES and (cuts := _box(X, failed, inputs, seen)):
        inside, probed = (np.all([cut.holds(rows) for cut in cuts], 0) for rows in (X, probes))
        share, risk = failed[inside].mean(), risks[probed].sum() / max(probed.sum(), 1)
        if boxes and _gain_of(inside, failed) < GAIN_OF_A_BOX:
            break
        is_sharp &= bool(share >= NEARLY_ALL and risk >= LIKELY)
        is_sharp &= bool(inside.sum() >= RUNS_FOR_A_CUT * len(cuts))
        if len(seen) > 1 and min(share, risk) < MOST:
            break  # as around a slanting band
        conditions = " and ".join(cut.words(inputs) for cut in cuts)
        counts = f"{failed[inside].sum():,} of {counted(inside.sum(), 'run')}"
        boxes.append(f"where {conditions} ({counts})")
        X, failed, probes, risks = X[~inside], failed[~inside], probes[~probed], risks[~probed]
    hold_most = failed.sum() <= (1 - MOST) * total
    if not boxes or (len(seen) > 1 and not hold_most):
        names = listed(inputs[at] for at in seen)
        return f"That depends on {names}, in a way that a few ranges do not describe."
    claim = "The solver fails" if is_sharp and hold_most else "The solver fails more often"
    rest = f"elsewhere, {failed.sum():,} of {len(failed):,} failed"
    return f"{claim} {', and otherwise '.join(boxes)}; {rest}."


def _box(X: Array, failed: Array, inputs: Inputs, seen: list[int]) -> list[Condition]:
    inside, gain = np.ones(len(X), dtype=bool), 0.0
    cuts: list[Condition] = []
    for _ in range(MOST_CONDITIONS):
        options = [cut for at in seen for cut in _cuts(X[:, at], inputs, at, inside, failed)]
        gains = {cut: _gain_of(inside & cut.holds(X), failed) for cut in options}
        best = max(gains, key=gains.__getitem__, default=None)
        if best is None or gains[best] < gain + GAIN_OF_A_CONDITION:
            break
        cuts.append(best)
        inside, gain = inside & best.holds(X), gains[best]
    return cuts


def _cuts(
    column: Array, inputs: Inputs, at: int, inside: Array, failed: Array
) -> Iterator[Condition]:
    """The conditions on one input that may narrow the box."""
    labels = inputs.labels.get(inputs[at], ())
    yield from (Condition(at, "is", code) for code in range(len(labels)))
    values, position = np.unique(column[inside], return_inverse=True)
    if labels or len(values) < 2:
        return
    runs, bad = np.bincount(position).cumsum(), np.bincount(position, failed[inside]).cumsum()
    for relation, counts in {"<": (runs, bad), ">": (runs[-1] - runs, bad[-1] - bad)}.items():
        yield Condition(at, relation, _between(values, _gain(*counts, failed)[:-1].argmax()))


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
