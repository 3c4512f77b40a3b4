import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from surrobench.errors import InputError
from surrobench.metrics import errors
from surrobench.models.forest import Forest
from surrobench.models.forest import model as forest_module
from surrobench.models.forest.growing import Grower, flatten
from surrobench.validation.folds import assign_folds

GROWER = Grower(node_size=5, rows_per_tree=20_000, seed=3)


def runs(rows, inputs=4, seed=0):
    X = np.random.default_rng(seed).random((rows, inputs))
    return X, np.sin(5 * X[:, 0]) + X[:, 1] ** 2


def test_flat_trees_predict_as_scikit_learn_even_at_the_thresholds():
    X, y = runs(100, 2)
    theirs = RandomForestRegressor(5, random_state=0).fit(X, y)
    ours = flatten([tree.tree_ for tree in theirs.estimators_])
    edges = np.concatenate([ours.threshold, theirs.estimators_[0].tree_.threshold])
    near = np.concatenate([edges, np.nextafter(edges, 9), np.nextafter(edges, -9)])
    points = np.vstack([np.column_stack([near, near]), runs(5000, 2, 1)[0]])
    assert ours.predict(points) == pytest.approx(theirs.predict(points), abs=1e-14)


def test_trees_and_out_of_bag_residuals_equal_those_of_decision_tree_regressors():
    X, y = runs(60)
    bags = np.array(list(GROWER.bags(60, 30)))
    tree = DecisionTreeRegressor(
        max_features=2, min_samples_split=6, random_state=np.random.RandomState(GROWER.seed)
    )
    each = np.array([tree.fit(X, y, sample_weight=bag).predict(X) for bag in bags])
    forest = GROWER.grow(X, y, 30, mtry=2)
    assert forest.predict(X) == pytest.approx(each.mean(axis=0))
    expected = [y - each[:k].mean(axis=0, where=bags[:k] == 0) for k in (20, 30)]
    assert GROWER.out_of_bag(forest, X, y, [20, 30]) == pytest.approx(np.array(expected))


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
