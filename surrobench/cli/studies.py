"""The commands that run a config or fill a result folder: run, simulate, compare and report."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import surrobench as sb
from surrobench.cli import options, terminal
from surrobench.cli.tables import show
from surrobench.cli.terminal import say

if TYPE_CHECKING:
    from surrobench.workflows.results import Results

# Of any table, in the order in which they get room on a terminal.
MAIN_COLUMNS = (
    *("problem", "model", "verdict", "nrmse_mean", "nrmse", "rank", "span", "value", "better"),
    *("metric", "scope", "group", "model_a", "model_b", "index", "inputs", "average_rank"),
    *("n", "noise", "sampling", "replica", "concept", "status", "p_holm", "span_mean", "span_rmse"),
    *(
        "nrmse_relative_error",
        "rmse_mean",
        "fit_seconds",
        "nrmse_std",
        "replicas",
        "size",
        "failed",
    ),
)

RESULTS = options.together(
    click.option("--out", type=options.PATH, metavar="DIR", help="The result folder."),
    click.option(
        "--table", default="nrmse", metavar="NAME", help="The table to print.  [default: nrmse]"
    ),
    click.option("--no-report", is_flag=True, help="Skip report.html."),
)
KEPT_RUNS = options.together(
    click.option("--retry-failed", is_flag=True, help="Try a simulator's failed runs again."),
    click.option("--reuse", is_flag=True, help="Its runs still hold, though its files changed."),
    click.option("--rerun", is_flag=True, help="Set its runs aside, whatever they cost."),
)


@click.command()
@click.argument("config")
@click.option("--replicas", type=options.COUNT, help="In place of the config's.")
@click.option("--dry-run", is_flag=True, help="Only validate, and print what there is to do.")
@RESULTS
@KEPT_RUNS
@options.COMPUTING
def run(
    dry_run: bool,
    table: str,
    no_report: bool,
    jobs: int | None,
    scheduler: str | None,
    **given: Any,
) -> int:
    """Run the studies of a config; "-" is standard input.

    Tables go to results/<CONFIG's stem>. Running again computes only what is missing.
    """
    if dry_run:
        lines = (
            f"{name}: {value}\n" for name, value in sb.forecast(tables=[table], **given).items()
        )
        terminal.write("".join(lines).encode())
        return 0
    with terminal.progress_bar() as progress:
        given |= {"jobs": jobs, "scheduler": scheduler, "progress": progress}
        results = sb.run(page=not no_report, tables=[table], **given)
    return _print(results, table, no_report)


@click.command()
@click.argument("config")
@click.argument("table", required=False)
@click.option("--function", metavar="NAME", help="Which simulator, if the config has several.")
@click.option("--dry-run", is_flag=True, help="Only print the number of new runs.")
@click.option("--details", is_flag=True, help="Add each run's reason, time, folder and output.")
@click.option("--all-versions", is_flag=True, help="Also list the runs that were set aside.")
@KEPT_RUNS
@click.option("--fresh", is_flag=True, help="Set its runs aside, since it has changed.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
@options.JOBS
@options.ENCODING
def simulate(**given: Any) -> int:
    """Run a config's simulator at a table's rows, and print them with its outputs.

    No point is run twice. With no TABLE, print all the runs kept so far.
    """
    with terminal.progress_bar() as progress:
        runs = sb.simulate(progress=progress, as_typed=not sys.stdout.isatty(), **given)
    if given["dry_run"]:
        return 0
    show(runs, ("status", *runs.columns[::-1]))
    return int(given["table"] is not None and len(runs) > 0 and "ok" not in set(runs["status"]))


@click.command()
@click.argument("source", metavar="TABLE")
@options.models("A model to try; repeatable.  [default: all that apply]")
@click.option("--test", metavar="TABLE", help="Score on this table, in place of cross-validation.")
@click.option(
    "--good-enough",
    type=click.FloatRange(min=0, min_open=True),
    metavar="NRMSE",
    help="The limit of the verdict. If given, missing it exits with 3.  [default: 0.3]",
)
@click.option(
    "--replicas", type=options.COUNT, help="Of the folds.  [default: 3 up to 200 rows, else 1]"
)
@RESULTS
@options.TABLE
def compare(table: str, no_report: bool, **given: Any) -> int:
    """Cross-validate models on your table, and say which to trust.

    Tables go to results/compare-<TABLE's stem>.
    """
    with options.working_on_a_table() as progress:
        results = sb.compare(page=not no_report, tables=[table], progress=progress, **given)
    status = _print(results, table, no_report)
    is_missed = given["good_enough"] is not None and not results["verdict"]["good_enough"].all()
    return 3 if is_missed else status


@click.command()
@click.argument("out", metavar="DIR", type=options.PATH)
def report(out: Path) -> None:
    """Rebuild a result folder's tables and page, and export figures and LaTeX.

    The run need not have finished.
    """
    sb.report(out, tables=[])
    say(f"Wrote {out / 'report.html'}, with the tables, figures and LaTeX beside it.")


def _print(results: "Results", name: str, no_report: bool) -> int:
    """Also gives the exit status."""
    if name not in results:
        say(f"There is no {name} table, since its cells failed.")
    elif sys.stdout.isatty():
        table = results[name]
        if name == "nrmse":
            table = table.sort_values([*table.columns[:5], "nrmse_mean"], kind="stable")
        show(table, MAIN_COLUMNS)
    else:
        terminal.write(results.csv[name])
    if "verdict" in results:
        say("".join(f"\n{sentence}\n" for sentence in results["verdict"]["verdict"]))
    say(f"The tables{'' if no_report else ' and report.html'} are in {results.folder}")
    return 3 if results.missed_gates else 1 if results.failed else 0


COMMANDS = (run, simulate, compare, report)
