from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression

import surrobench as sb
from benchmarks.check_spans import points_in, shortfall, true_extremes
from surrobench import arrays
from surrobench.analysis.spans import find_extremes, most_calls
from surrobench.errors import InputError

both_optimizers = pytest.mark.parametrize("optimizer", ["auto", "cmaes"])


def product_of_inputs(X):
    return X.prod(axis=1)


def at(f, concepts, uncertain, places):
    X = np.array(concepts, dtype=float)
    X[:, uncertain] = places
    return f(X)


@both_optimizers
@pytest.mark.parametrize(
    ("f", "bounds", "span"),
    [
        (lambda X: X[:, 0] ** 2, [9.9, 10.1], 4.0),
        (lambda X: X[:, 0] * (1 - X[:, 0]), [0, 1], 0.25),
        (lambda X: 1e-12 * np.sin(X[:, 0] - 1e9), [1e9, 1e9 + 6], 2e-12),
        (lambda X: 1e8 + abs(X[:, 0] * 1e9 - 0.3), [0, 1e-9], 0.7),
        (lambda X: np.full(len(X), 7.0), [0, 1], 0.0),
    ],
)
def test_one_uncertain_input(f, bounds, span, optimizer):
    found = sb.spans(f, [[0]], [0], [bounds], optimizer)
    assert list(found) == ["minimum", "maximum", "span", "optimum_proven"]
    assert found["span"][0] == pytest.approx(span, rel=1e-5, abs=0)


@both_optimizers
def test_equal_bounds_fix_an_input(optimizer):
    found = find_extremes(product_of_inputs, [[9, 9, 5]], [1, 0], [[1, 1], [2, 3]], optimizer)
    np.testing.assert_allclose([found.at_min[0], found.at_max[0]], [[1, 2], [1, 3]])
    assert found.span == pytest.approx(5)
    fixed = find_extremes(product_of_inputs, [[9, 5]], [0], [[1, 1]], optimizer)
    assert (fixed.minimum, fixed.maximum, fixed.proven) == (5, 5, True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bounds": [[2, 1]]}, "x2: the lower bound 2"),
        ({"bounds": [[0, np.inf]]}, "x2: expected a finite number"),
        ({"bounds": [[0, 1], [0, 1]]}, "2 pair"),
        ({"bounds": [[0, 1, 2]]}, "low, high"),
        ({"uncertain": [2]}, "position 0 to 1"),
        ({"uncertain": ["X2"]}, "did you mean 'x2'"),
        ({"uncertain": [1, "x2"]}, "x2 is listed twice"),
        ({"uncertain": []}, "at least one"),
        ({"concepts": [[np.nan, 0]]}, "x1 is nan"),
        ({"concepts": [["a", 0]]}, "x1 of the concepts must hold numbers"),
        ({"concepts": [[1, 2], [3]]}, "must be a table"),
        ({"optimizer": "cma"}, "did you mean 'cmaes'"),
        ({"evaluations": 0}, "evaluations"),
        ({"seed": -1}, "seed"),
        ({"model": sb.get_function("ishigami")}, "3 input"),
        ({"model": lambda X: X}, "one value for each"),
        ({"model": lambda X: np.log(X[:, 1] - 0.5)}, r"NaN at x1=1\.0, x2=0\.\d"),
    ],
)
def test_bad_input_is_named(change, message):
    call = {"model": product_of_inputs, "concepts": [[1, 2]], "uncertain": [1], "bounds": [[0, 1]]}
    with pytest.raises(InputError, match=message):
        sb.spans(**call | change)


@pytest.mark.filterwarnings("error")
def test_columns_are_matched_by_name():
    X = pd.DataFrame(np.random.default_rng(0).random((9, 3)), columns=["a", "b", "c"])
    model = LinearRegression().fit(X, X @ [1, 10, 100])
    concepts = pd.DataFrame({"c": [1, 2], "note": ["p", "q"], "a": [3, 4]}, index=["one", "two"])
    found = sb.spans(model, concepts, ["b"], [[0, 2]])
    assert found["maximum"].to_dict() == pytest.approx({"one": 123, "two": 224})
    with pytest.raises(InputError, match="no column 'a'"):
        sb.spans(model, concepts.drop(columns="a"), ["b"], [[0, 2]])
    with pytest.raises(InputError, match="not in the model's order"):
        sb.spans(model, concepts, [0], [[0, 2]])


@both_optimizers
def test_no_concepts_give_no_rows(optimizer):
    assert sb.spans(product_of_inputs, np.empty((0, 2)), [0], [[0, 1]], optimizer).empty


@both_optimizers
def test_the_seed_decides_the_search(optimizer):
    f = sb.get_function("robot_arm")
    problem = points_in(f, 3, 0), [0, 5, 6], f.bounds[[0, 5, 6]], optimizer
    first, again, one, two = (sb.spans(f, *problem, seed=seed) for seed in [0, 0, 1, 2])
    assert first.equals(again)
    assert not one.equals(two)


@both_optimizers
def test_small_batches_change_nothing(optimizer, monkeypatch):
    f, sizes = sb.get_function("hs45"), []
    problem = points_in(f, 6, 0)[[0, 1, 2, 3, 4, 5, 0]], [0, 2], f.bounds[[0, 2]], optimizer, 60
    whole = sb.spans(f, *problem)
    monkeypatch.setattr(arrays, "BATCH_NUMBERS", 2000)
    assert sb.spans(lambda X: sizes.append(X.size) or f(X), *problem).equals(whole)
    assert max(sizes) <= 2000


@given(st.integers(1, 30), st.integers(0, 1000))
def test_a_bowl_has_its_known_extremes(k, seed):
    rng = np.random.default_rng(seed)
    centre, weights = rng.uniform(-0.3, 1.3, k), rng.uniform(0.1, 10, k)
    found = find_extremes(lambda X: (X - centre) ** 2 @ weights, [[0] * k], range(k), [[0, 1]] * k)
    assert found.minimum == pytest.approx((centre.clip(0, 1) - centre) ** 2 @ weights, abs=1e-6)
    assert found.maximum == pytest.approx(np.maximum(centre, 1 - centre) ** 2 @ weights)


def test_the_truth_finds_the_extremes_among_ripples():
    rastrigin, ackley = sb.get_function("rastrigin"), sb.get_function("ackley")
    bounds = [[-4.9, 5.12]] * 4  # off centre, or the scan's first point would be the minimum
    x = np.linspace(-4.9, 5.12, 200_001)
    one_input = np.ptp(x**2 - 10 * np.cos(2 * np.pi * x))
    found = true_extremes(rastrigin, points_in(rastrigin, 3, 0), range(4), bounds)
    np.testing.assert_allclose(found.span, 4 * one_input, rtol=1e-6)

    concepts = points_in(ackley, 5, 0)
    found = true_extremes(ackley, concepts, range(4), [[-29.1, 32.768]] * 4)
    np.testing.assert_allclose(found.minimum, at(ackley, concepts, range(4), 0), rtol=1e-7)
    assert (found.maximum >= at(ackley, concepts, range(4), 32.5) - 1e-7).all()


def test_the_truth_keeps_to_its_bound_in_few_calls():
    f, sizes = sb.get_function("ackley"), []
    true_extremes(lambda X: sizes.append(len(X)) or f(X), points_in(f, 9, 0), [0, 1], f.bounds[:2])
    assert (
        0
        < min(sizes)
        <= sum(sizes)
        <= most_calls(9, dict.fromkeys([0, 1], f.inputs.variables["x1"]))
    )
    assert len(sizes) < 500


@pytest.mark.parametrize("name", ["krg-ga", "rbf-ga", "rbf-sp", "rf", "mars"])
@pytest.mark.parametrize("function", ["robot_arm", "hartmann6"])
def test_auto_is_no_narrower_than_cmaes(name, function):
    f = sb.get_function(function)
    X = points_in(f, 60, 0)
    model = sb.make_model(name, **({"tuning": "none"} if name == "rf" else {})).fit(X, f(X))
    concepts, uncertain = points_in(f, 5, 1), [0, 3, 4, 5]
    auto = find_extremes(model, concepts, uncertain, f.bounds[uncertain])
    cmaes = find_extremes(model, concepts, uncertain, f.bounds[uncertain], "cmaes", seed=1)
    assert shortfall(auto.span, cmaes.span) < 1e-3
    assert auto.proven.all() == hasattr(model, "extremes")
    assert not cmaes.proven.any()
    for places, values in [(auto.at_min, auto.minimum), (auto.at_max, auto.maximum)]:
        np.testing.assert_allclose(
            at(model.predict, concepts, uncertain, places), values, atol=1e-6
        )


def test_rows_that_the_model_cannot_prove_are_searched():
    class Unsure:
        predict = staticmethod(product_of_inputs)

        def extremes(self, X, uncertain, bounds):
            return np.full((2, 1), 0.4), np.full((2, 1), 0.6), X[:, 1] == 1

    found = find_extremes(Unsure(), [[0, 10], [0, 1]], [0], [[0, 1]])
    assert found.span == pytest.approx([10, 0.2])
    assert found.proven.tolist() == [False, True]


@given(st.integers(0, 1000))
def test_a_multilinear_function_peaks_at_corners(seed):
    a, B = np.split(np.random.default_rng(seed).standard_normal((6, 5)), [1])

    def f(X):
        return X @ a[0] + ((X @ np.triu(B, 1)) * X).sum(axis=1)

    corners = f(np.array(list(product([-1.0, 2.0], repeat=5))))
    assert find_extremes(f, [[0] * 5], range(5), [[-1, 2]] * 5).span == pytest.approx(
        np.ptp(corners)
    )
