"""Runs the exports of model files in their hosts, against `predict`.

python -m benchmarks.check_exports FILE... [--to c python matlab excel fmu] [--points 200]
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from surrobench.errors import InputError
from surrobench.exporting import SUFFIXES
from surrobench.models.storage import load_all
from tests.exporting import hosts
from tests.exporting.samples import job_for, predicted, rounding


def check(file: Path, formats: list[str], points: int) -> None:
    """Prints the largest differences, as shares of their outputs' ranges."""
    job = job_for(load_all(file), points)
    expected = predicted(job)
    spread = np.ptp(expected, axis=0)
    spread[spread == 0] = 1
    noise = rounding(lambda X: predicted(job._replace(X=X)), job.X, [*job.labels])
    print(f"{file.name}: {job.width} outputs, own rounding {np.max(noise / spread):.0e}")
    for to in formats:
        with TemporaryDirectory() as folder:
            try:
                (found,) = getattr(hosts, to)([job], Path(folder))
            except InputError as error:
                print(f"  {to}: {error}")
                continue
            size = Path(folder, f"model0{SUFFIXES[to]}").stat().st_size
        print(
            f"  {to}: {np.max(abs(found - expected) / spread):.0e}, {size / 1e6:.2f} MB", flush=True
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--to", nargs="+", default=[*SUFFIXES], choices=SUFFIXES)
    parser.add_argument("--points", type=int, default=200)
    given = parser.parse_args()
    for file in given.files:
        check(file, given.to, given.points)
