"""Models of curves and of coarse and fine runs, on any runs at all."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import surrobench as sb
from surrobench.inputs import Inputs
from surrobench.models.composite import composite_of
from surrobench.models.composite.discrepancy import _Posterior
from surrobench.predictors.discrepancy import kernels
from surrobench.runs import Axis, Runs

SHAPES = {
    "smooth": lambda X, t, rng: np.sin(3 * X[:, :1] * t) + X[:, 1:2],
    "positive": lambda X, t, rng: np.exp(8 * X[:, :1] * t),
    "constant": lambda X, t, rng: np.zeros((len(X), 1)) + t,
    "noise": lambda X, t, rng: rng.normal(size=(len(X), len(t))),
}
cases = st.tuples(
    st.sampled_from([*SHAPES]),
    st.sampled_from([None, *SHAPES]),
    st.sampled_from([3, 4, 9, 20]),
    st.sampled_from([1, 2, 12]),
    st.sampled_from([1e-30, 1.0, 1e30]),
)


def runs_of(shape, count, points, scale, rng):
    X = np.c_[rng.random((count, 2)), np.arange(count) % 2, np.ones(count)]
    steps = np.linspace(1, 2, points)
    Y = scale * SHAPES[shape](X, steps, rng)
    Y[np.arange(points) > rng.integers(0, 2 * points, (count, 1))] = np.nan
    runs = Runs.of(Inputs.of_columns(X, "abcd", {"c": ["Al", "Ti"]}), X, {"y": Y[:, 0]})
    axes = {"y": Axis("t", steps, tuple(map(str, steps)))}
    return runs if points == 1 else replace(runs, outputs={"y": Y}, axes=axes)


def check_is_finite(name, shape, coarse, count, points, scale):
    rng = np.random.default_rng(0)
    runs = runs_of(shape, count, points, scale, rng)
    if coarse or points == 1:
        runs = replace(runs, coarse=(runs_of(coarse or shape, 12, points, scale, rng),))
    model = composite_of(sb.make_model(name), runs).fit_runs(runs).coded()
    X = np.c_[rng.uniform(-0.2, 1.2, (5, 2)), np.ones((5, 2))]
    for values in model.predict(X, return_std=True):
        assert values.shape == (5, *runs.y.shape[1:]) and np.isfinite(values).all()


@given(cases)
def test_predictions_are_finite(case):
    check_is_finite("krg-ga", *case)


@pytest.mark.slow
@given(cases)
@settings(max_examples=12)
def test_those_of_auto_are_too(case):
    check_is_finite("auto", *case)


def test_the_discrepancys_likelihood_is_that_of_a_normal_with_its_scale_integrated_out():
    from scipy.integrate import quad
    from scipy.stats import multivariate_normal

    rng = np.random.default_rng(0)
    P, z = rng.normal(size=(6, 5)), rng.normal(size=6)
    posterior, draws = _Posterior(P, z, np.ones(2)), rng.normal(size=(2, 10))
    variances, rates, noise, _ = posterior._conditioned(draws)

    def evidence(C):
        return quad(lambda s: multivariate_normal.pdf(z, cov=np.exp(s) * C), -15, 15, epsabs=0)[0]

    expected = [*map(evidence, kernels(variances, rates, P, P) + np.eye(6) * noise[:, None, None])]
    assert np.diff(posterior._log_likelihood(draws)) == pytest.approx(np.diff(np.log(expected)))
