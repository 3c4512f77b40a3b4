"""Starting a program, with no shell, and keeping what it prints."""

import os
import shutil
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from surrobench.errors import InputError
from surrobench.execution.tasks import SENT_FROM_OUTSIDE
from surrobench.execution.user_code import inside
from surrobench.simulators.printed import STDERR, STDOUT, end_of
from surrobench.simulators.solver import Ending

SHOWN_BYTES = 400  # in a reason


def find_program(word: str, folder: Path) -> Path:
    with inside(str(folder)):
        if found := shutil.which(word):
            return Path(found).absolute()
        if Path(word).is_file():
            raise InputError(f"cannot run {word!r}: write it as ./name, and chmod +x it")
    hint = "; list its words one by one, since no shell runs" if " " in word else ""
    raise InputError(f"cannot find the program {word!r}{hint}")


def run_program(words: Sequence[str], cwd: Path, folder: Path, stdin: IO[bytes] | None) -> Ending:
    """What it prints goes straight to files in `folder`, and so outlives any kill."""
    with (folder / STDOUT).open("wb") as stdout, (folder / STDERR).open("wb") as stderr:
        try:
            code = subprocess.call(
                words,
                cwd=cwd if cwd.is_dir() else None,
                stdin=stdin or subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                env=os.environ | {"PYTHONUNBUFFERED": "1"},
            )
        except OSError as error:
            raise InputError(f"cannot start {words[0]}: {error.strerror}") from None
    if not code:
        return Ending("", 0.0)
    how = f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"status {code}"
    reason = f"ended with {how}"
    for name, what in ((STDERR, "its error output"), (STDOUT, "it printed")):
        if said := end_of(folder / name, SHOWN_BYTES).strip().splitlines():
            reason += f"; {what}: {' '.join(line.strip() for line in said[-3:])}"
            break
    return Ending(reason, 0.0, -code in SENT_FROM_OUTSIDE)
