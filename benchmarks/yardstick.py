"""The problems on which accuracy and fit time are measured."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import qmc

import surrobench
from benchmarks.further_problems import FORMULAS
from surrobench.arrays import Array, Evaluate

TEST_POINTS = 2000
TRAINING_ROWS = 100
SEEDS = (0, 1, 2)

ANALYTIC = [  # function, inputs, training points
    ("borehole", 8, 80),
    ("wing_weight", 10, 200),
    ("rosenbrock", 10, 200),
    ("dixon_price", 20, 300),
    ("ishigami", 3, 100),
    ("friedman", 10, 100),
    ("styblinski_tang", 10, 100),
    ("hs110", 10, 100),
    ("sobol_g", 10, 200),
    ("ackley", 10, 200),
    ("robot_arm", 8, 200),
]

TABLES = {  # folder: its files, and the positions of its inputs
    "irsn5d": (["dataIRSN5D.txt.gz", "testIRSN5D.txt.gz"], range(5)),
    "truss": (["parameters.csv", "outputs.csv"], range(6)),
    "energy_efficiency": (["ENB2012_data.csv"], range(8)),
    "yacht": (["yacht_hydrodynamics.data"], range(6)),
    "crashbox": (["MODELS_DATABASE_complete_TV.xlsx"], [3, 5]),
}

REAL = [  # table, output
    ("irsn5d", "keff"),
    ("truss", "deflection"),
    ("truss", "weight"),
    ("energy_efficiency", "Y1"),
    ("energy_efficiency", "Y2"),
    ("yacht", "x7"),
]

SIMULATORS = ["al5083_flyer", "ato", "bison_fuel", "bwr_core", "opamp", "rod_ejection"]
SET_ASIDE = ["diamond_casualties", "social_care_abm"]  # nothing was tuned on these


def analytic_problem(
    name: str, dim: int, n: int, seed: int, noise: float = 0
) -> tuple[Array, Array, Array, Array]:
    """A Latin hypercube and uniform test points on the unit cube: X, y, X_test, y_test.

    The training outputs get normal noise of `noise` times the function's standard deviation.
    """
    function = FORMULAS.get(name) or _on_unit_cube(name, dim)
    X = qmc.LatinHypercube(dim, rng=seed).random(n)
    rng = np.random.default_rng([seed, 1])
    X_test = rng.random((TEST_POINTS, dim))
    y, y_test = function(X), function(X_test)
    return X, y + noise * y_test.std() * rng.standard_normal(n), X_test, y_test


def _on_unit_cube(name: str, dim: int) -> Evaluate:
    function = surrobench.get_function(name, dim=dim)
    low, high = function.bounds.T
    return lambda U: function(low + (high - low) * U)


def data_folder() -> Path:
    """Where the published tables are; they have their own licences, and are not in this project."""
    return Path(os.environ.get("SURROBENCH_DATA", Path(__file__).parents[2] / "shared" / "data"))


def simulator_outputs(tables: list[str]) -> list[tuple[str, str]]:
    """Of more than three, every other one."""
    named = {table: simulator_table(table)[1]["outputs"] for table in tables}
    return [(table, x) for table, own in named.items() for x in own[:: 1 + (len(own) > 3)]]


def simulator_table(name: str) -> tuple[pd.DataFrame, dict]:
    """Its runs, and the names of its `inputs` and `outputs`."""
    folder = data_folder() / "simulators" / name
    return pd.read_csv(folder / "table.csv"), json.loads((folder / "meta.json").read_text())


def real_problem(table: str, output: str, seed: int) -> tuple[Array, Array, Array, Array]:
    """100 random rows to train on and the rest to test on; irsn5d has its own two files."""
    if table in TABLES:
        files, inputs = TABLES[table]
        frames = [surrobench.read_table(data_folder() / table / file) for file in files]
        frame = pd.concat(frames, axis=0 if table == "irsn5d" else 1)
        X = frame.iloc[:, list(inputs)].to_numpy(float)
    else:
        frame, names = simulator_table(table)
        X = frame[names["inputs"]].to_numpy(float)
    X, y = (X - X.min(axis=0)) / np.ptp(X, axis=0), frame[output].to_numpy(float)
    if table == "irsn5d":
        train, test = np.split(np.arange(len(y)), [len(frames[0])])
    else:
        train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [TRAINING_ROWS])
    return X[train], y[train], X[test], y[test]
