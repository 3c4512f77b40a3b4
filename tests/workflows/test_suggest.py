import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist

import surrobench as sb
from surrobench.errors import InputError
from tests.commands import printed, surrobench, write_config

QUICK = {"models": "krg-sp", "jobs": 1}
SQUARE = {"a": [0, 1], "b": [0, 1]}
SOLVER = """
import numpy as np

def run(X):
    with open("calls.log", "a") as log:
        log.writelines(f"{row}\\n" for row in X.tolist())
    a, b = X.T
    y = np.where(a + b > 1.5, np.nan, np.sin(3 * a) + b**2)
    return {"y": y, "w": np.outer(y, np.linspace(1, 2, 6))}
"""


def square(n=20, f=lambda a, b: np.sin(3 * a) + b**2):
    table = sb.sample("maximin", n=n, inputs=SQUARE)
    return table.assign(y=f(table.a, table.b))


def failing(a, b):
    return np.where(a + b > 1.4, np.nan, np.sin(3 * a) + b**2)


@pytest.fixture
def solver(tmp_path):
    (tmp_path / "solver.py").write_text(SOLVER)
    entry = {"name": "s", "python": "solver.py:run", "inputs": SQUARE, "outputs": ["y", "w"]}
    write_config(tmp_path, {"functions": [entry]})
    return tmp_path


def test_runs_keep_apart_from_each_other_and_from_those_made_or_pending():
    table = square()
    first = sb.suggest(table, "y", 6, **QUICK)
    assert list(first) == ["a", "b"] and first.equals(sb.suggest(table, "y", 6, **QUICK))
    second = sb.suggest(table, "y", 6, pending=first, **QUICK)
    both = pd.concat([first, second])
    assert min(pdist(both).min(), cdist(both, table[["a", "b"]]).min()) > 0.04


def test_a_header_alone_is_no_pending_run(tmp_path):
    (path := tmp_path / "pending.csv").write_text("a,b\n")
    found = sb.suggest(square(), "y", pending=path, **QUICK)
    assert found.equals(sb.suggest(square(), "y", **QUICK))


def test_runs_fill_a_hole():
    table = square(40).query("a < 0.5 or b < 0.5")
    assert (sb.suggest(table, "y", 2, **QUICK) > 0.55).all(axis=None)


def test_runs_avoid_failures_and_rows_that_are_pending_have_not_failed():
    table = square(40, failing)
    found = sb.suggest(table, "y", 10, **QUICK)
    assert np.isfinite(failing(found.a, found.b)).mean() >= 0.9
    assert list(found) == ["a", "b", "success_probability"]
    assert list(sb.suggest(table, "y", pending=table[table.y.isna()], **QUICK)) == ["a", "b"]


def test_a_model_file_suggests_as_its_table_does(tmp_path):
    table = square(24, failing)
    sb.fit(table, "y", save=tmp_path / "m.sbm", folds=2, **QUICK)
    of_file = sb.suggest(tmp_path / "m.sbm", n=3)
    pd.testing.assert_frame_equal(of_file, sb.suggest(table, "y", 3, **QUICK))


def test_the_solver_gets_counts_levels_and_constants_as_the_table_has_them():
    table = sb.sample("lhs", n=24, inputs={"ribs": "2..40", "t": [1, 4], "metal": "Al,Ti"})
    table = table.assign(mesh=3, y=table.ribs * table.t + (table.metal == "Al"), status="ok")
    found = sb.suggest(table, "y", 5, bounds={"t": [4, 5]}, **QUICK)
    assert list(found) == ["ribs", "t", "metal", "mesh"] and (found.mesh == 3).all()
    assert found.ribs.dtype.kind == "i" and found.t.between(4, 5).all()
    assert set(found.metal) <= {"Al", "Ti"}


def test_a_goal_leads_to_the_optimum_and_a_limit_to_its_boundary():
    table = square(f=lambda a, b: (a - 0.3) ** 2 + (b - 0.6) ** 2)
    best = sb.suggest(table, n=3, minimize="y", jobs=1)
    assert best.iloc[0].tolist() == pytest.approx([0.3, 0.6], abs=0.03) and pdist(best).min() > 0.04
    table, scatter = square(10), {"a": "normal(0.5, 0.15)", "b": "normal(0.5, 0.15)"}
    near = sb.suggest(table, n=3, limits="y<=1.6", uncertain=scatter, **QUICK)
    assert (np.sin(3 * near.a) + near.b**2).tolist() == pytest.approx([1.6] * 3, abs=0.25)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 0}, "n must"),
        ({"n": 501}, "at most 500"),
        ({"models": "mars"}, "knows its own error"),
        ({"bounds": {"c": [0, 1]}}, "'c'"),
        ({"bounds": {"a": "+-0.1"}}, "a tolerance belongs"),
        ({"reliability": 0.99}, "goes with a goal"),
        ({"concepts": {"a": 1}}, "--concepts goes"),
        ({"pending": pd.DataFrame({"a": [0.5]})}, "'b'"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        sb.suggest(square(), "y", **QUICK | options)


@pytest.mark.slow
def test_suggested_runs_go_through_simulate_and_back_into_the_table(solver):
    sb.sample("maximin", n=24, inputs=SQUARE).to_csv(solver / "design.csv", index=False)
    made = surrobench("simulate", "c.yaml", "design.csv", "-j1", cwd=solver).stdout
    (solver / "runs.csv").write_text(made)
    words = ["suggest", "runs.csv", "-t", "y", "--curve", "w", "-n", 3, "--model", "krg-sp"]
    first = surrobench(*words, cwd=solver)
    (solver / "next.csv").write_text(first.stdout)
    added = surrobench("simulate", "c.yaml", "next.csv", "-j1", cwd=solver)
    assert added.stdout.split("\n")[0] == made.split("\n")[0]
    # A solver of one's own may pass the probability on.
    table = pd.concat([pd.read_csv(solver / "runs.csv"), printed(added)])
    table["success_probability"] = [*[np.nan] * 24, *printed(first).success_probability]
    again = sb.suggest(table, "y", 3, curve="w", **QUICK)
    assert cdist(again[["a", "b"]], table[["a", "b"]]).min() > 0.02


def test_fit_runs_a_function_and_returns_its_model():
    def f(X):
        return {"y": np.sin(3 * X.a) + (X.metal == "Ti") * X.a, "z": X.a**2}

    inputs = {"a": [0, 2], "metal": "Ti,Al"}
    model = sb.fit(f, "y", inputs=inputs, runs=16, batch=4, folds=2, **QUICK)
    test = sb.sample("lhs", n=50, inputs=inputs)
    assert len(model.runs_) == 16
    assert model.predict(test) == pytest.approx(f(test)["y"].to_numpy(), abs=0.05)
    with pytest.raises(InputError, match="--runs is for a simulator"):
        sb.fit(square(), "y", runs=30)


@pytest.mark.slow
def test_fit_goes_on_from_the_runs_that_are_kept(solver):
    words = ["fit", "c.yaml", "--save", "m.sbm", "--model", "krg-sp", "--folds", 2, "-j1"]
    assert "has 0 runs" in surrobench(*words, cwd=solver, status=2).stderr
    for runs in (12, 20):
        surrobench(*words, "--runs", runs, "--batch", 4, cwd=solver)
        calls = (solver / "calls.log").read_text().splitlines()
        assert len(set(calls)) == len(calls) == runs
    found = sb.predict(solver / "m.sbm", pd.DataFrame({"a": [0.4], "b": [0.5]})).iloc[0]
    true = np.sin(1.2) + 0.25
    assert [found.y_predicted, found.w_6_predicted] == pytest.approx([true, 2 * true], abs=0.05)
