import numpy as np
import openturns as ot
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import surrobench as sb
from benchmarks.check_spans import validated
from surrobench.analysis.moments import QUANTILES, moments_of, scattered
from surrobench.inputs import Inputs
from surrobench.inputs.notation import variables_of

SHARES = list(QUANTILES.values())


def inputs_of(correlations=(), **specs):
    return Inputs(variables_of(specs), correlations)


def of_law(law):
    return np.r_[law.mean(), law.std(), law.ppf(SHARES)]


def of_openturns(law):
    quantiles = [law.computeQuantile(share)[0] for share in SHARES]
    return np.r_[law.getMean()[0], law.getStandardDeviation()[0], quantiles]


def assert_close(found, expected):
    assert abs(found.statistics[:, 0] - expected).max() < 0.025 * expected[1]


@pytest.mark.parametrize(
    ("spec", "law"),
    [
        ("normal(5, 2)", ot.Normal(5, 2)),
        ("lognormal(120, 10%)", ot.LogNormalMuSigma(120, 12).getDistribution()),
        ("gumbel(1500, 350)", ot.GumbelMuSigma(1500, 350).getDistribution()),
        ("weibull(40, 8)", ot.WeibullMinMuSigma(40, 8).getDistribution()),
        ("normal(0, 1, low=-0.5, high=2)", ot.TruncatedNormal(0, 1, -0.5, 2)),
        ("triangular(1, 2, 4)", ot.Triangular(1, 2, 4)),
        ("uniform(1, 4)", ot.Uniform(1, 4)),
        ("1e-2:10:log", ot.LogUniform(np.log(1e-2), np.log(10))),
    ],
)
def test_each_distribution_is_that_of_openturns(spec, law):
    (found,) = moments_of(lambda X: X[:, 0], None, [inputs_of(a=spec)])
    assert_close(found, of_openturns(law))


def test_a_sum_of_unlike_inputs_is_openturns_convolution():
    laws = [ot.Normal(1, 0.5), ot.Uniform(0, 3), ot.Triangular(1, 2, 4)]
    inputs = inputs_of(a="normal(1, 0.5)", b="0:3", c="triangular(1, 2, 4)")
    (found,) = moments_of(lambda X: X @ [2, -1, 3], None, [inputs])
    assert_close(found, of_openturns(laws[0] * 2 - laws[1] + laws[2] * 3))


@given(rank=st.floats(-0.9, 0.9), seed=st.integers(0, 100))
def test_the_product_of_correlated_lognormals_is_lognormal(rank, seed):
    inputs = inputs_of((("a", "b", rank),), a="lognormal(2, 10%)", b="lognormal(3, 10%)")
    (found,) = moments_of(lambda X: X.prod(axis=1), None, [inputs], seed)
    variance, pearson = np.log(1.01), 2 * np.sin(np.pi * rank / 6)
    law = stats.lognorm(np.sqrt(2 * variance * (1 + pearson)), scale=6 * np.exp(-variance))
    assert_close(found, of_law(law))


def test_the_histogram_is_the_density():
    (found,) = moments_of(lambda X: X[:, 0], None, [inputs_of(a="normal(0, 1)")])
    densities, edges = found.histogram
    assert densities == pytest.approx(np.diff(stats.norm.cdf(edges)) / np.diff(edges), abs=0.005)


def test_no_point_lies_at_the_end_of_an_endless_distribution(monkeypatch):
    monkeypatch.setattr(stats.qmc.Sobol, "random", lambda self, n: np.zeros((n, self.d)))
    assert np.isfinite(next(scattered(inputs_of(a="normal(0, 1)"), 0))).all()


def statistics_from(f, X, inputs, model="krg-sp", noise=0.0):
    y = f(X) + noise * np.random.default_rng(0).standard_normal(len(X))
    fitted = sb.make_model(model).fit(X, y)
    return moments_of(fitted, validated(fitted, X, y), [inputs])[0]


def holds(found, expected):
    return (found.statistics[:, 1] <= expected) & (expected <= found.statistics[:, 2])


@pytest.mark.parametrize("model", ["krg-sp", "rbf-sp"])
def test_intervals_hold_the_truth_and_narrow_with_more_runs(model):
    def f(X):
        return np.exp(X[:, 0] + X[:, 1])

    inputs = inputs_of(a="normal(0.5, 0.15)", b="normal(0.5, 0.15)")
    few, many = (statistics_from(f, sb.sample("lhs", n, 2), inputs, model) for n in (8, 60))
    truth = of_law(stats.lognorm(0.15 * np.sqrt(2), scale=np.e))
    assert holds(few, truth).all() and holds(many, truth).all()
    assert (np.diff(many.statistics[:, 1:]) < np.diff(few.statistics[:, 1:]) / 2).all()


def test_an_exact_model_does_not_vouch_for_a_kink_beyond_its_runs():
    def f(X):
        return X[:, 0] + 0.7 * np.maximum(X[:, 0] - 1.1, 0)

    X = sb.sample("lhs", 30, 3)
    found = statistics_from(f, X, inputs_of(a="normal(1, 0.2)", b=0.5, c=0.5), "linear")
    assert holds(found, np.r_[0, 0, f(stats.norm(1, 0.2).ppf(SHARES)[:, None])])[-1]
    assert np.diff(found.statistics[2, 1:]) < 0.02  # The 1% quantile lies among the runs.
    assert found.settling[0, 0] > 1.1


def test_intervals_hold_the_scatter_with_the_noise_and_without():
    X, inputs = sb.sample("lhs", 100, 1), inputs_of(a="normal(0.5, 0.1)")
    found = statistics_from(lambda X: X[:, 0], X, inputs, "krg-ga", noise=0.1)
    assert found.noise == pytest.approx(0.1, rel=0.2)
    for deviation in (0.1, np.hypot(0.1, 0.1)):
        assert holds(found, of_law(stats.norm(0.5, deviation))).all()
