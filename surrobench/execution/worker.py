"""The program of a worker process: it runs tasks from a connection, one at a time."""

import gc
import os
import pickle
import signal
import sys
import threading
import traceback
import warnings
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from surrobench.errors import InputError
from surrobench.execution.tasks import Shared

STARTED = "started"


def serve(connection: Connection, preload: list[str]) -> None:
    threading.Thread(target=_end_with_driver, daemon=True).start()
    warnings.simplefilter("ignore")  # A library's warning would come once for every cell.
    for module in preload:
        import_module(module)
    gc.freeze()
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
            connection.send(("failed", _reason(error)))


def _reason(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    own = str(Path(__file__).parents[1])
    users = [f for f in frames if not f.filename.startswith((own, sys.prefix, sys.base_prefix))]
    frame = (users or frames)[-1]
    return f"{type(error).__name__}: {error} ({Path(frame.filename).name}, line {frame.lineno})"


def _end_with_driver() -> None:
    """The lifeline closes when the driver ends, even by SIGKILL."""
    os.read(int(sys.argv[2]), 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    try:
        serve(Connection(int(sys.argv[1])), sys.argv[3:])
    except (EOFError, ConnectionError):
        os.killpg(0, signal.SIGKILL)
