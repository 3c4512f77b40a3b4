"""Tasks on the workers of a Dask scheduler: the driver's side."""

import logging
import pickle
import queue
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any

from surrobench.errors import InputError
from surrobench.execution import remote
from surrobench.execution.tasks import TICK, Fetch, Outcome, Task
from surrobench.execution.versions import installation

if TYPE_CHECKING:
    from distributed import Client, Future

log = logging.getLogger("surrobench")

CONNECT_SECONDS = 5
CLOSE_SECONDS = 3  # A worker that does not answer must not hold up an interrupt.
QUEUED_PER_THREAD = 4  # so that no thread waits for the driver
LEAST_QUEUED = 16  # An adaptive cluster starts workers only if tasks wait.


class ClusterPool:
    def __init__(self, address: str, note: Callable[[str], None]) -> None:
        self.client, self.address, self.run_id = _connect(address), address, uuid.uuid4().hex
        self.names: dict[Future, Any] = {}  # of the tasks that have not ended
        try:
            self.threads = self._count_threads()
            self._check_workers()
        except BaseException:
            self.client.close(timeout=CLOSE_SECONDS)
            raise
        if not self.threads:
            note(f"The scheduler at {address} has no workers yet; waiting for one.")

    @property
    def width(self) -> int:
        return self.threads or 1

    def run(self, tasks: Iterable[Task], fetch: Fetch) -> Iterator[Outcome | None]:
        waiting = iter(tasks)
        names = self.names = {}
        ended: queue.SimpleQueue[Future] = queue.SimpleQueue()
        while True:
            room = max(QUEUED_PER_THREAD * self.threads, LEAST_QUEUED)
            for task in islice(waiting, max(0, room - len(names))):
                parcel = remote.pack(self.run_id, task, fetch)
                key = f"surrobench-{uuid.uuid4().hex}"
                future = self.client.submit(pickle.loads, parcel, key=key)
                names[future] = task.name
                future.add_done_callback(ended.put)
            if not names:
                return
            try:
                future = ended.get(timeout=TICK)
            except queue.Empty:
                self._watch_workers()
                yield None
            else:
                # A worker that joined late must be counted, or its loss would go unsaid.
                self.threads = self.threads or self._count_threads() or 1
                yield self._outcome(future, names.pop(future))

    def close(self) -> None:
        stopping = threading.Thread(target=self._stop_tasks, daemon=True)
        stopping.start()
        stopping.join(CLOSE_SECONDS)
        self.client.close(timeout=CLOSE_SECONDS)

    def _stop_tasks(self) -> None:
        with suppress(Exception):  # A lost scheduler has nothing left to stop.
            self.client.cancel(list(self.names))
            self.client.run(remote.stop, self.run_id, on_error="ignore")

    def _outcome(self, future: "Future", name: Any) -> Outcome:
        try:
            return Outcome(name, *future.result())
        except Exception as error:
            self._watch_workers()
            self._check_workers()  # One that joined late may be the cause.
            return Outcome(name, "failed", f"on the cluster: {type(error).__name__}: {error}", True)

    def _check_workers(self) -> None:
        ours = installation()
        for worker, theirs in self.client.run(installation, on_error="return").items():
            if theirs != ours and not isinstance(theirs, OSError):  # as from a lost worker
                raise InputError(
                    f"the Dask worker at {worker} {_difference(theirs, ours)}; install the same "
                    "versions on every machine"
                )

    def _watch_workers(self) -> None:
        before, self.threads = self.threads, self._count_threads()
        if before and not self.threads:
            log.warning(
                "The scheduler at %s has lost all its workers; waiting for new ones. If you stop "
                "now, finished cells are kept.",
                self.address,
            )

    def _count_threads(self) -> int:
        with suppress(Exception):
            if self.client.status == "running":
                return sum(self.client.nthreads().values())
        raise InputError(f"lost the Dask scheduler at {self.address}; run again to go on")


def _connect(address: str) -> "Client":
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs the extra `cluster`, which installs Dask") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        cause = str(error)
        if address.startswith("tls:") and isinstance(error, TypeError):
            cause = "set ca-file, client.cert and client.key in Dask's distributed.comm.tls"
        raise InputError(f"cannot reach the Dask scheduler at {address}: {cause}") from None


def _difference(theirs: dict[str, str] | Exception, ours: dict[str, str]) -> str:
    if isinstance(theirs, Exception):
        return f"cannot load this surrobench ({theirs})"
    name = next(name for name in ours if theirs.get(name) != ours[name])
    return f"has {name} {theirs.get(name)}, and this machine has {ours[name]}"
