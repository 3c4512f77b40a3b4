"""Options that several commands share."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from surrobench.cli.terminal import progress_bar
from surrobench.errors import InputError, OutputsAmongInputs
from surrobench.execution.tasks import Progress

NOTATION = """\b
SPEC is one of:
  1:4   1e-3:10:log        a range, also spread evenly in the logarithm
  2..8   Al,Ti   1.2,1.5   whole numbers, or levels
  +-0.1   +-2%             a tolerance about each concept's own value
  normal(5000, 10%)        a mean and a deviation; also lognormal, gumbel and
                           weibull, cut off by low= and high=; * is the concept's value
  uniform(1, 4)   triangular(1, 2, 4)
"""


def together(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def columns(*names: str, help: str, required: bool = False) -> Callable[[Any], Any]:
    return click.option(*names, multiple=True, metavar="COL", required=required, help=help)


def uncertain(help: str, required: bool = False) -> Callable[[Any], Any]:
    names = "-u", "--uncertain"
    return click.option(*names, multiple=True, metavar="COL[=SPEC]", required=required, help=help)


def models(help: str) -> Callable[[Any], Any]:
    return click.option("--model", "models", multiple=True, metavar="NAME", help=help)


def _by_name(context: Any, option: Any, texts: tuple[str, ...]) -> dict[str, Any]:
    from surrobench.inputs.notation import variables_of

    return variables_of(texts)


def bounds(*other_names: str) -> Callable[[Any], Any]:
    return click.option(
        "--bounds",
        *other_names,
        "bounds",
        multiple=True,
        metavar="COL=SPEC",
        callback=_by_name,
        help="How an input varies.  [default: as in the runs]",
    )


PATH = click.Path(path_type=Path)
COUNT = click.IntRange(min=1)
SEED = click.option(
    "--seed", type=click.IntRange(min=0), help="Seed of all randomness.  [default: 0]"
)
JOBS = click.option("--jobs", "-j", type=COUNT, help="Worker processes.  [default: all cores]")
ENCODING = click.option("--encoding", metavar="NAME", help="Of text files.  [default: detected]")
COMPUTING = together(
    click.option("--fresh", is_flag=True, help="Compute everything again."),
    click.option(
        "--scheduler", metavar="ADDRESS", help="Compute on this Dask scheduler's workers."
    ),
    JOBS,
    SEED,
)
PLOT = click.option(
    "--plot", type=PATH, metavar="FILE", help="Draw the curves, with bands: .svg, .pdf or .png."
)
BOUNDS = bounds()
CORRELATIONS = click.option(
    "--correlation",
    "correlations",
    type=(str, str, float),
    multiple=True,
    metavar="A B RHO",
    help="The rank correlation of two inputs; repeatable.",
)
LIMITS = click.option(
    "--limit",
    "limits",
    multiple=True,
    metavar="'COL<=VALUE'",
    help="What must hold, with <= or >=; repeatable.",
)
LOOP = together(
    click.option(
        "--runs",
        type=click.IntRange(min=0),
        metavar="N",
        help="Run a simulator until it has N runs, kept ones included.  [default: no new run]",
    ),
    click.option("--batch", type=COUNT, metavar="K", help="Runs at a time.  [default: 1]"),
    click.option("--function", metavar="NAME", help="Which simulator, if the config has several."),
)
TABLE = together(
    columns("-t", "--target", "targets", help="An output to model; repeatable."),
    click.option(
        "--curve",
        multiple=True,
        metavar="NAME[=PATTERN]",
        help="An output that is a curve: 'force=F*', or a column with --along; repeatable.",
    ),
    click.option("--along", metavar="COL", help="The steps, in a table with a row for each."),
    click.option(
        "--fidelity",
        metavar="COL=LEVEL",
        help="Answers are for this level; the column's others are cheaper approximations.",
    ),
    columns("-i", "--input", "inputs", help="An input; repeatable.  [default: all other columns]"),
    columns("--ignore", help="A column that is not an input."),
    columns("--categorical", help="An input whose numbers are codes of categories."),
    columns("--groups", help="Rows that are equal in these columns stay in one fold."),
    click.option("--group-size", type=COUNT, help="Blocks of this many rows stay in one fold."),
    click.option(
        "--known-families",
        is_flag=True,
        default=None,
        help="Errors are for new rows of the table's families, not for a new family.",
    ),
    click.option(
        "--failed",
        multiple=True,
        metavar="[COL=]VALUE",
        help='An output value that marks a failed run, such as -9999, or "none"; repeatable.',
    ),
    click.option(
        "--join", metavar="TABLE", help="A second file, whose columns are added row by row."
    ),
    ENCODING,
    click.option("--folds", type=click.IntRange(min=2), help="Of cross-validation.  [default: 10]"),
    click.option(
        "--timeout",
        type=click.FloatRange(min=0, min_open=True),
        metavar="SECONDS",
        help="A model that takes longer for one task has failed.",
    ),
    COMPUTING,
)


@contextmanager
def working_on_a_table() -> Iterator[Progress]:
    """Where outputs were left among the inputs, gives the command that names the right ones."""
    try:
        with progress_bar() as progress:
            yield progress
    except OutputsAmongInputs as error:
        raise InputError(f"{error}{_command_with(error)}") from None


def _command_with(error: OutputsAmongInputs) -> str:
    from surrobench.tables.lookup import folded

    context = click.get_current_context()
    typed, bounded = context.obj, {*map(folded, context.params.get("bounds", ()))}
    names = [*error.inputs, *(name for name in error.suspects if folded(name) in bounded)]
    # After "--", nothing is an option.
    at = typed.index(context.info_name) + 1 if "--" in typed else len(typed)
    words = ["surrobench", *typed[:at], *(w for name in names for w in ("-i", name)), *typed[at:]]
    again = ". With the same table on standard input" if "-" in context.params.values() else ""
    return f"{again}:\n\n  {shlex.join(words)}\n"
