"""Results go to standard output; notes and progress go to standard error."""

import logging
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache

from surrobench.errors import InputError
from surrobench.execution.tasks import Progress

SECONDS_BETWEEN_LOG_LINES = 30
SECONDS_BETWEEN_FRAMES = 0.1
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(message: str) -> None:
    with suppress(OSError):
        sys.stderr.write(printable(message) + "\n")


def show_notes() -> None:
    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            say(record.getMessage())

    log = logging.getLogger("surrobench")
    log.handlers, log.propagate = [Handler()], False
    log.setLevel(logging.INFO)


def write(content: bytes) -> None:
    try:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Or Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"cannot write to standard output: {error.strerror}") from None


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, and elsewhere a line now and then."""
    if not sys.stderr.isatty():
        yield _every(
            SECONDS_BETWEEN_LOG_LINES, lambda *state: say("{}: {:,} of {:,}".format(*state))
        )
        return
    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(_bar()))  # Quick commands never load it.
        yield _every(SECONDS_BETWEEN_FRAMES, lambda *state: bar()(*state))


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        *progress.Progress.get_default_columns(),
        progress.MofNCompleteColumn(),
        console=Console(stderr=True),
        auto_refresh=False,  # which would take a thread, and rule out forking the workers
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task("", total=None)

    def draw(stage: str, done: int, total: int) -> None:
        bar.update(task, description=stage, completed=done, total=total, refresh=True)

    with bar:
        yield draw


def _every(seconds: float, tell: Progress) -> Progress:
    last = time.monotonic()

    def now_and_then(stage: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > seconds:
            last = time.monotonic()
            tell(stage, done, total)

    return now_and_then


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
