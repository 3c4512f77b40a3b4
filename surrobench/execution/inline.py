"""Tasks in the caller's own process, which spares a worker's seconds of imports."""

import warnings
from collections.abc import Iterable, Iterator

from threadpoolctl import threadpool_limits

from surrobench.execution.tasks import Fetch, Outcome, Shared, Task
from surrobench.execution.worker import reason_for


class InlinePool:
    """It cannot stop a task, nor outlive one that crashes, so it is only for our own code."""

    width = 1

    def run(self, tasks: Iterable[Task], fetch: Fetch) -> Iterator[Outcome | None]:
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):  # as in a worker
            for task in tasks:
                arguments = (fetch(a.key) if isinstance(a, Shared) else a for a in task.arguments)
                try:
                    outcome = Outcome(task.name, "ok", task.work(*arguments))
                except Exception as error:
                    outcome = Outcome(task.name, "failed", reason_for(error))
                yield outcome

    def close(self) -> None:
        pass
