"""One way through: config, plan, samples, cells, records, tables."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from surrobench.errors import InputError
from surrobench.execution.tasks import Choice, Resources
from surrobench.execution.versions import versions
from surrobench.runner.engine import open_engine
from surrobench.runner.plan import Plan
from surrobench.runner.supplies import open_supplies
from surrobench.runner.work import Work
from surrobench.seeds import key_of
from surrobench.store.database import FILE_NAME, Store, open_store
from surrobench.store.folder import Folder, locked_folder
from surrobench.studies import TABLES, studies_of

log = logging.getLogger("surrobench")


@contextmanager
def execute(
    plan: Plan, out: Path, resources: Resources, choice: Choice, also_writes: Sequence[str] = ()
) -> Iterator[Folder]:
    """Computes what `out` lacks and writes its tables. It stays locked inside the `with`."""
    is_new = resources.fresh or not (out / FILE_NAME).exists()
    # A bad config must leave `out` as it is, and pay for no run.
    if is_checked := is_new or bool(plan.declared):
        plan.check_models()
    with ExitStack() as stack:
        engine = stack.enter_context(open_engine(resources, plan.config.has_users_code))
        folder = stack.enter_context(locked_folder(out))
        folder.check_free([*also_writes, *(f"{name}.csv" for name in table_names(plan))])
        supplies = stack.enter_context(open_supplies(plan, out, choice))
        store = stack.enter_context(open_store(out / FILE_NAME))
        supplies.make(engine)
        plan = supplies.settled(plan)
        if resources.fresh:
            store.clear()
        work = Work(plan, store, supplies)
        if work.count or not _is_current(folder, plan):
            from surrobench.runner.tabulate import write_tables

            if not is_checked:
                plan.check_models()
            _begin(plan, store, folder)
            work.do(engine)
            write_tables(store, folder)
        else:
            log.info("Nothing left to compute.")
        yield folder


def forecast(plan: Plan, out: Path | None, choice: Choice) -> dict[str, int | str]:
    """What `execute` would do. Nothing is written."""
    plan.check_models()
    is_stored = out is not None and (out / FILE_NAME).is_file() and not choice.fresh
    with (
        open_supplies(plan, out, choice, is_trial=True) as supplies,
        open_store(out / FILE_NAME if out and is_stored else None) as store,
    ):
        plan = supplies.settled(plan, is_forecast=True)
        work = Work(plan, store, supplies)
        cells = len(plan.entries) * plan.config.replicas
        missing = sum(work.missing_cells(entry.row.record_key) for entry in plan.entries)
        return {
            "problems": len(plan.problems),
            "models": len(plan.recipes),
            "replicas": plan.config.replicas,
            "cells": cells,
            f"already done in {out}" if out else "already done": cells - missing,
            "to compute": missing,
            **{
                f"calls of {own.solver.name}": f"at most {work.most_calls(own)} points"
                for own in supplies.all
            },
        }


@contextmanager
def rebuild(out: Path) -> Iterator[Folder]:
    """Writes the tables of whatever the store in `out` holds, finished or not."""
    from surrobench.runner.tabulate import write_tables

    if not (out / FILE_NAME).is_file():
        raise InputError(f"{out} is not a result folder: it has no {FILE_NAME}")
    with locked_folder(out) as folder, open_store(out / FILE_NAME) as store:
        if not store.plan():
            raise InputError(f"{out} holds no results yet")
        folder.remove(name for name in folder.files if not name.endswith(".csv"))
        folder.update(config=store.plan()["config"])
        write_tables(store, folder)
        yield folder


def table_names(plan: Plan) -> list[str]:
    any_surface = any(problem.has_surface for problem in plan.problems)
    config = plan.config
    given = {"gates": config.require, "predictions": config.datasets, "surface": any_surface}
    given["curves"] = any(dataset.curve for dataset in config.datasets)
    return [t for name in studies_of(config) for t in TABLES[name] if given.get(t, True)]


def _is_current(folder: Folder, plan: Plan) -> bool:
    manifest = folder.manifest
    is_whole = manifest.get("complete") and not manifest["failed"]
    return bool(
        is_whole
        and manifest["plan_key"] == key_of(plan.outline)
        and folder.holds(f"{name}.csv" for name in manifest["tables"])
    )


def _begin(plan: Plan, store: Store, folder: Folder) -> None:
    """Old tables go first, so that none can outlive the config that it describes."""
    folder.manifest = {"written_by": "surrobench", "complete": False, "files": folder.files}
    folder.update(
        source=folder.relative(plan.source), versions=versions(), config=plan.outline["config"]
    )
    folder.remove(folder.files)
    store.put_plan(plan.outline)
