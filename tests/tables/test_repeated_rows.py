"""Dependent inputs, of which the rows of one run are one witness."""

import numpy as np
import pytest

from benchmarks.related_rows import sweep
from surrobench.tables.audit.dependence import dependent_sets


@pytest.mark.parametrize("runs", [8, 16, 30])
def test_the_inputs_of_a_sweep_are_independent_unless_its_runs_show_otherwise(runs):
    X = sweep(np.random.default_rng(runs), runs, 6)
    assert dependent_sets(X, []) == []
    X[:, 1] = X[:, 0] ** 3
    assert dependent_sets(X, []) == [[0, 1]]


@pytest.mark.parametrize("runs", [3, 4, 6])
@pytest.mark.parametrize("digits", [2, 9])
def test_a_sweep_of_few_runs_is_independent_unless_its_inputs_are_tied(runs, digits):
    for seed in range(5):
        X = sweep(np.random.default_rng(seed), runs, 12).round(digits)
        assert dependent_sets(X, []) == []
    X[:, 1] = 1 - X[:, 0]
    assert dependent_sets(X, []) == [[0, 1]]


def test_a_few_nameless_materials_are_a_list_to_choose_from():
    materials = np.array([[210, 7.85], [70, 2.7], [110, 4.5], [120, 8.9]]).repeat(15, axis=0)
    assert dependent_sets(np.c_[materials, np.random.default_rng(0).random(60)], []) == [[0, 1]]


@pytest.mark.parametrize(("rows", "thickness"), [(30, 0), (150, 0.15)])
def test_inputs_on_a_ring_are_dependent_but_not_its_angle_and_radius(rows, thickness):
    angle, inset, other = np.random.default_rng(0).random((3, rows))
    point = (1 - thickness * inset) * np.exp(2j * np.pi * angle)
    assert dependent_sets(np.c_[5 + 2 * point.real, other, point.imag], []) == [[0, 2]]
    assert dependent_sets(np.c_[angle, other, inset], []) == []


def test_a_circle_is_found_among_many_inputs():
    X = np.random.default_rng(0).random((40, 25))
    assert dependent_sets(X, []) == []
    X[:, [20, 23]] = np.c_[np.cos(6 * X[:, 20]), np.sin(6 * X[:, 20])]
    assert dependent_sets(X, []) == [[20, 23]]


def test_a_material_fixes_its_properties():
    X = sweep(np.random.default_rng(0), 8, 6)
    X[:, 0] = np.arange(len(X)) // 6
    assert dependent_sets(X, [0]) == [[0, 1]]
