"""Options that several commands share."""

import math
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from surrobench.errors import InputError

if TYPE_CHECKING:
    from surrobench.config import Origin
    from surrobench.config.schema import Config


def together(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def columns(*names: str, help: str, required: bool = False) -> Callable[[Any], Any]:
    return click.option(*names, multiple=True, metavar="COL", required=required, help=help)


def named_ranges(
    context: Any, option: Any, texts: tuple[str, ...]
) -> dict[str, tuple[float, float]]:
    """Reads NAME=LO:HI. The name may itself hold = and :."""
    ranges = {}
    for text in texts:
        name, _, numbers = text.rpartition("=")
        try:
            low, high = map(float, numbers.split(":"))
        except ValueError:
            low = high = math.nan
        if not name or not math.isfinite(high - low):
            raise click.BadParameter(f"{text!r} should look like NAME=LO:HI, such as T1=20:80")
        if low > high:
            raise click.BadParameter(f"the lower bound of {name} is above its upper bound")
        if name in ranges:
            raise click.BadParameter(f"{name} is given twice")
        ranges[name] = low, high
    return ranges


PATH = click.Path(path_type=Path)
COUNT = click.IntRange(min=1)
SEED = click.option(
    "--seed", type=click.IntRange(min=0), help="Seed of all randomness.  [default: 0]"
)
JOBS = click.option("--jobs", "-j", type=COUNT, help="Worker processes.  [default: all cores]")
COMPUTING = together(JOBS, SEED)
BOUNDS = click.option(
    "--bounds",
    multiple=True,
    metavar="COL=LO:HI",
    callback=named_ranges,
    help="An input's range.  [default: its range in TABLE]",
)
TABLE = together(
    click.argument("path", metavar="TABLE"),
    columns("-t", "--target", "targets", required=True, help="An output to model; repeatable."),
    columns("-i", "--input", "inputs", help="An input; repeatable.  [default: all other columns]"),
    columns("--ignore", help="A column that is not an input."),
    columns("--categorical", help="An input whose numbers are codes of categories."),
    columns("--groups", help="Rows that are equal in these columns stay in one fold."),
    click.option("--group-size", type=COUNT, help="Blocks of this many rows stay in one fold."),
    click.option(
        "--join", metavar="TABLE", help="A second file, whose columns are added row by row."
    ),
    click.option("--folds", type=click.IntRange(min=2), help="Of cross-validation.  [default: 10]"),
    COMPUTING,
)


def models(help: str) -> Callable[[Any], Any]:
    return click.option("--model", "models", multiple=True, metavar="NAME", help=help)


def table_config(options: dict[str, Any], **settings: Any) -> tuple["Config", "Origin"]:
    """The config that a table command's options stand for."""
    from surrobench.config import Origin, validate

    def given(values: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in values.items() if value not in (None, ())}

    dataset = given(options)
    settings |= {key: dataset.pop(key, None) for key in ("seed", "folds")}
    origin = Origin(Path.cwd())
    return validate(given(settings) | {"datasets": dataset}, origin), origin


@contextmanager
def suggesting_inputs() -> Iterator[None]:
    """Where outputs were left among the inputs, gives the command that names the right ones."""
    from surrobench.tables.dataset import OutputsAmongInputs

    try:
        yield
    except OutputsAmongInputs as error:
        words = ["surrobench", *sys.argv[1:], *(w for name in error.inputs for w in ("-i", name))]
        raise InputError(f"{error}:\n\n  {shlex.join(words)}\n") from None
