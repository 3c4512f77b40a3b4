"""The loop on a config's simulator, whose runs are paid for."""

import subprocess
import sys

import pandas as pd
import psutil
import pytest
from scipy import stats

import surrobench as sb
from surrobench.errors import Failure, InputError
from tests.commands import PROGRAM, has_ended, lines_in, surrobench, wait_until, write_config

SOLVER = """
import os, sys, time
for line in sys.stdin.read().splitlines()[1:]:
    a, b = map(float, line.split(","))
    while os.path.exists("hold.log") and len(open("calls.log").readlines()) >= 9:
        open("held.log", "w")
        time.sleep(1)
    print(line, file=open("calls.log", "a"))
    print(3 - a - 0.2 * abs(b) if a < 50 else "nan")
"""
QUICK = {"models": "krg-sp", "folds": 3, "jobs": 1, "limits": "g>=0"}


def declare(folder):
    folder.mkdir(exist_ok=True)
    (folder / "solve.py").write_text(SOLVER)
    (folder / "calls.log").touch()
    entry = {"name": "plate", "command": [sys.executable, "-S", "solve.py"], "outputs": ["g"]}
    entry |= {"inputs": {"a": "normal(0, 1)", "b": [-1, 1]}, "independent_of": ["*.log"]}
    write_config(folder, {"functions": [entry]})
    return folder / "c.yaml"


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({}, "--runs 50"),
        ({"runs": 9, "limits": "h>=0"}, "unknown output 'h'"),
        ({"runs": 9, "targets": "h"}, "unknown column 'h'"),
        ({"runs": 9, "models": "rf"}, "knows its own error"),
        ({"runs": 9, "ignore": "a"}, "is for tables"),
    ],
)
def test_no_run_is_made_unasked_or_for_a_bad_question(tmp_path, asked, cause):
    with pytest.raises(InputError, match=cause):
        sb.propagate(declare(tmp_path), **QUICK | asked)
    assert not lines_in(tmp_path / "calls.log")


@pytest.mark.slow
def test_kept_runs_count_and_are_used_and_none_is_repeated(tmp_path):
    config, calls = declare(tmp_path), tmp_path / "calls.log"
    design = sb.sample("lhs", 12, inputs=["a=-1:4", "b=-1:1"])
    sb.simulate(config, design, jobs=1)
    alone = sb.propagate(config, uncertain="b=0.5", **QUICK)
    assert lines_in(calls) == len(alone.runs) == 12
    assert alone.table.low.iloc[-1] < stats.norm.sf(2.9) < alone.table.high.iloc[-1]
    first, again = (sb.propagate(config, runs=15, tolerance=0, **QUICK) for _ in range(2))
    assert len(set(calls.read_text().splitlines())) == lines_in(calls) == 15
    assert list(first.history.runs) == [12, 13, 14, 15]
    for name in ("table", "runs", "history"):
        pd.testing.assert_frame_equal(getattr(first, name), getattr(again, name))
    assert len(sb.simulate(config)) == 15


@pytest.mark.slow
def test_the_budget_is_not_spent_on_a_simulator_that_always_fails(tmp_path):
    with pytest.raises(Failure, match="gave g"):
        sb.propagate(declare(tmp_path), uncertain="a=normal(99, 1)", runs=100, **QUICK)
    assert lines_in(tmp_path / "calls.log") < 10


@pytest.mark.slow
def test_it_resumes_after_a_kill_in_a_batch_with_the_same_answer(tmp_path):
    words = "propagate c.yaml --limit g>=0 --runs 14 --batch 4 --tolerance 0 --model krg-sp -j 1"
    calm, killed = (declare(tmp_path / name).parent for name in ("calm", "killed"))
    expected = surrobench(*words.split(), cwd=calm)
    assert "after 12 runs, failure probability" in expected.stderr
    (killed / "hold.log").touch()
    process = subprocess.Popen([*PROGRAM, *words.split()], cwd=killed)
    wait_until((killed / "held.log").exists)
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    for member in family:
        member.kill()
    wait_until(lambda: all(map(has_ended, family)))
    process.wait()
    (killed / "hold.log").unlink()
    assert lines_in(killed / "calls.log") == 9
    assert surrobench(*words.split(), cwd=killed).stdout == expected.stdout
    made, calmly = ((own / "calls.log").read_text().splitlines() for own in (killed, calm))
    assert sorted(made) == sorted(calmly) and len(set(made)) == 14
