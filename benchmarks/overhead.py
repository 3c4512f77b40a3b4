"""What the runner itself costs for each cell: python -m benchmarks.overhead

A cell here fits a line to 3 points and predicts 2. Its own work is timed apart, in a plain loop.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from surrobench.execution import ONE_THREAD

CONFIG = "{functions: forrester, models: linear, sample_sizes: 3, test_size: 2}"


def run(cells: int, jobs: int) -> tuple[float, float]:
    """Wall seconds, and the peak megabytes of the largest process."""
    with TemporaryDirectory() as folder:
        Path(folder, "c.yaml").write_text(CONFIG)
        words = ["run", "c.yaml", "--no-report", "--replicas", str(cells), "--jobs", str(jobs)]
        start = time.perf_counter()
        driver = subprocess.Popen(
            [sys.executable, "-m", "surrobench", *words],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(driver.pid, 0)
        if status:
            raise RuntimeError(f"the run ended with {status}")
        return time.perf_counter() - start, usage.ru_maxrss / 1000


def own_work(repeats: int = 5000) -> float:
    import surrobench as sb

    f = sb.get_function("forrester")
    start = time.perf_counter()
    for seed in range(repeats):
        X = sb.sample("lhs", 3, 1, seed)
        model = sb.make_model("linear").fit(X, f(X))
        model.predict(X[:2])
        model.leave_one_out()
    return (time.perf_counter() - start) / repeats


def main() -> None:
    os.environ.update(ONE_THREAD)
    own_work(1)
    print(f"A cell's own work: {1000 * own_work():.2f} ms\n")
    print("| Cells | Jobs | Seconds | ms a cell | Peak MB |\n| --: | --: | --: | --: | --: |")
    for cells, jobs in ((10_000, 1), (10_000, 2), (100_000, 2)):
        seconds, megabytes = run(cells, jobs)
        each = 1000 * seconds / cells
        print(f"| {cells:,} | {jobs} | {seconds:.1f} | {each:.2f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
