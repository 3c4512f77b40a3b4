import numpy as np
import pytest

from surrobench.inputs.variables import Range
from surrobench.search import cmaes
from surrobench.search.landscape import Landscapes

cma = pytest.importorskip("cma")

ROTATION = np.linalg.qr(np.random.default_rng(0).standard_normal((4, 4)))[0]


def ellipsoid(X):
    return ((X - 0.4) @ ROTATION) ** 2 @ [1, 10, 100, 1000]


def reference(n, seed=0):
    rng = np.random.default_rng(seed)
    options = {"bounds": [0, 1], "verbose": -9, "signals_filename": "", "seed": np.nan}
    options["randn"] = lambda *shape: rng.standard_normal(shape)
    return cma.CMAEvolutionStrategy([0.5] * n, cmaes.FIRST_STEP, options)


def unit_landscape(f, n):
    return Landscapes(f, np.zeros((1, n)), np.ones(1), dict.fromkeys(range(n), Range(0.0, 1.0)))


@pytest.mark.parametrize("n", [4, 10, 30])
def test_the_constants_are_those_of_the_cma_package(n):
    ours, theirs = cmaes.default_rates(n), reference(n).sp
    np.testing.assert_allclose(ours.weights, list(theirs.weights), atol=1e-9)
    np.testing.assert_allclose(
        [ours.mass, ours.path, ours.rank_one, ours.rank_many],
        [theirs.weights.mueff, theirs.cc, theirs.c1, theirs.cmu],
    )


def test_it_converges_as_fast_as_the_cma_package():
    ours, theirs = [], []
    for seed in range(7):
        ours.append(cmaes.minimise(unit_landscape(ellipsoid, 4), 800, seed).values[0])
        search = reference(4, seed)
        while search.countevals < 800:
            asked = search.ask()
            search.tell(asked, ellipsoid(np.array(asked)).tolist())
        theirs.append(search.result.fbest)
    digits, their_digits = -np.median(np.log10([ours, theirs]), axis=1)
    assert their_digits > 6
    assert digits == pytest.approx(their_digits, abs=1.5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("evaluations", [1, 13, 1000, 12_000])
@pytest.mark.parametrize("f", [ellipsoid, lambda X: X[:, 0], lambda X: 0 * X[:, 0]])
def test_it_spends_its_budget_inside_the_box(f, evaluations):
    seen = []
    cmaes.minimise(unit_landscape(lambda X: seen.append(X) or f(X), 4), evaluations, 0)
    points = np.vstack(seen)
    assert len(points) == evaluations
    assert ((points >= 0) & (points <= 1)).all()
