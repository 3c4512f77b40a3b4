"""What the benchmarks of curves and of coarse runs share."""

import json
import warnings
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version

import numpy as np
import pandas as pd
from scipy.stats import gmean

from benchmarks.peers import CACHE
from benchmarks.yardstick import data_folder
from surrobench.arrays import Array
from surrobench.seeds import digest, key_of

Row = tuple[str, float, float, Sequence[str]]  # the label, the peer's NRMSE, ours, further cells


def nrmse(truth: Array, predicted: Array) -> float:
    """For curves, the RMSE over the root of the mean variance."""
    return float(np.sqrt(np.mean((predicted - truth) ** 2) / np.mean(truth.var(axis=0))))


def published(name: str) -> tuple[Array, pd.DataFrame] | None:
    """A simulator's inputs, scaled by their range, and its outputs; None where it is absent."""
    folder = data_folder() / "simulators" / name
    if not folder.is_dir():
        print(f"Skipped {name}: SURROBENCH_DATA names the folder of the published tables.")
        return None
    table, meta = pd.read_csv(folder / "table.csv"), json.loads((folder / "meta.json").read_text())
    X = table[meta["inputs"]].to_numpy(float)
    return (X - X.min(axis=0)) / np.ptp(X, axis=0), table[meta["outputs"]]


def frame_of(X: Array) -> pd.DataFrame:
    return pd.DataFrame(X).add_prefix("x")


def kept(score: Callable[..., float], package: str, *problem: Array) -> float:
    """score(*problem), which is slow to get and so kept on disk."""
    data = digest(b"".join(part.astype(np.float32).tobytes() for part in problem))
    path = CACHE / f"{key_of(score.__name__, version(package), data)}.json"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        with warnings.catch_warnings(action="ignore"):
            path.write_text(json.dumps(score(*problem)))
    return float(json.loads(path.read_text()))


def print_table(heads: Sequence[str], rows: Iterable[Row]) -> None:
    """The heads are those of the label, the peer, and the further cells."""
    label, peer, *more = heads
    print(f"\n| {' | '.join([label, peer, 'auto', 'Ratio', *more])} |")
    print("| --- " + "| --: " * (len(heads) + 1) + "|")
    ratios = []
    for label, theirs, ours, cells in rows:
        ratios.append(theirs / ours)
        numbers = [f"{theirs:.3g}", f"{ours:.3g}", f"{ratios[-1]:.3g}", *cells]
        print(f"| {label} | {' | '.join(numbers)} |", flush=True)
    if ratios:
        print(f"\nRatio: geometric mean {gmean(ratios):.3g}, least {min(ratios):.2f}.")
