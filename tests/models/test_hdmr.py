import json
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import gmean

from benchmarks import check_hdmr
from surrobench.errors import InputError
from surrobench.functions import get_function
from surrobench.metrics import errors
from surrobench.models.hdmr import CutHDMR

pytestmark = pytest.mark.filterwarnings("error")
COMPONENTS = ["kriging", "rbf", "lssvr"]
each_component = pytest.mark.parametrize("component", COMPONENTS)


def cube(d):
    return np.tile([-1.0, 1.0], (d, 1))


def points(bounds):
    return np.random.default_rng(99).uniform(*np.transpose(bounds), (500, len(bounds)))


def nrmse(model, f):
    X = points(model.input_bounds_)
    return errors(f(X), model.predict(X))["nrmse"]


def smooth(X):
    return np.sin(2 * X[:, 0]) + X[:, 1] * np.exp(X[:, 2]) + X[:, 3] ** 2


def additive(X):
    return np.sin(2 * X).sum(axis=1)


class Recorded:
    def __init__(self, f, noise=0.0, seed=0):
        self.f, self.noise, self.rng, self.calls = f, noise, np.random.default_rng(seed), []

    def __call__(self, X):
        self.calls.append(X.copy())
        return self.f(X) + self.rng.normal(0, self.noise, len(X))


def test_beats_kriging_on_functions_of_second_order():
    hdmr, kriging = (
        gmean([check_hdmr.nrmse(name, f, "large", 0, 0) for f in ("tp282", "tp288", "hs119")])
        for name in ("rbf-hdmr", "krg-ga")
    )
    assert hdmr < kriging / 2


@pytest.mark.parametrize(
    ("component", "centre"), [("kriging", None), *((name, "middle") for name in COMPONENTS)]
)
@pytest.mark.parametrize(
    ("f", "pairs"),
    [
        (lambda X: X[:, 0] * X[:, 1], [[0, 1]]),
        (lambda X: X[:, 2] ** 3, []),
        (lambda X: X[:, 2] ** 3 - X[:, 2], []),
        (lambda X: X[:, 0] * X[:, 2] - X[:, 1] * X[:, 3], [[0, 2], [1, 3]]),
        (lambda X: np.sin(np.pi * X[:, 1]) * X[:, 3], [[1, 3]]),
        (lambda X: (X[:, 0] * X[:, 3]) ** 2, [[0, 3]]),
    ],
)
def test_finds_what_symmetry_hides(component, centre, f, pairs):
    model = CutHDMR(component, centre=centre).fit_function(f, cube(4), 120)
    assert nrmse(model, f) < 2e-3
    assert model.pairs_ == pairs


@each_component
def test_spends_its_budget_on_the_worst_line(component):
    f = Recorded(lambda X: np.sin(30 * X[:, 0]) + X[:, 1])
    model = CutHDMR(component, centre="middle").fit_function(f, cube(2), 100)
    on_first, on_second = (np.vstack(f.calls) != 0).sum(axis=0)
    assert on_first > 3 * on_second
    assert nrmse(model, f.f) < 0.01


@pytest.mark.parametrize("signs", [(1, 1), (1, -1), (-1, 1), (-1, -1)])
def test_finds_a_pair_that_interacts_in_one_quadrant(signs):
    def f(X):
        return np.maximum(X[:, :2] * signs, 0).prod(axis=1) ** 2 + X[:, 2]

    found = [CutHDMR(centre="middle", random_state=s).fit_function(f, cube(3), 60) for s in (0, 1)]
    assert [model.pairs_ for model in found] == [[[0, 1]]] * 2


@given(st.sets(st.sampled_from(list(combinations(range(5), 2)))), st.integers(0, 100))
def test_finds_exactly_the_pairs_of_a_quadratic(pairs, seed):
    def f(X):
        return X.sum(axis=1) + sum((-1) ** j * X[:, i] * X[:, j] for i, j in pairs)

    model = CutHDMR(budget="adaptive", random_state=seed).fit_function(f, cube(5), 0)
    assert model.pairs_ == sorted(map(list, pairs))


def test_a_few_pairs_among_many_inputs_cost_few_probes():
    f = Recorded(lambda X: X[:, 3] * X[:, 41] + X[:, 17] * X[:, 18])
    model = CutHDMR(centre="middle").fit_function(f, cube(50), 500)
    assert model.pairs_ == [[3, 41], [17, 18]]
    assert ((np.vstack(f.calls) != 0).sum(axis=1) > 2).sum() < 50  # of 1,225 pairs
    assert len(f.calls) < model.evaluations_ / 10


@each_component
def test_converges_to_the_exact_cut_expansion(component):
    f = get_function("otl_circuit")
    model = CutHDMR(component).fit_function(f, f.bounds, 600)
    X, d = points(f.bounds), f.dim

    def cut(*inputs):
        return f(np.where(np.isin(range(d), inputs), X, model.chosen_["centre"]))

    lines = [cut(i) - cut() for i in range(d)]
    planes = [cut(i, j) - lines[i] - lines[j] - cut() for i, j in combinations(range(d), 2)]
    assert errors(cut() + sum(lines) + sum(planes), model.predict(X))["nrmse"] < 1e-3


@given(
    st.sampled_from(COMPONENTS),
    st.integers(1, 6),
    st.integers(0, 120),
    st.sampled_from([0, 0.1, 10]),
    st.integers(0, 100),
)
def test_keeps_to_its_budget_and_its_box(component, d, spare, noise, seed):
    f, budget = Recorded(lambda X: np.cos(5 * X.sum(axis=1)), noise, seed), 2 * d + 2 + spare
    model = CutHDMR(component, random_state=seed).fit_function(f, cube(d), budget)
    asked = np.vstack(f.calls)
    assert len(asked) == model.evaluations_ <= budget == model.most_evaluations(budget, d)
    assert np.abs(asked).max() <= 1
    assert np.isfinite(model.predict(points(cube(d)))).all()


@each_component
def test_adaptive_runs_to_convergence_whatever_the_budget(component):
    model = CutHDMR(component, "adaptive").fit_function(smooth, cube(4), 1)
    assert nrmse(model, smooth) < 2e-3
    assert model.evaluations_ < 100


def test_adaptive_stops_at_its_cap():
    def rough(X):
        return np.sin(1e6 * X.sum(axis=1))

    model = CutHDMR("rbf", "adaptive").fit_function(rough, cube(2), 20)
    assert model.evaluations_ == model.most_evaluations(20, 2) == 420


@each_component
def test_ends_early_under_noise(component):
    for seed in range(3):
        model = CutHDMR(component, "adaptive", random_state=seed)
        model.fit_function(Recorded(smooth, 0.05, seed), cube(4), 0)
        assert model.evaluations_ < model.most_evaluations(0, 4) / 6
        assert 0.025 < model.noise_ < 0.1
        assert [1, 2] in model.pairs_ and nrmse(model, smooth) < 0.2


@each_component
def test_averages_noise_and_invents_few_pairs(component):
    def fit(budget, seed):
        f = Recorded(additive, 0.1, seed)
        return CutHDMR(component, random_state=seed).fit_function(f, cube(5), budget)

    few, many = ([fit(budget, seed) for seed in range(4)] for budget in (50, 400))
    assert sum(len(model.pairs_) for model in few + many) <= 4  # of 80
    errors_with = [gmean([nrmse(model, additive) for model in fits]) for fits in (few, many)]
    assert errors_with[1] < 0.7 * errors_with[0]


def test_replicas_differ_and_a_seed_repeats():
    first, again, other = (
        CutHDMR(random_state=seed).fit_function(smooth, cube(4), 40) for seed in (1, 1, 2)
    )
    X = points(cube(4))
    assert (first.predict(X) == again.predict(X)).all()
    assert (first.predict(X) != other.predict(X)).all()
    assert first.chosen_ != other.chosen_
    assert np.abs([first.chosen_["centre"], other.chosen_["centre"]]).max() <= 0.5


def test_the_recorded_centre_repeats_the_fit():
    model = CutHDMR().fit_function(smooth, cube(4), 40)
    assert json.loads(json.dumps(model.chosen_)) == model.chosen_
    again = model.with_chosen_parameters().fit_function(smooth, cube(4), 40)
    assert (again.predict(points(cube(4))) == model.predict(points(cube(4)))).all()


@each_component
@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1, 1e8), (-1e200, 0), (1e-200, 0)])
def test_units_do_not_matter(component, scale, offset):
    middle, half = np.array([1e-9, 2e11, 1e9, 0]), np.array([1e-10, 1e10, 1, 5])

    def rescaled(X):
        return offset + scale * smooth((X - middle) / half)

    box = middle[:, None] + half[:, None] * cube(4)
    plain = CutHDMR(component).fit_function(smooth, cube(4), 40)
    model = CutHDMR(component).fit_function(rescaled, box, 40)
    assert model.pairs_ == plain.pairs_ == [[1, 2]]
    assert nrmse(model, rescaled) == pytest.approx(nrmse(plain, smooth), rel=0.1, abs=1e-4)


@pytest.mark.parametrize("value", [0.0, 0.1, -3e9])
def test_a_constant(value):
    model = CutHDMR().fit_function(lambda X: np.full(len(X), value), cube(3), 100)
    assert (model.predict(points(cube(3))) == value).all()


def test_equal_bounds_fix_an_input():
    box = [[0.3, 0.3], [-1, 1], [-1, 1], [-1, 1]]
    model = CutHDMR().fit_function(smooth, box, 60)
    assert nrmse(model, smooth) < 1e-3 and model.pairs_ == [[1, 2]]
    assert CutHDMR().fit_function(additive, [[1, 1]], 10).predict([[1]]) == np.sin(2)


def test_a_table_is_refused():
    with pytest.raises(InputError, match="needs a function to call"):
        CutHDMR().fit(cube(5), np.arange(5))


@pytest.mark.parametrize(
    ("params", "bounds", "budget", "message"),
    [
        ({}, cube(4), 9, "at least 10 evaluations"),
        ({}, cube(4), 40.5, "whole number"),
        ({}, [0, 1], 40, "one .low, high. for each input"),
        ({}, [[0, 1], [0]], 40, "one .low, high. for each input"),
        ({}, [[0, 1], [2, 1]], 40, "input 2 needs finite bounds, low first"),
        ({}, [[0, np.inf]], 40, "input 1 needs finite"),
        ({"centre": [0, 0]}, cube(4), 40, "centre must be 4 number"),
        ({"centre": [0, "a"]}, cube(2), 40, "centre must be 2 number"),
        ({"centre": [0, 3]}, cube(2), 40, "input 2, outside"),
        ({"centre": "midle"}, cube(2), 40, "centre"),
        ({"budget": 100}, cube(2), 40, "budget"),
        ({"component": "forest"}, cube(2), 40, "component"),
    ],
)
def test_refuses_before_any_call(params, bounds, budget, message):
    f = Recorded(additive)
    with pytest.raises(ValueError, match=message):
        CutHDMR(**params).fit_function(f, bounds, budget)
    assert not f.calls


@pytest.mark.parametrize(
    ("f", "message"),
    [
        (lambda X: np.where(X[:, 0] > 0.9, np.nan, 1), r"is NaN at x1=0\.9"),
        (lambda X: X, "one value for each of 2 points"),
    ],
)
def test_refuses_bad_values(f, message):
    with pytest.raises(InputError, match=message):
        CutHDMR().fit_function(f, cube(2), 40)
