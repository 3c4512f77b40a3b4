"""What `auto` must never do, however few, clustered or skewed its rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.yardstick import analytic_problem, real_problem
from surrobench import make_model
from surrobench.metrics import errors

OUTPUTS = [
    lambda X: X.sum(axis=1),
    lambda X: ((X - 0.3) ** 2).sum(axis=1),
    lambda X: np.exp(40 * X[:, 0] * X[:, -1]),
    lambda X: np.abs(X - 0.3).max(axis=1),
    lambda X: 1.0 * (X[:, 0] > 0.3),
    lambda X: 1e9 + np.sin(50 * X).prod(axis=1),
]


def fit(X, y):
    return make_model("auto").fit(X, y)


def nrmse(model, X, y):
    return errors(y, model.predict(X))["nrmse"]


@given(
    rows=st.integers(3, 30),
    inputs=st.integers(1, 8),
    output=st.sampled_from(OUTPUTS),
    shrinking=st.sampled_from([1, 0.7, 0.3]),
    seed=st.integers(0, 999),
)
def test_mean_and_std_are_finite_on_any_rows_that_close_in_on_a_point(
    rows, inputs, output, shrinking, seed
):
    rng = np.random.default_rng(seed)
    X = 0.3 + (rng.random((rows, inputs)) - 0.3) * shrinking ** np.arange(rows)[:, None]
    points = np.vstack([X, rng.uniform(-1, 2, (50, inputs))])
    model = fit(X, output(X))
    mean, std = model.predict(points, return_std=True)
    assert np.isfinite([mean, std, model.std(points, noise=False)]).all()
    assert np.isfinite(model.covariance(points, points)).all()


def test_an_optimisers_nearly_exact_rows_have_a_finite_std():
    rows = pd.read_csv(Path(__file__).parents[2] / "data" / "std_crash.csv").to_numpy()
    assert np.isfinite(fit(rows[:, :-1], rows[:, -1]).std(rows[:, :-1])).all()


@pytest.mark.parametrize("seed", [2, 3])
def test_a_steep_rise_passes_through_its_rows_and_keeps_its_span(seed):
    X, points = np.split(np.random.default_rng(seed).random((2050, 3)), [50])
    y = 1 / (1 + np.exp(-25 * (X[:, 0] + X[:, 1] ** 2 - 0.8)))
    model = fit(X, y)
    assert model.predict(X) == pytest.approx(y, abs=0.02)
    assert np.ptp(model.predict(points)) == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("seed", range(3))
def test_an_output_over_decades_stays_positive_and_in_proportion(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((1050, 3))
    log = 8 * X[:, 0] - 6 * X[:, 1] * X[:, 2]
    model = fit(X[:50], np.exp(log[:50] + 0.3 * rng.standard_normal(50)))
    assert np.std(np.log(model.predict(X)) - log) < 0.3
    assert model.predict(3 * X - 1).min() > 0


def test_intervals_hold_with_so_few_rows_that_a_link_could_pass_through_them():
    held = []
    for seed in range(5):
        X, y, X_test, y_test = analytic_problem("otl_circuit", 6, 11, seed)
        mean, std = fit(X, y).predict(X_test, return_std=True)
        held.append(np.mean(abs(y_test - mean) <= 1.96 * std))
    assert np.mean(held) > 0.8


def test_a_plane_is_found_from_two_rows_more_than_its_inputs():
    X, points = np.split(np.random.default_rng(0).random((112, 10)), [12])
    assert nrmse(fit(X, X @ range(1, 11)), points, points @ range(1, 11)) < 0.01


def test_std_covers_the_gap_in_which_a_step_may_lie():
    X = np.random.default_rng(0).random((60, 2))
    X = X[abs(X[:, 1] - 0.55) > 0.05]
    model = fit(X, X[:, 0] + 5 * (X[:, 1] > 0.55))
    gap = np.c_[np.full(9, 0.5), np.linspace(0.51, 0.59, 9)]
    mean, std = model.predict(gap, return_std=True)
    assert (np.maximum(abs(mean - 0.5), abs(mean - 5.5)) < 3 * std).all()
    assert model.std([[0.5, 0.2], [0.5, 0.9]]).max() < 0.1


def test_a_rounded_line_through_few_families_goes_on_beyond_them():
    levels = np.repeat(np.arange(10, 18) / 10, 10)
    X = np.c_[levels, np.random.default_rng(0).random(80)]
    model = make_model("auto").fit_families(X, np.round(216 * levels), (), np.arange(80) // 10)
    assert model.predict([[2, 0.5]]) == pytest.approx(432, abs=3)


def test_an_output_that_is_positive_by_chance_may_cross_zero():
    X = np.random.default_rng(0).random((40, 2))
    offset = X.sum(axis=1).min() - 1e-3
    assert fit(X, X.sum(axis=1) - offset).predict([[0, 0]]) == pytest.approx(-offset)


@pytest.mark.parametrize(
    "output",
    [lambda X: np.log10(X) @ [1, 2], lambda X: X[:, 0] / 300 + np.log10(X[:, 1]), OUTPUTS[0]],
    ids=["both logarithms", "one", "neither"],
)
def test_inputs_over_decades_are_learnt_on_the_scale_that_suits_them(output):
    X, points = np.split(10 ** np.random.default_rng(0).uniform(-3, 3, (560, 2)), [60])
    assert nrmse(fit(X, output(X)), points, output(points)) < 0.01


@pytest.mark.usefixtures("real_data")
def test_nothing_blows_up_in_the_tails_of_normal_inputs():
    X, y, *new = real_problem("bison_fuel", "max_fuel_centerline_temp", 2)
    assert nrmse(fit(X, y), *new) < 0.04


@pytest.mark.usefixtures("real_data")
def test_a_link_near_its_pole_gives_way_to_the_other_members():
    X, y, *new = real_problem("rod_ejection", "burst_width", 2)
    assert nrmse(fit(X, y), *new) < 0.3  # 0.76 with fixed shares


@pytest.mark.usefixtures("real_data")
@pytest.mark.parametrize("seed", [0, 2])
def test_intervals_hold_on_a_circuit_with_regimes(seed):
    X, y, X_test, y_test = real_problem("opamp", "PowerConsumption", seed)
    mean, std = fit(X, y).predict(X_test, return_std=True)
    assert np.mean(np.abs(y_test - mean) <= 1.96 * std) > 0.8


def test_a_long_table_gives_intervals_for_new_runs():
    rng = np.random.default_rng(0)
    X = np.column_stack([np.repeat(rng.random((30, 2)), 20, axis=0), np.tile(range(20), 30)])
    points = rng.random((300, 3)) * [1, 1, 19]
    y, y_new = (np.sin(5 * A[:, 0] * A[:, 1]) + abs(A[:, 0] - A[:, 2] / 19) for A in (X, points))
    mean, std = fit(X, y).predict(points, return_std=True)
    assert np.mean(np.abs(y_new - mean) <= 1.96 * std) > 0.85
