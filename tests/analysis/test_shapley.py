"""Shapley effects, and Sobol indices under distributions, against what is known of them."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import surrobench as sb
from benchmarks.check_shapley import CASES, by_cells, decaying, effects_from, linear_gaussian
from surrobench.analysis.shapley import Chains
from surrobench.analysis.shapley.normality import copula_fits
from surrobench.analysis.shapley.seen import as_seen
from surrobench.analysis.sobol import estimate_indices
from surrobench.inputs import Inputs


def ranks_of(matrix):
    pairs = combinations(range(len(matrix)), 2)
    return [(f"x{a + 1}", f"x{b + 1}", 6 / np.pi * np.arcsin(matrix[a, b] / 2)) for a, b in pairs]


def seen(X, *columns):
    inputs = Inputs.of_columns(X)
    return as_seen(inputs, X, [[inputs[at] for at in columns]])


@settings(max_examples=8)
@given(st.integers(0, 999), st.integers(2, 5))
def test_a_weighted_sum_of_normal_inputs_has_its_closed_form(seed, dim):
    rng = np.random.default_rng(seed)
    weights, matrix = rng.normal(size=dim), np.corrcoef(rng.normal(size=(dim, dim + 3)))
    bounds, pairs = ["normal(3, 2)"] * dim, ranks_of(matrix)
    found = sb.sobol(lambda X: X @ weights, bounds, samples=4096, correlations=pairs)
    assert (found["index"] == "shapley").all() and found.value.sum() == pytest.approx(1)
    np.testing.assert_allclose(found.value, linear_gaussian(weights, matrix), atol=0.03)


def test_they_are_the_lmg_indices_of_openturns_for_a_linear_function():
    ot = pytest.importorskip("openturns")
    ot.RandomGenerator.SetSeed(0)
    weights, matrix = np.array([1.0, -2, 0.1, 0.5]), decaying(4, 0.7)
    X = ot.Normal([0] * 4, [1] * 4, ot.CorrelationMatrix(matrix)).getSample(100_000)
    y = np.array(X) @ weights + np.random.default_rng(0).normal(0, 0.01, len(X))  # it needs noise
    theirs, _ = ot.CorrelationAnalysis(X, y[:, None]).computeLMGAndPMVD()
    bounds, pairs = ["normal(0, 1)"] * 4, ranks_of(matrix)
    ours = sb.sobol(lambda X: X @ weights, bounds, samples=2**14, correlations=pairs)
    np.testing.assert_allclose(ours.value, theirs, atol=0.01)


def test_sobol_indices_under_distributions_are_those_of_openturns():
    ot = pytest.importorskip("openturns")
    ot.RandomGenerator.SetSeed(0)
    laws = [ot.LogNormalMuSigma(2, 0.5), ot.GumbelMuSigma(3, 0.6), ot.WeibullMinMuSigma(1, 0.4)]
    joint = ot.JointDistribution([*(law.getDistribution() for law in laws), ot.Triangular(0, 1, 4)])
    X = ot.SobolIndicesExperiment(joint, 50_000).generate()
    y = ot.SymbolicFunction([*"abcd"], ["a * b - 4 * c * sqrt(d)"])(X)
    theirs = ot.JansenSensitivityAlgorithm(X, y, 50_000)
    bounds = ["lognormal(2, 0.5)", "gumbel(3, 0.6)", "weibull(1, 0.4)", "triangular(0, 1, 4)"]
    ours = sb.sobol(lambda X: X[:, 0] * X[:, 1] - 4 * X[:, 2] * X[:, 3] ** 0.5, bounds, False)
    expected = [*theirs.getFirstOrderIndices(), *theirs.getTotalOrderIndices()]
    np.testing.assert_allclose(ours.value, expected, atol=0.02)


def test_sobol_indices_of_a_product_under_distributions():
    """With c = (std / mean)² for each input, a set has the share Π c / (Π (1 + c) − 1)."""
    a, b = 0.5**2, 0.3**2
    found = sb.sobol(lambda X: X.prod(axis=1), ["lognormal(4, 50%)", "gumbel(10, 3)"])
    shares = np.array([a, b, a * b, a + a * b, b + a * b]) / (a + b + a * b)
    np.testing.assert_allclose(found.value, shares, atol=0.005)


def test_independent_inputs_split_the_interaction_of_ishigami_evenly():
    f = sb.get_function("ishigami")
    first, second, joint = (1 + 0.1 * np.pi**4 / 5) ** 2 / 2, 49 / 8, 0.01 * np.pi**8 * 8 / 225
    exact = np.array([first + joint / 2, second, joint / 2]) / (first + second + joint)
    found = estimate_indices(f, Chains(f.inputs))
    np.testing.assert_allclose([index.value for index in found], exact, atol=0.005)


def test_a_correlated_switch_tells_only_its_level():
    """y is normal, and the switch is the sign of a score correlated r with it: 2 r² / π is told."""
    told, pairs = 2 * 0.9**2 / np.pi, ranks_of(decaying(2, 0.9))
    found = sb.sobol(lambda X: X[:, 0], ["normal(0, 1)", "0..1"], samples=8192, correlations=pairs)
    np.testing.assert_allclose(found.value, [1 - told / 2, told / 2], atol=0.02)


@pytest.mark.parametrize("name, columns", [("ring", (0, 1)), ("product", (0, 1, 2))])
def test_rows_give_the_effects_that_brute_force_does(name, columns):
    case, rng = CASES[name], np.random.default_rng(0)
    many = case.draw(rng, 200_000)
    truth = by_cells(many, case.f(many), cells=25)
    _, _, value, low, high = zip(
        *estimate_indices(case.f, seen(many[:250], *columns), samples=2048), strict=True
    )
    assert np.all((low <= truth) & (truth <= high)) and abs(value - truth).max() < 0.07


@settings(max_examples=5)
@given(st.integers(0, 999))
def test_points_stay_where_the_inputs_can_be(seed):
    def points(name, *columns):
        chains = seen(CASES[name].draw(rng, 150), *columns)
        return chains.points(rng.random((200, chains.dim))).reshape(-1, len(chains.inputs))

    rng = np.random.default_rng(seed)
    mixture, ring, boxes = (
        points("mixture", 0, 1, 2, 3),
        points("ring", 0, 1),
        points("boxes", 0, 1),
    )
    assert abs(mixture.sum(axis=1) - 1).max() < 1e-4 and mixture.min() > 0
    assert np.quantile(abs(np.hypot(ring[:, 0], ring[:, 1]) - 1), 0.99) < 0.15
    centres = np.array([[0, 0], [2, 3], [4, 4], [6, 8]]) + 0.5
    assert np.quantile(abs(boxes[:, None, :2] - centres).max(axis=2).min(axis=1), 0.97) < 0.7


def test_a_copula_is_taken_only_where_it_fits():
    rng = np.random.default_rng(0)
    assert sum(copula_fits(CASES["lognormal"].draw(rng, 100)) for _ in range(10)) >= 8
    assert not any(copula_fits(CASES["boxes"].draw(rng, 120)[:, :2]) for _ in range(10))
    for name in ("ring", "mixture", "product", "parabola"):
        assert not copula_fits(CASES[name].draw(rng, 100)), name


def test_the_shapes_of_energy_efficiency_have_their_exact_effects(real_data):
    table = real_data / "energy_efficiency" / "ENB2012_data.csv"
    X = pd.read_csv(table, sep=";", decimal=",").to_numpy()[:, :5]

    def f(points):
        assert len(np.unique(np.vstack([X, points]), axis=0)) == 12
        return points[:, 2] + 20 * points[:, 4]

    y = pd.Series(f(X))
    exact = effects_from(lambda u: y.groupby([*X[:, u].T]).transform("mean").var(), 5)
    found = estimate_indices(f, seen(X, *range(5)), samples=4096)
    np.testing.assert_allclose([index.value for index in found], exact, atol=0.02)


def test_weak_correlations_count_once_there_is_a_strong_one():
    matrix = np.array([[1, 0.9, 0.4], [0.9, 1, 0.4], [0.4, 0.4, 1]])
    X = stats.multivariate_normal(cov=matrix, seed=0).rvs(1000)
    found = estimate_indices(lambda X: X[:, 2], seen(X, 0, 1), samples=2048)
    exact = linear_gaussian(np.array([0, 0, 1]), np.cov(X.T))
    np.testing.assert_allclose([index.value for index in found], exact, atol=0.02)
