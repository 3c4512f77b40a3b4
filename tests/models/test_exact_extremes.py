from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surrobench.models import make_model
from surrobench.models.forest import extremes as forest_extremes
from surrobench.models.mars import extremes as mars_extremes

ENDS = st.sampled_from([-0.5, 0.0, 0.2, 0.5, 0.55, 1.0, 1.5])
BOXES = st.dictionaries(st.integers(0, 3), st.tuples(ENDS, ENDS), min_size=1, max_size=3)


def fitted(name, seed, rows, offset=0.0, width=1.0, **params):
    random = np.random.default_rng(seed)
    U = random.random((rows, 4))
    y = np.sin(U @ random.normal(0, 2, 4)) + np.prod(U[:, :3] - 0.4, axis=1) * 9
    X = offset + width * U
    return make_model(name, **params).fit(X, y), X[:3]


def predictions(model, row, uncertain, places):
    points = np.tile(row, (len(places), 1))
    points[:, uncertain] = places
    return model.predict(points)


def assert_equal_to_brute_force(model, concepts, uncertain, bounds, grids):
    at_min, at_max, proven = model.extremes(concepts, uncertain, bounds)
    assert proven.all()
    grid = np.array(list(product(*grids)))
    sampled = np.random.default_rng(0).uniform(*bounds.T, (500, len(bounds)))
    for row, *places in zip(concepts, at_min, at_max, strict=True):
        assert ((bounds[:, 0] <= places) & (places <= bounds[:, 1])).all()
        low, high = predictions(model, row, uncertain, places)
        values = predictions(model, row, uncertain, grid)
        assert (low, high) == pytest.approx((values.min(), values.max()), abs=1e-10)
        values = predictions(model, row, uncertain, sampled)
        assert low - 1e-10 <= values.min() <= values.max() <= high + 1e-10


def breaks(model, columns, places, uncertain, bounds):
    """For each uncertain input, its bounds and the knots or thresholds between them."""
    for j, (low, high) in zip(uncertain, bounds, strict=True):
        inner = model.scaling_.low[j] + model.scaling_.width[j] * places[columns == j]
        yield np.unique(np.clip([low, high, *inner], low, high))


@settings(max_examples=60)
@given(st.integers(0, 999), BOXES)
def test_a_forests_extremes_equal_brute_force(seed, box):
    model, concepts = fitted("rf", seed, 40, 5.0, 3.0, trees=8, mtry=2)
    uncertain, bounds = np.array(list(box)), 5 + 3 * np.sort(list(box.values()))
    edges = breaks(model, model.trees_.column, model.trees_.threshold, uncertain, bounds)
    grids = [[e[0], *(e[1:] + e[:-1]) / 2] for e in edges]
    assert_equal_to_brute_force(model, concepts, uncertain, bounds, grids)


@pytest.mark.parametrize("seed", range(5))
def test_cells_that_hold_no_number_in_the_users_units_are_not_chosen(seed):
    step = np.spacing(1e9)
    model, concepts = fitted("rf", seed, 60, 1e9, 30 * step, trees=20, mtry=2)
    every_number = 1e9 + step * np.arange(31)
    bounds = np.tile(every_number[[0, -1]], (2, 1))
    assert_equal_to_brute_force(model, concepts, np.array([2, 0]), bounds, [every_number] * 2)


@settings(max_examples=60)
@given(st.integers(0, 999), BOXES, st.integers(1, 4))
def test_mars_extremes_equal_brute_force(seed, box, degree):
    model, concepts = fitted("mars", seed, 150, 5.0, 3.0, degree=degree)
    uncertain, bounds = np.array(list(box)), 5 + 3 * np.sort(list(box.values()))
    hinges = model.predictor_.surface
    grids = list(breaks(model, hinges.column, hinges.knot, uncertain, bounds))
    assert_equal_to_brute_force(model, concepts, uncertain, bounds, grids)


def test_inputs_that_share_no_term_separate():
    X = np.random.default_rng(0).random((100, 40))
    model = make_model("mars", degree=1).fit(X, X.sum(axis=1))
    at_min, at_max, proven = model.extremes(X[:1], np.arange(40), np.tile([0.0, 1.0], (40, 1)))
    assert proven.all()
    assert model.predict(np.vstack([at_min, at_max])) == pytest.approx([0, 40], abs=1e-9)


@pytest.mark.parametrize(
    ("name", "module", "budget"),
    [("rf", forest_extremes, "MOST_WORK"), ("mars", mars_extremes, "MOST_ENTRIES")],
)
def test_past_the_budget_the_span_is_good_but_not_proven(monkeypatch, name, module, budget):
    model, concepts = fitted(name, 0, 100)
    uncertain, bounds = np.arange(3), np.tile([0.0, 1.0], (3, 1))

    def span():
        at_min, at_max, proven = model.extremes(concepts[:1], uncertain, bounds)
        return np.diff(predictions(model, concepts[0], uncertain, [*at_min, *at_max]))[0], proven[0]

    exact, proven = span()
    monkeypatch.setattr(module, budget, 1)
    found, still_proven = span()
    assert proven
    assert not still_proven
    assert 0.9 * exact < found <= exact + 1e-12
