"""Counts a solver's own calls across kills and a lost Dask worker, and times the runner.

A run has finished once its solver has noted so, just before it exits. One that is killed in the
milliseconds between is run again, and shows here as a repeat.

    python -m benchmarks.check_runs
"""

import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

import surrobench as sb

POINTS, KILLS = 120, 8
SOLVERS = {
    "deck": "command: [sh, deck], template: deck, outputs: {y: {pattern: '(.+)'}}",
    "piped": "command: [sh, piped.sh], outputs: y",
    "python": "python: 'sim.py:f', outputs: y",
}
COMMAND = [sys.executable, "-m", "surrobench", "simulate", "c.yaml", "t.csv", "-j2"]


def prepare(folder: Path, entry: str, points: int = POINTS, pause: float = 0.1) -> Path:
    folder.mkdir()
    log = folder / "calls.txt"
    step = f"sleep {pause}; " * bool(pause) + f"echo $a; echo $a >> {log}"
    (folder / "deck").write_text("a={{ a }}; " + step)
    (folder / "piped.sh").write_text(f"read a; while read a; do {step}; done")
    (folder / "sim.py").write_text(
        f"import time\ndef f(X):\n time.sleep({pause} * len(X))\n"
        f" with open('{log}', 'a') as log: print(*X[:, 0], sep='\\n', file=log)\n return X"
    )
    (folder / "c.yaml").write_text(f"functions: {{name: s, inputs: {{a: [0, 1]}}, {entry}}}")
    pd.DataFrame({"a": np.arange(points) + 0.5}).to_csv(folder / "t.csv", index=False)
    return folder


def start(folder: Path, *words: str) -> subprocess.Popen[bytes]:
    quiet = subprocess.DEVNULL
    return subprocess.Popen([*COMMAND, *words], cwd=folder, stdout=quiet, stderr=quiet)


def calls(folder: Path) -> int:
    log = folder / "calls.txt"
    return len(log.read_text().split()) if log.exists() else 0


def await_calls(folder: Path, driver: subprocess.Popen[bytes], more: int) -> None:
    goal = calls(folder) + more
    while calls(folder) < goal and driver.poll() is None:
        time.sleep(0.01)
    time.sleep(random.uniform(0, 0.2))


def kill_often(folder: Path) -> None:
    for _ in range(KILLS):
        await_calls(folder, driver := start(folder), random.randint(1, 10))
        driver.kill()
        driver.wait()


def lose_a_worker(folder: Path) -> None:
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        await_calls(folder, driver := start(folder, "--scheduler", cluster.scheduler_address), 20)
        psutil.Process(cluster.workers[0].pid).kill()
        assert driver.wait() == 0


def count(name: str, folder: Path, disturb: Callable[[Path], None]) -> None:
    disturb(folder)
    runs = sb.simulate(folder / "c.yaml", folder / "t.csv")
    right = int((runs.y == runs.a).sum())
    print(f"{name}, {disturb.__name__}: {right} of {POINTS} right, in {calls(folder)} calls")


def seconds(work: Callable[[], object]) -> tuple[float, float]:
    """On the clock, and of the processor, with that of child processes."""

    def now() -> np.ndarray:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.perf_counter(), time.process_time() + sum(children[:2])])

    before = now()
    work()
    wall, processor = now() - before
    return wall, processor


def time_the_runner(home: Path) -> None:
    count = 500
    folder = prepare(home / "overhead", SOLVERS["deck"], count, pause=0)
    ours = seconds(lambda: sb.simulate(folder / "c.yaml", folder / "t.csv", jobs=1))
    run = next((folder / "surrobench-runs").glob("*/deck"))
    alone = seconds(
        lambda: [subprocess.run(["sh", run], capture_output=True) for _ in range(count)]
    )
    wall, processor = (np.array(ours) - alone) / count * 1e3
    print(
        f"The runner adds {wall:.1f} ms to a templated run ({processor:.1f} ms of processor time)."
    )
    folder = prepare(home / "many", SOLVERS["python"], 100_000, pause=0)
    made = seconds(lambda: sb.simulate(folder / "c.yaml", folder / "t.csv", jobs=1))
    listed = seconds(lambda: sb.simulate(folder / "c.yaml"))
    for what, (wall, processor) in (("made", made), ("listed", listed)):
        print(f"100,000 runs are {what} in {wall:.1f} s ({processor:.1f} s of processor time).")


if __name__ == "__main__":
    random.seed(0)
    with TemporaryDirectory() as home:
        time_the_runner(Path(home))
        for name, entry in SOLVERS.items():
            count(name, prepare(Path(home, name), entry), kill_often)
        count("deck", prepare(Path(home, "dask"), SOLVERS["deck"]), lose_a_worker)
