"""Worker processes on this machine. One can be stopped, or die, without touching the others."""

import math
import os
import pickle
import signal
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Pipe, wait

from surrobench.execution.processes import Fork, can_fork, spawn
from surrobench.execution.tasks import SENT_FROM_OUTSIDE, TICK, Fetch, Outcome, Task
from surrobench.execution.worker import STARTED

MOST_SHARED_BYTES = 256_000_000


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Worker:
    def __init__(self, may_fork: bool) -> None:
        self.connection, far_end = Pipe()
        far_lifeline, self.lifeline = Pipe(duplex=False)
        for own_end in (self.connection, self.lifeline):
            os.register_at_fork(after_in_child=own_end.close)
        start = Fork if may_fork and can_fork() else spawn
        with far_end, far_lifeline:
            self.process = start(far_end.fileno(), far_lifeline.fileno())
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
            self.process.kill()  # It may not have made its group yet.
            self.process.wait()
            self.connection.close()
            self.lifeline.close()

    def _death(self) -> Outcome:
        self.stop()
        code = self.process.returncode or 0
        how = f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exit status {code}"
        reason = f"the worker process died ({how})"
        return Outcome(self.task.name, "failed", reason, -code in SENT_FROM_OUTSIDE)


class LocalPool:
    def __init__(self, jobs: int | None, may_fork: bool = False) -> None:
        """`may_fork` says that no code of the user's is loaded, whose state a fork would copy."""
        self.width, self.may_fork = jobs or usable_cores(), may_fork
        self.workers: dict[int, Worker] = {}

    def run(self, tasks: Iterable[Task], fetch: Fetch) -> Iterator[Outcome | None]:
        waiting = iter(tasks)
        busy: set[int] = set()

        def feed(slot: int) -> None:
            task = next(waiting, None)
            if task is None:
                busy.discard(slot)
                return
            if slot in self.workers and self.workers[slot].process.poll() is not None:
                self.workers.pop(slot).stop()
            if slot not in self.workers:
                self.workers[slot] = Worker(self.may_fork)
            self.workers[slot].begin(task, fetch)
            busy.add(slot)

        while True:
            for slot in range(self.width):
                if slot not in busy:
                    feed(slot)
            if not busy:
                return
            ready = wait([self.workers[slot].connection for slot in busy], TICK)
            if not ready:
                yield None
            for slot in list(busy):
                worker = self.workers[slot]
                if outcome := worker.outcome(worker.connection in ready):
                    feed(slot)
                    yield outcome

    def close(self) -> None:
        for worker in self.workers.values():
            worker.stop()
