import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from surrobench.errors import InputError
from surrobench.models.polynomial import Polynomial


def table(rows, inputs):
    X = np.random.default_rng(0).random((rows, inputs))
    X = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    return X, np.sin(3 * X[:, 0]) + X[:, 1] * X[:, -1]


def reference(degree, ridge, X, y):
    solver = Ridge(alpha=ridge, solver="svd") if ridge else LinearRegression()
    fitted = make_pipeline(PolynomialFeatures(degree, include_bias=False), solver).fit(X - 0.5, y)
    return lambda points: fitted.predict(points - 0.5)


@pytest.mark.parametrize(
    ("degree", "rows", "ridge"),
    [(1, 30, None), (2, 30, None), (3, 50, None), (2, 10, None), (2, 10, 0.0), (2, 30, 0.1)],
)
def test_fit_and_leave_one_out_equal_scikit_learn_refitted(degree, rows, ridge):
    X, y = table(rows, 4)
    model = Polynomial(degree, ridge).fit(X, y)
    ridge = model.chosen_.get("ridge", ridge)
    points = np.random.default_rng(1).random((50, 4))
    assert model.predict(points) == pytest.approx(reference(degree, ridge, X, y)(points), abs=1e-8)
    left_out = [
        y[i] - reference(degree, ridge, np.delete(X, i, 0), np.delete(y, i))(X[[i]])[0]
        for i in range(rows)
    ]
    assert np.sort(model.leave_one_out()) == pytest.approx(np.sort(left_out), abs=1e-7)


def test_a_ridge_is_used_only_when_terms_outnumber_rows():
    assert Polynomial(2).fit(*table(15, 4)).chosen_["ridge"] == 0
    assert Polynomial(2).fit(*table(14, 4)).chosen_["ridge"] > 0


def test_dependent_and_two_level_inputs_are_fitted_exactly():
    X, _ = table(100, 4)
    X[:, 2], X[:, 3] = X[:, 0] + X[:, 1], X[:, 3].round()
    y = X[:, 2] * X[:, 3] + X[:, 0] ** 2
    assert Polynomial(2).fit(X[:60], y[:60]).predict(X[60:]) == pytest.approx(y[60:], abs=1e-10)


def test_a_size_beyond_memory_is_refused():
    with pytest.raises(InputError, match="2,003,001 terms"):
        Polynomial(2).check(10_000, 2000)
