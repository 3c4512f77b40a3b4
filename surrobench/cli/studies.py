"""The commands that fill a result folder: run, compare and report."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from surrobench.cli import options, terminal
from surrobench.cli.terminal import say
from surrobench.errors import InputError, unknown

if TYPE_CHECKING:
    from surrobench.runner.plan import Plan
    from surrobench.store.folder import Folder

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
ROWS_WORTH_RESHUFFLING = 200
RESHUFFLES = 3

RESULTS = options.together(
    click.option("--out", type=options.PATH, metavar="DIR", help="The result folder."),
    click.option(
        "--table", default="nrmse", metavar="NAME", help="The table to print.  [default: nrmse]"
    ),
    click.option("--fresh", is_flag=True, help="Compute everything again."),
    click.option(
        "--scheduler", metavar="ADDRESS", help="Compute on this Dask scheduler's workers."
    ),
    click.option("--no-report", is_flag=True, help="Skip report.html."),
)


@click.command()
@click.argument("path", metavar="CONFIG")
@click.option("--replicas", type=options.COUNT, help="In place of the config's.")
@click.option("--dry-run", is_flag=True, help="Only validate, and print what there is to do.")
@RESULTS
@options.COMPUTING
def run(
    path: str, replicas: int | None, seed: int | None, dry_run: bool, out: Path | None, **how: Any
) -> int:
    """Run the studies of a config; "-" is standard input.

    Tables go to results/<CONFIG's stem>. Running again computes only what is missing.
    """
    from surrobench.config import load_config

    if path == "-" and out is None:
        raise InputError("a config on standard input needs --out DIR")
    config, origin = load_config(path, replicas=replicas, seed=seed)
    from surrobench.runner import default_folder
    from surrobench.runner.plan import make_plan

    plan, out = make_plan(config, origin), out or default_folder(Path(path).stem)
    if not dry_run:
        return _execute(plan, out, **how)
    from surrobench.runner.driver import forecast

    _check_table(plan, how["table"])
    terminal.write("".join(f"{line}\n" for line in forecast(plan, out, how["fresh"])).encode())
    return 0


@click.command()
@options.TABLE
@options.models("A model to try; repeatable.  [default: all that apply]")
@click.option("--test", metavar="TABLE", help="Score on this table, in place of cross-validation.")
@click.option(
    "--good-enough",
    type=click.FloatRange(min=0, min_open=True),
    metavar="NRMSE",
    help="The limit of the verdict. If given, missing it exits with 3.  [default: 0.3]",
)
@click.option(
    "--replicas",
    type=options.COUNT,
    help=f"Of the folds.  [default: {RESHUFFLES} up to {ROWS_WORTH_RESHUFFLING} rows, else 1]",
)
@RESULTS
def compare(
    models: tuple[str, ...],
    good_enough: float | None,
    replicas: int | None,
    out: Path | None,
    **given: Any,
) -> int:
    """Cross-validate models on your table, and say which to trust.

    Tables go to results/compare-<TABLE's stem>.
    """
    how = {key: given.pop(key) for key in ("table", "fresh", "scheduler", "no_report", "jobs")}
    verdict = {} if good_enough is None else {"good_enough": good_enough}
    config, origin = options.table_config(
        given, models=models, replicas=replicas or 1, studies={"verdict": verdict}
    )
    from surrobench.runner import default_folder
    from surrobench.runner.plan import make_plan

    with options.suggesting_inputs():
        plan = make_plan(config, origin)
    rows = max(entry.row.n for entry in plan.entries)
    if not replicas and not given["test"] and rows <= ROWS_WORTH_RESHUFFLING:
        plan = replace(plan, config=config.model_copy(update={"replicas": RESHUFFLES}))
    out = out or default_folder(f"compare-{config.datasets[0].title}")
    return _execute(plan, out, verdict_is_gate=good_enough is not None, **how)


@click.command()
@click.argument("out", metavar="DIR", type=options.PATH)
def report(out: Path) -> int:
    """Rebuild a result folder's tables and page, and export figures and LaTeX.

    The run need not have finished.
    """
    from surrobench.report import write_report
    from surrobench.runner import warn_of_trouble
    from surrobench.runner.driver import rebuild

    with rebuild(out) as folder:
        write_report(folder, export=True)
        warn_of_trouble(folder.manifest)
    say(f"Wrote {out / 'report.html'}, with the tables, figures and LaTeX beside it.")
    return 0


def _execute(
    plan: "Plan", out: Path, table: str, no_report: bool, verdict_is_gate: bool = False, **how: Any
) -> int:
    from contextlib import ExitStack

    from surrobench.runner import warn_of_trouble
    from surrobench.runner.driver import execute

    _check_table(plan, table)
    with ExitStack() as stack:
        try:
            with terminal.progress_bar() as progress:
                extra = () if no_report else ("report.html",)
                folder = stack.enter_context(
                    execute(plan, out, **how, progress=progress, also_writes=extra)
                )
        except KeyboardInterrupt:
            say(f"Finished cells are kept in {out}: run again to go on, or see them with `report`.")
            raise
        _print(folder, table)
        if not no_report and not folder.holds(["report.html"]):
            from surrobench.report import write_report

            write_report(folder)
        all_good = _say_verdicts(folder)
    manifest = folder.manifest
    warn_of_trouble(manifest)
    say(f"The tables{'' if no_report else ' and report.html'} are in {out}")
    if manifest["missed_gates"] or (verdict_is_gate and not all_good):
        return 3
    return 1 if manifest["failed"] else 0


def _check_table(plan: "Plan", table: str) -> None:
    from surrobench.runner.driver import table_names

    if table not in table_names(plan):
        raise unknown("table (for this config's studies)", table, table_names(plan))


def _print(folder: "Folder", name: str) -> None:
    path = folder.path / f"{name}.csv"
    if name not in folder.manifest["tables"]:
        say(f"There is no {name} table, since its cells failed.")
    elif sys.stdout.isatty():
        from surrobench.store.csv_text import read_result

        table = read_result(path)
        if name == "nrmse":
            table = table.sort_values([*table.columns[:5], "nrmse_mean"], kind="stable")
        terminal.show(table, MAIN_COLUMNS)
    else:
        terminal.write(path.read_bytes())


def _say_verdicts(folder: "Folder") -> bool:
    """Returns whether every target has a model that is good enough."""
    if "verdict" not in folder.manifest["tables"]:
        return True
    from surrobench.store.csv_text import read_result

    verdicts = read_result(folder.path / "verdict.csv")
    say("".join(f"\n{sentence}\n" for sentence in verdicts["verdict"]))
    return bool(verdicts["good_enough"].all())


COMMANDS = (run, compare, report)
