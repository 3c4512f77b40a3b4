"""Runs each command on a problem with known answers. `make lowest` runs this on old libraries.

The output is y = a + 2b + 3 [steel], with a and b uniform on [0, 1].
"""

import io
import runpy
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

CONFIG = """
functions: {name: plane, formula: a + 2*b, inputs: {a: [0, 1], b: [0, 1]}, uncertain: b}
datasets: {path: runs.csv, targets: y, uncertain: b}
models: [linear, quadratic]
replicas: 2
folds: 3
studies: {span: {concepts: 5}, sensitivity: {}, verdict: {}}
"""


def surrobench(line: str) -> str:
    print("surrobench", line, flush=True)
    command = [sys.executable, "-m", "surrobench", *line.split()]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def printed(line: str) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(surrobench(line)))


def write_runs(path: str, count: int) -> pd.DataFrame:
    """A Latin hypercube, half of it in each material."""
    rng = np.random.default_rng(count)
    a, b = (rng.permutation(np.linspace(0, 1, count)) for _ in range(2))
    runs = pd.DataFrame({"a": a, "b": b, "material": ["alu", "steel"] * (count // 2)})
    runs["y"] = a + 2 * b + 3 * (runs["material"] == "steel")
    runs.to_csv(path, index=False)
    return runs


def check_run() -> None:
    Path("study.yaml").write_text(CONFIG)
    errors = printed("run study.yaml --out study")
    assert len(errors) == 4 and (errors["nrmse_max"] < 1e-9).all(), errors
    assert_allclose(pd.read_csv("study/span.csv")["span_mean"], 2, rtol=1e-6)
    indices = pd.read_csv("study/sobol.csv").query("problem == 'plane' and index == 'total'")
    assert_allclose(indices.groupby("inputs")["value"].mean(), [0.2, 0.8], atol=0.01)
    page = Path("study/report.html").read_text()
    for figure in ("errors", "predictions", "spans", "bands", "sobol", "surface-1-plane"):
        assert f'id="{figure}"' in page, figure
    surrobench("report study")
    assert Path("study/figures/sobol.pdf").read_bytes().startswith(b"%PDF")


def check_compare() -> None:
    errors = printed("compare runs.csv -t y --folds 3 --replicas 1 --out compared")
    errors = errors.set_index("model")["nrmse_mean"]
    assert errors[["auto", "krg-ga", "linear"]].max() < 0.01, errors
    assert errors["rf"] < 0.7 and errors.notna().all(), errors


def check_fit_and_predict() -> None:
    surrobench("fit runs.csv -t y --folds 3 --save y.sbm")
    new = write_runs("new.csv", 6)
    assert_allclose(printed("predict y.sbm new.csv")["y_predicted"], new["y"], atol=0.01)
    surrobench("export y.sbm --out y.xlsx")
    surrobench("export y.sbm --out y.py")
    assert_allclose(runpy.run_path("y.py")["predict"](new)[:, 0], new["y"], atol=0.01)


def check_span_and_sobol() -> None:
    spans = printed("span runs.csv -t y -u b --folds 3 --plot bands.png --against material")
    assert_allclose(spans["span"], 2, atol=0.01)
    assert Path("bands.png").read_bytes().startswith(b"\x89PNG")
    indices = printed("sobol runs.csv -t y --folds 3").query("index == 'total'")
    variances = np.array([1 / 12, 4 / 12, 9 / 4])
    found = indices.set_index("inputs")["value"][["a", "b", "material"]]
    assert_allclose(found, variances / variances.sum(), atol=0.02)


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(folder):
        write_runs("runs.csv", 40)
        check_run()
        check_compare()
        check_fit_and_predict()
        check_span_and_sobol()
    print("All answers are right.")
