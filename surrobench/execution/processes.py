"""Starts a worker process, in a process group of its own so that its children end with it.

multiprocessing is not used: a Dask worker may not start its processes, and its `spawn` would run
the caller's script again.
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

from surrobench.execution import ONE_THREAD
from surrobench.execution.worker import serve


def spawn(connection: int, lifeline: int) -> subprocess.Popen[bytes]:
    program = [sys.executable, "-P", "-u", "-m", "surrobench.execution.worker"]
    return subprocess.Popen(
        [*program, str(connection), str(lifeline)],
        stdin=subprocess.DEVNULL,
        stdout=2,  # What users' code prints must stay out of the results.
        pass_fds=(connection, lifeline),
        env={**os.environ, **ONE_THREAD, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        start_new_session=True,
    )


def can_fork() -> bool:
    """Only a process with a single thread, whose libraries will start no others, forks safely."""
    threads = Path("/proc/self/task")
    is_limited = all(os.environ.get(name) == "1" for name in ONE_THREAD)
    return is_limited and threads.is_dir() and len(list(threads.iterdir())) == 1


class Fork:
    """A worker that is spared a second or so of imports. It looks like a Popen."""

    def __init__(self, connection: int, lifeline: int) -> None:
        self.returncode: int | None = None
        self.pid = os.fork()
        if self.pid == 0:
            try:
                os.setsid()
                for number in (signal.SIGINT, signal.SIGTERM):
                    signal.signal(number, signal.SIG_DFL)
                os.dup2(2, 1)
                serve(connection, lifeline)
            finally:
                os._exit(1)

    def poll(self, options: int = os.WNOHANG) -> int | None:
        if self.returncode is None:
            pid, status = os.waitpid(self.pid, options)
            self.returncode = os.waitstatus_to_exitcode(status) if pid else None
        return self.returncode

    def kill(self) -> None:
        if self.poll() is None:
            os.kill(self.pid, signal.SIGKILL)

    def wait(self) -> None:
        self.poll(0)
