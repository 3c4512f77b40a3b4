"""Each kind of structure is found, which shows as an error far below ordinary Kriging's."""

import numpy as np
import pytest

from surrobench import make_model
from surrobench.metrics import errors


def oblique(X):
    return (X - 0.5) @ np.cos(np.arange(X.shape[1]) * 2.0)


def fitted(function, n, d, name="auto", noise=0.0):
    rng = np.random.default_rng(0)
    X, X_test = rng.random((n, d)), rng.random((500, d))
    y = function(X)
    model = make_model(name).fit(X, y + noise * y.std() * rng.standard_normal(n))
    return model, errors(function(X_test), model.predict(X_test))["nrmse"]


@pytest.mark.parametrize(
    ("function", "n", "d", "found"),
    [
        (lambda X: np.sin(7 * X + np.arange(6)).sum(axis=1), 70, 6, "nearly additive"),
        (lambda X: np.sin(3 * oblique(X)), 80, 8, "oblique direction"),
        (lambda X: (1 + X[:, 0]) ** 2 / (0.3 + X[:, 1]) ** 3 / (1 + X[:, 2]), 40, 4, "transformed"),
        (lambda X: np.abs(X[:, 0] - 0.37) + np.exp(X[:, 1]) * X[:, 2], 60, 3, "kink"),
        (lambda X: 0.3 * np.sin(40 * X[:, 0]) + np.exp(X[:, 1] * X[:, 2]), 60, 3, "wave"),
        (lambda X: np.tanh(120 * (X[:, 0] - 0.6)) + 3 * X[:, 1] * X[:, 2], 90, 3, "step"),
        (lambda X: np.linalg.norm(X - 0.4, axis=1), 50, 4, "transformed"),
        (lambda X: np.log(0.01 + X[:, 0]) * (1 + X[:, 1]) + X[:, 2], 50, 3, "Gaussian process"),
    ],
    ids=["additive", "direction", "power law", "kink", "wave", "step", "distance", "skewed input"],
)
def test_structure_pays(function, n, d, found):
    model, error = fitted(function, n, d)
    assert found in model.structure_
    assert error < fitted(function, n, d, "krg-ga")[1] / 5


@pytest.mark.parametrize(
    ("function", "n", "d"),
    [
        (lambda X: ((X[:, 1:] - X[:, :-1] ** 2) ** 2).sum(axis=1), 120, 8),
        (lambda X: ((X @ np.sin(np.outer(range(1, 11), range(1, 11)))) ** 2).sum(axis=1), 72, 10),
        (lambda X: X[:, 3] - 2 * X[:, 17], 25, 40),
    ],
    ids=["sparse quartic", "dense quadratic", "more inputs than rows"],
)
def test_polynomials_are_recovered(function, n, d):
    model, error = fitted(function, n, d)
    assert error < 1e-7
    assert model.structure_.startswith("polynomial")


def test_noise_is_smoothed():
    assert fitted(lambda X: np.sin(4 * X[:, 0]) + X[:, 1], 100, 4, noise=0.2)[1] < 0.1


def test_pure_noise_is_not_mistaken_for_structure():
    rng = np.random.default_rng(1)
    model = make_model("auto").fit(rng.random((80, 6)), rng.standard_normal(80))
    assert model.predict(rng.random((500, 6))).std() < 0.4


def test_a_large_table_is_used_beyond_the_rows_that_are_searched():
    def function(X):
        return np.exp(np.sin(4 * X[:, 0]) * X[:, 1])

    # A fit to the 1,200 rows that are held exactly leaves about 0.03.
    assert fitted(function, 20_000, 2, noise=0.3)[1] < 0.018


def test_the_strongest_of_many_inputs_are_kept():
    model, error = fitted(lambda X: X[:, 149] ** 2 + X[:, 120], 80, 150)
    assert error < 1e-7
    assert "100 strongest of 150" in model.structure_


def test_error_falls_as_a_grid_is_refined():
    def function(X):
        return np.sin(3 * X[:, 0]) * np.exp(X[:, 1]) + np.log1p(X[:, 2])

    points, found = np.random.default_rng(0).random((300, 3)), []
    for levels in (3, 4, 5):
        grid = np.stack(np.meshgrid(*[np.linspace(0, 1, levels)] * 3), axis=-1).reshape(-1, 3)
        model = make_model("auto").fit(grid, function(grid))
        found.append(errors(function(points), model.predict(points))["nrmse"])
    assert found[0] > found[1] > found[2]
    assert found[2] < 0.005


@pytest.mark.parametrize("y", [[0, 0, 1, 1], [0, 1, 1, 0]])
def test_twins_that_leave_two_rows_give_a_finite_fit(y):
    model = make_model("auto").fit([[0, 0], [0, 0], [1, 2], [1, 2]], y)
    mean, std = model.predict([[0.5, 1]], return_std=True)
    assert mean == pytest.approx(0.5, abs=0.1)
    assert np.isfinite(std).all()


def test_the_critical_corner_of_irsn5d_is_seen(real_data):
    from surrobench import read_table, spans

    frame = read_table(real_data / "irsn5d" / "dataIRSN5D.txt.gz")
    X = frame[list("beprl")].to_numpy(float)
    model = make_model("auto").fit(X, frame["keff"].to_numpy(float))
    found = spans(model, X[:1], uncertain=list(range(5)), bounds=model.input_bounds_)
    assert 0.85 < found["maximum"].iloc[0] < 1.1  # the largest in the test table is 0.969
