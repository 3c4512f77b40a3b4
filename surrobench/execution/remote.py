"""Tasks on the workers of a Dask scheduler: the workers' side.

Dask cannot stop a thread, so each of its threads hands its task to a local worker process.
"""

import pickle
import threading
import time
from typing import Any

from surrobench.execution.local import LocalPool
from surrobench.execution.tasks import Fetch, Task
from surrobench.execution.versions import installation

ASK_SECONDS = 2  # between a long task's questions to the scheduler, which all threads share

_pools: dict[tuple[str, int], LocalPool] = {}  # by run and thread


class _RunOnLoading:
    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return run_task, self.arguments


def pack(run_id: str, task: Task, fetch: Fetch) -> bytes:
    """Bytes on which `pickle.loads` runs the task, and gives its status and value.

    The scheduler does not look into them, so it needs no surrobench. They hold no bytecode, which
    would crash a worker on another version of Python.
    """
    content = pickle.dumps((task, {key: fetch(key) for key in task.shared_keys()}))
    return pickle.dumps(_RunOnLoading(run_id, installation(), content))


def run_task(run_id: str, drivers_installation: dict[str, str], content: bytes) -> tuple[Any, ...]:
    if drivers_installation != installation():
        raise RuntimeError("the worker has other versions than the driver")
    task, values = pickle.loads(content)
    pool, asked_at = _pool_of(run_id), time.monotonic()
    for outcome in pool.run([task], values.__getitem__):
        if outcome:
            return outcome[1:]
        if time.monotonic() - asked_at > ASK_SECONDS:
            if _is_dropped():
                break
            asked_at = time.monotonic()
    pool.close()
    return "failed", "cancelled", True


def stop(run_id: str) -> None:
    for owner in list(_pools):
        if owner[0] == run_id:
            _pools.pop(owner).close()


def _pool_of(run_id: str) -> LocalPool:
    thread = threading.get_ident()
    for owner in list(_pools):
        if owner[1] == thread and owner[0] != run_id:  # left by a driver that was killed
            _pools.pop(owner).close()
    return _pools.setdefault((run_id, thread), LocalPool(1))


def _is_dropped() -> bool:
    """A driver that is killed cannot call `stop`, but the scheduler drops its tasks."""
    from distributed import get_client, get_worker

    worker = get_worker()
    try:
        (keys,) = get_client().processing([worker.name]).values()
    except Exception:  # A slow scheduler must cost no run; without one, Dask ends the worker.
        return False
    return worker.get_current_task() not in keys
