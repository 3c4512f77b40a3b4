"""The interpolants and LSSVR against independent solutions, and what all six models share."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.interpolate import RBFInterpolator
from scipy.spatial.distance import cdist

from benchmarks.yardstick import analytic_problem
from surrobench.errors import InputError
from surrobench.metrics import errors, rms
from surrobench.models import make_model
from surrobench.models.kernel.line_search import best_scale
from surrobench.models.kernel.system import RidgePath, solve
from surrobench.predictors import kernels

pytestmark = pytest.mark.filterwarnings("error")

SIX = ["krg-ga", "krg-sp", "rbf-ga", "rbf-sp", "lssvr-ga", "lssvr-sp"]


def smooth(X):
    return np.sin(4 * X[:, 0]) + X[:, 1] * X[:, -1]


rng = np.random.default_rng(0)
X = np.vstack([np.zeros(3), np.ones(3), rng.random((28, 3))])
y = smooth(X) + 0.05 * rng.standard_normal(30)
NEW = rng.uniform(-0.2, 1.2, (25, 3))


def refitted_residuals(model, X, y):
    """On the unit cube of the whole table, which leaving out an outermost row would change."""
    U, z = model.scaling_.to_unit(X), model.scaling_.standardise(y)
    rest, residuals = model.with_chosen_parameters(), []
    for i in range(len(U)):
        surface = rest._fit(np.delete(U, i, axis=0), np.delete(z, i))
        residuals.append(z[i] - surface.predict(U[[i]])[0])
    return model.scaling_.y_scale * np.sort(residuals)


@pytest.mark.parametrize("smoothing", [0, 0.01])
@pytest.mark.parametrize(
    "name, params, peer",
    [
        ("rbf-ga", {"epsilon": 1.5}, {"kernel": "gaussian", "epsilon": 1.5, "degree": 0}),
        ("rbf-sp", {}, {"kernel": "thin_plate_spline", "degree": 1}),
    ],
)
def test_interpolants_agree_with_scipy(name, params, peer, smoothing):
    model = make_model(name, smoothing=smoothing, **params).fit(X, y)
    expected = RBFInterpolator(X, y, smoothing=smoothing, **peer)(NEW)
    assert_allclose(model.predict(NEW), expected, atol=1e-8)
    assert model.chosen_ == {}


@pytest.mark.parametrize(
    "name, params, kernel",
    [
        ("lssvr-ga", {"width": 0.8}, lambda A: np.exp(-((cdist(A, X) / 0.8) ** 2))),
        ("lssvr-sp", {"scale": 0.5}, lambda A: 1 + kernels.linear_spline(0.5, A, X)),
    ],
)
def test_lssvr_agrees_with_a_direct_solve(name, params, kernel):
    ones = np.ones((30, 1))
    system = np.block([[np.zeros((1, 1)), ones.T], [ones, kernel(X) + np.eye(30) / 500]])
    b, *alpha = np.linalg.solve(system, [0, *y])
    model = make_model(name, gamma=500, **params).fit(X, y)
    assert_allclose(model.predict(NEW), b + kernel(NEW) @ alpha, atol=1e-10)


@pytest.mark.parametrize("name", SIX)
def test_leave_one_out_agrees_with_refitting(name):
    """The tolerance allows for the flat kernel, with a condition near 1e12, that lssvr-ga picks."""
    model = make_model(name).fit(X, y)
    assert_allclose(np.sort(model.leave_one_out()), refitted_residuals(model, X, y), atol=1e-4)


@pytest.mark.parametrize("rows", [4, 30])
def test_thin_plate_leaves_out_a_row_that_alone_spans_a_direction(rows):
    wide = np.column_stack([X, np.arange(30) == 3])[:rows]
    model = make_model("rbf-sp").fit(wide, y[:rows])
    expected = refitted_residuals(model, wide, y[:rows])
    assert_allclose(np.sort(model.leave_one_out()), expected, atol=1e-8)
    assert_allclose(model.predict(wide), y[:rows], atol=1e-10)


def test_thin_plate_is_exact_on_a_plane_in_dependent_inputs():
    mix = np.column_stack([np.eye(3), [1, 2, 0]])
    model = make_model("rbf-sp").fit(X @ mix, X @ [1, -2, 3])
    assert_allclose(model.predict(NEW @ mix), NEW @ [1, -2, 3], atol=1e-10)


@given(st.floats(-7, 2), st.floats(0.1, 10))
def test_ridge_path_agrees_with_a_factorisation_for_each_ridge(power, theta):
    K, ridge = kernels.gaussian(theta, X, less=1.0), 10**power
    expected = rms(solve(K, y, ridge).residuals) ** 2
    assert_allclose(RidgePath(K, y).errors(np.array([ridge])), expected, rtol=1e-6)


@given(st.floats(-5, 1), st.booleans())
def test_line_search_finds_the_least_inside_or_at_an_end(log_best, scan):
    found = best_scale(lambda s: 1 + (np.log(s) - log_best) ** 2, 0.01, 0.1, 1.0, scan)
    assert abs(np.log(found) - np.clip(log_best, np.log(0.01), 0)) < 0.1


@pytest.mark.parametrize("name, size", [("lssvr-ga", "width"), ("lssvr-sp", "scale")])
def test_lssvr_tuning_matches_an_exhaustive_grid(name, size):
    def error(**params):
        return rms(make_model(name, **params).fit(X, y).leave_one_out())

    sizes = np.geomspace(0.3, 10, 9) if size == "width" else np.geomspace(0.01, 1, 9)
    grid = min(error(**{size: s, "gamma": g}) for s in sizes for g in np.geomspace(1, 1e12, 13))
    assert error() < 1.02 * grid


def test_spline_scale_is_what_makes_tp394_learnable():
    X, y, X_test, y_test = analytic_problem("tp394", 20, 693, 0)
    tuned, unscaled = (
        errors(y_test, make_model("lssvr-sp", scale=scale).fit(X, y).predict(X_test))["nrmse"]
        for scale in (None, 1.0)
    )
    assert tuned < unscaled / 20


@pytest.mark.parametrize("n", [100, 400])
@pytest.mark.parametrize("epsilon", [None, 1.0, 0.5])
def test_gaussian_rbf_stays_accurate_and_candid_when_singular_in_floating_point(n, epsilon):
    train, test = np.random.default_rng(1).random((2, n, 2))
    model = make_model("rbf-ga", epsilon=epsilon).fit(train, smooth(train))
    assert np.linalg.cond(1 + model.predictor_.surface.kernel(train, train)) > 1e15
    error = rms(model.predict(test) - smooth(test))
    assert error < 1e-3
    assert error / 30 < rms(model.leave_one_out()) < error * 30


def test_gaussian_rbf_still_interpolates_noise():
    train = np.linspace(0, 1, 40)[:, None]
    noisy = train[:, 0] ** 2 + 0.02 * np.random.default_rng(2).standard_normal(40)
    assert_allclose(make_model("rbf-ga").fit(train, noisy).predict(train), noisy, atol=1e-4)


@pytest.mark.parametrize("name", SIX)
@pytest.mark.parametrize("n, most", [(3, 0.6), (5, 0.2), (9, 0.03), (33, 0.003)])
def test_a_few_points_on_a_parabola_never_give_the_mean(name, n, most):
    train, test = np.linspace(-1, 1, n)[:, None], np.linspace(-1, 1, 200)[:, None]
    model = make_model(name).fit(train, train[:, 0] ** 2)
    assert errors(test[:, 0] ** 2, model.predict(test))["nrmse"] < most


@pytest.mark.parametrize("name", SIX)
@pytest.mark.parametrize("outputs, means", [([0, 2, 4, 6], [1, 5]), ([0, 2, 2, 0], [1, 1])])
def test_rows_that_merge_into_two_points(name, outputs, means):
    model = make_model(name).fit([[0], [0], [1], [1]], outputs)
    assert_allclose(model.predict([[0], [1]]), means, atol=1e-6)


@pytest.mark.parametrize("name", SIX)
def test_too_many_rows_are_refused_with_the_memory_and_other_models(name):
    make_model(name).check(10_000, 3)
    with pytest.raises(InputError, match=r"20,000 would need about 12\.8 GB.*rf, mars"):
        make_model(name).check(20_000, 3)


def test_a_scale_that_would_overflow_is_refused():
    with pytest.raises(InputError, match="overflows"):
        make_model("lssvr-sp", scale=1.0).check(100, 2000)
