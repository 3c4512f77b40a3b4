import sys

import numpy as np
import pandas as pd
import pytest

import surrobench as sb
from surrobench.errors import InputError
from surrobench.reporting.charts.progress import quartiles
from surrobench.runs import Runs
from surrobench.studies.optimization import best_so_far

SQUARE = {"a": [0, 1], "b": [0, 1]}
HILL = {"name": "hill", "formula": "2 - (a - 0.3)**2 - b**2", "inputs": SQUARE, "maximize": "hill"}
SOLVER = """
import csv, sys
for row in csv.DictReader(sys.stdin):
    a, b = float(row["a"]), float(row["b"])
    print(a, b, file=open(sys.argv[1], "a"))
    print(1 / ((a + 1) * (b + 1)), a + b + 1, sep=",")
"""


def study(functions, models="auto", **settings):
    config = {"functions": functions, "models": models, "replicas": 1, "sample_sizes": 5}
    return config | {"studies": {"optimization": settings}}


def adaptive(functions="branin", **keys):
    config = {"functions": functions, "models": ["krg-sp", "linear"], "replicas": 1}
    return config | {"sampling": ["maximin", "adaptive"], "sample_sizes": 8} | keys


@pytest.fixture
def program(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    (tmp_path / "work" / "solve.py").write_text(SOLVER)
    command = [sys.executable, "-S", "solve.py", str(calls := tmp_path / "calls.log")]
    entry = {"name": "mine", "command": command, "inputs": SQUARE, "outputs": ["sag", "mass"]}
    return entry, lambda: calls.read_text().splitlines()


def test_only_runs_that_hold_the_limits_count():
    f = sb.get_function("stepped_beam")
    outputs = {"f": [1, 9, 2, np.nan, 7, 8], "g1": [1, 0, 0.002, -1, 0.0009, -1]}
    runs = Runs.of(f.inputs, np.ones((6, 5)), {x: np.array(y) for x, y in outputs.items()})
    np.testing.assert_equal(best_so_far(runs, f), [np.nan, 9, 9, 9, 7, 7])


def test_a_known_optimum_is_counted_in_runs_and_an_unknown_one_by_its_value(tmp_path):
    found = sb.run(study(["vessel", HILL, "hs1"], runs=20, batch=2), tmp_path, jobs=1, page=True)
    hill, vessel = found["optimization"].itertuples()
    assert hill.best == pytest.approx(2, abs=0.01) and pd.isna(hill.runs_needed)
    steps = found["optimization_progress"].query("problem == 'vessel'").set_index("runs").value
    assert vessel.runs_needed == steps.index[steps <= 5931.96][0] >= vessel.runs_made - 1
    page = (tmp_path / "report.html").read_text()
    assert "Runs to an optimum" in page and page.count("Progress towards the optimum") >= 2


def test_a_replica_that_has_ended_keeps_its_value_in_the_figure():
    rows = pd.DataFrame(
        {"replica": [0, 0, 1, 1, 1], "runs": [1, 2, 1, 2, 3], "value": [8, 4, np.nan, 6, 2]}
    )
    assert quartiles(rows)[0.5].to_dict() == {2: 5, 3: 3}


def test_adaptive_runs_are_for_models_with_a_covariance_and_differ_from_the_design():
    found = sb.run(adaptive(noise=[0, 0.1]), jobs=1)["runs"]
    own = found.query("sampling == 'adaptive'")
    assert own.model.tolist() == ["krg-sp"] * 2 and own.evaluations.tolist() == [8, 8]
    assert (found.status == "ok").all() and found.nrmse.is_unique


@pytest.mark.slow
def test_a_program_is_optimized_under_limits_on_another_output(program):
    entry, calls = program
    config = study(entry | {"minimize": "mass", "limits": "sag<=0.5"}, runs=9, batch=2)
    assert sb.forecast(config)["calls of mine"] == "at most 14 points"
    (row,) = sb.run(config, jobs=1)["optimization"].itertuples()
    assert row.problem == "mine:mass" and row.best == pytest.approx(2 * 2**0.5 - 1, rel=0.03)
    assert len(set(calls())) == len(calls()) <= 14


@pytest.mark.slow
def test_adaptive_runs_of_a_program_are_forecast_and_never_made_twice(program, monkeypatch):
    entry, calls = program
    config = adaptive(entry, sampling="adaptive", sample_sizes=6, models="krg-sp")
    assert sb.forecast(config)["calls of mine"] == "at most 12 points"
    first = sb.run(config, jobs=1)["runs"]
    made = calls()
    monkeypatch.setenv("SURROBENCH_CACHE_MB", "0")
    pd.testing.assert_frame_equal(first, sb.run(config, jobs=1)["runs"])
    assert (
        (first.status == "ok").all() and calls() == made and 6 <= len(set(made)) == len(made) <= 8
    )


@pytest.mark.parametrize(
    "config, message",
    [
        (study("hs1"), "no function says what is sought"),
        (study("design", "rf"), "only a model with a covariance"),
        (study(HILL | {"maximize": "mass"}), "mass"),
        (study(HILL | {"minimize": "hill"}), "only one of minimize and maximize"),
        (study(HILL | {"inputs": SQUARE | {"a": "normal(0, 1)"}}), "a has a distribution"),
        (study(HILL | {"formula": None, "command": "false"}), "say how many at most"),
        (study({"name": "spring", "minimize": "g1"}), "can only be f"),
        (adaptive(models="rf"), "only a model with a covariance"),
        (adaptive(test_sampling="adaptive"), "only a config's `sampling`"),
        (adaptive(sampling="adaptiv"), "did you mean 'adaptive'"),
        (adaptive(studies={"span": {"box": "data"}}), "box: declared"),
    ],
)
def test_mistakes_are_refused_before_any_work(config, message):
    with pytest.raises(InputError, match=message):
        sb.forecast(config)
