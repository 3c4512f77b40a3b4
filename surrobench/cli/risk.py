"""The command propagate."""

import sys
from typing import Any

import click

import surrobench as sb
from surrobench.cli import options
from surrobench.cli.questions import MODEL
from surrobench.cli.studies import KEPT_RUNS
from surrobench.cli.tables import show


@click.command(epilog=options.NOTATION)
@click.argument("source")
@options.uncertain(
    "An input that scatters, and how; repeatable.  [default: uniformly over its range]"
)
@click.option(
    "--correlation",
    "correlations",
    type=(str, str, float),
    multiple=True,
    metavar="A B RHO",
    help="The rank correlation of two uncertain inputs; repeatable.",
)
@options.LIMITS
@click.option(
    "--concepts", metavar="TABLE", help="The designs to judge.  [default: one, mid-range]"
)
@click.option(
    "--plot", type=options.PATH, metavar="FILE", help="Draw the distributions: .svg, .pdf or .png."
)
@options.LOOP
@click.option(
    "--tolerance",
    default="5%",
    metavar="SHARE",
    help="Stop once the answer is known this well.  [default: 5%]",
)
@KEPT_RUNS
@MODEL
@options.TABLE
def propagate(source: str, seed: int | None, **given: Any) -> None:
    """Mean, deviation, quantiles and failure probabilities as the inputs scatter.

    SOURCE is a table, a model file, or a config (.yaml) that declares a simulator.
    """
    with options.working_on_a_table() as progress:
        table = sb.propagate(source, seed=seed or 0, progress=progress, **given).table
    telling = [
        x for x in table.columns[: table.columns.get_loc("target")] if table[x].nunique() > 1
    ]
    if sys.stdout.isatty():
        from surrobench.cli.screen import row_by_row

        table = row_by_row(table.drop(columns=["model", "cv_nrmse"]), ["value", "low", "high"])
    main = ["target", "statistic", "value", "low", "high", "limit", "success_probability"]
    show(table, [*telling[:1], *main])
