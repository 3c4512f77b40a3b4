"""The command optimize."""

from typing import Any

import click

import surrobench as sb
from surrobench.cli import options
from surrobench.cli.questions import MODEL
from surrobench.cli.studies import KEPT_RUNS
from surrobench.cli.tables import show

NOTHING_HOLDS = 3

GOALS = options.together(
    options.columns("--minimize", help="An output that is to be least; repeatable."),
    options.columns("--maximize", help="An output that is to be greatest; repeatable."),
    options.columns(
        "--minimize-span", help="One whose span over the uncertain inputs is to be least."
    ),
    click.option(
        "--reliability",
        metavar="P",
        help="With which each limit must hold under distributions.  [default: 0.999]",
    ),
)


@click.command(epilog=options.NOTATION)
@click.argument("source")
@GOALS
@options.LIMITS
@options.BOUNDS
@options.uncertain(
    "An input that scatters: a range counts at its worst, a distribution by its mean."
)
@options.CORRELATIONS
@click.option(
    "--plot", type=options.PATH, metavar="FILE", help="Draw the answer: .svg, .pdf or .png."
)
@options.LOOP
@KEPT_RUNS
@MODEL
@options.TABLE
def optimize(source: str, seed: int | None, **given: Any) -> int:
    """The best design that holds its limits or, with several goals, the Pareto front.

    SOURCE is a table, a model file, or a config (.yaml) that declares a simulator. If no design
    holds, the nearest is printed, and the exit status is 3.
    """
    with options.working_on_a_table() as progress:
        found = sb.optimize(source, seed=seed or 0, progress=progress, **given)
    names = list(found.best.columns)
    predicted = [name for name in names if name.endswith("_predicted")]
    show(found.best, [predicted[0], *names[: names.index(predicted[0])], *predicted, "simulated"])
    return 0 if found.feasible else NOTHING_HOLDS
