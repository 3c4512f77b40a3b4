"""Design rules: a few conditions on the inputs under which runs are as wanted.

A rule grows a condition at a time, to raise n · KL(p ‖ p₀), Smyth and Goodman's J-measure, where
it covers n runs of which the share p is wanted, against p₀ of all. The next rule is for the runs
that are left. Rules may be learnt from a model's predictions, but are tried only on real runs.
"""

from collections.abc import Iterable, Iterator, Sequence
from decimal import ROUND_CEILING, Decimal
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.inputs.condition import Condition

MOST_RULES, MOST_CONDITIONS = 3, 3
FEWEST_TRIED, LEAST_RATE = 3, 0.3  # held-out runs, and the share of them for which it must be right
THRESHOLDS = 40  # that are tried for each input
FINEST = 50  # A value that many runs share moves by at most 1 / FINEST of a gap in rounding.
# In log-likelihood. With less, chance finds rules in noise; with more, 50 runs give none.
GAIN_OF_A_CONDITION, GAIN_OF_A_RULE = 3.0, 5.0
WORTH_A_CONDITION, WORTH_A_RULE = 0.08, 0.15  # of the gain so far; less is not worth reading


class Rule(NamedTuple):
    conditions: list[Condition]
    right: int  # of the held-out runs that it was tried on
    tried: int

    def words(self, inputs: Inputs) -> list[str]:
        """Two ends of one input read as one range."""
        ends = {(own.at, own.relation): own.value for own in self.conditions}
        return [
            f"{ends[own.at, '≥']:.12g} ≤ {own.words(inputs)}"
            if own.relation == "≤" and (own.at, "≥") in ends
            else own.words(inputs)
            for own in self.conditions
            if own.relation != "≥" or (own.at, "≤") not in ends
        ]


class Lesson(NamedTuple):
    X: Array
    is_wanted: Array

    def of(self, rows: Array) -> "Lesson":
        return Lesson(self.X[rows], self.is_wanted[rows])


def design_rules(
    inputs: Inputs,
    columns: Iterable[int],
    runs: Lesson,
    folds: Sequence[Array],
    predicted: Sequence[Lesson] = (),
) -> list[Rule]:
    """Those, on these `columns`, that did better than chance on enough held-out runs.

    They are learnt from the runs, or from what is `predicted`: first by a model of all the runs,
    and then by one without each fold. So they are found again for each fold, and tried on it. Each
    such rule counts for the one that it most resembles.
    """
    whole, *others = predicted or [runs, *(runs.of(~fold) for fold in folds)]
    conditions = [own for at in columns for own in _conditions(runs.X[:, at], at, inputs)]
    if not (conditions and (found := _rules(conditions, whole))):
        return []
    tried = np.zeros((len(found), len(runs.X)), dtype=bool)
    for fold, lesson in zip(folds, others, strict=True):
        covers = np.array([covered(rule, lesson.X) for rule in found])
        for rule in _rules(conditions, lesson):
            cover = covered(rule, lesson.X)
            if (likeness := (covers & cover).sum(axis=1) / (covers | cover).sum(axis=1)).any():
                tried[likeness.argmax()] |= covered(rule, runs.X) & fold
    least = max(runs.is_wanted.mean(), LEAST_RATE)
    return [
        Rule(sorted(rule), int(runs.is_wanted[own].sum()), int(own.sum()))
        for rule, own in zip(found, tried, strict=True)
        if own.sum() >= FEWEST_TRIED and runs.is_wanted[own].mean() > least
    ]


def covered(conditions: Sequence[Condition], X: Array) -> Array:
    return np.asarray(np.all([condition.holds(X) for condition in conditions], axis=0))


def rounded_up(value: float, beyond: float) -> float:
    """The number with the fewest digits from `value` up to, but without, `beyond`."""
    exact = Decimal(repr(float(value)))
    steps = (Decimal(1).scaleb(exact.adjusted() - digits) for digits in range(1, 18))
    short = (float(exact.quantize(step, ROUND_CEILING)) for step in steps)
    return next((x for x in short if x < beyond), float(value))


def _conditions(column: Array, at: int, inputs: Inputs) -> Iterator[Condition]:
    values = np.unique(column).tolist()
    if inputs[at] in inputs.labels:
        relations = ("is", "is not") if len(values) > 2 else ("is",)
        yield from (Condition(at, relation, code) for relation in relations for code in values)
    elif len(values) <= min(THRESHOLDS, len(column) / 2):
        for low, high in pairwise(values):  # Nothing is claimed of what lies between two levels.
            slack = (high - low) / FINEST
            yield Condition(at, "≥", -rounded_up(-high, slack - high) + 0.0)
            yield Condition(at, "≤", rounded_up(low, low + slack) + 0.0)
    else:
        ends = _round_values(np.quantile(column, np.linspace(0, 1, THRESHOLDS))).tolist()
        yield from (Condition(at, "≥", x) for x in ends if x > values[0])
        yield from (Condition(at, "≤", x) for x in ends if x < values[-1])


def _round_values(rising: Array) -> Array:
    """Each with the digits that it takes to tell it from its neighbours."""
    gaps = np.gradient(rising)
    gaps = np.where(gaps > 0, gaps, np.ptp(rising) / FINEST or 1)
    digits = (-np.floor(np.log10(2 * gaps))).astype(int)
    return np.unique([*map(round, rising.tolist(), digits.tolist())]) + 0.0


def _rules(conditions: list[Condition], lesson: Lesson) -> list[list[Condition]]:
    holds, is_wanted = np.array([own.holds(lesson.X) for own in conditions]), lesson.is_wanted
    rules: list[list[Condition]] = []
    base, total = is_wanted.mean() if len(is_wanted) else 0.0, 0.0
    while len(rules) < MOST_RULES and 0 < base < 1:
        rule, gain = _rule(holds, is_wanted, base)
        if gain < max(GAIN_OF_A_RULE, WORTH_A_RULE * total):
            break
        rules.append([conditions[at] for at in rule])
        left, total = ~holds[rule].all(axis=0), total + gain
        holds, is_wanted = holds[:, left], is_wanted[left]
    return rules


def _rule(holds: Array, is_wanted: Array, base: float) -> tuple[list[int], float]:
    """`holds` has a row for each condition and a column for each run; a rule lists its rows."""

    def best_beside(others: list[int]) -> tuple[int, float]:
        inside = holds[others].all(axis=0)
        good, bad = (holds[:, inside & kind].sum(axis=1) for kind in (is_wanted, ~is_wanted))
        gains = rel_entr(good, base * (good + bad)) + rel_entr(bad, (1 - base) * (good + bad))
        gains[good <= base * (good + bad)] = 0
        ties = np.flatnonzero(gains == gains.max())
        return int(ties[len(ties) // 2]), gains.max()  # the middle of a gap between runs

    rule: list[int] = []
    gain = 0.0
    while len(rule) < MOST_CONDITIONS:
        added, raised = best_beside(rule)
        if raised < gain + max(GAIN_OF_A_CONDITION, WORTH_A_CONDITION * gain):
            break
        rule, gain = [*rule, added], raised
        for _ in rule:  # Each earlier condition may suit the new one better if it moves.
            moved, gain = best_beside(rule[1:])
            rule = [*rule[1:], moved]
    for at in list(rule):
        others = [other for other in rule if other != at]
        if (holds[others].all(axis=0) == holds[rule].all(axis=0)).all():
            rule = others
    return rule, gain
