"""Tasks on the workers of a Dask scheduler.

Dask cannot stop a thread, so each of its threads hands its task to a local worker process.
"""

import logging
import pickle
import queue
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from surrobench.errors import InputError
from surrobench.execution.local import LocalPool
from surrobench.execution.tasks import TICK, Fetch, Outcome, Task
from surrobench.execution.versions import code_key

CONNECT_SECONDS = 5
QUEUED_PER_THREAD = 4

_pools: dict[tuple[str, int], LocalPool] = {}  # on a Dask worker, by run and thread


class ClusterPool:
    def __init__(self, address: str, note: Callable[[str], None]) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("--scheduler needs the extra `cluster`, which installs Dask") from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self.client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach the Dask scheduler at {address}: {error}") from None
        self.address, self.run_id = address, uuid.uuid4().hex
        if not self._threads():
            note(f"The scheduler at {address} has no workers yet; waiting for one.")

    def run(self, tasks: Iterable[Task], fetch: Fetch) -> Iterator[Outcome | None]:
        waiting, room = iter(tasks), self._room()
        names: dict[Any, Any] = {}
        ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
        while True:
            for task in islice(waiting, max(0, room - len(names))):
                # As bytes, which neither Dask nor a scheduler without this package looks into.
                values = {key: fetch(key) for key in task.shared_keys()}
                parcel = pickle.dumps((self.run_id, code_key(), task, values))
                future = self.client.submit(_courier(), parcel, pure=False)
                names[future] = task.name
                future.add_done_callback(ended.put)
            if not names:
                return
            try:
                future = ended.get(timeout=TICK)
            except queue.Empty:
                room = self._room()
                yield None
            else:
                yield self._outcome(future, names.pop(future))

    def close(self) -> None:
        with suppress(Exception):  # A lost scheduler or worker has nothing left to stop.
            self.client.sync(
                self.client._run, _stopper(), self.run_id, on_error="ignore", callback_timeout=3
            )
        self.client.close(timeout=2)

    def _outcome(self, future: Any, name: Any) -> Outcome:
        try:
            return Outcome(name, *future.result())
        except Exception as error:
            self._threads()
            return Outcome(name, "failed", f"on the cluster: {type(error).__name__}: {error}")

    def _room(self) -> int:
        return QUEUED_PER_THREAD * max(self._threads(), 4)

    def _threads(self) -> int:
        with suppress(Exception):
            if self.client.status == "running":
                return sum(self.client.nthreads().values())
        raise InputError(f"lost the Dask scheduler at {self.address}; run again to go on")


def _courier() -> Callable[[bytes], tuple[str, Any]]:
    """A local function travels by value, so the scheduler need not import this package."""

    def surrobench_task(parcel: bytes) -> tuple[str, Any]:
        from surrobench.execution.cluster import run_parcel

        return run_parcel(parcel)

    return surrobench_task


def _stopper() -> Callable[[str], None]:
    def stop(run_id: str) -> None:
        from surrobench.execution.cluster import _pools

        for owner in [owner for owner in _pools if owner[0] == run_id]:
            _pools.pop(owner).close()

    return stop


def run_parcel(parcel: bytes) -> tuple[str, Any]:
    from distributed import get_worker

    run_id, drivers_code, task, values = pickle.loads(parcel)
    if drivers_code != code_key():
        return (
            "failed",
            "the worker has another version of surrobench, NumPy, SciPy or scikit-learn",
        )
    thread = threading.get_ident()
    for owner in list(_pools):
        if owner[1] == thread and owner[0] != run_id:  # left by a driver that was killed
            _pools.pop(owner).close()
    if (run_id, thread) not in _pools:
        _pools[run_id, thread] = LocalPool(1)
    pool, worker = _pools[run_id, thread], get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    for outcome in pool.run([task], values.__getitem__):
        if outcome:
            return outcome.status, outcome.value
        if state.state == "cancelled":
            break
    pool.close()
    return "failed", "cancelled"
