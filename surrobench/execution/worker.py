"""The program of a worker process: it runs tasks from a connection, one at a time."""

import gc
import os
import pickle
import signal
import sys
import threading
import traceback
import warnings
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from surrobench.errors import InputError
from surrobench.execution.tasks import Shared

STARTED = "started"


def serve(connection: int, lifeline: int) -> None:
    """Takes two file descriptors, and ends its whole process group when the driver is gone."""
    threading.Thread(target=_end_with_driver, args=[lifeline], daemon=True).start()
    warnings.simplefilter("ignore")  # A library's warning would come once for every cell.
    gc.freeze()
    with suppress(EOFError, ConnectionError):
        _run_tasks(Connection(connection))
    os.killpg(0, signal.SIGKILL)


def _run_tasks(connection: Connection) -> None:
    shared: dict[str, Any] = {}
    while True:
        message = connection.recv_bytes()
        try:
            forget, values, task = pickle.loads(message)
            if forget:
                shared.clear()
            shared.update({key: pickle.loads(value) for key, value in values.items()})
            arguments = [shared[a.key] if isinstance(a, Shared) else a for a in task.arguments]
            if task.warm_up:
                task.warm_up(*arguments)
            if task.timeout:
                connection.send((STARTED, None))
            connection.send(("ok", task.work(*arguments)))
        except (Exception, SystemExit) as error:
            connection.send(("failed", reason_for(error)))


def reason_for(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    own = str(Path(__file__).parents[1])
    users = [f for f in frames if not f.filename.startswith((own, sys.prefix, sys.base_prefix))]
    frame = (users or frames)[-1]
    return f"{type(error).__name__}: {error} ({Path(frame.filename).name}, line {frame.lineno})"


def _end_with_driver(lifeline: int) -> None:
    """The lifeline closes when the driver ends, even by SIGKILL."""
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    serve(*map(int, sys.argv[1:]))
