"""What the pools run, and what comes back."""

import signal
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol

TICK = 0.2  # seconds
SENT_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


class Shared(NamedTuple):
    """Stands, among a task's arguments, for a value that is sent to each worker only once."""

    key: str


class Task(NamedTuple):
    name: Any  # comes back in the outcome
    work: Callable[..., Any]
    arguments: tuple[Any, ...]
    timeout: float | None = None
    warm_up: Callable[..., Any] | None = None  # gets the same arguments, before the clock starts

    def shared_keys(self) -> set[str]:
        return {argument.key for argument in self.arguments if isinstance(argument, Shared)}


class Outcome(NamedTuple):
    name: Any
    status: str  # ok, failed or timeout
    value: Any  # the result, or the reason why there is none
    is_lost: bool = False  # Its worker was killed, which need not be the task's doing.


Progress = Callable[[str, int, int], None]  # what is being done, how many have ended, of how many
Fetch = Callable[[str], Any]  # the value of a Shared key


class Resources(NamedTuple):
    """With what a command computes."""

    jobs: int | None = None
    scheduler: str | None = None
    fresh: bool = False
    progress: Progress | None = None


class Choice(NamedTuple):
    """What the user has said about a simulator's kept runs."""

    fresh: bool = False
    reuse: bool = False
    rerun: bool = False
    retry_failed: bool = False
    is_looking: bool = False  # at all versions, so that there is nothing to decide


class Pool(Protocol):
    @property
    def width(self) -> int:
        """How many tasks run at once."""

    def run(self, tasks: Iterable[Task], fetch: Fetch) -> Iterator[Outcome | None]:
        """Outcomes as tasks end, in any order, and None after each TICK without one.

        `tasks` is asked again after each outcome, though it had run dry.
        """

    def close(self) -> None:
        """Stops every task and every process that was started."""
