"""The command simulate."""

import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.config import load_config
from surrobench.errors import InputError, unknown
from surrobench.execution.tasks import Choice, Progress, Resources
from surrobench.runner.batches import AllFail
from surrobench.runner.engine import open_engine
from surrobench.runner.given import points_in
from surrobench.runner.kept import KeptRuns
from surrobench.runner.resolve import simulators_of
from surrobench.runner.supply import open_runs
from surrobench.simulators import Simulator
from surrobench.store.ledger import Run, point_key
from surrobench.tables.audit.columns import CHANCE
from surrobench.tables.frames import table_and_echo
from surrobench.wording import counted, listed
from surrobench.workflows.options import FilePath, Table

if TYPE_CHECKING:
    from surrobench.config import Origin
    from surrobench.config.schema import Config

log = logging.getLogger("surrobench")


def simulate(
    config: FilePath | Mapping[str, Any],
    table: Table | None = None,
    *,
    function: str | None = None,
    details: bool = False,
    all_versions: bool = False,
    dry_run: bool = False,
    retry_failed: bool = False,
    reuse: bool = False,
    fresh: bool = False,
    rerun: bool = False,
    encoding: str | None = None,
    as_typed: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Runs a simulator at a table's rows, and returns them with its outputs and `status`.

    Every run is kept, and a point that has been run is not run again. A failed run has empty
    outputs. A curve takes the columns <output>_1, <output>_2, ...

    Parameters:
        config: A path, "-" for standard input, or a dict.
        table: A DataFrame, a path, or "-". Default: none is run, and all kept runs are returned.
        function: The simulator's name, if the config has several.
        details: Whether to add each run's `reason`, `seconds`, `folder` and printed `output`.
        all_versions: With no table, whether to add the runs that were set aside, and `version`.
        dry_run: Whether only to log the number of new runs. Their status is then "not run".
        retry_failed: Whether to try failed runs again; with no table, all of them.
        reuse: Whether the kept runs still hold, though the simulator's files have changed.
        fresh: Whether to set the kept runs aside. Refused if they were costly and nothing changed.
        rerun: Whether to set the kept runs aside, whatever they cost.
        encoding: Of the table. Default: detected.
        as_typed: Whether the table's own columns come back as the text that its file holds.
        jobs: Runs at once. Default: one for each core.
        scheduler: The address of a Dask scheduler, whose workers then make the runs.
        progress: Called with the stage, the runs that have ended, and their number.
    """
    if config == "-" and isinstance(table, str) and table == "-":
        raise InputError("only one of the config and the table can come from standard input")
    if all_versions and table is not None:
        raise InputError("--all-versions lists the kept runs, and so takes no table")
    if (fresh or rerun) and table is None:
        raise InputError("--fresh and --rerun make a table's runs again, and so need a table")
    loaded, origin = load_config(config)
    simulator = chosen_simulator(loaded, origin, function)
    if table is not None:
        frame, shown = table_and_echo(table, encoding, as_typed)
        X = points_in(frame, simulator.inputs)
        if CHANCE not in simulator.inputs:  # `status` replaces it, and the rows can be appended.
            shown = shown.drop(columns=CHANCE, errors="ignore")
    if simulator.declared is None:
        if table is None:
            raise InputError(f"{simulator.name} costs nothing, so no runs are kept; give a table")
        return _beside(shown, _computed(simulator, X))
    is_trial = dry_run or all_versions or table is None and not (retry_failed or reuse)
    choice = Choice(fresh, reuse, rerun, retry_failed, is_looking=all_versions)
    resources = Resources(jobs, scheduler, progress=progress)
    with open_runs([simulator.declared], loaded, origin, choice, is_trial) as opened:
        (kept,) = opened.values()
        if all_versions:
            return _all_versions(kept, details)
        points = [r.point for r in kept.by_point.values()] if table is None else kept.points(X)
        if table is not None:
            _warn_outside(kept, X)
        if dry_run:
            new = counted(len(kept.missing(points)), "new run")
            log.info("%s: %s would be made.", simulator.name, new)
        elif kept.missing(points):
            with open_engine(resources, loaded.has_users_code) as engine:
                try:
                    kept.make(points, engine)
                except AllFail:
                    kept.tell_failures([run for run in kept.at(points) if run.status != "not run"])
                    raise
        if details:
            runs = kept.runs_of(kept.watch.version.number, with_output=True)
            kept.by_point = {point_key(run.point): run for run in runs}
        runs = kept.at(points)
        kept.tell_failures(runs)
        if table is None:
            shown = _inputs(runs, kept.solver.inputs)[list(simulator.inputs)]
        return _beside(shown, _results(kept, runs, details))


def chosen_simulator(config: "Config", origin: "Origin", name: str | None) -> Simulator:
    simulators: dict[str, Simulator] = {}
    for position, spec in enumerate(config.functions):
        with origin.at("functions", position):
            simulators |= {own.name: own for own in simulators_of(spec, config, origin.folder)}
    if not simulators:
        raise InputError(f"{origin.describe()}there is no simulator under `functions`")
    if name is not None and name not in simulators:
        raise unknown("function", name, simulators)
    names = (
        [name] if name else [x for x, own in simulators.items() if own.declared] or [*simulators]
    )
    if len(names) > 1:
        raise InputError(f"say which to run, with --function: {listed(names)}")
    chosen = simulators[names[0]]
    if "status" in (*chosen.inputs, *chosen.outputs):
        raise InputError("the column `status` says how a run ended; call yours something else")
    return chosen


def _warn_outside(kept: KeptRuns, X: Array) -> None:
    inputs = kept.declared.inputs
    is_outside = (inputs.bounds[:, 0] > X) | (inputs.bounds[:, 1] < X)
    if new := kept.missing(kept.points(X[is_outside.any(axis=1)])):
        names = listed(name for name, own in zip(inputs, is_outside.T, strict=True) if own.any())
        log.warning("Outside the declared range of %s: %s.", names, counted(len(new), "new run"))


def _computed(simulator: Simulator, X: Array) -> pd.DataFrame:
    with np.errstate(all="ignore"):
        found = pd.DataFrame(simulator.solve_all(X)).replace([np.inf, -np.inf], np.nan)
    return found.assign(status=np.where(found.notna().all(axis=1), "ok", "failed"))


def _inputs(runs: list[Run], names: Any) -> pd.DataFrame:
    return pd.DataFrame([run.point for run in runs], columns=list(names))


def output_columns(outputs: Mapping[str, Array]) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for name, values in outputs.items():
        steps = ((f"{name}_{step}", own) for step, own in enumerate(values.T, 1))
        columns |= {name: values} if values.ndim == 1 else dict(steps)
    return columns


def _results(kept: KeptRuns, runs: list[Run], details: bool) -> pd.DataFrame:
    columns = output_columns(kept.outputs(runs))
    verdicts = [kept.solver.verdict(run) for run in runs]
    added: dict[str, Any] = {"status": [status for status, _ in verdicts]}
    if details:
        added["reason"] = [reason for _, reason in verdicts]
        added["seconds"] = [round(run.seconds, 6) for run in runs]
        added["folder"] = [kept.folder_of(run) for run in runs]
        added["output"] = [run.output for run in runs]
    taken = {*columns, *kept.solver.inputs}
    return pd.DataFrame(columns | {f"run_{x}" if x in taken else x: added[x] for x in added})


def _all_versions(kept: KeptRuns, details: bool) -> pd.DataFrame:
    """Every attempt, with the versions that have runs numbered from 1."""
    tables: list[pd.DataFrame] = []
    for version in reversed(kept.watch.versions()):
        is_current = version.number == kept.watch.version.number
        if (runs := kept.runs_of(version.number, details)) or is_current and not tables:
            table = _beside(_inputs(runs, version.inputs), _results(kept, runs, details))
            tables.append(table.assign(version=len(tables) + 1, is_current=is_current))
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)


def _beside(given: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """Earlier results give way, so that a printed table can be run again as it is."""
    kept = given.drop(columns=results.columns, errors="ignore").reset_index(drop=True)
    return pd.concat([kept, results], axis=1).set_axis(given.index)
