"""A real Dask scheduler and its workers, on loopback."""

import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import closing
from functools import partial

import pandas as pd
import psutil
import pytest

from surrobench.errors import InputError
from surrobench.execution.cluster import ClusterPool
from surrobench.execution.tasks import Task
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
SMALL = {"functions": "hs1", "models": "linear", "replicas": 1}


class Cluster:
    def __init__(self, folder):
        self.folder, self.started = folder, []

    def start_scheduler(self, *words):
        file = self.folder / "scheduler.json"
        self._dask("scheduler", "--port", "0", "--scheduler-file", file, *words)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        return self.address

    def start_worker(self, *words):
        return self._dask("worker", self.address, "--nthreads", "1", "--no-nanny", *words)

    def _dask(self, *words):
        command = [sys.executable, "-m", "dask", *words, *LOOPBACK]
        self.started.append(psutil.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL))
        return self.started[-1]


@pytest.fixture
def cluster(tmp_path_factory):
    made = Cluster(tmp_path_factory.mktemp("cluster"))
    yield made
    for process in made.started:  # Their children end with them.
        process.kill()
        process.wait()


def wait_until_it_says(driver, words):
    pipe, said = driver.stderr.fileno(), bytearray()

    def has_said():
        if select.select([pipe], [], [], 0)[0]:
            said.extend(os.read(pipe, 4096))
        return words.encode() in said

    wait_until(has_said)


@pytest.mark.slow
def test_a_cluster_gives_the_local_tables_though_all_workers_are_lost(tmp_path, cluster, troubled):
    address, victim = cluster.start_scheduler(), cluster.start_worker()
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
    wait_until_it_says(driver, "has lost all its workers")
    cluster.start_worker()
    errors = driver.communicate()[1]
    assert driver.returncode == 0, errors
    assert repeatable_tables(tmp_path / "out") == repeatable_tables(tmp_path / "local")


@pytest.mark.slow
def test_a_hung_cell_is_stopped_by_a_timeout_an_interrupt_and_a_kill(tmp_path, cluster, troubled):
    address = cluster.start_scheduler()
    cluster.start_worker()
    config = SMALL | {"models": [troubled("h", trouble="hang"), "linear"]}
    run_config(tmp_path, config | {"timeout": 3}, "--scheduler", address, status=1)
    assert pd.read_csv(tmp_path / "out" / "runs.csv").status.tolist() == ["timeout", "ok"]
    write_config(tmp_path, config)
    for count, sent, status in ((2, signal.SIGTERM, 130), (3, signal.SIGKILL, -signal.SIGKILL)):
        driver = start(tmp_path, "--scheduler", address)
        wait_until(lambda count=count: lines_in(tmp_path / "h.log") == count)
        hung = psutil.Process(int((tmp_path / "h.log").read_text().split()[-1]))
        driver.send_signal(sent)
        driver.communicate()
        assert driver.returncode == status
        wait_until(partial(has_ended, hung))


@pytest.mark.parametrize(
    ("disguise", "cause"),
    [
        ("import platform; platform.python_version_tuple = lambda: ('3', '4')", "has Python 3.4,"),
        ("import importlib.metadata as m; m.version = lambda _: '0.1'", "has numpy 0.1,"),
        ("import sys; sys.modules['surrobench'] = None", "cannot load this surrobench"),
    ],
)
def test_a_worker_that_differs_is_refused_whenever_it_joins(tmp_path, cluster, disguise, cause):
    address = cluster.start_scheduler()
    pool = ClusterPool(address, print)
    (tmp_path / "disguise.py").write_text(disguise)
    cluster.start_worker("--preload", tmp_path / "disguise.py")
    with closing(pool), pytest.raises(InputError, match=cause):
        list(pool.run([Task("power", pow, (2, 3))], {}.get))
    with pytest.raises(InputError, match=cause):
        ClusterPool(address, print)


@pytest.mark.skipif(not shutil.which("openssl"), reason="there is no openssl on the PATH")
@pytest.mark.slow
def test_tls_comes_from_dasks_settings(tmp_path, cluster, monkeypatch):
    key, cert = str(tmp_path / "key.pem"), str(tmp_path / "cert.pem")
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    subprocess.run(["openssl", *request, "-keyout", key, "-out", cert], check=True)
    roles = {role: {"cert": cert, "key": key} for role in ("scheduler", "worker", "client")}
    settings = {"distributed": {"comm": {"tls": {"ca-file": cert, **roles}}}}
    (tmp_path / "dask.json").write_text(json.dumps(settings))
    monkeypatch.setenv("DASK_CONFIG", str(tmp_path / "dask.json"))
    address = cluster.start_scheduler("--protocol", "tls")
    cluster.start_worker()
    assert address.startswith("tls://127.0.0.1:")
    run_config(tmp_path, SMALL, "--scheduler", address)
    assert pd.read_csv(tmp_path / "out" / "runs.csv").status.tolist() == ["ok"]
    with pytest.raises(InputError, match=r"ca-file, client\.cert and client\.key"):
        ClusterPool(address, print)  # This process read Dask's settings before they were made.


def test_an_unreachable_scheduler_is_an_error(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        ended = run_config(tmp_path, SMALL, "--scheduler", address, status=2)
    assert f"cannot reach the Dask scheduler at {address}" in ended.stderr
