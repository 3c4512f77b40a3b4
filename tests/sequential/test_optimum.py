"""The parts of the search for an optimum, each against an independent reckoning."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import ndtr

from surrobench.analysis.design import DesignProblem, Goal
from surrobench.inputs import Inputs
from surrobench.inputs.notation import parse, variables_of
from surrobench.models.guide import View, fit_guide
from surrobench.models.guide.boundary import fit_boundary
from surrobench.models.guide.process import Process, Sample, terms_of
from surrobench.search.front import hypervolume, undominated
from surrobench.sequential.improvement import log_improvement


@pytest.mark.parametrize("goals", [1, 2, 3, 4])
def test_fronts_and_their_volume_beside_counting(goals):
    rng = np.random.default_rng(goals)
    values = rng.integers(0, 6, (12, goals)).astype(float)
    cells = np.indices([6] * goals).reshape(goals, -1).T
    assert (
        hypervolume(values, np.full(goals, 6.0)) == (cells[:, None] >= values).all(2).any(1).sum()
    )
    beaten = ((values[:, None] >= values).all(2) & (values[:, None] > values).any(2)).any(1)
    assert (
        sorted(values[undominated(values)].tolist()) == np.unique(values[~beaten], axis=0).tolist()
    )


@pytest.mark.parametrize("goals", [1, 2, 3])
def test_expected_improvement_beside_monte_carlo(goals):
    rng = np.random.default_rng(goals)
    front, mean, reference = rng.random((4, goals)), np.full((1, goals), 0.3), np.full(goals, 1.2)
    draws = mean + 0.2 * rng.standard_normal((800, goals))
    gains = [hypervolume(np.vstack([front, y]), reference) for y in draws]
    gains = np.array(gains) - hypervolume(front, reference)
    found = np.exp(log_improvement(mean, 0 * mean + 0.2, front, reference))
    assert abs(found - gains.mean()) < 3.5 * gains.std() / np.sqrt(len(gains))


def test_improvement_still_ranks_designs_where_it_rounds_to_0():
    mean = np.geomspace(1, 1e8, 30)[:, None]
    found = log_improvement(mean, np.ones_like(mean), np.zeros((1, 1)), np.ones(1))
    assert np.isfinite(found).all() and (np.diff(found) < 0).all()


@pytest.mark.parametrize("seed", range(3))
def test_the_guides_gradient_beside_differences(seed):
    rng = np.random.default_rng(seed)
    X, scores = rng.uniform(-1, 1, (12, 3)), rng.normal(0, 0.5, 15) + 3 * np.eye(15)[5]
    sample = Sample(X, terms_of(X), np.sin(3 * X).sum(axis=1, keepdims=True), np.zeros(1))
    expected = approx_fprime(scores, lambda x: Process(sample, x).cost, 1e-6)
    assert Process(sample, scores).gradient() == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("seed", range(3))
def test_a_power_law_is_known_from_few_runs(seed):
    rng = np.random.default_rng(seed)
    X, powers = rng.uniform(1, 5, (200, 3)), rng.uniform(-3, 3, 3)
    y, views = (X**powers).prod(axis=1) - 1, [View.of(X, (), x) for x in (False, True)]
    guide = fit_guide(X[:9], y[:9], views, np.zeros(1))
    assert guide.unlink(guide.mean(X)) + 1 == pytest.approx(y + 1, rel=0.01)


def test_the_solvers_edge_is_found_despite_failures_at_random():
    rng = np.random.default_rng(0)
    X = rng.uniform(1, 4, (1100, 3))
    works = X[:, 0] * X[:, 1] ** 2 > 6
    edge = fit_boundary(X[:100], works[:100] & (rng.random(100) > 0.1), View.of(X, (), True))
    mean, deviation = edge(X[100:])
    assert ((mean < 0) == works[100:]).mean() > 0.93
    assert works[100:][ndtr(-mean / deviation) > 0.9].mean() > 0.98


@pytest.mark.parametrize(
    "spec",
    [
        "+-5%",
        "normal(*, 0.2)",
        "gumbel(*, 10%)",
        "weibull(*, 10%)",
        "lognormal(*, 0.3)",
        "normal(*, 1, low=1)",
    ],
)
def test_scatter_about_a_design_is_that_of_the_notation(spec):
    scatter, scenarios = parse("t", spec), np.array([[0.1], [0.9]])
    problem = DesignProblem(
        Inputs(variables_of({"t": "2:5"})), (Goal("y"),), scatter={"t": scatter}
    )
    u = ndtr(scenarios) if scatter.is_distribution else scenarios
    assert problem.points(np.array([3.0]), scenarios) == pytest.approx(
        scatter.about(3.0).from_unit(u)
    )
