import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator

import surrobench as sb
from benchmarks.check_sobol import against, known_indices
from benchmarks.check_spans import (
    interval_trials,
    intervals_for,
    noisy_fit,
    validated,
)
from surrobench.analysis.intervals import surrogate_indices
from surrobench.analysis.posterior import PosteriorErrors, calibration
from surrobench.analysis.spans import find_extremes
from surrobench.inputs import Inputs

pytestmark = pytest.mark.filterwarnings("error")
both_routes = pytest.mark.parametrize("name", ["krg-ga", "rbf-sp"])
ISHIGAMI = sb.get_function("ishigami")


def intervals_of(model, X, y, bounds, **options):
    problem = X[:4], [0], [bounds]
    found = find_extremes(model, *problem)
    return found, intervals_for(model, X, y, problem, found, **options)


@pytest.mark.parametrize(("name", "widest"), [("krg-ga", 3), ("rbf-sp", 6)])
def test_span_intervals_hold_the_truth_and_stay_narrow(name, widest):
    functions = map(sb.get_function, ["hs5", "branin", "ishigami"])
    trials = pd.concat(trial for f in functions for trial in interval_trials(name, f, seeds=3))
    assert (trials[["span", "minimum", "maximum"]].mean() >= 0.85).all()
    each = trials.groupby("function")
    assert (each["width"].median() / each["error"].quantile(0.95)).median() < widest


def test_a_forests_flattened_peaks_are_allowed_for():
    X = sb.sample("lhs", 60, 4, 0)
    y = X.sum(axis=1)
    model = sb.make_model("rf", trees=50, mtry=2).fit(X, y)
    found, ends = intervals_of(model, X, y, [0, 1])
    assert (found.span < 0.8).all()
    assert (ends["span_high"] > 1).all()


@both_routes
def test_intervals_shrink_with_the_box(name):
    model, X, y = noisy_fit(name, ISHIGAMI, 40, 0.05, 0)
    wide, narrow, none = (
        intervals_of(model, X, y, [0, high])[1]["span_high"] for high in [3, 0.03, 0]
    )
    assert (narrow < wide / 10).all()
    assert (none < wide / 1e4).all()


@both_routes
def test_intervals_hold_the_estimate_and_follow_seed_and_units(name):
    model, X, y = noisy_fit(name, ISHIGAMI, 40, 0.05, 0)
    found, ends = intervals_of(model, X, y, [-3, 3])
    for part in ["minimum", "maximum", "span"]:
        assert (ends[f"{part}_low"] <= getattr(found, part)).all()
        assert (ends[f"{part}_high"] >= getattr(found, part)).all()
    again, other = (intervals_of(model, X, y, [-3, 3], seed=s)[1]["span_high"] for s in [0, 1])
    assert again.tolist() == ends["span_high"].tolist() != other.tolist()
    X, y = X * 1e9, y * 1e-12
    _, scaled = intervals_of(sb.make_model(name).fit(X, y), X, y, [-3e9, 3e9])
    np.testing.assert_allclose(scaled["span_high"] * 1e12, ends["span_high"], rtol=0.25)


def test_concepts_that_differ_only_in_uncertain_inputs_share_an_interval():
    model, X, y = noisy_fit("krg-ga", ISHIGAMI, 40, 0.05, 0)
    problem = [[0, 2, 2], [1, 1, 1], [3, 2, 2]], [0], [[-3, 3]]
    high = intervals_for(model, X, y, problem, find_extremes(model, *problem))["maximum_high"]
    assert high[0] == high[2] != high[1]


@both_routes
def test_a_constant_output(name):
    X, y = sb.sample("lhs", 12, 2, 0), np.full(12, 5.0)
    model = sb.make_model(name).fit(X, y)
    assert not intervals_of(model, X, y, [0, 1])[1]["span_high"].any()
    indices = surrogate_indices(model, validated(model, X, y), model.inputs_)
    assert np.isnan([index[2:] for index in indices]).all()


@both_routes
def test_too_few_rows_leave_the_intervals_undefined(name):
    X, y = np.array([[0.0], [0.4], [1.0]]), np.array([0.0, 1.0, 0.5])
    _, ends = intervals_of(sb.make_model(name).fit(X, y), X, y, [0, 1])
    assert np.isnan(list(ends.values())).all()


@both_routes
def test_index_intervals_cover_the_surrogates_error(name):
    fits = (noisy_fit(name, ISHIGAMI, 120, 0.05, seed) for seed in range(4))
    runs = (surrogate_indices(fit[0], validated(*fit), ISHIGAMI.inputs) for fit in fits)
    found = pd.concat(against(indices, known_indices("ishigami")) for indices in runs)
    assert found["error"].max() > 0.02  # which sampling error alone would not explain
    assert found["held"].mean() >= 0.85
    assert found["width"].median() < 0.5


@pytest.mark.parametrize("ripple", [0, 0.5])
def test_what_the_model_missed_may_be_the_work_of_any_one_input(ripple):
    X = sb.sample("lhs", 60, 3, 0)
    y = 2 * X[:, 0] + X[:, 1] + ripple * np.sin(200 * np.pi * X[:, 2] ** 1.1)
    model = sb.make_model("linear").fit(X, y)
    last = surrogate_indices(model, validated(model, X, y), model.inputs_, False)[-1]
    share = ripple**2 / 2 / (5 / 12 + ripple**2 / 2)
    assert last.value < 0.03 and share <= last.high <= 2 * share + 1e-6


@pytest.mark.parametrize(
    ("f", "high", "widest"),
    [
        (lambda X: 1 / (0.15 + ((1 - X) ** 2).sum(axis=1)), 1, 30),
        (lambda X: np.exp(2 * X[:, 0] * X[:, 1]), 1.5, 30),
        (lambda X: X[:, 0] + X[:, 1] ** 2, 1, 0.05),
    ],
    ids=["steep corner", "beyond the range", "gentle"],
)
def test_a_rise_beyond_the_runs_may_be_steeper_than_the_models(f, high, widest):
    X = sb.sample("lhs", 36, 3, 0)
    model, problem = sb.make_model("krg-ga").fit(X, f(X)), ([[0, 1, 1]], [0], [[0, high]])
    ends = intervals_for(model, X, f(X), problem, find_extremes(model, *problem))
    true = np.ptp(f(np.array([[0, 1, 1], [high, 1, 1]])))
    assert ends["span_low"] <= true <= ends["span_high"] < ends["span_low"] + widest * true


@both_routes
def test_a_categorical_input_gets_its_share(name):
    X = np.column_stack([sb.sample("lhs", 45, 1, 0), np.arange(45) % 3])
    y = 4 * X[:, 0] + np.array([1.0, -1.0, 0.0])[X[:, 1].astype(int)]
    model = sb.make_model(name).fit(X, y, categorical=[1])
    inputs = Inputs.of_columns(np.eye(2), labels={"x2": "abc"})
    indices = surrogate_indices(model, validated(model, X, y, categorical=[1]), inputs, False)
    for index, share in zip(indices, [2 / 3, 1 / 3] * 2, strict=True):
        assert share - 0.1 < index.low < share < index.high < share + 0.1


def test_draws_have_the_models_covariance():
    model, X, y = noisy_fit("krg-ga", ISHIGAMI, 40, 0.05, 0)
    points, anchors = np.split(sb.sample("random", 70, 3, 1) * 6 - 3, [6])
    errors = PosteriorErrors(model, validated(model, X, y), 20_000, 0, anchors)
    expected = errors.scale**2 * model.covariance(points, points)
    np.testing.assert_allclose(np.cov(errors(points[None])[0]), expected, atol=expected.max() / 20)


def test_a_model_that_is_too_sure_is_corrected():
    class TooSure(BaseEstimator):
        def fit(self, X, y, categorical):
            self.known = dict(zip(X[:, 0], y, strict=True))
            return self

        def predict(self, X):
            return np.array([self.known.get(x, 0.0) for x in X[:, 0]])

        def covariance(self, A, B):
            return np.diag([float(x not in self.known) for x in A[:, 0]])

    X, y = sb.sample("lhs", 200, 1, 0), 4 * np.random.default_rng(0).standard_normal(200)
    scale, noise_share = calibration(validated(TooSure(), X, y))
    assert (scale, noise_share) == pytest.approx((4, 0), rel=0.15)


def test_a_polynomials_flight_beyond_the_table_is_not_taken_for_the_least_span():
    X = sb.sample("lhs", 30, 2, 0)
    y = np.tanh(3 * X[:, 0]) + X[:, 1]
    model = sb.make_model("quadratic").fit(X, y)
    found, far = intervals_of(model, X, y, [0, 4])
    assert (far["span_low"] < 1).all() and (found.span > 10).all()
    assert (intervals_of(model, X, y, [0, 1])[1]["span_low"] > 0.5).all()
