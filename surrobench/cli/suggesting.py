"""The command suggest."""

from typing import Any

import click

import surrobench as sb
from surrobench.cli import options
from surrobench.cli.optimum import GOALS
from surrobench.cli.tables import show


@click.command(epilog=options.NOTATION)
@click.argument("source", metavar="TABLE")
@click.option("-n", type=options.COUNT, default=1, help="The number of runs.  [default: 1]")
@click.option("--pending", metavar="TABLE", help="Runs that are under way.")
@GOALS
@options.LIMITS
@options.BOUNDS
@options.uncertain("An input that scatters.")
@options.CORRELATIONS
@click.option("--concepts", metavar="TABLE", help="The designs that scatter, as for propagate.")
@options.models("The model that chooses: auto, krg-ga or krg-sp.")
@options.TABLE
def suggest(source: str, seed: int | None, **given: Any) -> None:
    """The next runs to make, as CSV for your solver.

    With -t alone they make the model most accurate. Given the options of optimize or of propagate,
    they serve that question. TABLE may also be a model file.
    """
    with options.working_on_a_table() as progress:
        found = sb.suggest(source, seed=seed or 0, progress=progress, **given)
    show(found)
