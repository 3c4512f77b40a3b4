"""The command line: parse, call, print. Each command imports what it needs when it runs."""

import gc
import os
import signal
import sys

import click

import surrobench
from surrobench.cli import (
    catalogue,
    exploring,
    exporting,
    optimum,
    questions,
    risk,
    studies,
    suggesting,
)
from surrobench.cli.terminal import say, show_notes
from surrobench.errors import Failure, InputError
from surrobench.execution import ONE_THREAD


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(surrobench.__version__, prog_name="surrobench")
def cli() -> None:
    """Which surrogate model to trust, and what it says about your uncertain inputs.

    \b
    On test functions:   surrobench init > study.yaml && surrobench run study.yaml
    On your own runs:    surrobench compare runs.csv -t stress
    """


for command in (
    *studies.COMMANDS,
    *questions.COMMANDS,
    risk.propagate,
    optimum.optimize,
    suggesting.suggest,
    exploring.explore,
    exporting.export,
    *catalogue.COMMANDS,
):
    cli.add_command(command)


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    os.environ.update(ONE_THREAD)  # before NumPy loads, so that workers can be forked
    status = exit_status(sys.argv[1:])
    gc.freeze()  # or Python searches every imported object for garbage on its way out
    sys.exit(status)


def exit_status(words: list[str]) -> int:
    """Carries out a command."""
    show_notes()
    try:
        return cli(words, obj=words, prog_name="surrobench", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return 2
    except (InputError, Failure) as error:
        say(f"Error: {error}")
        return 2 if isinstance(error, InputError) else 1
    except MemoryError:
        say("Error: out of memory")
        return 1
    except (click.Abort, KeyboardInterrupt):
        say("Interrupted.")
        return 130


def _interrupt(*_: object) -> None:
    """A second signal must not break off the saving that the first one starts."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt
