"""The commands that put one model of a table to use: span, sobol, fit and predict."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import surrobench as sb
from surrobench.cli import options, terminal
from surrobench.cli.studies import KEPT_RUNS
from surrobench.cli.tables import show
from surrobench.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

MODEL = options.models(
    'The model. Of several, or of all with "best", the most accurate is used.  [default: auto]'
)
INDICES_WORTH_SHOWING = 0.005


@click.command(epilog=options.NOTATION)
@click.argument("source")
@options.uncertain(
    "An uncertain input, and how it varies; repeatable.  [default: over its range]", required=True
)
@click.option("--concepts", metavar="TABLE", help="The designs to judge.  [default: the runs]")
@options.BOUNDS
@click.option(
    "--plot", type=options.PATH, metavar="FILE", help="Draw the bands: .svg, .pdf or .png."
)
@click.option("--against", metavar="COL", help="The design input along the plot's horizontal axis.")
@MODEL
@options.TABLE
def span(source: str, seed: int | None, **given: Any) -> None:
    """The least and greatest prediction of each concept over the uncertain inputs.

    SOURCE is a table or a model file.
    """
    with options.working_on_a_table() as progress:
        table = sb.spans(source, seed=seed or 0, progress=progress, **given)
    table = _pooled_on_a_terminal(table)
    main = ["target", "span", "minimum", "maximum", "nominal", "span_low", "span_high"]
    main += ["success_probability"]
    main += ["extrapolation"] * bool(table["extrapolation"].any())
    main += [name for name in table if name.endswith(("_at_min", "_at_max"))]
    telling = [name for name in table if table[name].nunique() > 1]
    show(table, [*telling[:1], *main])


@click.command(epilog=options.NOTATION)
@click.argument("source")
@options.bounds("-u", "--uncertain")
@options.CORRELATIONS
@click.option(
    "--assume-independent",
    is_flag=True,
    help="Set aside how the runs' inputs depend on each other.",
)
@click.option(
    "--plot", type=options.PATH, metavar="FILE", help="Draw the indices: .svg, .pdf or .png."
)
@MODEL
@options.TABLE
def sobol(source: str, seed: int | None, **given: Any) -> None:
    """Which inputs matter, by Sobol indices, and which can be dropped.

    SOURCE is a table or a model file. Inputs that depend on each other get Shapley effects.
    """
    with options.working_on_a_table() as progress:
        table = sb.sobol(source, seed=seed or 0, progress=progress, **given)
    if sys.stdout.isatty():
        table = _pooled_on_a_terminal(table)
        table = table[~(table["value"].abs() < INDICES_WORTH_SHOWING)]
        table = table.drop(columns=["droppable", "cv_nrmse_after_dropping"])  # The notes say that.
        terminal.say(f"Indices under {INDICES_WORTH_SHOWING} are printed only to a pipe or file.")
    show(table, ["target", "model", "cv_nrmse", "index", "inputs", "value", "low", "high"])


@click.command()
@click.argument("source")
@click.option("--save", type=options.PATH, metavar="FILE", help="Where to store the model.")
@click.option("--equation", is_flag=True, help="Print the model: mars, quadratic or linear.")
@options.PLOT
@options.LOOP
@click.option(
    "--tolerance", metavar="SHARE", help="End a simulator's runs at this NRMSE.  [default: 1e-6]"
)
@KEPT_RUNS
@MODEL
@options.TABLE
def fit(source: str, save: Path | None, equation: bool, **given: Any) -> None:
    """Fit a model, and store it or print its equation.

    SOURCE is a table, or a config (.yaml) that declares a simulator, which is then run where that
    makes the model most accurate.
    """
    if not save and not equation and not given["plot"]:
        raise InputError("give --save FILE, --equation, or both")
    from surrobench.models.protocols import HasEquation

    with options.working_on_a_table() as progress:
        models = sb.fit(source, save=save, equation=equation, progress=progress, **given)
    assert isinstance(models, dict)
    for target, model in models.items() if equation else ():
        assert isinstance(model, HasEquation)
        terminal.write(f"{target} = {model.equation()}\n".encode())


@click.command()
@click.argument("file", type=options.PATH)
@click.argument("table")
@options.PLOT
@options.ENCODING
@options.JOBS
def predict(file: Path, table: str, **given: Any) -> None:
    """Add a stored model's predictions to a table."""
    with terminal.progress_bar() as progress:
        found = sb.predict(
            file, table, as_typed=not sys.stdout.isatty(), progress=progress, **given
        )
    added = [name for name in found if name.endswith(("_predicted", "_std"))]
    show(found, [found.columns[0], *added, "success_probability", "extrapolation"])


def _pooled_on_a_terminal(table: "pd.DataFrame") -> "pd.DataFrame":
    if not (sys.stdout.isatty() and {"curve", "step"} <= {*table} and table["step"].isna().any()):
        return table
    terminal.say("Curves are pooled here; a pipe or file gets each point, and --plot draws them.")
    return table[table["step"].isna()].drop(columns=["curve", "step"])


COMMANDS = (span, sobol, fit, predict)
