"""The command line's start-up, and what a second core gains."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Row, best_time

PROGRAM = [sys.executable, "-m", "surrobench"]
STUDY = (
    "{functions: chen2019, replicas: 9, sample_sizes: 20d, models: [krg-ga, lssvr-ga, mars, rf]}"
)


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:

        def call(*words: str, status: int = 0) -> float:
            start = time.perf_counter()
            ended = subprocess.run(words, cwd=folder, capture_output=True, text=True)
            if ended.returncode != status:
                raise RuntimeError(ended.stderr)
            return time.perf_counter() - start

        Path(folder, "study.yaml").write_text(STUDY)
        Path(folder, "typo.yaml").write_text("{functions: chen2019, replica: 9}")
        study = [*PROGRAM, "run", "study.yaml"]
        call(*study, "--no-report", "--replicas", "1")  # compiles
        one, two = (call(*study, "--no-report", "--fresh", "--jobs", jobs) for jobs in "12")
        yield Row("`--jobs 2` on a study", "`--jobs 1`", 1.8, two, one)
        peer = best_time(lambda: call(sys.executable, "-c", "import sklearn.ensemble"))
        for job, target, work in (
            ("`--help`", 4, lambda: call(*PROGRAM, "--help")),
            ("A config error", 2, lambda: call(*PROGRAM, "run", "typo.yaml", status=2)),
            ("A run with nothing left to compute", 0.5, lambda: call(*study)),
        ):
            yield Row(job, "`import sklearn.ensemble`", target, best_time(work), peer)
