import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surrobench.designs import points_of
from surrobench.inputs import Inputs
from surrobench.inputs.notation import variables_of
from surrobench.models import make_model
from surrobench.runs import Runs
from surrobench.sequential.accuracy import Accuracy, as_numbers
from surrobench.sequential.loop import Loop
from surrobench.sequential.record import Record

SQUARE = Inputs(variables_of({"a": "0:1", "b": "0:1"}))


def kriging(runs):
    return make_model("krg-sp").fit(runs.X, runs.y, runs.inputs.categorical)


def driven(f, inputs, budget, batch, tolerance=0.0, fit=kriging):
    loop = Loop(Accuracy(inputs, ["y"], budget, tolerance), budget, batch, fit=fit)
    while len(X := loop.ask()):
        loop.tell(Runs.of(inputs, X, {"y": f(X)}))
    return loop


def test_runs_gather_where_the_function_is_hard():
    def ripple(X):
        return X[:, 0] + np.where(X[:, 0] > 0.7, np.sin(40 * (X[:, 0] - 0.7)), 0)

    line = Inputs(variables_of({"a": "0:1"}))
    adaptive, even = driven(ripple, line, 24, 2).runs.X, points_of(line, "maximin", 24, 0)
    assert np.mean(adaptive > 0.7) > 0.4
    T = np.linspace(0, 1, 500)[:, None]
    found = (kriging(Runs.of(line, X, {"y": ripple(X)})).predict(T) for X in (adaptive, even))
    ours, theirs = (np.std(y - ripple(T)) for y in found)
    assert ours < theirs


def test_it_stops_on_a_plane_but_not_while_all_runs_are_alike():
    plane = driven(lambda X: X @ [1, 2], SQUARE, 45, 3, 1e-6, fit=None)
    assert plane.is_settled and len(plane.runs) <= 21
    assert len(driven(lambda X: 0 * X[:, 0], SQUARE, 24, 6, 1e-6).runs) == 24


def test_a_small_space_is_run_once_and_whole():
    inputs = Inputs(variables_of({"ribs": "2..5", "material": "Al,Ti,Steel"}))
    X = driven(lambda X: X[:, 0] ** 2 + X[:, 1], inputs, 20, 3).runs.X
    assert sorted(map(tuple, X)) == [(ribs, code) for ribs in range(2, 6) for code in range(3)]


@settings(max_examples=5)
@given(st.integers(0, 999), st.integers(1, 12))
def test_runs_are_new_and_within_their_inputs(seed, count):
    inputs = Inputs(variables_of({"k": "1e-3:10:log", "n": "2..9", "g": "1.2,1.5,2", "c": "3:3"}))
    X, pending = np.split(points_of(inputs, "lhs", 15, seed), [12])
    loop = Loop(Accuracy(inputs, ["y"]), 99, seed=seed, fit=kriging)
    loop.tell(Runs.of(inputs, X, {"y": np.log(X[:, 0]) * X[:, 1] / X[:, 2]}))
    new = loop.answer.next_runs(Record(loop.runs, seed, pending=pending), count)
    assert len(np.unique(np.vstack([X, pending, new]), axis=0)) == 15 + count
    assert inputs.from_unit(inputs.to_unit(new)) == pytest.approx(new)


def test_a_wary_record_keeps_further_from_failures():
    X = points_of(SQUARE, "maximin", 20, 0)
    runs = Runs.of(SQUARE, X, {"y": np.where(X[:, 0] > 0.75, np.nan, 1)})
    line = np.c_[np.linspace(0.2, 1, 81), np.full(81, 0.5)]
    plain, wary = (Record(runs, 0, is_wary=x).worth(line) > 0 for x in (False, True))
    assert 0.5 < line[wary, 0].max() < line[plain, 0].max() - 0.03 and wary[0]


def test_a_curve_counts_by_its_parts_and_fails_only_as_a_whole():
    curves = np.array([[1, 3, 5, 7, 9, 11], [1, 3, 5, np.nan, np.nan, np.nan], [np.nan] * 6])
    found = as_numbers(Runs.of(SQUARE, np.zeros((3, 2)), {"w": curves})).outputs
    np.testing.assert_equal(np.array([*found.values()]).T, [[2, 6, 10], [2, 5, 5], [np.nan] * 3])
