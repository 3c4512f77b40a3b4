import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import surrobench as sb
from benchmarks.check_sobol import against, known_indices, known_sums, order_of
from surrobench.analysis import interaction, sobol
from surrobench.analysis.interaction import interaction_order
from surrobench.analysis.sobol import estimate_indices
from surrobench.errors import InputError
from surrobench.functions import SUITES
from surrobench.inputs import Inputs

ISHIGAMI = sb.get_function("ishigami")
both_analyses = pytest.mark.parametrize("analyse", [estimate_indices, interaction_order])
SQUARE = Inputs.of_box(np.array([[0.0, 1.0], [0.0, 1.0]]))


@pytest.mark.parametrize("name", ["ishigami", "sobol_g", "hs95"])
def test_indices_agree_with_the_analytic_values(name):
    f = sb.get_function(name)
    found = against(estimate_indices(f, f.inputs), known_indices(name))
    assert len(found) == len(known_indices(name))
    assert found["error"].max() < 0.01
    assert found["width"].max() < 0.04


def test_intervals_hold_the_analytic_values():
    runs = [estimate_indices(ISHIGAMI, ISHIGAMI.inputs, seed=seed) for seed in range(30)]
    found = pd.concat(against(run, known_indices("ishigami")) for run in runs)
    assert found["held"].mean() >= 0.9
    assert min(run[2].value for run in runs) < 0  # the third input's first order, not clipped


@given(st.lists(st.floats(0.1, 10), min_size=1, max_size=5), st.sampled_from([1e-150, 1, 1e150]))
def test_a_plane_shares_its_variance_by_squared_slopes(slopes, unit):
    found = sb.sobol(lambda X: X @ slopes * unit, [[0, 1]] * len(slopes), second_order=False)
    shares = np.square(slopes) / np.square(slopes).sum()
    np.testing.assert_allclose(found["value"], np.tile(shares, 2), atol=0.01)


def test_one_input_has_all_the_variance():
    f = sb.get_function("forrester")
    assert sb.sobol(f)["value"].tolist() == pytest.approx([1, 1])
    assert interaction_order(f, f.inputs) == pytest.approx((1, 1, 1, False))


def test_a_fixed_input_has_none():
    found = sb.sobol(lambda X: X.prod(axis=1), [[0, 1], [2, 2]])
    assert found["inputs"].tolist() == ["x1", "x2", "x1 x2", "x1", "x2"]
    assert found["value"].tolist() == pytest.approx([1, 0, 0, 1, 0])


@both_analyses
def test_an_offset_changes_nothing(analyse):
    plain = analyse(ISHIGAMI, ISHIGAMI.inputs)
    shifted = analyse(lambda X: ISHIGAMI(X) + 1e6, ISHIGAMI.inputs)
    pd.testing.assert_frame_equal(pd.DataFrame(plain), pd.DataFrame(shifted), atol=1e-8)


@both_analyses
def test_the_seed_decides_the_sample(analyse):
    first, again, one, two = (analyse(ISHIGAMI, ISHIGAMI.inputs, seed=s) for s in [0, 0, 1, 2])
    assert first == again
    assert one != two


@both_analyses
def test_nan_fails_naming_a_point(analyse):
    with pytest.raises(InputError, match=r"NaN at x1=0\.0\d+, x2=0\.\d+"):
        analyse(lambda X: np.sqrt(X[:, 0] - 0.1), SQUARE)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "f", [lambda X: 0 * X[:, 0], lambda X: np.sin(X[:, 0]) ** 2 + np.cos(X[:, 0]) ** 2]
)
def test_a_constant_has_no_indices(f):
    assert sb.sobol(f, [[0, 1], [0, 1]])[["value", "low", "high"]].isna().all(axis=None)
    assert interaction_order(f, SQUARE).order is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sb.sobol(np.sum), "give bounds"),
        (lambda: sb.sobol(ISHIGAMI, [[0, 1]]), "3 input"),
        (lambda: sb.sobol(ISHIGAMI, [[0, 1], [2, 1], [0, 1]]), "x2: the lower bound 2"),
        (lambda: sb.sobol(ISHIGAMI, samples=0), "samples"),
        (lambda: sb.sobol(3, [[0, 1]]), "a fitted model or a function"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.filterwarnings("error")
def test_a_model_brings_its_names_and_box():
    X = pd.DataFrame({"load": [0, 1, 0, 1], "width": [0, 0, 2, 2]})
    found = sb.sobol(sb.make_model("linear").fit(X, X.sum(axis=1)))
    assert found["inputs"].tolist() == ["load", "width", "load width", "load", "width"]
    np.testing.assert_allclose(found["value"], [0.2, 0.8, 0, 0.2, 0.8], atol=0.01)


def test_a_closed_form_is_used_where_offered():
    class Solved:
        def sobol_indices(self, bounds):
            return np.array([0.1, 0.2]), np.array([[0, 0.7], [0.7, 0]]), np.array([0.8, 0.9])

    found = estimate_indices(Solved(), SQUARE)
    assert [index[2:] for index in found] == [(value,) * 3 for value in [0.1, 0.2, 0.7, 0.8, 0.9]]


@pytest.mark.parametrize("name", SUITES["chen2019"])
def test_orders_of_the_chen_suite(name, monkeypatch):
    monkeypatch.setattr(interaction, "HALF_WIDTH", 1)  # the order alone needs far fewer calls
    f = sb.get_function(name)
    found = interaction_order(f, f.inputs)
    assert found.order == order_of(known_sums(name))
    assert not found.borderline or name == "hs110"


@pytest.mark.parametrize("name", ["hs110", "tp282", "tp288"])
def test_sums_agree_with_the_analytic_values(name):
    f = sb.get_function(name)
    found = interaction_order(f, f.inputs)
    assert found.sum_first == pytest.approx(known_sums(name)[0], abs=0.01)
    assert found.sum_first_second == pytest.approx(known_sums(name)[1], abs=3e-4)


def test_a_function_on_the_threshold_is_borderline(monkeypatch):
    monkeypatch.setattr(interaction, "MOST_CALLS", (2**17, 2**17))
    sizes, weight = [], np.sqrt(3 * 0.001 / 0.999)  # x1 x2 then has 0.001 of the variance

    def f(X):
        sizes.append(len(X))
        return X[:, 0] + weight * X[:, 0] * X[:, 1]

    assert interaction_order(f, Inputs.of_box(2 * SQUARE.bounds - 1)).borderline
    assert interaction.most_calls(2) / 4 < sum(sizes) <= interaction.most_calls(2)


def test_a_given_sample_size_costs_what_is_promised():
    sizes = []
    estimate_indices(lambda X: sizes.append(len(X)) or ISHIGAMI(X), ISHIGAMI.inputs, samples=1000)
    assert sizes == [sobol.most_calls(3, 1000)] == [1024 * 8]
