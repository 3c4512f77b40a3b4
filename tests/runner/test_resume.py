"""Real processes that are killed, hang or run out of disk."""

import json
import random
import resource
import shutil
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pandas as pd
import psutil
import pytest

from tests.commands import (
    has_ended,
    lines_in,
    repeatable_tables,
    run_config,
    start,
    surrobench,
    wait_until,
    write_config,
)

DATA = Path(__file__).parents[1] / "data"
KILLS = 4
SMALL = {"functions": "hs1", "replicas": 2, "models": "linear"}


def manifest_in(folder):
    return json.loads((folder / "out" / "manifest.json").read_text())


def runs_in(folder):
    return pd.read_csv(folder / "out" / "runs.csv")


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """A config, its tables, and how long it works once it has made its folder."""
    folder = tmp_path_factory.mktemp("unbroken")
    config = {"functions": ["hs1", "hs5"], "replicas": 150, "models": ["linear", "quadratic"]}
    write_config(folder, config)
    driver = start(folder)
    wait_until((folder / "out").exists)
    began = time.monotonic()
    driver.communicate()
    return config, repeatable_tables(folder / "out"), time.monotonic() - began


@pytest.mark.parametrize("seed", range(KILLS))
@pytest.mark.slow
def test_a_rerun_after_sigkill_gives_the_same_tables(unbroken, tmp_path, seed):
    config, tables, seconds = unbroken
    write_config(tmp_path, config)
    driver = start(tmp_path)
    wait_until((tmp_path / "out").exists)
    time.sleep(seconds * (seed + random.Random(seed).random()) / KILLS)
    workers = psutil.Process(driver.pid).children()
    driver.kill()
    driver.communicate()
    wait_until(lambda: all(map(has_ended, workers)))
    run_config(tmp_path, config)
    assert repeatable_tables(tmp_path / "out") == tables


@pytest.mark.slow
def test_only_what_is_missing_or_stale_is_computed(tmp_path, troubled):
    config = SMALL | {"models": [troubled("m")], "folds": 2}

    def cells_after(config, *words):
        (tmp_path / "m.log").unlink(missing_ok=True)
        run_config(tmp_path, config, *words)
        return lines_in(tmp_path / "m.log") / 3  # the fit, and two folds for NGMSE

    assert cells_after(config) == 2
    (tmp_path / "out" / "nrmse.csv").write_text("spoilt")
    assert cells_after(config) == 0
    assert [path.read_text() for path in tmp_path.glob("out/nrmse-edited-*.csv")] == ["spoilt"]
    assert "nrmse_mean" in (tmp_path / "out" / "nrmse.csv").read_text()
    config |= {"replicas": 3, "functions": ["hs5", "hs1"], "models": ["linear", troubled("m")]}
    assert "already done in out: 2\n" in run_config(tmp_path, config, "--dry-run").stdout
    assert cells_after(config) == 4
    with (tmp_path / "troubled.py").open("a") as source:
        source.write("# edited\n")
    assert cells_after(config) == 6
    assert cells_after(config, "--fresh") == 6


def test_a_changed_table_is_not_served_from_the_store(tmp_path):
    config = SMALL | {"functions": [], "datasets": {"path": "t.csv", "targets": "y"}}
    for last, is_exact in ((9.0, True), (9.5, False)):
        (tmp_path / "t.csv").write_text(f"x,y\n0.5,1\n1.5,3\n2,4\n3.5,7\n4.5,{last}\n")
        run_config(tmp_path, config)
        assert (runs_in(tmp_path).nrmse.max() < 1e-9) == is_exact


@pytest.mark.slow
def test_trouble_fails_only_its_own_cell_and_is_tried_again(tmp_path, troubled):
    cure = tmp_path / "cure"
    kinds = ["die", "hang", "nonsense", "raise"]
    models = ["linear", *(troubled(kind, trouble=kind, unless=str(cure)) for kind in kinds)]
    config = SMALL | {"models": models, "timeout": 3, "replicas": 1}
    ended = run_config(tmp_path, config, status=1)
    assert ended.stdout == (tmp_path / "out" / "nrmse.csv").read_text()
    runs = runs_in(tmp_path).set_index("model")
    assert runs.status.tolist() == ["failed", "timeout", "ok", "failed", "failed"]
    assert "signal 9" in runs.message["die"]
    assert "NaN" in runs.message["nonsense"]
    assert "RuntimeError: no luck (troubled.py, line" in runs.message["raise"]
    child = int((tmp_path / "hang.log").read_text())
    assert not psutil.pid_exists(child) or has_ended(psutil.Process(child))
    cure.touch()
    run_config(tmp_path, config)
    assert (runs_in(tmp_path).status == "ok").all()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.slow
def test_an_interrupted_run_keeps_its_work_and_says_it_is_partial(tmp_path, troubled, number):
    write_config(tmp_path, SMALL | {"models": ["linear", troubled("hang", trouble="hang")]})
    driver = start(tmp_path, "--jobs", "2")
    wait_until(lambda: lines_in(tmp_path / "hang.log") == 2)
    second = surrobench("run", "c.yaml", "--out", "out", cwd=tmp_path, status=2)
    assert "already running" in second.stderr
    children = psutil.Process(driver.pid).children(recursive=True)
    driver.send_signal(number)
    assert "Traceback" not in driver.communicate()[1]
    assert driver.returncode == 130
    wait_until(lambda: all(map(has_ended, children)))
    assert "Partial result: 2 of 4" in surrobench("report", "out", cwd=tmp_path).stderr
    assert manifest_in(tmp_path)["complete"] is False
    assert runs_in(tmp_path).model.tolist() == ["linear"] * 2


def test_tables_follow_the_config_and_other_files_are_left_alone(tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    for name in ("notes.txt", "sobol.csv", "runs.csv"):
        (out / name).write_text("mine")
    assert "runs.csv was not written by surrobench" in run_config(tmp_path, SMALL, status=2).stderr
    (out / "runs.csv").rename(out / "my runs.csv")
    run_config(tmp_path, SMALL | {"studies": {"span": {"concepts": 1}}})
    assert (out / "span.csv").exists()
    run_config(tmp_path, SMALL, "--fresh", "--replicas", 1)
    assert not (out / "span.csv").exists()
    assert len(runs_in(tmp_path)) == 1
    assert {(out / name).read_text() for name in ("notes.txt", "sobol.csv", "my runs.csv")} == {
        "mine"
    }


def test_a_full_disk_is_a_clear_error(tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))

    config = SMALL | {"replicas": 500}
    ended = run_config(tmp_path, config, status=2, preexec_fn=little_room)
    assert "If the disk is full" in ended.stderr
    run_config(tmp_path, config)
    assert len(runs_in(tmp_path)) == 500


def test_a_store_of_format_1_gives_its_tables(tmp_path):
    (tmp_path / "out").mkdir()
    shutil.copy(DATA / "format-1" / "store.sqlite", tmp_path / "out")
    surrobench("report", "out", cwd=tmp_path)
    for name in ("runs.csv", "span.csv", "sobol_error.csv", "verdict.csv"):
        expected = pd.read_csv(DATA / "format-1" / name)
        found = pd.read_csv(tmp_path / "out" / name)
        pd.testing.assert_frame_equal(found[expected.columns], expected)


def test_a_newer_or_damaged_store_is_refused(tmp_path):
    (tmp_path / "out").mkdir()
    store = Path(shutil.copy(DATA / "format-1" / "store.sqlite", tmp_path / "out"))
    with closing(sqlite3.connect(store)) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert "format version 99" in run_config(tmp_path, SMALL, status=2).stderr
    store.write_text("not a database" * 100)
    assert "damaged" in run_config(tmp_path, SMALL, status=2).stderr
