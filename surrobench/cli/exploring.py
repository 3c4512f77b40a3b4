"""The command explore."""

from typing import Any

import click

import surrobench as sb
from surrobench.cli import options
from surrobench.cli.optimum import GOALS
from surrobench.cli.questions import MODEL


@click.command(epilog=options.NOTATION)
@click.argument("source")
@click.option("--out", type=options.PATH, metavar="PAGE", required=True, help="An .html file.")
@click.option("--title", metavar="TEXT", help="Its heading.  [default: the source's name]")
@options.LIMITS
@GOALS
@options.BOUNDS
@options.uncertain("An input that scatters, as for propagate; repeatable.")
@options.CORRELATIONS
@click.option(
    "--concepts", metavar="TABLE", help="Designs that scatter.  [default: the best, or mid-range]"
)
@click.option("--function", metavar="NAME", help="Which simulator, if the config has several.")
@click.option("--reuse", is_flag=True, help="Its runs still hold, though its files changed.")
@MODEL
@options.TABLE
def explore(source: str, seed: int | None, **given: Any) -> None:
    """One offline page to mail: what drives each output, sliders, a map and design rules.

    SOURCE is a table, a model file, or a config (.yaml) whose simulator has kept runs. No run is
    made. The options of optimize add the best design or the front, and those of propagate the
    distributions.
    """
    with options.working_on_a_table() as progress:
        sb.explore(source, seed=seed or 0, progress=progress, **given)
