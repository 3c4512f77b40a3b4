"""The rows of one run are one witness of dependence."""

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


def test_a_material_fixes_its_properties():
    X = sweep(np.random.default_rng(0), 8, 6)
    X[:, 0] = np.arange(len(X)) // 6
    assert dependent_sets(X, [0]) == [[0, 1]]
