"""Runs the blocks marked `sh` and `python` in the manual, page by page."""

import io
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from surrobench.config import load_config
from surrobench.runner.plan import make_plan

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S))


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language) and page.stem != "tutorial"]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.stem)


def run_shell(page, folder):
    for name in ("examples", "configs"):
        (folder / name).symlink_to(ROOT / name)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    ended = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", blocks(page, "sh")],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stderr
    assert "Traceback" not in ended.stderr


@pytest.mark.slow
def test_the_tutorial_finds_that_stress_grows_with_the_load(tmp_path):
    run_shell(ROOT / "docs" / "tutorial.md", tmp_path)
    runs = pd.read_csv(tmp_path / "runs.csv")
    assert runs.status.value_counts().to_dict() == {"ok": 49, "failed": 11}
    verdict = pd.read_csv(tmp_path / "results" / "compare-runs" / "verdict.csv").iloc[0]
    assert verdict.best_model == "krg-ga" and verdict.good_enough
    s = pd.read_csv(tmp_path / "spans.csv").dropna(subset="stress")
    true = s.stress / s.load * np.ptp(s.load)  # The beam is linear.
    assert true.between(s.span_low, s.span_high).mean() > 0.8
    assert np.median(abs(s.span / true - 1)) < 0.1


def test_the_generated_table_has_its_columns(capsys):
    runpy.run_path(str(ROOT / "examples" / "simulate.py"))
    assert pd.read_csv(io.StringIO(capsys.readouterr().out)).shape == (118, 27 + 12)


@pages_with("sh")
@pytest.mark.slow
def test_commands(page, tmp_path):
    run_shell(page, tmp_path)


@pages_with("python")
def test_python(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("example.py").write_text(blocks(page, "python"))
    runpy.run_path("example.py")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize(
    ("name", "cells"),
    [("chen2019", 48_000), ("chen2019-auto", 864), ("dasari2020", 400), ("dasari2020-auto", 90)],
)
def test_the_studies_configs_are_valid(name, cells):
    plan = make_plan(*load_config(ROOT / "configs" / f"{name}.yaml"))
    plan.check_models()
    assert len(plan.entries) * plan.config.replicas == cells
