import csv
import pickle
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest
from numpy.polynomial import Chebyshev

from surrobench.errors import InputError
from surrobench.functions import FUNCTIONS, SUITES, get_function

ROOT = Path(__file__).parents[2]
CHECKS = list(csv.DictReader((ROOT / "tests/data/function_checks.csv").read_text().splitlines()))
KINDS = {"linear", "polynomial", "periodic", "nonlinear"}


def points(f, n, seed=0):
    return np.random.default_rng(seed).uniform(*f.bounds.T, (n, f.dim))


def test_every_function_has_check_values():
    assert len(FUNCTIONS) == 52
    assert {row["function"] for row in CHECKS} == set(FUNCTIONS)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_check_values(name):
    for row in (row for row in CHECKS if row["function"] == name):
        f = get_function(name, int(row["dim"]))
        x, y = np.array(row["x"].split(), dtype=float), float(row["y"])
        tolerance = 1e-6 if row["origin"] == "published" else 1e-10
        assert f([x])[0] == pytest.approx(y, rel=tolerance, abs=tolerance)
        assert (f.bounds[:, 0] <= x).all() and (x <= f.bounds[:, 1]).all()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_finite_at_the_corners(name):
    f = get_function(name)
    upper = np.random.default_rng(0).random((500, f.dim)) < np.linspace(0, 1, 500)[:, None]
    assert np.isfinite(f(np.where(upper, f.bounds[:, 1], f.bounds[:, 0]))).all()


def is_polynomial(f, degree):
    """Whether f is one along chords of its box, which reach to the corners."""
    t = np.linspace(0, 1, 200)
    for start in points(f, 5):
        for corner in f.bounds.T:
            y = f(start + t[:, None] * (corner - start))
            if np.abs(Chebyshev.fit(t, y, degree)(t) - y).max() > 1e-10 * np.ptp(y):
                return False
    return True


def is_additive(f):
    """Whether swapping one input between two points leaves the sum of their values alone."""
    A, B = points(f, 50, seed=1), points(f, 50, seed=2)
    swapped = [f(np.where(i, A, B)) + f(np.where(i, B, A)) for i in np.eye(f.dim, dtype=bool)]
    return np.abs(swapped - f(A) - f(B)).max() < 1e-10 * f(A).std()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_tags_are_true(name):
    f = get_function(name)
    (kind,) = set(f.tags) - {"additive"}
    assert kind in KINDS
    assert (kind == "linear") == is_polynomial(f, 1)
    assert (kind in ("linear", "polynomial")) == is_polynomial(f, 6)
    assert ("additive" in f.tags) == is_additive(f)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_periodic_means_a_sine_that_swings(name, monkeypatch):
    f, swings = get_function(name), [0.0]

    def watched(wave):
        return lambda angle: (swings.append(np.ptp(wave(angle))), wave(angle))[1]

    for wave in (np.sin, np.cos):
        monkeypatch.setitem(FUNCTIONS[name].formula.__globals__, wave.__name__, watched(wave))
    f(points(f, 200))
    assert ("periodic" in f.tags) == (max(swings) > 0.5)


def test_a_long_array_equals_its_rows():
    f = get_function("tp288")
    X = points(f, 5000)
    assert f(X)[::97] == pytest.approx([f([x])[0] for x in X[::97]], rel=1e-13)
    assert f(X[:0]).shape == (0,)


def test_a_function_can_travel_to_a_worker():
    f = get_function("ackley", 3)
    assert (pickle.loads(pickle.dumps(f))(points(f, 5)) == f(points(f, 5))).all()


@pytest.mark.parametrize("name", [name for name, entry in FUNCTIONS.items() if entry.scalable])
@pytest.mark.parametrize("dim", [5, 2000])
def test_scalable_functions_scale(name, dim):
    f = get_function(name, dim)
    assert f.inputs[-1] == f"x{dim}"
    assert (f.bounds == get_function(name).bounds[0]).all()
    assert f(points(f, 3)).shape == (3,)


@pytest.mark.parametrize(
    ("name", "dim", "message"),
    [
        ("rosenbrok", None, "did you mean 'rosenbrock'"),
        ("chen2019", None, "is a suite"),
        ("hs1", 3, "fixed dim of 2"),
        ("friedman", 4, "from 5 to"),
        ("ackley", 1, "from 2 to"),
        ("ackley", 10**12, "to 2000"),
        ("ackley", 2.5, "whole number"),
        ("forrester", True, "whole number"),
    ],
)
def test_refusals(name, dim, message):
    with pytest.raises(InputError, match=message):
        get_function(name, dim)


def test_suites():
    assert [len(set(names)) for names in SUITES.values()] == [12, 10, 6, 8]
    assert min(FUNCTIONS[name].dim for name in SUITES["chen2019"]) == 10
    assert sum("linear" in FUNCTIONS[name].tags for name in SUITES["dasari2020"]) == 2


def docs_row(entry):
    runs = [(f"[{low:g}, {high:g}]", len(list(run))) for (low, high), run in groupby(entry.box)]
    box = ", ".join(side + f" × {count}" * (count > 1 and len(runs) > 1) for side, count in runs)
    dim = f"{entry.dim} (any from {entry.least_dim})" if entry.scalable else str(entry.dim)
    cells = f"`{entry.name}`", dim, box + " †" * entry.own_box, ", ".join(entry.tags), entry.source
    return f"| {' | '.join(cells)} |"


def test_the_docs_list_every_entry_and_suite():
    page = (ROOT / "docs/functions.md").read_text(encoding="utf-8")
    assert "\n".join(map(docs_row, FUNCTIONS.values())) in page
    for suite, names in SUITES.items():
        assert f"| `{suite}` | {', '.join(names)} |" in page
