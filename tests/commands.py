"""Runs the command line as a user would, and reads what it leaves."""

import io
import subprocess
import sys
import time

import pandas as pd
import psutil
import yaml

PROGRAM = [sys.executable, "-m", "surrobench"]
PATIENCE = 120  # seconds; only there so that a broken test ends


def surrobench(*words, cwd, status=0, **options):
    ended = subprocess.run(
        [*PROGRAM, *map(str, words)], cwd=cwd, capture_output=True, text=True, **options
    )
    assert "Traceback" not in ended.stderr, ended.stderr
    assert ended.returncode == status, ended.stderr
    return ended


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
