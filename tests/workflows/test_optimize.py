"""optimize, against optima that are known in closed form or by brute force."""

import logging
import os
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

import surrobench as sb
from surrobench.errors import Failure, InputError
from tests.commands import lines_in, printed, surrobench, write_config

BOX = {"a": [1, 4], "b": [1, 4]}
QUICK = {"jobs": 1, "folds": 2}


def bar(X):
    """The lightest with stress <= 2 has a = 2 and b = 1, and the mass 4."""
    a, b = X.T[:2]
    return {"mass": a + 2 * b, "stress": 4 / (a * b)}


def loaded(X):
    t, load = X.T
    return {"mass": t, "stress": load / t**2}


def table_of(f, inputs, n=20):
    X = sb.sample("lhs", n=n, inputs=inputs)
    return X.assign(**f(X.to_numpy()))


def test_the_answer_is_the_best_run_that_holds_and_the_loop_stops_by_itself():
    found = sb.optimize(bar, inputs=BOX, minimize="mass", limits=["stress<=2"], runs=60)
    best, held = found.best.iloc[0], found.runs.query("stress <= 2")
    assert best.mass_predicted == pytest.approx(4, rel=2e-3)
    assert best[["a", "b"]].tolist() == held.loc[held.mass.idxmin(), ["a", "b"]].tolist()
    assert (best.simulated, best.feasible_probability, best.stress_std) == (True, 1, 0)
    assert found.feasible and len(found.runs) < 20
    assert found.history.value.iloc[-1] == held.mass.min()


def test_a_seed_gives_the_same_runs_in_spread_batches():
    sizes = []

    def f(X):
        sizes.append(len(X))
        return bar(X)

    how = {"inputs": BOX, "minimize": "mass", "limits": "stress<=2", "runs": 8, "batch": 4}
    first, again, other = (sb.optimize(f, **how, seed=seed).runs for seed in (0, 0, 1))
    assert first.equals(again) and not first.equals(other)
    assert sizes[:3] == [1, 3, 4]  # The first call shows what its outputs are called.
    assert pdist(first[["a", "b"]][4:] / 3).min() > 0.04


def test_whole_numbers_levels_and_categories_beside_brute_force():
    def f(X):
        stiff = X.material.map({"Al": 1, "Ti": 2.2}).to_numpy(float)
        return {"cost": (X.ribs + 3 * X.gauge) * stiff**0.5, "sag": 30 / (stiff * X.ribs * X.gauge)}

    every = pd.DataFrame(product(range(2, 9), [1.2, 1.5, 2], ["Al", "Ti"]))
    every.columns = ["ribs", "gauge", "material"]
    least = every.assign(**f(every)).query("sag <= 2").cost.min()
    inputs = {"ribs": "2..8", "gauge": "1.2,1.5,2", "material": "Al,Ti"}
    found = sb.optimize(f, "cost", inputs=inputs, limits="sag<=2", runs=14)
    assert found.best.cost_predicted[0] == pytest.approx(least)
    assert len(found.runs[[*inputs]].drop_duplicates().merge(every)) == len(found.runs)


def test_a_space_that_is_used_up_ends_the_loop():
    found = sb.optimize(lambda X: np.sin(3 * X[:, 0]), maximize="y", inputs={"n": "1..5"}, runs=20)
    assert sorted(found.runs.n) == [1, 2, 3, 4, 5] and found.best.n[0] == 5


def test_a_front_lies_on_the_true_one_and_spans_it(tmp_path):
    def f(X):
        a, b = X.T
        return {"near": a**2 + b**2, "far": -((a - 1) ** 2) - b**2}

    box, plot = {"a": [-1, 2], "b": [-1, 2]}, tmp_path / "front.svg"
    best = sb.optimize(f, "near", maximize="far", inputs=box, runs=18, plot=plot).best
    assert np.median(abs(best.b)) < 0.01 and np.diff(np.r_[0, np.sort(best.a), 1]).max() < 0.25
    assert (np.diff(best.near_predicted) > 0).all() and (np.diff(best.far_predicted) > 0).all()
    assert plot.stat().st_size


@pytest.mark.slow
def test_a_limit_holds_with_its_reliability_and_little_more():
    inputs = {"t": [1, 4], "load": "lognormal(5, 20%)"}
    how = {"limits": "stress<=2", "uncertain": {"t": "lognormal(*, 3%)"}, "reliability": 0.99}
    found = sb.optimize(loaded, "mass", inputs=inputs, runs=16, **how)
    t, (load_variance, t_variance) = found.best.t[0], np.log1p([0.2**2, 0.03**2])
    middle = np.log(5 / t**2) - load_variance / 2 + t_variance
    risk = stats.norm(middle, np.sqrt(load_variance + 4 * t_variance)).sf(np.log(2))
    assert 0.007 < risk <= 0.01
    assert t in found.runs.t.tolist() and "load" not in found.best
    assert found.best.mass_predicted[0] == pytest.approx(t, rel=1e-3)


@pytest.mark.slow
def test_a_simulator_is_run_in_the_worst_case():
    how = {"inputs": {"t": [1, 4], "load": [3, 8]}, "uncertain": ["load", "t=+-0.1"]}
    found = sb.optimize(loaded, "mass", limits="stress<=2", runs=20, **how)
    assert 2.1 <= found.best.t[0] < 2.11
    assert np.isclose(found.runs.query("load == 8").t, found.best.t[0] - 0.1, atol=0.01).any()


@pytest.mark.slow
def test_noise_does_not_make_a_lucky_run_the_answer():
    rng = np.random.default_rng(0)

    def f(X):
        return {name: y * rng.normal(1, 0.02, len(X)) for name, y in bar(X).items()}

    best = sb.optimize(f, "mass", inputs=BOX, limits="stress<=2", runs=35).best
    true = bar(best[["a", "b"]].to_numpy())
    assert true["stress"] <= 2 and true["mass"] < 4.2 and best.stress_std[0] > 0


@pytest.mark.slow
@pytest.mark.parametrize("is_random", [False, True])
def test_failed_runs_do_not_derail_it(is_random):
    rng = np.random.default_rng(0)

    def f(X):
        fails = rng.random(len(X)) < 0.2 if is_random else X[:, 0] * X[:, 1] < 2
        return {x: np.where(fails, np.nan, y) for x, y in bar(X).items()}

    limits = ["stress<=2"] * is_random
    found = sb.optimize(f, "mass", inputs=BOX, limits=limits, runs=35)
    assert 4 <= found.best.mass_predicted[0] < 4.1
    assert is_random or (found.runs.status == "ok").mean() >= 0.8


@pytest.mark.slow
def test_a_kink_is_not_taken_for_noise():
    found = sb.optimize(
        lambda X: abs(X - 0.3).max(axis=1), "y", inputs={x: [0, 1] for x in "ab"}, runs=40
    )
    assert (
        found.best.y_predicted[0] == pytest.approx(found.runs.y.min()) and found.runs.y.min() < 0.01
    )


def test_a_simulator_that_cannot_hold_gives_its_nearest_run():
    found = sb.optimize(bar, "mass", inputs=BOX, limits="stress<=0.1", runs=8)
    assert not found.feasible and found.best.feasible_probability[0] == 0
    assert found.best.stress_predicted[0] == pytest.approx(0.25)


def test_a_simulator_that_always_fails():
    with pytest.raises(Failure, match="0 of"):
        sb.optimize(lambda X: {"y": X[:, 0] * np.nan}, "y", inputs=BOX, runs=10)


@pytest.mark.slow
def test_another_model_may_choose_the_runs():
    found = sb.optimize(bar, "mass", inputs=BOX, limits="stress<=2", runs=16, models="krg-ga")
    assert found.best.mass_predicted[0] == pytest.approx(4, rel=0.03)


def test_a_table_gives_a_prediction_with_a_margin_and_the_run_to_confirm_it(caplog):
    table = table_of(bar, BOX)
    with caplog.at_level(logging.INFO, "surrobench"):
        found = sb.optimize(table, "mass", limits="stress<=1", **QUICK)
    true = bar(found.best[["a", "b"]].to_numpy())
    assert true["stress"] <= 1 and true["mass"] == pytest.approx(32**0.5, rel=0.01)
    assert not found.best.simulated[0] and found.best.feasible_probability[0] > 0.95
    assert found.confirm.equals(found.best[["a", "b"]]) and "would confirm it" in caplog.text


def test_a_table_is_left_only_for_bounds_and_its_own_run_may_be_best(caplog):
    grid = pd.DataFrame(product([1.5, 2, 3, 4], [1, 2, 3]), columns=["a", "b"])
    table = grid.assign(mass=grid.a + 2 * grid.b)
    best = sb.optimize(table, "mass", **QUICK).best
    assert best[["a", "b", "simulated"]].values.tolist() == [[1.5, 1, True]]
    best = sb.optimize(table, "mass", bounds={"a": [1, 4]}, **QUICK).best
    assert best.a[0] == 1 and "beyond the runs" in caplog.text


def test_a_count_in_a_table_stays_whole():
    table = table_of(lambda X: {"y": (X[:, 0] - 3.4) ** 2 + X[:, 1]}, {"n": "2..6", "t": "0:1"})
    assert sb.optimize(table, "y", **QUICK).best.n.tolist() == [3]


@pytest.fixture(scope="module")
def polynomial():
    def f(X):
        x, u = X.T
        return {"y": (x - u) ** 2 + (x - 0.3) * u}

    table = table_of(f, {"x": "-1:2", "u": "-2:3"}, 30)
    return sb.fit(table, "y", **QUICK), lambda x, u: f(np.stack(np.broadcast_arrays(x, u)).T)["y"]


@pytest.mark.parametrize(
    ("asked", "measure"),
    [
        ({"minimize": "y", "uncertain": "u=0:1"}, np.max),
        ({"minimize_span": "y", "uncertain": "u=0:1"}, np.ptp),
        ({"minimize": "y", "uncertain": "u=uniform(0, 1)"}, np.mean),
    ],
)
def test_robust_goals_beside_brute_force(polynomial, asked, measure):
    model, f = polynomial
    x, u = np.linspace(0, 1.5, 601)[:, None], np.linspace(0, 1, 1001)
    best = sb.optimize(model, bounds={"x": [0, 1.5]}, **asked, **QUICK).best
    assert measure(f(best.x[0], u)) == pytest.approx(measure(f(x, u), axis=1).min(), abs=2e-3)
    assert best.iloc[0, 1] == pytest.approx(measure(f(best.x[0], u)), abs=2e-3)


@pytest.mark.slow
def test_reliability_where_the_failures_are_no_half_space():
    """Every direction fails alike, so the nearest point of failure tells far too little."""
    box = {"r": "5:30", "u": "-5:5", "v": "-5:5"}
    table = table_of(
        lambda X: {"room": X[:, 0] - X[:, 1] ** 2 - X[:, 2] ** 2, "size": X[:, 0]}, box, 40
    )
    scatter = dict.fromkeys("uv", "normal(0, 1)")
    found = sb.optimize(table, "size", inputs=[*box], limits="room>=0", uncertain=scatter, **QUICK)
    assert 0.0007 < stats.chi2(2).sf(found.best.r[0]) <= 0.001


def test_a_table_keeps_clear_of_where_runs_failed():
    table = table_of(bar, BOX, 40)
    table.loc[table.a * table.b < 4, ["mass", "stress"]] = np.nan
    best = sb.optimize(table, "mass", inputs=["a", "b"], **QUICK).best.iloc[0]
    assert best.a * best.b >= 4 and best.mass_predicted < 1.1 * table.mass.min()
    assert best.success_probability >= 0.89


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "say what is sought"),
        ({"minimize": "mass", "maximize": "mass"}, "goal twice"),
        ({"minimize_span": "mass"}, "over uncertain inputs"),
        ({"minimize": "mass", "reliability": 0.99}, "needs an input with a distribution"),
        ({"minimize": "mass", "reliability": 1}, "below 1"),
        ({"minimize": "mass", "bounds": {"c": [0, 1]}}, "unknown column 'c'"),
        ({"minimize": "mass", "bounds": {"a": "+-1"}}, "belongs with -u"),
        ({"minimize": "mass", "uncertain": ["a", "b"]}, "no input is left"),
        ({"minimize": "mass", "uncertain": "a=1:2", "bounds": "a=1:3"}, "takes no --bounds"),
        (
            {"minimize": "mass", "uncertain": "a=lognormal(*, 1)", "bounds": "a=0:3"},
            "cannot scatter",
        ),
        ({"minimize": "mass", "runs": 2}, "at least 3"),
        ({"minimize": "mass", "plot": "front.txt"}, "svg"),
    ],
)
def test_bad_requests_are_refused_before_any_run(asked, message):
    calls = []
    with pytest.raises(InputError, match=message):
        sb.optimize(calls.append, inputs=BOX, **asked)
    assert not calls


@pytest.mark.slow
def test_the_command_exits_with_3_and_the_nearest(tmp_path):
    table_of(bar, BOX).to_csv(tmp_path / "runs.csv", index=False)
    words = ["optimize", "runs.csv", "--minimize", "mass", "--limit", "stress<=0.1", "-j1"]
    ended = surrobench(*words, "--folds", 2, cwd=tmp_path, status=3)
    assert "No design was found that holds" in ended.stderr and printed(ended).a[0] > 3.5
    assert "is for a simulator" in surrobench(*words, "--runs", 9, cwd=tmp_path, status=2).stderr


KILLING = """
import os, sys, time
from pathlib import Path
rows = sys.stdin.read().split()[1:]
with Path("{log}").open("a") as log:
    if len(Path("{log}").read_text().split()) == 6 and os.environ.get("KILL"):
        import psutil
        ours = ["-m", "surrobench", "optimize", "c.yaml"]
        driver = [p for p in psutil.Process().parents() if p.cmdline()[1:5] == ours][-1]
        driver.kill()
        sys.exit(time.sleep(5))
    print(*rows, sep="\\n", file=log)
print("mass,stress")
for a, b in (map(float, row.split(",")) for row in rows):
    print(a + 2 * b + 1 / b, 4 / (a * b), sep=",")
"""


@pytest.mark.slow
def test_after_a_kill_no_run_is_repeated_and_the_answer_is_the_same(tmp_path):
    answers = []
    for folder in (tmp_path / "killed", tmp_path / "whole"):
        folder.mkdir()
        log = tmp_path / f"{folder.name}.log"
        (folder / "sim.py").write_text(KILLING.format(log=log))
        command = [sys.executable, "sim.py"]
        spec = {"name": "bar", "command": command, "inputs": BOX, "outputs": ["mass", "stress"]}
        write_config(folder, {"functions": [spec]})
        words = [
            "optimize",
            "c.yaml",
            "--minimize",
            "mass",
            "--limit",
            "stress<=2",
            "--runs",
            9,
            "-j1",
        ]
        if folder.name == "killed":
            surrobench(*words, cwd=folder, status=-9, env=os.environ | {"KILL": "1"})
        answers.append(surrobench(*words, cwd=folder).stdout)
        assert lines_in(log) == 9
    assert answers[0] == answers[1]
    assert (tmp_path / "killed.log").read_text() == (tmp_path / "whole.log").read_text()


def test_a_worst_case_between_the_ends_of_a_range_is_found():
    def resonant(X):
        t, load = X.T
        return {"mass": t, "s": (0.6 * load + 4 * np.exp(-(((load - 3.4) / 0.25) ** 2))) / t**2}

    how = {"limits": ["s<=1"], "uncertain": {"load": [1, 5]}, "runs": 60, "jobs": 1}
    found = sb.optimize(resonant, inputs={"t": [1, 4], "load": [1, 5]}, minimize="mass", **how)
    assert found.best.t[0] == pytest.approx(np.sqrt(6.04), rel=0.01)


def test_no_design_holds_where_the_solver_fails():
    runs = sb.sample("lhs", 40, inputs=BOX)
    runs = runs.assign(mass=(runs.a + 2 * runs.b).where(runs.a + runs.b > 4.3))
    found = sb.optimize(runs, minimize="mass", bounds={"a": [1, 1.6], "b": [1, 1.6]}, **QUICK)
    assert not found.feasible and found.best.success_probability[0] < 0.5
