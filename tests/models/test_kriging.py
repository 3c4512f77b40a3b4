import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel

from benchmarks.yardstick import analytic_problem
from surrobench.errors import InputError
from surrobench.metrics import errors
from surrobench.models import make_model
from surrobench.models.kernel.likelihood import Likelihood

rng = np.random.default_rng(0)
X = np.vstack([np.zeros(3), np.ones(3), rng.random((38, 3))])
y = np.sin(4 * X[:, 0]) + X[:, 1] * X[:, 2] + 0.05 * rng.standard_normal(40)
NEW = rng.uniform(-0.2, 1.2, (25, 3))
KERNELS = ["gaussian", "spline"]


def theta_of(model):
    return model.predictor_.surface.prior.kernel.parameters


def nrmse(name, X, y, X_test, y_test):
    return errors(y_test, make_model(name).fit(X, y).predict(X_test))["nrmse"]


def test_agrees_with_scikit_learn_at_equal_hyperparameters():
    """An unknown mean is the limit of a constant kernel of great variance."""
    theta, nugget = np.array([3.0, 0.5, 1.0]), 1e-3
    ours = make_model("krg-ga", theta=theta, nugget=nugget).fit(X, y)
    variance = ours.predictor_.surface.signal * y.var()
    kernel = ConstantKernel(variance) * (RBF((2 * theta) ** -0.5) + ConstantKernel(1e6))
    peer = GaussianProcessRegressor(kernel, alpha=nugget * variance, optimizer=None).fit(X, y)
    mean, std = peer.predict(NEW, return_std=True)
    assert_allclose(ours.std(NEW, noise=False), std, atol=1e-5)
    with_noise = np.sqrt(std**2 + nugget * variance)
    assert_allclose(ours.predict(NEW, return_std=True), (mean, with_noise), atol=1e-5)
    between = peer.predict(NEW, return_cov=True)[1][:10, 10:]
    assert_allclose(ours.covariance(NEW[:10], NEW[10:]), between, atol=1e-7)


@pytest.mark.parametrize("kernel", KERNELS)
def test_deviance_is_the_normal_likelihood_at_its_best_mean_and_variance(kernel):
    trial = Likelihood(kernel, X, y).at(np.log([1.0, 0.5, 2.0, 0.01]))
    C = trial.correlation + np.tril(trial.correlation, -1).T + 0.01 * np.eye(40)
    best = minimize(
        lambda p: -2 * multivariate_normal(np.full(40, p[0]), np.exp(p[1]) * C).logpdf(y), [0, 0]
    )
    assert_allclose(trial.deviance + 40 * (1 + np.log(2 * np.pi)), best.fun, atol=1e-6)
    assert_allclose([trial.process.mean, np.log(trial.process.variance)], best.x, atol=1e-4)


@pytest.mark.parametrize("kernel", KERNELS)
@given(st.tuples(*[st.floats(-3, 2)] * 3, st.floats(-8, 0)))
def test_gradient_agrees_with_finite_differences(kernel, x):
    likelihood, x, h = Likelihood(kernel, X, y), np.array(x), 1e-5
    differences = [
        (likelihood.at(x + step).deviance - likelihood.at(x - step).deviance) / (2 * h)
        for step in h * np.eye(4)
    ]
    _, gradient, information = likelihood.quadratic(likelihood.at(x))
    assert_allclose(gradient, differences, rtol=1e-5, atol=1e-4)
    assert np.linalg.eigvalsh(information).min() > -1e-8


@pytest.mark.parametrize("kernel, name", [("gaussian", "krg-ga"), ("spline", "krg-sp")])
def test_search_ends_where_another_optimiser_gains_nothing_of_note(kernel, name):
    model, likelihood = make_model(name).fit(X, y), Likelihood(kernel, X, y)
    x = np.log([*model.chosen_["theta"], model.chosen_["nugget"]])
    polished = minimize(lambda x: likelihood.at(x).deviance, x, method="Nelder-Mead")
    assert likelihood.at(x).deviance < polished.fun + 0.5


def test_recovers_the_parameters_of_a_sampled_process():
    rng = np.random.default_rng(1)
    points, theta = rng.random((300, 2)), np.array([30.0, 5.0])
    C = RBF((2 * theta) ** -0.5)(points) + 0.01 * np.eye(300)
    chosen = make_model("krg-ga").fit(points, np.linalg.cholesky(C) @ rng.normal(size=300)).chosen_
    assert_allclose(chosen["theta"], theta, rtol=0.35)
    assert 0.003 < chosen["nugget"] < 0.03


@pytest.mark.parametrize("n, noise", [(122, 0), (220, 0.1)])
def test_escapes_the_optimum_that_overlooks_a_cubic_input(n, noise):
    assert nrmse("krg-ga", *analytic_problem("welch20", 20, n, 7 + n, noise)) < 0.1


def test_irsn5d(real_data):
    train, test = (
        np.loadtxt(real_data / "irsn5d" / f"{part}IRSN5D.txt.gz", skiprows=1)
        for part in ("data", "test")
    )
    assert nrmse("krg-ga", train[:, :5], train[:, 5], test[:, :5], test[:, 5]) < 0.25


def test_a_given_parameter_is_kept_and_the_other_tuned():
    with_theta = make_model("krg-ga", theta=2.0).fit(X, y)
    assert_allclose(theta_of(with_theta), 2.0)
    assert list(with_theta.chosen_) == ["nugget"]
    interpolant = make_model("krg-ga", nugget=0).fit(X, y)
    assert list(interpolant.chosen_) == ["theta"]
    assert_allclose(interpolant.predict(X), y, atol=1e-6)
    assert interpolant.std(X).max() < 1e-4


def test_theta_has_a_value_for_each_input_even_if_one_is_set_aside():
    wide = np.column_stack([np.ones(40), X])
    theta = make_model("krg-ga").fit(wide, y).chosen_["theta"]
    assert theta == [0, *make_model("krg-ga").fit(X, y).chosen_["theta"]]
    assert_allclose(theta_of(make_model("krg-ga", theta=theta).fit(wide, y)), theta[1:])


@pytest.mark.parametrize("theta", [[1, 2], [], [1, -1, 1], [1, np.nan, 1], ["a"], [[1], [2], [3]]])
def test_bad_theta_is_refused_by_name(theta):
    with pytest.raises(InputError, match="theta"):
        make_model("krg-ga", theta=theta).fit(X, y)


def test_a_well_sampled_wiggle_is_not_taken_for_noise():
    u = np.random.default_rng(1).random((80, 1))
    between = np.linspace(0.1, 0.9, 50)[:, None]
    model = make_model("krg-ga").fit(u, np.sin(60 * u[:, 0]))
    assert_allclose(model.predict(between), np.sin(60 * between[:, 0]), atol=0.01)
