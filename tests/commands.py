"""Runs the command line as a user would, and reads what it leaves."""

import io
import logging
import multiprocessing
import os
import subprocess
import sys
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
import yaml

from surrobench.cli import exit_status
from tests.forked import PRELOADED, run_command

PROGRAM = [sys.executable, "-m", "surrobench"]
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(PRELOADED)
PATIENCE = 120  # seconds; only there so that a broken test ends


def surrobench(*words, cwd, status=0, **options):
    """A mere message needs no process of its own. Only `options` need a new interpreter."""
    words = list(map(str, words))
    if options:
        ended = subprocess.run(
            [*PROGRAM, *words], cwd=cwd, capture_output=True, text=True, **options
        )
    else:
        ended = (_in_this_process if status == 2 else _in_a_fork)(words, cwd)
    assert "Traceback" not in ended.stderr, ended.stderr
    assert ended.returncode == status, ended.stderr
    return ended


def _in_a_fork(words, cwd):
    with TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("out", "errors")]
        process = FORKS.Process(target=run_command, args=(words, cwd, dict(os.environ), streams))
        process.start()
        process.join()
        return subprocess.CompletedProcess(words, process.exitcode, *map(Path.read_text, streams))


def _in_this_process(words, cwd):
    out, errors = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    log = logging.getLogger("surrobench")
    with chdir(cwd), redirect_stdout(out), redirect_stderr(errors):
        status = exit_status(words)
    log.handlers, log.propagate = [], True
    out.seek(0)
    return subprocess.CompletedProcess(words, status, out.read(), errors.getvalue())


def run_config(folder, config, *words, out="out", **options):
    write_config(folder, config)
    return surrobench("run", "c.yaml", "--out", out, "--no-report", *words, cwd=folder, **options)


def start(folder, *words, out="out"):
    words = ["run", "c.yaml", "--out", out, "--no-report", *words]
    return subprocess.Popen(
        [*PROGRAM, *words], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )


def write_config(folder, config):
    (folder / "c.yaml").write_text(yaml.safe_dump(config, sort_keys=False))


def printed(ended):
    return pd.read_csv(io.StringIO(ended.stdout))


def repeatable_tables(folder):
    tables = {p.name: p.read_bytes() for p in folder.glob("*.csv") if p.name != "timing.csv"}
    assert "runs.csv" in tables
    return tables


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def lines_in(path):
    return len(path.read_text().splitlines()) if path.exists() else 0
