"""Results go to standard output; notes and progress go to standard error."""

import logging
import os
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from surrobench.errors import Failure
from surrobench.execution.tasks import Progress

if TYPE_CHECKING:
    import pandas as pd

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
            raise Failure(f"cannot write to standard output: {error.strerror}") from None


def show(table: "pd.DataFrame", main_columns: Sequence[str] = ()) -> None:
    """Whole as CSV in a pipe; on a terminal as much as fits, `main_columns` first."""
    if sys.stdout.isatty():
        from surrobench.cli.screen import draw

        draw(table, main_columns)
    else:
        from surrobench.store.csv_text import to_csv

        write(to_csv(table))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, and elsewhere a line now and then."""
    if not sys.stderr.isatty():
        yield _every(
            SECONDS_BETWEEN_LOG_LINES, lambda *state: say("{}: {:,} of {:,}".format(*state))
        )
        return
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
        yield _every(SECONDS_BETWEEN_FRAMES, draw)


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
