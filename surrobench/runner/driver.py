"""One way through: config, plan, samples, cells, records, tables."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from surrobench.config.schema import Config
from surrobench.errors import InputError
from surrobench.execution.local import LocalPool
from surrobench.execution.tasks import Pool, Progress
from surrobench.execution.versions import versions
from surrobench.runner.plan import Plan
from surrobench.runner.work import Work
from surrobench.seeds import key_of
from surrobench.store.database import FILE_NAME, Store, open_store
from surrobench.store.folder import Folder, locked_folder
from surrobench.studies import TABLES, studies_of
from surrobench.studies.problem import FunctionProblem

log = logging.getLogger("surrobench")


@contextmanager
def execute(
    plan: Plan,
    out: Path,
    jobs: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    progress: Progress = lambda *_: None,
    also_writes: Sequence[str] = (),
) -> Iterator[Folder]:
    """Computes what `out` lacks and writes its tables. It stays locked inside the `with`."""
    is_new = fresh or not (out / FILE_NAME).exists()
    if is_new:  # A bad config must leave `out` as it is.
        plan.check_models()
    with ExitStack() as stack:
        pool = stack.enter_context(closing(open_pool(plan.config, jobs, scheduler)))
        folder = stack.enter_context(locked_folder(out))
        folder.check_free([*also_writes, *(f"{name}.csv" for name in table_names(plan))])
        store = stack.enter_context(open_store(out / FILE_NAME))
        if fresh:
            store.clear()
        work = Work(plan, store)
        if work.count or not _is_current(folder, plan):
            from surrobench.runner.tabulate import write_tables

            if not is_new:
                plan.check_models()
            _begin(plan, store, folder)
            work.do(pool, progress)
            write_tables(store, folder)
        else:
            log.info("Nothing left to compute.")
        yield folder


def forecast(plan: Plan, out: Path, fresh: bool) -> Iterator[str]:
    """What `execute` would do, in lines of text. Nothing is written."""
    plan.check_models()
    path, replicas = out / FILE_NAME, plan.config.replicas
    with open_store(path if path.is_file() and not fresh else None) as store:
        work = Work(plan, store)
        cells = len(plan.entries) * replicas
        missing = sum(work.missing_cells(entry.row.record_key) for entry in plan.entries)
        yield f"problems: {len(plan.problems)}"
        yield f"models: {len(plan.recipes)}"
        yield f"replicas: {replicas}"
        yield f"cells: {cells}"
        yield f"already done in {out}: {cells - missing}"
        yield f"to compute: {missing}"
        for problem in plan.problems:
            if isinstance(problem, FunctionProblem) and problem.costly:
                yield f"calls of {problem.label}: at most {work.most_calls(problem)} points"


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


def open_pool(config: Config, jobs: int | None, scheduler: str | None = None) -> Pool:
    if scheduler:
        from surrobench.execution.cluster import ClusterPool

        return ClusterPool(scheduler, log.info)
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    has_users_code = any(f.python for f in config.functions) or any(m.class_ for m in config.models)
    return LocalPool(jobs, may_fork=not has_users_code)


def table_names(plan: Plan) -> list[str]:
    has_surface = any(isinstance(p, FunctionProblem) and p.dim == 2 for p in plan.problems)
    config = plan.config
    given = {"gates": config.require, "predictions": config.datasets, "surface": has_surface}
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
    folder.update(versions=versions(), config=plan.outline["config"])
    folder.remove(folder.files)
    store.put_plan(plan.outline)
