"""Worker processes on this machine. One can be stopped, or die, without touching the others.

They are plain subprocesses, not multiprocessing's: a Dask worker may not start those, and a
process group of its own lets a stopped worker take the user's simulator with it.
"""

import math
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Pipe, wait

from surrobench.execution.tasks import TICK, Fetch, Outcome, Task
from surrobench.execution.worker import STARTED

MOST_SHARED_BYTES = 256_000_000
# More threads would fight over the cores, and make the last digits depend on --jobs.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Worker:
    def __init__(self, preload: Sequence[str]) -> None:
        self.connection, far_end = Pipe()
        far_lifeline, self.lifeline = Pipe(duplex=False)
        handles = [far_end.fileno(), far_lifeline.fileno()]
        program = [sys.executable, "-P", "-u", "-m", "surrobench.execution.worker"]
        path = os.pathsep.join(filter(None, sys.path))
        with far_end, far_lifeline:
            self.process = subprocess.Popen(
                [*program, *map(str, handles), *preload],
                stdin=subprocess.DEVNULL,
                stdout=2,  # What users' code prints must stay out of the results.
                pass_fds=handles,
                env={**os.environ, **ONE_THREAD, "PYTHONPATH": path},
                start_new_session=True,
            )
        self.known: set[str] = set()
        self.known_bytes = 0
        self.deadline = math.inf

    def begin(self, task: Task, fetch: Fetch) -> None:
        self.task, self.deadline = task, math.inf
        forget = self.known_bytes > MOST_SHARED_BYTES
        if forget:
            self.known, self.known_bytes = set(), 0
        values = {key: pickle.dumps(fetch(key)) for key in task.shared_keys() - self.known}
        self.known.update(values)
        self.known_bytes += sum(map(len, values.values()))
        with suppress(ConnectionError):  # `outcome` reports a death.
            self.connection.send_bytes(pickle.dumps((forget, values, task)))

    def outcome(self, has_spoken: bool) -> Outcome | None:
        """How the task ended, or None while it runs."""
        if has_spoken:
            try:
                status, value = self.connection.recv()
            except (EOFError, OSError):
                return self._death()
            if status != STARTED:
                return Outcome(self.task.name, status, value)
            self.deadline = time.monotonic() + (self.task.timeout or math.inf)
        elif time.monotonic() > self.deadline:
            self.stop()
            reason = f"stopped at the timeout of {self.task.timeout:g} s"
            return Outcome(self.task.name, "timeout", reason)
        elif self.process.poll() is not None and not self.connection.poll():
            return self._death()  # A child of the dead worker holds the connection open.
        return None

    def stop(self) -> None:
        if not self.connection.closed:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.connection.close()
            self.lifeline.close()

    def _death(self) -> Outcome:
        self.stop()
        code = self.process.returncode
        how = f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exit status {code}"
        return Outcome(self.task.name, "failed", f"the worker process died ({how})")


class LocalPool:
    def __init__(self, jobs: int, preload: Sequence[str] = ()) -> None:
        """Workers start at once, and import the `preload` modules while the caller goes on."""
        self.preload = preload
        self.workers = [Worker(preload) for _ in range(jobs)]

    def run(self, tasks: Iterable[Task], fetch: Fetch) -> Iterator[Outcome | None]:
        waiting = iter(tasks)
        busy: set[int] = set()

        def feed(slot: int) -> None:
            task = next(waiting, None)
            if task is None:
                busy.discard(slot)
                return
            if self.workers[slot].process.poll() is not None:
                self.workers[slot].stop()
                self.workers[slot] = Worker(self.preload)
            self.workers[slot].begin(task, fetch)
            busy.add(slot)

        for slot in range(len(self.workers)):
            feed(slot)
        while busy:
            ready = wait([self.workers[slot].connection for slot in busy], TICK)
            if not ready:
                yield None
            for slot in list(busy):
                worker = self.workers[slot]
                if outcome := worker.outcome(worker.connection in ready):
                    feed(slot)
                    yield outcome

    def close(self) -> None:
        for worker in self.workers:
            worker.stop()
