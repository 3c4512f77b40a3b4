"""What the pools run, and what comes back."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol

TICK = 0.2  # seconds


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


Progress = Callable[[str, int, int], None]  # what is being done, how many have ended, of how many
Fetch = Callable[[str], Any]  # the value of a Shared key


class Resources(NamedTuple):
    """With what a command computes."""

    jobs: int | None = None
    scheduler: str | None = None
    fresh: bool = False
    progress: Progress | None = None


class Pool(Protocol):
    def run(self, tasks: Iterable[Task], fetch: Fetch) -> Iterator[Outcome | None]:
        """Outcomes as tasks end, in any order, and None after each TICK without one."""

    def close(self) -> None:
        """Stops every task and every process that was started."""
