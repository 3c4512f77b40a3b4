"""Seconds for each model and command at small and large sizes.

python -m benchmarks.scaling [models] [commands]
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from surrobench.execution import ONE_THREAD

SIZES = ((2, 20), (10, 200), (50, 500), (10, 4000))
MODELS = ("auto", "krg-ga", "rbf-sp", "lssvr-ga", "rf", "mars", "quadratic")
COMMANDS = (
    "compare t.csv -t y --model quadratic --model mars --replicas 1 --folds 3 --fresh",
    "span t.csv -t y -u x1 -u x2 --concepts c.csv --folds 3",
    "sobol t.csv -t y --folds 3",
    "fit t.csv -t y --save m.sbm --folds 3",
    "predict m.sbm t.csv",
)


def problem(dim: int, rows: int):
    """A function that no model was developed on: smooth, with a kink and fading inputs."""
    import numpy as np

    X = np.random.default_rng(0).random((rows, dim))
    weights = 1 / np.arange(1, dim + 1)
    return X, np.log1p(X**2 @ weights) + np.abs(X[:, 0] - 0.6) * np.cos(2 * X[:, 1])


def seconds(work, *arguments, **options) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def models() -> None:
    from surrobench import make_model

    print("| Fit | " + " | ".join(f"d = {d}, n = {n:,}" for d, n in SIZES) + " |")
    print("| --- |" + " --: |" * len(SIZES))
    for name in MODELS:
        make_model(name).fit(*problem(3, 40))  # compiles
        times = (seconds(make_model(name).fit, *problem(d, n)) for d, n in SIZES)
        print(f"| `{name}` | " + " | ".join(f"{t:.2g}" for t in times) + " |", flush=True)


def commands() -> None:
    import pandas as pd

    with TemporaryDirectory() as first, TemporaryDirectory() as second:
        for folder, rows in ((first, 100), (second, 100_000)):
            X, y = problem(10, rows)
            table = pd.DataFrame(X, columns=[f"x{i + 1}" for i in range(10)]).assign(y=y)
            table.to_csv(Path(folder, "t.csv"), index=False)
            table.head(100).to_csv(Path(folder, "c.csv"), index=False)

        def timed(command: str, folder: str, **environment: str) -> str:
            words = [sys.executable, "-m", "surrobench", *command.split()]
            options = {"cwd": folder, "env": os.environ | environment, "capture_output": True}
            return f"{seconds(subprocess.run, words, check=True, **options):.1f}"

        print("| Command | 100 rows, first run | 100 rows | 100,000 rows |")
        print("| --- | --: | --: | --: |")
        for position, command in enumerate(COMMANDS):
            cold = timed(command, first, NUMBA_CACHE_DIR=f"{first}/cache{position}")
            warm = (
                timed(command, f, NUMBA_CACHE_DIR=f"{first}/cache{position}")
                for f in (first, second)
            )
            print(f"| `{command}` | " + " | ".join([cold, *warm]) + " |", flush=True)


if __name__ == "__main__":
    os.environ.update(ONE_THREAD, SURROBENCH_CACHE_MB="0")  # or later commands reuse the fits
    for part in sys.argv[1:] or ["models", "commands"]:
        {"models": models, "commands": commands}[part]()
