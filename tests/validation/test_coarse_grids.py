from itertools import product

import numpy as np
import pytest

from benchmarks.audit_rates import families_in
from benchmarks.related_rows import sweep
from tests.validation.test_families import verdict_of


@pytest.mark.parametrize("shape", [(6, 10), (6, 7), (5, 6)])
def test_a_coarse_grid_is_good_enough_only_if_it_is_smooth(shape, tmp_path):
    X = np.array(list(product(*(np.linspace(0, 1, count) for count in shape))))
    p, t = X.T
    rough = np.sin(43 * p**2 + 1) + 0.2 * t
    assert families_in(X, rough).description == "equal in x1"
    assert not verdict_of(X, rough, tmp_path / "rough").good_enough
    assert verdict_of(X, p**2 + 0.2 * t, tmp_path / "smooth").good_enough


@pytest.mark.parametrize("inputs", [1, 2])
def test_three_runs_are_held_out(inputs, tmp_path):
    X = sweep(np.random.default_rng(0), 3, 20, inputs)
    y = np.sin(23 * X[:, 0]) + 0.2 * X[:, -1]
    assert np.bincount(families_in(X, y).labels).tolist() == [20] * 3
    assert not verdict_of(X, y, tmp_path).good_enough
