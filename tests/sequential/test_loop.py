from functools import partial

import numpy as np
import pytest
from scipy.special import ndtr

from surrobench.errors import InputError
from surrobench.functions import get_function
from surrobench.inputs import Inputs
from surrobench.inputs.limit import parse_limits
from surrobench.inputs.notation import variables_of
from surrobench.models.recipe import Recipe
from surrobench.runs import Runs
from surrobench.sequential.loop import Loop
from surrobench.sequential.risk import Risk
from surrobench.sequential.scatter import Scatter


def inputs_of(**specs):
    return Inputs(variables_of(specs))


def fit_of(model):
    return partial(Recipe(model, model).fit, {}, 0)


PLANE, KRIGING = inputs_of(a="normal(0, 1)", b="normal(0, 1)"), fit_of("krg-ga")


def total(X):
    return X.sum(axis=1)


def bent(X):
    return X[:, 0] + np.sin(2 * X[:, 1])


def risk(limit, *concepts):
    return Risk(concepts or [PLANE], parse_limits(limit))


def driven(loop, f):
    while len(X := loop.ask()):
        loop.tell(Runs.of(loop.runs.inputs, X, {"y": f(X)}))
    assert len(np.unique(loop.runs.X, axis=0)) == len(loop.runs)
    return loop


def assert_settled_at(loop, truth):
    assert loop.is_settled and len(loop.runs) < loop.budget
    assert loop.history[-1].low <= truth <= loop.history[-1].high


def test_it_settles_a_rare_failure():
    loop = driven(Loop(risk("y<=7"), 30, batch=3), total)
    assert_settled_at(loop, ndtr(-7 / np.sqrt(2)))
    assert [step.runs for step in loop.history] == list(range(6, len(loop.runs) + 1, 3))


def test_a_perfect_fit_does_not_stop_it_before_it_has_looked_elsewhere():
    def hidden(X):
        return np.maximum(X[:, 0], -4 * X[:, 1] - 9)

    X = np.random.default_rng(0).uniform([-4, -1], [4.5, 4], (40, 2))
    X = np.vstack([X, [[3.5, -3]]])  # The runs' box holds a region of failure that none has met.
    loop = Loop(risk("y<=3"), 60)
    loop.tell(Runs.of(PLANE, X, {"y": hidden(X)}))
    assert loop.history[-1].high < 1.05 * ndtr(-3) and not loop.is_settled
    assert hidden(loop.ask())[0] > 3


@pytest.mark.slow
def test_it_finds_all_four_branches():
    f = get_function("four_branches")
    loop = driven(Loop(risk("y>=0"), 48, batch=4), f)
    a, b = loop.runs.X[loop.runs.y < 0.2].T
    assert len(set(zip(a > 0, b > 0, strict=True))) == 4
    assert loop.history[-1].low < f.failure_probability < loop.history[-1].high


@pytest.mark.parametrize("killed_after", [2, 6, 7])
def test_it_resumes_with_the_same_points(killed_after):
    whole, resumed = (Loop(risk("y<=3"), 9, batch=3, fit=KRIGING) for _ in range(2))
    resumed.tell(driven(whole, bent).runs[:killed_after])
    assert (resumed.ask() == resumed.ask()).all()
    assert (driven(resumed, bent).runs.X == whole.runs.X).all()


def test_runs_that_exist_count_and_are_used():
    X = np.random.default_rng(0).uniform(-4, 4, (11, 2))
    loop = Loop(risk("y<=3"), 12, batch=4)
    loop.tell(Runs.of(PLANE, X, {"y": total(X)}))
    assert loop.history[0].value == pytest.approx(ndtr(-3 / np.sqrt(2)), rel=0.03)
    assert len(driven(loop, total).runs) <= 12


@pytest.mark.slow
def test_failed_runs_are_avoided():
    loop = Loop(risk("y<=4"), 40, batch=2)
    driven(loop, lambda X: np.where(X[:, 0] - X[:, 1] > 1, np.nan, total(X)))
    assert_settled_at(loop, ndtr(-4 / np.sqrt(2)))
    assert np.isnan(loop.runs.y).mean() < 0.4


def test_when_all_runs_fail_it_tries_new_points_up_to_the_budget():
    loop = driven(Loop(risk("y<=4"), 9), lambda X: np.full(len(X), np.nan))
    assert len(loop.runs) == 9 and not loop.history and not loop.is_settled


def test_points_stay_in_the_support():
    inputs = inputs_of(a="normal(1, 1, low=0, high=2)", n="2..5", kind="Al,Ti", c=7)
    a, n, kind, c = driven(Loop(risk("y<=14", inputs), 12, 4, fit=KRIGING), total).runs.X.T
    assert ((a >= 0) & (a <= 2)).all()
    assert set(n) <= {2, 3, 4, 5} and set(kind) == {0, 1} and set(c) == {7}


@pytest.mark.parametrize("levels", ["1..2", "1..6"])
def test_it_ends_when_no_point_is_left(levels):
    inputs = inputs_of(n=levels)
    loop = driven(Loop(risk("y<=1.5", inputs), 20, 2, fit=KRIGING), lambda X: np.sin(X[:, 0]) ** 2)
    assert len(loop.runs) <= inputs.variables["n"].count


@pytest.mark.slow
def test_every_concept_is_settled():
    concepts = [inputs_of(a="normal(0, 1)", b=b) for b in (0, 1)]
    loop = driven(Loop(risk("y<=4", *concepts), 30), total)
    assert loop.is_settled and set(loop.runs.X[:, 1]) == {0, 1}


def test_without_limits_it_settles_the_mean():
    loop = Loop(Scatter([PLANE], ["y"]), 40, batch=4, fit=KRIGING)
    assert_settled_at(driven(loop, lambda X: np.exp(X[:, 0] / 4) + X[:, 1]), np.exp(1 / 32))


def test_a_model_without_a_covariance_is_refused():
    with pytest.raises(InputError, match="covariance"):
        driven(Loop(risk("y<=3"), 9, fit=fit_of("rf")), total)


def test_an_output_that_never_varies_is_probed_and_left_at_a_bound():
    loop = driven(Loop(risk("y<=3"), 30, batch=4), lambda X: np.zeros(len(X)))
    assert loop.is_settled and loop.history[0].high > 0.01 and 0 < loop.history[-1].high < 1e-6
