import numpy as np
import pandas as pd
import pytest

import surrobench
from surrobench.reporting import write_report
from surrobench.store.folder import Folder
from tests.reporting.samples import FUNCTION, INPUT, MODEL, TARGET


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """Every study, on functions and a table, with awkward names; exported."""
    folder = tmp_path_factory.mktemp("study")
    a, b = np.random.default_rng(0).random((2, 40))
    runs = pd.DataFrame({INPUT: a, "b": b, TARGET: np.sin(3 * a) + a * b})
    runs.to_csv(folder / "t.csv", index=False)
    box = {"a": [0, 1], "b": [-1, 3]}
    config = {
        "replicas": 3,
        "folds": 4,
        "test_size": 100,
        "functions": ["ishigami", {"name": FUNCTION, "formula": "a*a + a*b", "inputs": box}],
        "datasets": {"path": str(folder / "t.csv"), "targets": TARGET, "uncertain": "b"},
        "noise": [0, 0.1],
        "models": ["linear", {"name": "quadratic", "label": MODEL}, "rbf-sp"],
        "studies": {"span": {"concepts": 6}, "sensitivity": {"samples": 64}, "verdict": {}},
    }
    surrobench.run(config, folder / "out", jobs=1)
    write_report(Folder(folder / "out"), export=True)
    return folder / "out"


@pytest.fixture(scope="session")
def crowd(tmp_path_factory):
    """Fourteen models, some with long names, on twelve functions."""
    folder = tmp_path_factory.mktemp("crowd")
    labels = [f"{'a-long-name-' * (i % 4)}_model-{i}" for i in range(14)]
    kinds = ["linear", "quadratic"] * 7
    config = {
        "replicas": 1,
        "test_size": 50,
        "functions": [
            {
                "name": f"{'function-' * (i % 4)}{i}",
                "formula": f"exp({i}*a)",
                "inputs": {"a": [0, 1]},
            }
            for i in range(1, 13)
        ],
        "models": [{"name": k, "label": label} for k, label in zip(kinds, labels, strict=True)],
    }
    surrobench.run(config, folder, jobs=1)
    return folder
