import numpy as np
import pytest

from surrobench import get_function
from surrobench.metrics import errors
from surrobench.models.mars import Mars
from surrobench.models.mars.forward import Search
from surrobench.models.mars.pruning import prune

FRIEDMAN = get_function("friedman", dim=10)


def runs(f, rows, seed):
    X = np.random.default_rng(seed).uniform(*f.bounds.T, (rows, f.dim))
    return X, f(X)


def median_nrmse(model, f=FRIEDMAN, rows=410):
    X, y = runs(f, 2000, 99)
    fits = (model.fit(*runs(f, rows, seed)) for seed in range(3))
    return np.median([errors(y, fit.predict(X))["nrmse"] for fit in fits])


def least_squares(columns, z):
    A = np.transpose(columns)
    coefficients = np.linalg.lstsq(A, z)[0]
    return np.square(A @ coefficients - z).sum(), coefficients


@pytest.mark.parametrize(("degree", "earth"), [(1, 0.29), (2, 0.077), (4, 0.077)])
def test_error_on_friedman_is_at_most_a_tenth_above_earths(degree, earth):
    assert median_nrmse(Mars(degree)) < 1.1 * earth


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("degree", [1, 2])
def test_predictions_are_close_to_py_earths(degree):
    pyearth = pytest.importorskip("pyearth")
    training, X = runs(FRIEDMAN, 410, 0), runs(FRIEDMAN, 2000, 99)[0]
    theirs = pyearth.Earth(max_degree=degree, max_terms=21).fit(*training).predict(X)
    assert errors(theirs, Mars(degree).fit(*training).predict(X))["nrmse"] < 0.12


@pytest.mark.parametrize("degree", [None, 1, 2, 4])
def test_linear_functions_are_exact(degree):
    assert median_nrmse(Mars(degree), get_function("hs95"), rows=60) < 1e-12
    X = np.random.default_rng(0).random((300, 27))
    for rows in (40, 118):
        model = Mars(degree).fit(X[:rows], X[:rows].sum(axis=1))
        assert model.predict(X) == pytest.approx(X.sum(axis=1), abs=1e-10)


def test_reversed_rows_give_the_same_fit():
    X, y = runs(FRIEDMAN, 150, 0)
    X = X.round(1)
    assert (Mars().fit(X, y).predict(X) == Mars().fit(X[::-1], y[::-1]).predict(X)).all()


def test_each_forward_step_is_the_best_that_least_squares_can_find():
    U = np.random.default_rng(0).random((30, 3))
    z = np.sin(5 * U[:, 0]) * U[:, 1] + U[:, 2] ** 2
    basis = Search(U, z, 11, 0.0, minspan=1, endspan=2).forward(np.ones(30, dtype=bool), 2)
    step_starts = [m for m in range(1, len(basis)) if basis.links[m][3] != -1]
    assert len(step_starts) >= 5
    for m, end in zip(step_starts, [*step_starts[1:], len(basis)], strict=True):
        old = list(basis.values[:m])
        best = min(
            least_squares([*old, p * x, p * np.maximum(0, x - t)], z)[0]
            for k, p in enumerate(old)
            if basis.degrees[k] < 2
            for x in U.T[~basis.uses[k]]
            for t in [0, *np.sort(x[p > 0])[2:-2]]
        )
        assert least_squares(basis.values[:end], z)[0] == pytest.approx(best)


def test_pruning_equals_backward_elimination_by_refitting():
    U, z = runs(FRIEDMAN, 80, 0)
    z += np.random.default_rng(1).normal(size=80)
    basis = Search(U, z, 21, 0.0, None, None).forward(np.ones(80, dtype=bool), 2)
    subsets = [list(range(len(basis)))]
    while len(subsets[-1]) > 1:
        smaller = [[m for m in subsets[-1] if m != dropped] for dropped in subsets[-1][1:]]
        subsets.append(min(smaller, key=lambda kept: least_squares(basis.values[kept], z)[0]))
    best = min(
        subsets, key=lambda s: least_squares(basis.values[s], z)[0] / (81.5 - 2.5 * len(s)) ** 2
    )
    coefficients, _ = prune(basis, penalty=3)
    assert np.flatnonzero(coefficients).tolist() == best != subsets[0]
    assert coefficients[best] == pytest.approx(least_squares(basis.values[best], z)[1])


def test_work_shared_between_folds_and_degrees_changes_no_fit():
    U, z = runs(FRIEDMAN, 200, 0)
    model, training, degrees = Mars(), np.arange(200) % 10 > 0, [4, 3, 2, 1]
    shared = model._fits(model._search(U, z), training, degrees)
    for degree, hinges in zip(degrees, shared, strict=True):
        search = model._search(U[training], z[training])
        [own] = model._fits(search, np.ones(180, dtype=bool), [degree])
        assert hinges.predict(U) == pytest.approx(own.predict(U))


def test_cross_validation_finds_the_degree():
    X = np.random.default_rng(0).random((300, 4))
    assert Mars().fit(X, X[:, :3].prod(axis=1)).chosen_["degree"] >= 3
    assert Mars().fit(X, X.sum(axis=1)).chosen_ == {"degree": 1}
    assert Mars(tuning="none").fit(X, X[:, :3].prod(axis=1)).chosen_ == {"degree": 1}


def test_terms_keep_to_their_limits():
    model = Mars(degree=2, max_terms=9).fit(*runs(FRIEDMAN, 200, 0))
    products = model.predictor_.surface.products()
    assert 5 < len(products) <= 9
    assert all(len({f.column for f in factors}) == len(factors) <= 2 for _, factors in products)
