"""Counts the calls that simulators themselves note, in calls.txt."""

import resource
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import surrobench as sb
from surrobench.errors import Failure, InputError
from surrobench.runner import pace, watch
from surrobench.tables.audit.columns import choose_inputs
from tests.commands import PROGRAM, lines_in, printed, surrobench, wait_until

DATA = Path(__file__).parents[1] / "data" / "paid-runs"
PYTHON = [sys.executable, "-S"]  # which starts sooner
LOOP = """
import csv, os, sys, time
{before}
for row in csv.DictReader(sys.stdin):
    a = float(row["a"])
    {each}
    print(a, file=open("calls.txt", "a"))
    print({value})
"""


def declare(folder, settings=(), **entry):
    folder.mkdir(exist_ok=True)
    function = {"name": "y", "inputs": {"a": [0, 100]}} | entry
    (folder / "c.yaml").write_text(yaml.safe_dump({"functions": function, **dict(settings)}))
    return folder / "c.yaml"


def piped(folder, before="", each="", value="2 * a", **entry):
    config = declare(folder, **{"command": [*PYTHON, "sim.py"]} | entry)
    (folder / "sim.py").write_text(LOOP.format(before=before, each=each, value=value))
    return config


def simulate(config, count=3, **options):
    return sb.simulate(config, pd.DataFrame({"a": np.arange(count) + 0.5}), jobs=1, **options)


def calls(folder):
    return lines_in(folder / "calls.txt")


def test_a_programs_runs_are_cross_validated_and_shared_by_all_commands(tmp_path):
    settings = {"sample_sizes": 20, "models": "linear"}
    config = piped(tmp_path / "sim", value="'nan' if a < 10 else 2 * a", settings=settings)
    assert sb.forecast(config, tmp_path / "one")["calls of y"] == "at most 20 points"
    assert not (tmp_path / "sim" / "surrobench-runs").exists()
    for out, options in (("one", {}), ("two", {}), ("one", {"fresh": True, "reuse": True})):
        runs = sb.run(config, tmp_path / out, 1, page=out == "two", **options)["runs"]
        assert runs.nrmse[0] < 1e-9 and runs.message[0] == "2 of the 20 runs failed"
    page = (tmp_path / "two" / "report.html").read_text()
    assert "2 of 20" in page and "No cell failed" not in page
    piped(tmp_path / "sim", value="'nan' if a < 10 else 2 * a", inputs={"a": [-5, 500]})
    kept = sb.simulate(config)
    pd.testing.assert_frame_equal(sb.simulate(config, kept), kept)
    assert calls(tmp_path / "sim") == len(kept) == 20
    sb.simulate(config, retry_failed=True)
    assert calls(tmp_path / "sim") == 22


@pytest.mark.parametrize(
    ("each", "status", "reason"),
    [
        ("if a == 17.5: sys.exit('licence expired')", "failed", "status 1; its error output: lic"),
        ("if a == 17.5: print('diverged'); continue", "failed", "diverged"),
        ("if a == 17.5: continue", "failed", "0 lines of values"),
        ("if a == 17.5: print('1,5'); continue", "failed", "2 values"),
        ("if a == 17.5: os.abort()", "failed", "signal 6"),
        ("if a == 17.5: time.sleep(600)", "timeout", "timeout of 2 s"),
    ],
)
def test_trouble_at_one_point_costs_that_point_alone(tmp_path, monkeypatch, each, status, reason):
    monkeypatch.setattr(pace, "CLEAN_RUNS", 0)
    config = piped(tmp_path, "print('Solver 2.1, at your service')", each, timeout=2)
    runs = simulate(config, 40, details=True)
    assert runs.status[17] == status and reason in runs.reason[17]
    assert (runs.y == 2 * runs.a).drop(17).all() and np.isnan(runs.y[17])
    assert calls(tmp_path) == 39 or "0 lines" in reason  # Silence leaves a whole call in doubt.


@pytest.mark.parametrize("trouble", ["raise ValueError('no luck')", "os._exit(3)"])
def test_a_python_function_fails_at_one_point_alone(tmp_path, trouble):
    (tmp_path / "sim.py").write_text(
        f"import os\ndef f(X):\n if (X == 170.5).any(): {trouble}\n"
        " return {'m': 2 * X[:, 0], 'curve': X * [1, 2], 'note': 'fine'}"
    )
    runs = simulate(declare(tmp_path, python="sim.py:f", outputs=["curve", "m"]), 200)
    assert list(runs) == ["a", "curve_1", "curve_2", "m", "status"]
    assert runs.index[runs.status != "ok"].tolist() == [170]
    assert ((runs.m == 2 * runs.a) & (runs.curve_2 == runs.m)).drop(170).all()


def test_echoed_inputs_are_matched_in_any_order_and_precision(tmp_path, monkeypatch):
    monkeypatch.setattr(pace, "CLEAN_RUNS", 0)
    config = declare(tmp_path, command=[*PYTHON, "sim.py"], outputs=["m", "s"])
    (tmp_path / "sim.py").write_text(
        "import sys\nprint('banner')\nprint('s,a,m')\n"
        "for a in map(float, sys.stdin.readlines()[:0:-1]): print(f'{-a},{a:.3f},{2 * a}')"
    )
    runs = sb.simulate(config, pd.DataFrame({"a": np.arange(60) / 7}), jobs=1)
    assert (runs.m == 2 * runs.a).all() and (runs.s == -runs.a).all()


def test_a_script_that_cannot_read_a_table_of_one_row_works(tmp_path):
    (tmp_path / "sim.py").write_text(
        "import sys, numpy as np\n"
        "for a in np.loadtxt(sys.stdin, skiprows=1): print(2 * a if a != 2.5 else sys.exit(1))"
    )
    runs = simulate(declare(tmp_path, command=[sys.executable, "sim.py"]), 4)
    np.testing.assert_equal(runs.y.tolist(), [1, 3, np.nan, 7])


def test_if_the_first_few_fail_alike_the_rest_is_not_started(tmp_path):
    config = piped(tmp_path, value="sys.exit(f'no licence at {time.time()}')")
    with pytest.raises(Failure, match="first 5 runs all failed alike.*no licence"):
        simulate(config, 50)
    assert calls(tmp_path) == 5


@pytest.mark.parametrize("edited", ["helper.py", "k.txt", "data/j.dat"])
@pytest.mark.parametrize(
    "command", [[*PYTHON, "-B", "-m", "sim"], ["sh", "-c", f"{sys.executable} -SB sim.py"]]
)
def test_edits_are_never_stale(tmp_path, command, edited):
    before = "import helper; k = eval(open('k.txt').read()) * eval(open('data/j.dat').read())"
    config = piped(tmp_path, before, value="helper.K * k * a", command=command)
    (tmp_path / "data").mkdir()
    for name, text in {"helper.py": "K = 1", "k.txt": "1", "data/j.dat": "1"}.items():
        (tmp_path / name).write_text(text)
    simulate(config, 1)
    (tmp_path / edited).write_text((tmp_path / edited).read_text() + "0")
    with pytest.raises(InputError, match=f"{edited} has changed.*--reuse.*--fresh"):
        simulate(config, 1)
    assert simulate(config, 1, fresh=True).y[0] == 5
    assert sb.simulate(config, all_versions=True).y.tolist() == [0.5, 5]


def test_what_the_solver_does_not_read_costs_no_runs(tmp_path):
    command = [*PYTHON, "sim.py", "--log", "trace.txt"]
    config = piped(tmp_path, "print(time.time(), file=open(sys.argv[2], 'w'))", command=command)
    for text in ("before", "after"):
        for name in ("notes.txt", "runs.csv", "plot.py"):
            (tmp_path / name).write_text(text)
        simulate(config)
        (tmp_path / "trace.txt").write_text(text)
    assert calls(tmp_path) == 3


def test_costly_runs_are_not_set_aside_unasked(tmp_path, monkeypatch):
    monkeypatch.setattr(watch, "COSTLY_SECONDS", 0)
    config = piped(tmp_path)
    simulate(config)
    with pytest.raises(InputError, match="has not changed.*--reuse.*--rerun"):
        simulate(config, fresh=True)
    piped(tmp_path, "# a comment")
    with pytest.raises(InputError, match="sim.py has changed"):
        simulate(config)
    simulate(config, reuse=True)
    simulate(config)
    assert calls(tmp_path) == 3
    simulate(config, rerun=True)
    assert calls(tmp_path) == len(sb.simulate(config, all_versions=True)) == 6


def test_equal_scripts_in_two_folders_have_their_own_runs(tmp_path):
    for name, factor in (("steel", 3), ("alu", 1)):
        config = declare(tmp_path / name, python="sim.py:f")
        (tmp_path / name / "sim.py").write_text("def f(X): return X * eval(open('k.txt').read())")
        (tmp_path / name / "k.txt").write_text(str(factor))
        assert simulate(config, 1).y[0] == factor / 2


def test_whatever_runs_in_plain_python_runs_here(tmp_path):
    import scipy.special._comb as compiled

    for name in ("json", "parts"):
        (tmp_path / name).mkdir()
    shutil.copy(compiled.__file__, tmp_path)
    (tmp_path / "parts" / "factors.py").write_text("K = 2")
    (tmp_path / "sim.py").write_text(
        "import json, multiprocessing, joblib, _comb\nfrom parts.factors import K\n"
        "def one(x): return K * x\n"
        "def f(X):\n"
        " y = joblib.Parallel(2)(joblib.delayed(one)(x) for x in X[:, 0])\n"
        " with multiprocessing.get_context('spawn').Pool(1) as pool: return pool.map(one, y)"
    )
    assert simulate(declare(tmp_path, python="sim.py:f"), 1).y[0] == 2


def test_a_packages_helpers_are_watched(tmp_path):
    (tmp_path / "beam_package").mkdir()
    (tmp_path / "beam_package" / "sim.py").write_text("from .k import K\ndef f(X): return K * X")
    for factor in (2, 30):
        (tmp_path / "beam_package" / "k.py").write_text(f"K = {factor}")
        assert simulate(declare(tmp_path, python="beam_package.sim.f"), 1).y[0] == factor / 2


@pytest.mark.slow
def test_cut_hdmrs_points_are_kept_too(tmp_path):
    config = piped(tmp_path, settings={"sample_sizes": 6, "models": "rbf-hdmr"})
    for out in ("one", "two"):
        assert sb.run(config, tmp_path / out, 1)["runs"].nrmse[0] < 1e-3
    made = (tmp_path / "calls.txt").read_text().split()
    assert 6 < len(made) == len(set(made)) == len(sb.simulate(config))


def test_a_table_counts_as_runs_of_the_version_that_first_saw_it(tmp_path):
    (tmp_path / "old.csv").write_text("a,y\n0.5,7\n1.5,\n")
    config = piped(tmp_path, runs="old.csv")
    np.testing.assert_equal(simulate(config).y.tolist(), [7, np.nan, 5])
    piped(tmp_path, value="4 * a", runs="old.csv")
    assert simulate(config).y.tolist() == [2, 6, 10]


@pytest.mark.slow
def test_a_kill_and_two_commands_at_once_repeat_no_run(tmp_path):
    wait = "while a == 20.5 and not os.environ.get('GO'): open('x.log', 'w'); time.sleep(0.1)"
    piped(tmp_path, each=wait)
    pd.DataFrame({"a": np.arange(40) + 0.5}).to_csv(tmp_path / "t.csv", index=False)
    words = [*PROGRAM, "simulate", "c.yaml", "t.csv", "-j1"]
    first = subprocess.Popen(words, cwd=tmp_path)
    wait_until((tmp_path / "x.log").exists)
    second = subprocess.Popen(
        ["env", "GO=1", *words], cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    assert b"Waiting for another command" in second.stderr.readline()
    first.kill()
    first.wait()
    assert second.communicate()[0].count(b",ok") == calls(tmp_path) == 40


@pytest.mark.slow
def test_a_full_disk_stops_the_runs_and_loses_none(tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, resource.RLIM_INFINITY))

    piped(tmp_path)
    pd.DataFrame({"a": np.arange(2000) + 0.5}).to_csv(tmp_path / "t.csv", index=False)
    words = ["simulate", "c.yaml", "t.csv", "-j1"]
    assert (
        "disk is full" in surrobench(*words, cwd=tmp_path, status=2, preexec_fn=little_room).stderr
    )
    assert 0 < calls(tmp_path) < 2000
    runs = printed(surrobench(*words, cwd=tmp_path))
    assert (runs.y == 2 * runs.a).all() and calls(tmp_path) == 2000


@pytest.mark.parametrize(
    ("file", "place", "out"),
    [
        ("store.sqlite", "results/study", None),
        ("store.sqlite", "elsewhere", "elsewhere"),
        ("runs.sqlite", "surrobench-runs", None),
    ],
)
def test_runs_in_stored_formats_are_not_made_again(tmp_path, monkeypatch, file, place, out):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.sqlite"))
    (tmp_path / place).mkdir(parents=True)
    shutil.copy(DATA / file, tmp_path / place)
    monkeypatch.chdir(tmp_path)
    assert (sb.run("study.yaml", out, 1)["runs"].nrmse < 1e-9).all()
    for name in ("program", "code"):
        runs = sb.simulate("study.yaml", function=name)
        assert len(runs) == 2 * 8 + 10
        np.testing.assert_allclose(runs[name], 3 * runs.a + runs.b)
    assert not Path("calls.log").exists()


@pytest.mark.parametrize("entry", [{}, {"depends_on": "k.txt"}])
def test_a_file_that_the_solver_rewrites_is_still_watched(tmp_path, caplog, entry):
    each = "k = float(open('k.txt').read().split()[0]); print(k, a, file=open('k.txt', 'w'))"
    config = piped(tmp_path, each=each, value="k * a", **entry)
    (tmp_path / "k.txt").write_text("2")
    for count in (2, 3, 3):
        simulate(config, count)
    assert calls(tmp_path) == 3 and caplog.text.count("simulator's own writing") == 1
    for k in (4, 6):
        (tmp_path / "k.txt").write_text(str(k))
        with pytest.raises(InputError, match="k.txt has changed.*--reuse.*--fresh"):
            simulate(config)
        assert simulate(config, 1, fresh=True).y[0] == k / 2


@pytest.mark.parametrize("after", [1, 2])
def test_an_edit_during_the_runs_is_told_and_asked_about(tmp_path, caplog, after):
    each = f"if a == {2 * after - 1.5}: open('k.txt', 'w').write('3'); time.sleep(0.05)"
    config = piped(tmp_path, "k = float(open('k.txt').read())", each, "k * a")
    (tmp_path / "k.txt").write_text("2")
    simulate(config)
    assert "k.txt changed while the runs were going" in caplog.text
    with pytest.raises(InputError, match="k.txt has changed"):
        simulate(config)


def test_failures_make_no_point_be_computed_twice(tmp_path):
    (tmp_path / "sim.py").write_text(
        "def f(X):\n for a in X[:, 0]:\n  print(a, file=open('calls.txt', 'a'))\n"
        "  assert a % 10 != 7.5\n return X"
    )
    for count in (60, 100):
        runs = simulate(declare(tmp_path, python="sim.py:f"), count)
        assert calls(tmp_path) == count and (runs.status == "failed").sum() == count / 10


@pytest.mark.parametrize(
    ("file", "end", "is_told"), [("in.tmp", "", 1), ("in.tmp", "rm in.tmp", 1), ("$a.log", "", 0)]
)
def test_runs_with_a_scratch_file_go_one_at_a_time(tmp_path, caplog, file, end, is_told):
    script = f"read a; read a; echo $a > {file}; sleep 0.05; cat {file}; {end}"
    config = declare(tmp_path, command=["sh", "-c", script])
    runs = sb.simulate(config, pd.DataFrame({"a": np.arange(6) + 0.5}))
    assert (runs.y == runs.a).all() and caplog.text.count("one at a time") == is_told


def test_a_header_is_matched_as_a_tables_is(tmp_path):
    def given(*outputs):
        config = piped(tmp_path, "print('mass,stress')", value="a, -a, sep=','", outputs=[*outputs])
        return simulate(config, 1, details=True).iloc[0]

    assert given("Stress", "Mass")[["Stress", "Mass"]].tolist() == [-0.5, 0.5]
    assert "Sigma: it is not among the 2 values (mass, stress)" in given("Sigma", "Mass").reason


def test_other_inputs_or_names_are_never_paid_for_unasked(tmp_path, monkeypatch):
    def with_inputs(names, **options):
        function = {"name": "y", "command": [*PYTHON, "sim.py"]} | options.pop("entry", {})
        function["inputs"] = {name: [0, 9] for name in names}
        config.write_text(yaml.safe_dump({"functions": function}, sort_keys=False))
        return sb.simulate(config, pd.DataFrame({"a": [1, 2], "b": [2, 1], "c": 0}), **options)

    monkeypatch.setattr(watch, "COSTLY_SECONDS", 0)
    config = piped(tmp_path)
    with_inputs("ab")
    with pytest.raises(InputError, match="order of the inputs.*by name, add --reuse"):
        with_inputs("ba")
    assert with_inputs("ba", reuse=True).y.tolist() == with_inputs("ba").y.tolist() == [2, 4]
    with pytest.raises(InputError, match="list of inputs.*no longer apply"):
        with_inputs("abc")
    with pytest.raises(InputError, match="of y do not apply"):
        with_inputs("ab", entry={"name": "z", "command": [*PYTHON, "-B", "sim.py"]})
    assert calls(tmp_path) == 2


def test_simulate_keeps_the_index_warns_of_ranges_and_sets_nothing_aside_idly(tmp_path, caplog):
    caplog.set_level("INFO", "surrobench")
    config, table = piped(tmp_path), pd.DataFrame({"a": [1, 200, 3]}, index=["p", "q", "p"])
    runs = sb.simulate(config, table, jobs=1)
    assert runs.y.equals(2.0 * table.a) and "range of a: 1 new run" in caplog.text
    with pytest.raises(InputError, match="need a table"):
        sb.simulate(config, fresh=True)
    sb.simulate(config, table, fresh=True, dry_run=True)
    assert "would set aside 3 runs" in caplog.text and len(sb.simulate(config)) == 3


def test_the_details_of_runs_are_no_inputs(tmp_path):
    runs = simulate(piped(tmp_path), 6, details=True).assign(a=[3, 1, 4, 1.5, 9, 2])
    assert choose_inputs(runs, [*runs.drop(columns="y")], False, [], runs[["y"]].values).inputs == [
        "a"
    ]


def test_a_function_of_several_arguments_is_told_what_it_gets(tmp_path):
    (tmp_path / "sim.py").write_text("def f(a, b): return a + b")
    runs = simulate(declare(tmp_path, python="sim.py:f"), 1, details=True)
    assert "one (n, d) array" in runs.reason[0]
