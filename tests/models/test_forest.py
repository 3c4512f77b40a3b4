import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeRegressor

from surrobench.errors import InputError
from surrobench.metrics import errors
from surrobench.models.forest import Forest
from surrobench.models.forest import model as forest_module
from surrobench.models.forest.growing import Grower
from surrobench.validation.folds import assign_folds

GROWER = Grower(node_size=5, rows_per_tree=20_000, seed=3)


def runs(rows, inputs=4, seed=0):
    X = np.random.default_rng(seed).random((rows, inputs))
    return X, np.sin(5 * X[:, 0]) + X[:, 1] ** 2


@given(st.integers(1, 80), st.integers(1, 4), st.integers(1, 8), st.sampled_from([4, 2**16]))
def test_a_tree_equals_scikit_learns_on_the_rows_it_drew(rows, inputs, node_size, levels):
    """Elsewhere they may differ, since two inputs can part a few rows in the same way."""
    random = np.random.default_rng([rows, inputs])
    X, y = random.integers(levels, size=(rows, inputs)) / levels, random.normal(size=rows)
    grower = Grower(node_size, rows_per_tree=50, seed=rows)
    (bag,) = grower.bags(rows, 1)
    theirs = DecisionTreeRegressor(min_samples_split=node_size + 1, random_state=0).fit(X, y, bag)
    ours = grower.grow(X, y, trees=1, mtry=inputs)
    assert len(ours.value) == theirs.tree_.node_count
    assert ours.predict(X[bag > 0]) == pytest.approx(theirs.predict(X[bag > 0]))


def test_out_of_bag_residuals_equal_those_of_scikit_learns_trees_in_one_input():
    X, y = np.arange(60)[:, None] / 64, runs(60)[1]
    bags = np.array(list(GROWER.bags(60, 30)))
    tree, between = DecisionTreeRegressor(min_samples_split=6), np.arange(-9, 265)[:, None] / 256
    each = np.array([tree.fit(X, y, bag).predict(np.vstack([X, between])) for bag in bags])
    forest = GROWER.grow(X, y, 30, mtry=1)
    assert forest.predict(between) == pytest.approx(each[:, 60:].mean(axis=0))
    expected = [y - each[:k, :60].mean(axis=0, where=bags[:k] == 0) for k in (20, 30)]
    assert GROWER.out_of_bag(forest, X, y, [20, 30]) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("mtry", [1, 2, 3])
def test_a_split_chooses_among_mtry_inputs_drawn_evenly(mtry):
    X = runs(40)[0]
    forest = GROWER.grow(X, 1.0 * (X[:, 2] > 0.5), 1000, mtry)
    assert np.mean(forest.column[forest.roots[:-1]] == 2) == pytest.approx(mtry / 4, abs=0.05)


def test_levels_that_differ_by_rounding_are_passed_over_for_an_input_that_varies():
    X, y = runs(40)
    X[:, 1:] = np.where(y > y.mean(), 0.1 + 0.2, 0.3)[:, None]
    forest, alone = GROWER.grow(X, y, 10, mtry=1), GROWER.grow(X[:, :1], y, 10, mtry=1)
    assert forest.predict(X) == pytest.approx(alone.predict(X[:, :1]))


def test_rows_with_one_output_are_not_split():
    X = runs(40)[0]
    forest = GROWER.grow(X, np.where(X[:, 0] > 0.5, 0.1, 0.7), 10, mtry=4)
    assert (np.diff(forest.roots) == 3).all()


def test_cross_validation_picks_what_separate_fits_would():
    X, y = runs(40, 3)
    folds = assign_folds(np.arange(40), 10, GROWER.seed)

    def loss(setting):
        masks = [folds == fold for fold in range(10)]
        misses = [GROWER.grow(X[~m], y[~m], *setting).predict(X[m]) - y[m] for m in masks]
        return np.square(np.concatenate(misses)).sum()

    trees, mtry = min(((k, m) for k in (1, 4, 9) for m in (1, 2, 3)), key=loss)
    assert forest_module._best_by_folds(GROWER, X, y, [1, 4, 9], [1, 2, 3]) == ([trees], [mtry])


@pytest.mark.parametrize("tuning", ["oob", "cv", "none"])
def test_the_chosen_parameters_give_the_same_forest(tuning):
    X, y = runs(40, 3)
    model = Forest(tuning=tuning).fit(X, y)
    again = model.with_chosen_parameters().fit(X, y)
    assert set(model.chosen_) == {"trees", "mtry"}
    assert (again.predict(X) == model.predict(X)).all()
    assert (again.leave_one_out() == model.leave_one_out()).all()


def test_a_long_and_wide_table_is_tuned_on_a_sample(monkeypatch):
    monkeypatch.setattr(forest_module, "MOST_OOB_ROWS", 100)
    model = Forest(trees=30, rows_per_tree=200).fit(*runs(1000, 20))
    X, y = runs(1000, 20, seed=1)
    error = errors(y, model.predict(X))["rmse"]
    assert model.chosen_["mtry"] >= 12
    assert np.diff(model.trees_.roots).max() < 200
    assert np.sqrt(np.mean(model.leave_one_out() ** 2)) == pytest.approx(error, rel=0.2)


def test_impossible_parameters_are_refused():
    with pytest.raises(InputError, match="mtry is 5"):
        Forest(mtry=5).check(100, 4)
    with pytest.raises(InputError, match="memory"):
        Forest(trees=10**8).check(100, 4)


def test_error_on_irsn5d_is_near_a_half(real_data):
    train, test = (
        np.loadtxt(real_data / "irsn5d" / f"{name}IRSN5D.txt.gz", skiprows=1)
        for name in ("data", "test")
    )
    predicted = Forest().fit(train[:, :5], train[:, 5]).predict(test[:, :5])
    assert errors(test[:, 5], predicted)["nrmse"] == pytest.approx(0.5, abs=0.08)
