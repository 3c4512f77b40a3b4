"""Every speed target, ours beside the peer at one thread: python -m benchmarks.speed [AREA ...]"""

import os
import sys
from importlib import import_module

from benchmarks.harness import Row
from surrobench.execution import ONE_THREAD

AREAS = ("kernels", "trees", "designs", "analysis", "commands")


def line(row: Row) -> str:
    if row.peer_seconds is None:
        peer, ratio, verdict = "not installed", "", "skipped"
    else:
        speedup = row.peer_seconds / row.seconds
        peer, ratio = f"{row.peer_seconds:.3g}", f"{speedup:,.{1 if speedup >= 3 else 2}f}"
        verdict = "yes" if speedup >= row.target and row.quality_holds else "**no**"
    cells = [row.job, row.peer, f"{row.seconds:.3g}", peer, ratio, f"{row.target:g}", verdict]
    return "| " + " | ".join([*cells, row.quality]) + " |"


def main() -> None:
    os.environ.update(ONE_THREAD, RAYON_NUM_THREADS="1")  # before NumPy or a peer loads
    print("| Job | Peer | Ours, s | Peer, s | Ratio | Target | Met | Quality |")
    print("| --- | --- | --: | --: | --: | --: | --- | --- |")
    for area in sys.argv[1:] or AREAS:
        for row in import_module(f"benchmarks.speed_{area}").rows():
            print(line(row), flush=True)


if __name__ == "__main__":
    main()
