import numpy as np
import pytest
from scipy.stats import qmc

from surrobench import make_model
from surrobench.models.auto.member import member_of
from surrobench.models.auto.proposals import along_axes
from surrobench.models.auto.sobol import sobol_indices
from surrobench.models.auto.structure import Runs, Structure
from surrobench.models.auto.trend import find_trend
from surrobench.models.auto.tuning import untuned
from surrobench.predictors.mixture import Mixture


def bumpy(X):
    return np.sin(5 * X[:, 0] * X[:, 1]) + np.hypot(X[:, 2] - 0.4, X[:, 0] - 0.5)


def test_intervals_cover_new_runs_without_noise():
    covered = []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        X = rng.random((1090, 3))
        y = bumpy(X)
        mean, std = make_model("auto").fit(X[:90], y[:90]).predict(X[90:], return_std=True)
        covered.append(np.mean(np.abs(y[90:] - mean) <= 1.96 * std))
    assert 0.88 <= np.mean(covered) <= 0.99


def test_covariance_is_the_variance_less_the_noise():
    rng = np.random.default_rng(0)
    X, points = rng.random((150, 3)), rng.random((40, 3))
    model = make_model("auto").fit(X, 10 * bumpy(X) + rng.standard_normal(150))
    C = model.covariance(points, points)
    assert pytest.approx(C.T) == C
    assert np.linalg.eigvalsh(C).min() > -1e-9
    assert model.covariance(points[:5], points) == pytest.approx(C[:5])
    assert np.sqrt(model.std(points) ** 2 - C.diagonal()) == pytest.approx(1, abs=0.35)


def test_a_polynomial_has_the_covariance_of_its_kernel():
    U, A = np.split(np.random.default_rng(0).random((60, 3)), [50])
    runs = Runs(U, (bumpy(U) + 1) / 3, U[:, 0])
    structure = find_trend(U, runs.v).added_to(Structure({}).having(noise=-3))
    tuned, r, ones = untuned(structure, runs), structure.kernel(A, U), np.ones((50, 1))
    C = structure.kernel(U, U) + structure.even_noise * np.eye(50)
    bordered, r = np.block([[C, ones], [ones.T, 0]]), np.hstack([r, ones[:10]])
    expected = tuned.process.variance * (
        structure.kernel(A, A) - r @ np.linalg.solve(bordered, r.T)
    )
    assert member_of(tuned).covariance(A, A) == pytest.approx(expected)


def test_an_exact_fit_has_no_negative_variances():
    X, points = np.split(np.random.default_rng(0).random((140, 3)), [40])
    model = make_model("auto").fit(X, X[:, 0] ** 3 + X[:, 1] * X[:, 2])
    eigenvalues = np.linalg.eigvalsh(model.covariance(points, points))
    assert eigenvalues[0] > -1e-10 * eigenvalues[-1]


def test_sobol_indices_of_a_polynomial_are_exact():
    X = np.random.default_rng(0).uniform(-1, 1, (40, 3))
    model = make_model("auto").fit(X, X[:, 0] + 3 * X[:, 0] * X[:, 1])
    first, second, total = model.sobol_indices(np.array([[-1.0, 1.0]] * 3))
    assert first == pytest.approx([0.25, 0, 0], abs=1e-8)
    assert second[0, 1] == second[1, 0] == pytest.approx(0.75)
    assert total == pytest.approx([1, 0.75, 0], abs=1e-8)


def test_sobol_indices_of_a_stack_match_monte_carlo():
    U = np.random.default_rng(0).random((50, 3))
    runs = Runs(U, (bumpy(U) + 1) / 3, U[:, 0])
    trend, process = find_trend(U, runs.v), along_axes(3, 0, 0.5, 1).having(bend=[1, 0, -1])
    structures = [process, trend.added_to(process), trend.added_to(Structure({}).having(noise=-3))]
    members = [member_of(untuned(structure, runs)) for structure in structures]
    stack = Mixture(tuple(members), np.array([0.5, 0.3, 0.2]))
    bounds = np.array([[0.1, 0.9], [0, 1], [0.2, 1]])
    first, second, total = sobol_indices(stack, bounds)

    A, B = np.split(qmc.Sobol(6, rng=0).random(2**13), 2, axis=1)

    def f(shared):
        points = np.where(np.isin(range(3), shared), A, B)
        return stack.predict(qmc.scale(points, *bounds.T))

    def closed(shared):
        return np.corrcoef(f([0, 1, 2]), f(shared))[0, 1]

    assert first == pytest.approx([closed([i]) for i in range(3)], abs=0.005)
    assert total == pytest.approx([1 - closed(np.delete(range(3), i)) for i in range(3)], abs=0.005)
    assert second[0, 1] == pytest.approx(closed([0, 1]) - closed([0]) - closed([1]), abs=0.005)


def test_a_transformed_output_has_no_closed_form():
    X = np.random.default_rng(0).random((40, 3))
    model = make_model("auto").fit(X, np.exp(4 * np.sin(2 * X).sum(axis=1)))
    assert "transformed" in model.structure_
    assert model.sobol_indices(model.input_bounds_) is None
