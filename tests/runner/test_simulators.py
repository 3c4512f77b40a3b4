import re
import sys

import numpy as np
import pandas as pd
import pytest

from surrobench.inputs import Inputs
from surrobench.simulators.formula import parse_formula
from tests.commands import lines_in, run_config

INPUTS = {"a": [0, 1], "b": [0, 5]}
PYTHON = """
from factors import FACTOR

def stress(X):
    with open("calls.log", "a") as log:
        log.write("point\\n" * len(X))
    return FACTOR * X[:, 0] * X[:, 1]
"""
SCRIPT = """
import csv, sys
from factors import FACTOR

print("a,b,stress")
for row in csv.DictReader(sys.stdin):
    print(row["a"], row["b"], FACTOR * float(row["a"]) * float(row["b"]), sep=",")
    print("point", file=open("calls.log", "a"))
"""


def named(*names):
    return Inputs.of_box(np.array([[0.0, 1.0]] * len(names)), names)


@pytest.mark.parametrize(
    "definition", [{"python": "code.py:stress"}, {"command": [sys.executable, "solve.py"]}]
)
@pytest.mark.slow
def test_each_point_is_computed_once_until_the_source_changes(tmp_path, definition):
    for name, text in {"code.py": PYTHON, "solve.py": SCRIPT, "factors.py": "FACTOR = 2"}.items():
        (tmp_path / "sim").mkdir(exist_ok=True)
        (tmp_path / "sim" / name).write_text(text)
    folder = tmp_path / "sim"
    formula = {"name": "same", "formula": "2*a*b", "inputs": INPUTS}
    config = {
        "functions": [{"name": "mine", "inputs": INPUTS, **definition}, formula],
        "replicas": 2,
        "test_size": 50,
        "noise": [0, 0.1],
        "models": ["linear"],
        "studies": {"span": {"concepts": 2}},
    }
    run_config(folder, config)
    assert lines_in(folder / "calls.log") == 50 + 2 * 20
    errors = pd.read_csv(folder / "out" / "runs.csv").groupby("problem").rmse
    assert errors.get_group("mine").tolist() == errors.get_group("same").tolist()
    spans = pd.read_csv(folder / "out" / "span.csv")
    assert spans.span_rmse.isna().tolist() == [True, True, False, False]
    run_config(folder, config | {"models": "quadratic", "noise": 0.3})
    assert lines_in(folder / "calls.log") == 90
    (folder / "factors.py").write_text("FACTOR = 4")
    run_config(folder, config)
    errors = pd.read_csv(folder / "out" / "runs.csv").groupby("problem").rmse
    np.testing.assert_allclose(errors.get_group("mine"), 2 * errors.get_group("same"))


def test_the_dry_run_bounds_the_calls(tmp_path):
    (tmp_path / "sim.py").write_text(PYTHON)
    (tmp_path / "factors.py").write_text("FACTOR = 2")
    config = {
        "functions": {"name": "mine", "inputs": INPUTS, "python": "sim.py:stress", "truth": True},
        "replicas": 2,
        "models": ["linear", "rbf-hdmr"],
        "studies": {"span": {"concepts": 2, "box": "data"}},
    }
    bound = int(re.search(r"at most (\d+)", run_config(tmp_path, config, "--dry-run").stdout)[1])
    assert not (tmp_path / "calls.log").exists()
    assert not (tmp_path / "out").exists()
    run_config(tmp_path, config)
    assert 1040 < lines_in(tmp_path / "calls.log") <= bound
    assert pd.read_csv(tmp_path / "out" / "span.csv").span_rmse.notna().all()


def test_a_function_that_is_nan_fails_its_cells_naming_a_point(tmp_path):
    root = {"name": "root", "formula": "sqrt(a)", "inputs": {"a": [-1, 1]}}
    run_config(tmp_path, {"functions": [root, "hs1"], "replicas": 1, "models": "linear"}, status=1)
    runs = pd.read_csv(tmp_path / "out" / "runs.csv")
    assert runs.status.tolist() == ["ok", "failed"]
    assert "root is NaN at a=-0." in runs.message[1]


def test_formulas_are_numpys_arithmetic():
    a, e = np.array([[0.5, 2.0], [3.0, -1.0]])
    formula = parse_formula("-a**2 + max(a, e, 1) * ln(pi) + (a < 1) + (e > 0)", named("a", "e"))
    expected = -(a**2) + np.array([3, 2]) * np.log(np.pi) + [2, 0]
    np.testing.assert_allclose(formula(np.column_stack([a, e])), expected)
    with np.errstate(over="ignore"):
        assert np.isinf(parse_formula("9**9**9**9", named("a"))(np.zeros((1, 1)))).all()
