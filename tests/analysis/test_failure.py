from functools import partial

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtr

from surrobench.analysis.belief import Belief
from surrobench.analysis.failure import failure_probabilities
from surrobench.designs import points_of
from surrobench.functions import SUITES, get_function
from surrobench.inputs import Inputs
from surrobench.inputs.limit import parse_limits
from surrobench.inputs.notation import variables_of
from surrobench.models.recipe import Recipe
from surrobench.runs import Runs
from surrobench.sequential.risk import settling_runs
from surrobench.validation.cross_validation import CrossValidation
from surrobench.validation.folds import held_out


def inputs_of(*specs, correlations=()):
    return Inputs(variables_of({f"x{i}": spec for i, spec in enumerate(specs)}), correlations)


def normals(count):
    return inputs_of(*["normal(0, 1)"] * count)


class Known:
    """A function, with an error that is the same everywhere, and noise."""

    def __init__(self, f, error=0.0, noise=0.0):
        self.predict, self.error, self.noise = f, error, noise

    def std(self, X, noise=True):
        return np.full(len(X), np.hypot(self.error, noise * self.noise))

    def covariance(self, A, B):
        return np.full((len(A), len(B)), self.error**2)


def known(f, inputs, **errors):
    """With runs that reach everywhere."""
    X = inputs.from_unit(ndtr(np.random.default_rng(0).choice([-7.0, 7], (2000, len(inputs)))))
    X = np.vstack([X, points_of(inputs, "lhs", 100, 0)])
    return Belief(Known(f, **errors), Runs.of(inputs, X, {"y": f(X)}))


def estimates(belief, limits, inputs, seed=0):
    return failure_probabilities({"y": belief}, parse_limits(limits), inputs, seed)


def fitted(X, y, inputs, model="auto"):
    runs, fit = Runs.of(inputs, X, {"y": y}), partial(Recipe(model, model).fit, {}, 0)
    validation = CrossValidation(fit, runs, held_out(runs.groups, 5, 0))
    return Belief(fit(runs), runs, None if model == "auto" else validation)


def first(X):
    return X[:, 0]


def assert_close(estimate, truth):
    assert estimate.low <= truth <= estimate.high
    assert estimate.is_within(0.05)


@pytest.mark.parametrize(("dim", "beta"), [(1, -1), (1, 5.6), (3, 2), (20, 5.6)])
def test_a_plane(dim, beta):
    belief = known(lambda X: X.sum(axis=1) / np.sqrt(dim), normals(dim))
    assert_close(estimates(belief, f"y<={beta}", normals(dim))[0], ndtr(-beta))


def test_failure_all_around():
    belief = known(lambda X: (X**2).sum(axis=1), normals(5))
    assert_close(estimates(belief, "y<=30", normals(5))[0], stats.chi2(5).sf(30))


@pytest.mark.parametrize("name", SUITES["reliability"])
def test_the_suite_has_its_published_probabilities(name):
    f = get_function(name)
    found = failure_probabilities({name: Belief(f, None)}, f.limits, f.inputs)[0]
    assert found.value == pytest.approx(f.failure_probability, rel=0.03)
    assert np.isnan(found.high)  # Nothing tells how good this "model" is.


def test_several_limits_and_outputs():
    inputs = normals(2)
    beliefs = {"y": known(first, inputs), "z": known(lambda X: X[:, 1], inputs)}
    found = failure_probabilities(beliefs, parse_limits(["y<=1", "z<=1", "y<=5", "y>=-2"]), inputs)
    either = 1 - (ndtr(1) - ndtr(-2)) * ndtr(1)
    for estimate, truth in zip(found, [*ndtr([-1, -1, -5, -2]), either], strict=True):
        assert_close(estimate, truth)


def test_correlated_fixed_and_whole_inputs():
    pair = ("x0", "x1", 6 / np.pi * np.arcsin(0.25))
    inputs = inputs_of("normal(0, 1)", "normal(0, 1)", "0..2", 1, correlations=(pair,))
    truth = np.mean(ndtr(-(8 - np.arange(1, 4)) / np.sqrt(3)))
    assert_close(estimates(known(partial(np.sum, axis=1), inputs), "y<=8", inputs)[0], truth)


def test_a_new_run_includes_the_noise():
    found = estimates(known(first, normals(1), noise=1), "y<=4", normals(1))[0]
    assert found.value == pytest.approx(ndtr(-4 / np.sqrt(2)), rel=0.03)


def test_an_error_shared_by_all_points_does_not_average_out():
    belief = known(first, normals(2), error=0.1)
    _, low, high = estimates(belief, "y<=3", normals(2))[0]
    assert [low, high] == pytest.approx(ndtr(-3 + belief.reach * np.array([-0.1, 0.1])), rel=0.15)


def test_none_seen_is_an_upper_bound():
    inputs = inputs_of("0:1")
    never = estimates(known(first, inputs), "y<=5", inputs)[0]
    assert never.is_bound and 0 < never.high < 1e-8
    inputs = normals(3)
    flat = fitted(points_of(inputs, "random", 30, 0), np.ones(30), inputs)
    found = estimates(flat, "y<=5", inputs)[0]
    assert found.is_bound and 0.5 / 30 < found.high < 6 / 30


def test_failures_beyond_the_runs_are_in_doubt_until_the_named_runs_are_made():
    inputs, limits = normals(2), parse_limits("y<=6")
    X, truth = points_of(inputs, "lhs", 20, 0), ndtr(-6 / np.sqrt(2))
    belief = fitted(X, X.sum(axis=1), inputs)
    before = estimates(belief, limits, inputs)[0]
    assert before.low < truth / 10 and before.high > 10 * truth
    X = np.vstack([X, settling_runs({"y": belief}, limits, inputs, 4)])
    after = estimates(fitted(X, X.sum(axis=1), inputs), limits, inputs)[0]
    assert truth / 1.5 < after.low < truth < after.high < 1.5 * truth


def test_a_distribution_outside_the_runs_says_nothing():
    X = points_of(inputs_of("0:1", "0:1"), "lhs", 20, 0)
    elsewhere = inputs_of("0:1", "normal(3, 0.1)")
    found = estimates(fitted(X, X[:, 0], elsewhere), "y<=0.9", elsewhere)[0]
    assert found.low < 0.01 and found.high > 0.9


@pytest.mark.parametrize("model", [pytest.param("rf", marks=pytest.mark.slow), "linear"])
def test_a_poor_model_without_a_covariance_still_covers(model):
    inputs = inputs_of("0:1", "0:1")
    X = points_of(inputs, "lhs", 40, 0)
    found = estimates(fitted(X, X.prod(axis=1), inputs, model), "y<=0.7", inputs)[0]
    assert found.low < 0.3 + 0.7 * np.log(0.7) < found.high < 0.5
