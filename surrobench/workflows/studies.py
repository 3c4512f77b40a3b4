"""The commands that fill a result folder: run, compare and report."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Unpack

from surrobench.config import load_config
from surrobench.errors import InputError, unknown
from surrobench.execution.tasks import Choice, Progress, Resources
from surrobench.store.folder import default_folder
from surrobench.workflows.options import (
    FilePath,
    Names,
    Table,
    TableOptions,
    given,
    reshuffled,
    split,
    table_config,
    takes_table_options,
)
from surrobench.workflows.results import Results

if TYPE_CHECKING:
    from surrobench.runner.plan import Plan

log = logging.getLogger("surrobench")

PAGE = "report.html"


def run(
    config: FilePath | Mapping[str, Any],
    out: FilePath | None = None,
    jobs: int | None = None,
    *,
    replicas: int | None = None,
    seed: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    reuse: bool = False,
    rerun: bool = False,
    retry_failed: bool = False,
    page: bool = False,
    tables: Sequence[str] | None = None,
    progress: Progress | None = None,
) -> Results:
    """Runs the studies of a config, and returns its tables by name.

    Only what `out` lacks is computed. Failed cells and missed gates are logged as warnings, and
    stand in the tables `runs` and `gates`.

    Parameters:
        config: A path, "-" for standard input, or a dict.
        out: The result folder. Default: results/<the config's stem>; for a dict, none is kept.
        jobs: Worker processes. Default: all cores.
        replicas, seed: In place of the config's.
        scheduler: The address of a Dask scheduler, whose workers then compute.
        fresh: Whether to compute everything again, whatever is stored or cached. A simulator's
            runs are set aside, unless `reuse`; that is refused if they were costly.
        reuse: Whether a simulator's runs still hold, though its files have changed.
        rerun: Whether to set a simulator's runs aside, whatever they cost.
        retry_failed: Whether to try a simulator's failed runs again.
        page: Whether to write report.html too.
        tables: The tables to return, with `verdict` if there is one. Default: all.
        progress: Called with the stage, the tasks that have ended, and their number.
    """
    plan, folder = _plan(config, out, replicas, seed)
    resources, choice = (
        Resources(jobs, scheduler, fresh, progress),
        Choice(fresh, reuse, rerun, retry_failed),
    )
    return _execute(plan, folder, resources, choice, page, tables)


def forecast(
    config: FilePath | Mapping[str, Any],
    out: FilePath | None = None,
    *,
    replicas: int | None = None,
    seed: int | None = None,
    fresh: bool = False,
    reuse: bool = False,
    rerun: bool = False,
    retry_failed: bool = False,
    tables: Sequence[str] | None = None,
) -> dict[str, int | str]:
    """Checks a config, and says what `run` would compute. Nothing is run or written.

    Parameters:
        config, out, replicas, seed, fresh, reuse, rerun, retry_failed, tables: As for `run`.
    """
    plan, folder = _plan(config, out, replicas, seed)
    from surrobench.runner import driver

    _check_tables(plan, tables)
    return driver.forecast(plan, folder, Choice(fresh, reuse, rerun, retry_failed))


@takes_table_options
def compare(
    source: Table,
    targets: Names = (),
    *,
    test: Table | None = None,
    good_enough: float | None = None,
    replicas: int | None = None,
    out: FilePath | None = None,
    page: bool = False,
    tables: Sequence[str] | None = None,
    seed: int | None = None,
    **options: Unpack[TableOptions],
) -> Results:
    """Cross-validates models on a table. The table `verdict` says which to trust.

    Parameters:
        source: A DataFrame, a path, or "-" for standard input.
        targets: The outputs to model.
        test: A table to score on, in place of cross-validation.
        good_enough: The NRMSE that the verdict asks for; 0.3.
        replicas: Shuffles of the folds. Default: 3 up to 200 rows, else 1.
        out: The result folder. Default: results/compare-<stem>; for a DataFrame, none is kept.
        page: Whether to write report.html too.
        tables: The tables to return beside `verdict`. Default: all.
        seed: Of all randomness; 0.
    """
    stated, resources = split(options)
    stated |= {"targets": targets, "test": test, "replicas": replicas, "seed": seed}
    studies = {"verdict": given({"good_enough": good_enough})}
    config, origin = table_config(source, stated | {"studies": studies})
    from surrobench.runner.plan import make_plan

    plan, dataset = make_plan(config, origin), config.datasets[0]
    if replicas is None and test is None:
        plan = reshuffled(plan)
    if out is None and dataset.path not in origin.frames:
        out = default_folder(f"compare-{dataset.title}", dataset.path)
    return _execute(plan, None if out is None else Path(out), resources, Choice(), page, tables)


def report(out: FilePath, *, tables: Sequence[str] | None = None) -> Results:
    """Rebuilds a result folder's tables and page, and exports its figures and LaTeX.

    Parameters:
        out: The result folder. Its run need not have finished.
        tables: The tables to return. Default: all.
    """
    from surrobench.reporting import write_report
    from surrobench.runner.driver import rebuild

    with rebuild(Path(out)) as folder:
        write_report(folder, export=True)
        return Results(folder, tables)


def _plan(
    config: FilePath | Mapping[str, Any],
    out: FilePath | None,
    replicas: int | None,
    seed: int | None,
) -> tuple["Plan", Path | None]:
    if config == "-" and out is None:
        raise InputError("a config on standard input needs --out DIR")
    loaded, origin = load_config(config, replicas=replicas, seed=seed)
    from surrobench.runner.plan import make_plan

    plan = make_plan(loaded, origin)
    if out is None:
        return plan, None if isinstance(config, Mapping) else default_folder(
            Path(config).stem, config
        )
    return plan, Path(out)


def _check_tables(plan: "Plan", tables: Sequence[str] | None) -> None:
    from surrobench.runner.driver import table_names

    for name in set(tables or ()).difference(table_names(plan)):
        raise unknown("table (for this config's studies)", name, table_names(plan))


def _execute(
    plan: "Plan",
    out: Path | None,
    resources: Resources,
    choice: Choice,
    page: bool,
    tables: Sequence[str] | None,
) -> Results:
    from surrobench.runner.driver import execute

    _check_tables(plan, tables)
    if page and out is None:
        raise InputError("the page needs a folder to be kept in; give out=")
    place = TemporaryDirectory() if out is None else nullcontext(out)
    try:
        with place as path, execute(plan, Path(path), resources, choice, [PAGE] * page) as folder:
            if page and not folder.holds([PAGE]):
                from surrobench.reporting import write_report

                write_report(folder)
            return Results(folder, None if tables is None else [*tables, "verdict"])
    except KeyboardInterrupt:
        if out:
            log.warning(
                "Finished cells are kept in %s: run again to go on, or see them with `report`.", out
            )
        raise
