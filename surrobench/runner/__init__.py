"""Plans a config's work, runs it, stores it and tabulates it."""

import logging
import os
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from surrobench.config import load_config
from surrobench.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("surrobench")


def run(
    config: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    *,
    replicas: int | None = None,
    seed: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
) -> dict[str, "pd.DataFrame"]:
    """Runs a config, given as a path or a dict, and returns its tables by name.

    `out` defaults to results/<the config's stem>, and for a dict to a folder that is thrown away.
    Failed cells and missed gates are logged as warnings, and stand in `runs` and `gates`.
    """
    loaded, origin = load_config(config, replicas=replicas, seed=seed)
    from surrobench.runner.driver import execute
    from surrobench.runner.plan import make_plan

    plan = make_plan(loaded, origin)
    if out is None and not isinstance(config, Mapping):
        out = default_folder(Path(config).stem)
    place = TemporaryDirectory() if out is None else nullcontext(out)
    with place as path, execute(plan, Path(path), jobs, scheduler, fresh) as folder:
        from surrobench.store.csv_text import read_result

        warn_of_trouble(folder.manifest)
        return {
            name: read_result(folder.path / f"{name}.csv") for name in folder.manifest["tables"]
        }


def default_folder(name: str) -> Path:
    if name.lower() in ("published", ".", ".."):
        raise InputError(f"results/{name} is not written to by default; give --out")
    return Path("results", name)


def warn_of_trouble(manifest: Mapping[str, Any]) -> None:
    if not manifest["complete"]:
        log.warning("Partial result: %(ended)d of %(cells)d cells have ended.", manifest)
    if manifest["failed"]:
        log.warning("%(failed)d of %(cells)d cells failed; runs.csv has every reason.", manifest)
    for reason, count in manifest["reasons"].items():
        log.warning("  %d × %s", count, reason)
    for message in manifest["missed_gates"]:
        log.warning("Gate missed: %s.", message)
