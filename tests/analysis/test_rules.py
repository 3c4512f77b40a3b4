"""Design rules, against regions that are known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surrobench.analysis.rules import Lesson, covered, design_rules, rounded_up
from surrobench.inputs import Inputs
from surrobench.inputs.notation import variables_of
from surrobench.validation.folds import held_out

INPUTS = Inputs(variables_of({"t": [1, 4], "material": "Al,Ti,Steel", "ribs": "2..8", "z": [0, 1]}))


def drawn(count, seed):
    return INPUTS.from_unit(np.random.default_rng(seed).random((count, len(INPUTS))))


def rules_for(X, is_wanted, predicted=()):
    folds = held_out(np.arange(len(X)), 5, 0)
    return design_rules(INPUTS, range(4), Lesson(X, is_wanted), folds, predicted)


@pytest.mark.parametrize(
    ("truth", "words"),
    [
        (lambda X: (X[:, 0] >= 2.1) & (X[:, 1] == 1), [["t ≥ 2.1", "material is Ti"]]),
        (lambda X: (X[:, 2] <= 4) & (X[:, 1] != 0), [["material is not Al", "ribs ≤ 4"]]),
        (lambda X: abs(X[:, 2] - 4.5) < 1, [["4 ≤ ribs ≤ 5"]]),
        (lambda X: abs(X[:, 2] - 4.6) > 2, [["ribs ≥ 7"], ["ribs ≤ 2"]]),
    ],
)
def test_a_box_is_found(truth, words):
    rules = rules_for(X := drawn(400, 0), truth(X))
    assert [rule.words(INPUTS) for rule in rules] == words
    assert all(rule.right >= 0.95 * rule.tried > 30 for rule in rules)


def test_the_rate_is_that_of_new_runs_and_not_of_those_that_made_the_rule():
    def wanted(X, seed):
        return X[:, 0] + np.random.default_rng(seed).normal(size=len(X)) > 3

    new, rates = drawn(5000, 99), []
    for seed in range(30):
        X = drawn(80, seed)
        for rule in rules_for(X, is_wanted := wanted(X, seed + 100)):
            seen, true = is_wanted[covered(rule.conditions, X)], wanted(new, 200)
            rates.append(
                [rule.right / rule.tried, seen.mean(), true[covered(rule.conditions, new)].mean()]
            )
    stated, seen, true = np.mean(rates, axis=0)
    assert abs(stated - true) < 0.06 < seen - true


def test_what_a_wrong_model_teaches_fails_on_the_runs():
    X, probes = drawn(100, 0), drawn(500, 1)
    assert rules_for(X, X[:, 0] > 3, [Lesson(probes, probes[:, 0] > 3)] * 6)
    assert not rules_for(X, X[:, 0] > 3, [Lesson(probes, probes[:, 0] < 2)] * 6)


@given(st.floats(-1e12, 1e12), st.floats(1e-9, 1e6))
def test_rounding_stays_within_its_gap(value, gap):
    found = rounded_up(value, value + gap)
    assert found == value or value < found < value + gap
    assert rounded_up(5.357663, 5.38) == 5.36
