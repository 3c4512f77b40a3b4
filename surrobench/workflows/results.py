"""What a study returns."""

import io
import logging
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from surrobench.store.folder import Folder

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("surrobench")


class Results(Mapping[str, "pd.DataFrame"]):
    """Result tables by name. Each is parsed when it is first used, from `csv`.

    `folder` is where they were written, `failed` counts the cells that failed, and `missed_gates`
    says which gates were missed.
    """

    def __init__(self, folder: Folder, names: Iterable[str] | None = None) -> None:
        manifest = folder.manifest
        self.folder, self.failed = folder.path, int(manifest["failed"])
        self.missed_gates: list[str] = manifest["missed_gates"]
        kept = [name for name in manifest["tables"] if names is None or name in names]
        self.csv = {name: (folder.path / f"{name}.csv").read_bytes() for name in kept}
        self._parsed: dict[str, pd.DataFrame] = {}
        _warn_of_trouble(manifest)

    def __getitem__(self, name: str) -> "pd.DataFrame":
        from surrobench.store.csv_text import read_result

        if name not in self._parsed:
            self._parsed[name] = read_result(io.BytesIO(self.csv[name]))
        return self._parsed[name]

    def __contains__(self, name: object) -> bool:
        return name in self.csv

    def __iter__(self) -> Iterator[str]:
        return iter(self.csv)

    def __len__(self) -> int:
        return len(self.csv)

    def __repr__(self) -> str:
        return f"<Results with the tables {', '.join(self)}>"


def _warn_of_trouble(manifest: Mapping[str, Any]) -> None:
    if not manifest["complete"]:
        log.warning("Partial result: %(ended)d of %(cells)d cells have ended.", manifest)
    if manifest["failed"]:
        log.warning("%(failed)d of %(cells)d cells failed; runs.csv has every reason.", manifest)
    for reason, count in manifest["reasons"].items():
        log.warning("  %d × %s", count, reason)
    for message in manifest["missed_gates"]:
        log.warning("Gate missed: %s.", message)
