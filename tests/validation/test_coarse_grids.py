from itertools import product

import numpy as np
import pytest

from benchmarks.audit_rates import families_in
from benchmarks.related_rows import sweep
from tests.validation.test_families import verdict_of


@pytest.mark.parametrize("shape", [(6, 10), (6, 7), (5, 6), (4, 6), (4, 4)])
@pytest.mark.slow
def test_a_coarse_grid_is_good_enough_only_if_it_is_smooth(shape, tmp_path):
    X = np.array(list(product(*(np.linspace(0, 1, count) for count in shape))))
    p, t = X.T
    rough = np.sin(43 * p**2 + 1) + 0.2 * t
    assert families_in(X, rough).description == "equal in x1"
    assert not verdict_of(X, rough, tmp_path / "rough").good_enough
    assert verdict_of(X, p**2 + 0.2 * t, tmp_path / "smooth").good_enough


@pytest.mark.parametrize(("runs", "inputs"), [(2, 1), (2, 2), (3, 1), (3, 2)])
def test_two_or_three_runs_are_held_out(runs, inputs, tmp_path):
    X = sweep(np.random.default_rng(0), runs, 20, inputs)
    y = np.sin(23 * X[:, 0]) + 0.2 * X[:, -1]
    assert np.bincount(families_in(X, y).labels).tolist() == [20] * runs
    assert not verdict_of(X, y, tmp_path).good_enough


def test_a_switch_is_no_pair_of_runs():
    X = np.array(list(product([0, 1], np.linspace(0, 1, 20))))
    assert families_in(X, X.sum(axis=1)).description == "equal in x2"


def test_three_levels_are_held_out_if_they_bend_in_a_sweep_but_not_in_a_factorial():
    levels = [0, 0.5, 1]
    X = np.array(list(product(levels, levels, np.linspace(0, 1, 8))))
    assert families_in(X, np.sin(9 * X[:, 0]) + X[:, 1]).description == "equal in x1"
    assert families_in(X, X[:, 0] ** 2 + X[:, 1]).description != "equal in x1"
    X = np.array(list(product(levels, repeat=3)))
    assert families_in(X, ((X - 0.4) ** 2).sum(axis=1)) is None


@pytest.mark.parametrize("inputs", [2, 3, 4, 5])
def test_a_central_composite_design_has_no_families(inputs):
    star = 2 ** (inputs / 4) * np.eye(inputs)
    X = np.r_[list(product([-1, 1], repeat=inputs)), star, -star, np.zeros((3, inputs))]
    assert families_in(X, (X**2).sum(axis=1)) is None
