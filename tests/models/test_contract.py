"""What every model that takes a sample must do, whatever the data look like."""

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from surrobench import make_model, sample
from surrobench.errors import InputError
from surrobench.metrics import errors
from surrobench.models import MODELS

pytestmark = pytest.mark.filterwarnings("error")
NAMES = [name for name, entry in MODELS.items() if not entry.picks_points]
each_model = pytest.mark.parametrize("name", NAMES)
X, TEST = sample("lhs", 60, 3, seed=1), sample("lhs", 300, 3, seed=2)


def f(X):
    return np.sin(3 * X[:, 0]) + X[:, 1] ** 2 + X[:, 0] * X[:, 2]


def error_of(name, X=X, y=None, test=TEST, truth=None):
    model = make_model(name).fit(X, f(X) if y is None else y)
    return errors(f(TEST) if truth is None else truth, model.predict(test))["nrmse"]


@each_model
def test_scikit_learns_checks(name):
    check_estimator(make_model(name), on_skip=None)


@each_model
def test_units_do_not_matter(name):
    plain = pytest.approx(error_of(name), rel=0.1, abs=1e-3)
    scale = np.array([1e-9, 2e11, 1])
    assert error_of(name, X * scale, f(X), TEST * scale) == plain
    assert error_of(name, X + 1e9, f(X), TEST + 1e9) == plain
    assert error_of(name, y=f(X) * 1e-12, truth=f(TEST) * 1e-12) == plain
    assert error_of(name, y=f(X) + 1e8, truth=f(TEST) + 1e8) == plain


@each_model
def test_constant_and_copied_inputs_change_nothing(name):
    def padded(X):
        return np.column_stack([X, np.full(len(X), 7.0), X[:, 1]])

    assert error_of(name, padded(X), f(X), padded(TEST)) == pytest.approx(error_of(name))


@each_model
@pytest.mark.parametrize("apart", [0, 1e-10, 1e-6, 1e-3])
def test_twin_rows_with_differing_outputs(name, apart):
    twins = np.vstack([X, X[:5] + apart])
    y = f(twins) + np.r_[np.zeros(len(X)), np.full(5, 0.005)]
    assert error_of(name, twins, y) < 1.5 * error_of(name) + 0.02


@pytest.mark.parametrize("name", ["krg-ga", "krg-sp", "lssvr-ga", "lssvr-sp", "auto"])
def test_noise_is_smoothed_unasked(name):
    points = sample("lhs", 150, 3, seed=3)
    noisy = f(points) + 0.1 * f(TEST).std() * np.random.default_rng(0).standard_normal(150)
    assert error_of(name, points, noisy) < 0.08


@each_model
def test_a_finer_factorial_is_no_worse(name):
    grids = [np.indices((k, k, 2)).reshape(3, -1).T / [k - 1, k - 1, 1] for k in (3, 5, 9)]
    test = np.column_stack([TEST[:, :2], TEST[:, 2].round()])
    coarse, middle, fine = (error_of(name, grid, test=test, truth=f(test)) for grid in grids)
    assert middle < coarse + 0.01
    assert fine < middle + 0.01


@each_model
def test_fewer_rows_than_inputs(name):
    wide = sample("lhs", 20, 12, seed=4)
    assert np.isfinite(make_model(name).fit(wide[:6], f(wide[:6])).predict(wide)).all()


@each_model
def test_a_constant_output_is_predicted(name):
    assert (make_model(name).fit(X, np.full(len(X), 0.1)).predict(TEST) == 0.1).all()


@each_model
def test_two_rows_are_refused(name):
    with pytest.raises(InputError, match="too few rows"):
        make_model(name).fit(X[:2], f(X[:2]))


@each_model
def test_the_order_of_rows_does_not_matter(name):
    forward, backward = (make_model(name).fit(rows, f(rows)) for rows in (X, X[::-1].copy()))
    np.testing.assert_allclose(forward.predict(TEST), backward.predict(TEST), atol=1e-9)


@pytest.mark.parametrize("name", ["linear", "krg-ga"])
def test_categories_have_no_order(name):
    codes, steps = np.arange(len(X)) % 3, np.array([0.0, 5.0, 1.0])
    model = make_model(name).fit(np.column_stack([X[:, 0], codes]), X[:, 0] + steps[codes], [1])
    np.testing.assert_allclose(
        model.predict([[0.5, 0], [0.5, 1], [0.5, 2]]), 0.5 + steps, atol=0.01
    )
