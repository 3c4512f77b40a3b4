import sqlite3
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

import surrobench as sb
from surrobench.errors import InputError
from surrobench.studies.reliability import runs_needed

INPUTS = {"r": "normal(5, 1)", "s": "normal(2, 1)"}
EXACT = ndtr(-3 / np.sqrt(2))
GAP = {"name": "gap", "formula": "r - s", "inputs": INPUTS, "limits": "gap>=0"}
SOLVER = """
import csv, sys
for row in csv.DictReader(sys.stdin):
    print(row["r"], row["s"], file=open(sys.argv[1], "a"))
    print(float(row["r"]) - float(row["s"]), float(row["r"]), sep=",")
"""


def study(functions=GAP, models="krg-ga", replicas=1, **settings):
    config = {"functions": functions, "models": models, "replicas": replicas}
    return config | {"studies": {"reliability": settings}}


@given(st.lists(st.sampled_from([0.5, 0.97, 1.04, 2.0]), min_size=1, max_size=8))
def test_the_runs_needed_are_those_after_the_last_miss(values):
    runs = 3 + 2 * np.arange(len(values))
    staying = [n for at, n in enumerate(runs) if {*values[at:]} <= {0.97, 1.04}]
    np.testing.assert_equal(runs_needed(runs, np.array(values), 1, 0.05), min(staying or [np.nan]))


def test_a_formula_is_held_against_its_true_probability():
    found = sb.run(study([GAP, "hs1"], ["krg-ga", "linear"], runs=7), jobs=1)
    (row,) = found["reliability"].itertuples()
    assert (row.problem, row.model, row.reached, row.runs_made) == ("gap", "krg-ga", 1, 7)
    assert row.truth == pytest.approx(EXACT, rel=0.005) and row.runs_needed <= 7
    assert found["reliability_replicas"].value[0] == pytest.approx(EXACT, rel=0.05)


@pytest.mark.slow
def test_another_limit_on_a_problem_of_the_suite_has_another_truth():
    own = {"name": "frame", "label": "strict", "limits": "frame>=100"}
    found = sb.run(study(["frame", own], runs=3), jobs=1)["reliability"]
    f = sb.get_function("frame")
    sampled = (f(f.inputs.from_unit(np.random.default_rng(0).random((400_000, 6)))) < 100).mean()
    assert found.truth.tolist() == pytest.approx([f.failure_probability, sampled], rel=0.04)
    assert found.runs_needed.isna().all() and found.reached.tolist() == [0, 0]


@pytest.mark.slow
def test_it_resumes_and_is_the_same_for_any_jobs(tmp_path):
    config = study(models=["krg-ga", "krg-sp"], replicas=2, runs=6) | {"noise": [0, 0.1]}
    sb.run(config, tmp_path / "whole", jobs=2, page=True)
    sb.run(config, tmp_path / "parts", jobs=1, replicas=1)
    with sqlite3.connect(tmp_path / "parts" / "store.sqlite") as store:
        query = "SELECT rowid FROM records WHERE value LIKE '%is_settled%'"
        before = set(store.execute(query))
        sb.run(config, tmp_path / "parts", jobs=1)
        assert len(before) == 2 and len(set(store.execute(query)) - before) == 2
    for name in ("reliability.csv", "reliability_replicas.csv"):
        assert (tmp_path / "whole" / name).read_bytes() == (tmp_path / "parts" / name).read_bytes()
    page = (tmp_path / "whole" / "report.html").read_text()
    assert "Runs to a failure probability" in page and "Progress towards the failure" in page


@pytest.mark.slow
def test_a_paid_simulator_is_run_no_more_than_asked_and_never_twice(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    (tmp_path / "work" / "solve.py").write_text(SOLVER)
    command = [sys.executable, "solve.py", str(calls := tmp_path / "calls.log")]
    solver = {"name": "mine", "command": command, "inputs": INPUTS, "outputs": ["gap", "mass"]}
    config = study(solver | {"limits": "gap>=0"}, runs=7) | {"sample_sizes": 5}
    assert sb.forecast(config)["calls of mine"] == "at most 12 points"
    found = sb.run(config, jobs=1)
    assert pd.isna(found["reliability"].truth).all() and [*found["reliability"].problem] == [
        "mine:gap"
    ]
    assert found["reliability_replicas"].value[0] == pytest.approx(EXACT, rel=0.05)
    monkeypatch.setenv("SURROBENCH_CACHE_MB", "0")
    again = sb.run(config, jobs=2)
    pd.testing.assert_frame_equal(found["reliability_replicas"], again["reliability_replicas"])
    lines = calls.read_text().splitlines()
    assert len(lines) == len(set(lines)) == 12


def test_a_loop_that_fails_is_counted(tmp_path):
    broken = GAP | {"formula": "sqrt(r - 100)"}
    found = sb.run(study(broken, runs=3), tmp_path, jobs=1)
    assert found["reliability"][["replicas", "failed"]].to_numpy().tolist() == [[0, 1]]
    assert found["reliability_replicas"].empty


@pytest.mark.parametrize(
    "config, message",
    [
        (study("hs1"), "no function says what must hold"),
        (study(models="rf"), "only a model with a covariance"),
        (study(GAP | {"limits": "stress<=1"}), "stress"),
        (study(GAP | {"limits": "gap"}), "should say what must hold"),
        (study(GAP | {"formula": None, "command": "false"}), "say how many at most"),
        (study(tolerance=5), "tolerance"),
    ],
)
def test_mistakes_are_refused_before_any_work(config, message):
    with pytest.raises(InputError, match=message):
        sb.forecast(config)


def test_python_code_gets_no_test_design_unless_it_is_asked_for(tmp_path):
    (tmp_path / "sim.py").write_text("def gap(X):\n    return X[:, 0] - X[:, 1]\n")
    own = GAP | {"formula": None, "python": f"{tmp_path}/sim.py:gap"}
    config = study(own, runs=12)
    assert sb.forecast(config | {"sample_sizes": 10})["calls of gap"] == "at most 22 points"
    with pytest.raises(InputError, match="give its `sample_sizes`"):
        sb.forecast(config)
