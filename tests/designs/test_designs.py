import subprocess
import sys
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from scipy.stats import kstest, qmc

from surrobench.designs import DESIGNS, sample
from surrobench.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")
RANDOMISED = [name for name in DESIGNS if name != "hss-plain"]


def is_latin(U):
    return (np.sort(np.floor(U * len(U)), axis=0) == np.arange(len(U))[:, None]).all()


@pytest.mark.parametrize("design", DESIGNS)
@given(n=st.integers(1, 40), dim=st.integers(1, 12), seed=st.integers(0, 2**64))
def test_distinct_repeatable_points_in_the_cube(design, n, dim, seed):
    U = sample(design, n, dim, seed)
    assert U.shape == (n, dim) and U.dtype == float
    assert ((U >= 0) & (U < 1)).all()
    assert len(np.unique(U, axis=0)) == n
    assert (sample(design, n, dim, seed) == U).all()


@pytest.mark.parametrize("design", RANDOMISED)
@pytest.mark.parametrize("dim", [1, 3])
def test_seeds_give_other_points(design, dim):
    assert not set(sample(design, 10, dim, 1).flat) & set(sample(design, 10, dim, 2).flat)


@pytest.mark.parametrize("design", RANDOMISED)
def test_inputs_are_uniform_over_seeds(design):
    pooled = np.vstack([sample(design, 4, 3, seed) for seed in range(100)])
    assert kstest(pooled, "uniform").pvalue.min() > 0.001


@pytest.mark.parametrize("design", ["lhs", "maximin"])
@given(n=st.integers(1, 100), dim=st.integers(1, 30))
def test_one_point_in_each_slice(design, n, dim):
    assert is_latin(sample(design, n, dim))


def test_plain_hammersley_is_the_textbook_set():
    expected = [[0, 0, 0], [1 / 4, 1 / 2, 1 / 3], [2 / 4, 1 / 4, 2 / 3], [3 / 4, 3 / 4, 1 / 9]]
    assert sample("hss-plain", 4, 3, seed=7) == pytest.approx(np.array(expected))


def test_scrambling_keeps_hammersley_a_net():
    U = sample("hss", 64, 2, seed=3)
    for across in (1, 2, 4, 8, 16, 32, 64):
        counts, *_ = np.histogram2d(*U.T, bins=(across, 64 // across), range=[(0, 1)] * 2)
        assert (counts == 1).all()


def test_scrambling_parts_the_last_inputs_of_hammersley():
    def worst_correlation(U):
        return np.abs(np.triu(np.corrcoef(U.T), 1)).max()

    assert worst_correlation(sample("hss-plain", 60, 20)) > 0.99
    assert worst_correlation(sample("hss", 60, 20)) < 0.6


@pytest.mark.parametrize("design", ["lhs", "maximin", "hss", "sobol"])
def test_more_even_than_random_points(design):
    expected_of_random = ((5 / 4) ** 3 - (13 / 12) ** 3) / 100
    assert qmc.discrepancy(sample(design, 100, 3)) < expected_of_random / 4


def test_maximin_finds_the_best_small_design():
    best = max(pdist(np.column_stack([range(7), order])).min() for order in permutations(range(7)))
    found = [7 * pdist(sample("maximin", 7, 2, seed)).min() for seed in range(10)]
    assert max(found) == pytest.approx(best)


@pytest.mark.parametrize(("n", "dim", "least"), [(410, 10, 0.7), (1000, 2, 0.02), (20, 200, 5.9)])
def test_maximin_keeps_points_apart(n, dim, least):
    assert pdist(sample("maximin", n, dim)).min() > least > pdist(sample("lhs", n, dim)).min()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("maxmin", 5, 2), "did you mean 'maximin'"),
        (("lhs", 0, 2), "n must be a whole number of at least 1"),
        (("lhs", 2.5, 2), "n must be"),
        (("lhs", 5, True), "dim must be"),
        (("lhs", 5, 2, -1), "seed must be"),
        (("lhs", 5, 2, None), "seed must be"),
        (("lhs", 10**30, 2), "too large"),
        (("sobol", 5, 10**5), "too large"),
        (("random", np.int32(10**7), np.int32(1000)), "too large"),
        (("maximin", 200_000, 10), "at most 100,000 points"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(InputError, match=message):
        sample(*arguments)


def test_a_latin_hypercube_loads_nothing_slow():
    script = "import sys, surrobench.designs as d; d.sample('lhs', 5, 2); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numpy" in loaded and not {"scipy", "numba", "sklearn", "pandas"} & set(loaded)
