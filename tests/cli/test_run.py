import os
import pty
import subprocess

import numpy as np
import pytest

from surrobench.models import MODELS
from tests.commands import PROGRAM, printed, run_config, surrobench, write_config

SMALL = {"functions": "hs73", "replicas": 2, "models": ["linear", {"name": "rf", "label": "[b]rf"}]}


def test_standard_input_and_another_table(tmp_path):
    text = "{functions: hs73, models: linear}"
    assert "--out" in surrobench("run", "-", input=text, cwd=tmp_path, status=2).stderr
    words = ["--out", "o", "--replicas", 3, "--table", "runs", "--no-report"]
    assert len(printed(surrobench("run", "-", *words, input=text, cwd=tmp_path))) == 3


@pytest.mark.parametrize(
    ("gate", "message"),
    [({"model": "linear"}, ""), ({}, "[b]rf on hs73"), ({"noise": 0.5}, "no result has noise 0.5")],
)
def test_gates(tmp_path, gate, message):
    config = SMALL | {"require": [gate | {"nrmse_below": 1e-6}]}
    assert message in run_config(tmp_path, config, status=3 if message else 0).stderr


def test_the_page_is_written_only_when_the_tables_change(tmp_path):
    write_config(tmp_path, SMALL)
    page = tmp_path / "results" / "c" / "report.html"
    surrobench("run", "c.yaml", cwd=tmp_path)
    written = page.stat().st_mtime_ns
    assert "Nothing left" in surrobench("run", "c.yaml", cwd=tmp_path).stderr
    assert page.stat().st_mtime_ns == written
    surrobench("run", "c.yaml", "--replicas", 1, "--no-report", cwd=tmp_path)
    assert not page.exists()


def test_a_terminal_gets_a_table_in_which_labels_stay_text(tmp_path):
    write_config(tmp_path, SMALL)
    screen, device = pty.openpty()
    words = [*PROGRAM, "run", "c.yaml", "--no-report"]
    subprocess.run(words, cwd=tmp_path, stdout=device, stderr=subprocess.DEVNULL, check=True)
    shown = os.read(screen, 10_000).decode()
    assert "[b]rf" in shown
    assert "problem,sampling" not in shown


def test_a_closed_pipe_ends_quietly():
    words = [*PROGRAM, "sample", "lhs", "-n", "50000", "--input", "a=0:1"]
    process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_sample_fills_the_ranges(tmp_path):
    words = ["sample", "lhs", "-n", 10, "--input", "a=b, c=-5:5", "--input", "T=0:10"]
    points = printed(surrobench(*words, cwd=tmp_path))
    assert sorted(np.floor(points["a=b, c"])) == list(range(-5, 5))
    assert not points.equals(printed(surrobench(*words, "--seed", 1, cwd=tmp_path)))


def test_list(tmp_path):
    assert printed(surrobench("list", "models", cwd=tmp_path)).name.tolist() == list(MODELS)
    assert len(printed(surrobench("list", "functions", cwd=tmp_path))) == 52
    assert "maximin" in surrobench("list", "designs", cwd=tmp_path).stdout
