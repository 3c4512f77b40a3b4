"""What the speed benchmarks share: a row of results, a stopwatch, and the peers in R."""

import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    job: str
    peer: str
    target: float  # the least peer_seconds / seconds that meets the goal
    seconds: float
    peer_seconds: float | None  # None: the peer is not installed
    quality: str = ""  # our accuracy beside the peer's
    quality_holds: bool = True


def best_time(work: Callable[[], object], repeats: int = 5) -> float:
    """The least wall time of several calls, after one that pays for imports and compilation."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times[1:])


def run_r(package: str, script: str, *arguments: str) -> list[float] | None:
    """The numbers that an R script prints, or None where R or the package is absent."""
    if not shutil.which("Rscript"):
        return None
    load = f"suppressMessages(library({package}))"
    if subprocess.run(["Rscript", "-e", load], capture_output=True).returncode:
        return None
    command = ["Rscript", "-e", load, "-e", script, *arguments]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [float(word) for word in printed.split()]
