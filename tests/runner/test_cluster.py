"""A real Dask scheduler and two workers, on loopback."""

import json
import socket
import subprocess
import sys

import pandas as pd
import psutil
import pytest

from tests.commands import (
    has_ended,
    lines_in,
    repeatable_tables,
    run_config,
    start,
    wait_until,
    write_config,
)

pytest.importorskip("distributed")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path_factory):
    folder, started = tmp_path_factory.mktemp("cluster"), []

    def dask(*words):
        command = [sys.executable, "-m", "dask", *words, *LOOPBACK]
        started.append(psutil.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        file = folder / "scheduler.json"
        dask("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        dask("worker", address, "--nthreads", "1")
        dask("worker", address, "--nthreads", "1", "--no-nanny")
        yield address, started[1:]
    finally:
        for parent in (process for process in started if not has_ended(process)):
            for process in [*parent.children(recursive=True), parent]:
                if not has_ended(process):
                    process.kill()


def test_a_cluster_gives_the_local_tables_though_a_worker_is_killed(tmp_path, cluster, troubled):
    address, (_, victim) = cluster
    (tmp_path / "sim.py").write_text("def f(X): return X[:, 0] ** 3")
    (tmp_path / "t.csv").write_text("x,y\n0.5,1\n1.5,4\n2,4\n3.5,7\n4.5,3\n")
    config = {
        "functions": ["hs1", {"name": "mine", "python": "sim.py:f", "inputs": {"a": [0, 1]}}],
        "datasets": {"path": "t.csv", "targets": "y"},
        "replicas": 20,
        "models": ["linear", troubled("slow", pause=0.02)],
    }
    run_config(tmp_path, config, out="local")
    (tmp_path / "slow.log").write_text("")
    driver = start(tmp_path, "--scheduler", address)
    wait_until((tmp_path / "out" / "manifest.json").exists)
    for name in ("sim.py", "troubled.py", "t.csv"):  # The workers cannot be reading them.
        (tmp_path / name).unlink()

    def victim_is_fitting():
        fitters = (tmp_path / "slow.log").read_text().split()
        return any(str(child.pid) in fitters for child in victim.children())

    wait_until(victim_is_fitting)
    victim.kill()
    assert driver.poll() is None
    errors = driver.communicate()[1]
    assert driver.returncode == 0, errors
    assert repeatable_tables(tmp_path / "out") == repeatable_tables(tmp_path / "local")


def test_a_hung_cell_is_stopped_by_the_timeout_and_by_an_interrupt(tmp_path, cluster, troubled):
    config = {
        "functions": "hs1",
        "replicas": 1,
        "models": [troubled("h", trouble="hang"), "linear"],
    }
    run_config(tmp_path, config | {"timeout": 3}, "--scheduler", cluster[0], status=1)
    assert pd.read_csv(tmp_path / "out" / "runs.csv").status.tolist() == ["timeout", "ok"]
    write_config(tmp_path, config)
    driver = start(tmp_path, "--scheduler", cluster[0])
    wait_until(lambda: lines_in(tmp_path / "h.log") == 2)
    hung = psutil.Process(int((tmp_path / "h.log").read_text().split()[1]))
    driver.terminate()
    driver.communicate()
    assert driver.returncode == 130
    wait_until(lambda: has_ended(hung))


def test_an_unreachable_scheduler_is_an_error(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        config = {"functions": "hs1", "models": "linear"}
        ended = run_config(tmp_path, config, "--scheduler", address, status=2)
    assert f"cannot reach the Dask scheduler at {address}" in ended.stderr
