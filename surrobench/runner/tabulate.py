"""From the records in a store to the tables in its folder."""

from collections import Counter
from functools import cache
from typing import Any

from surrobench.config.schema import Config
from surrobench.seeds import key_of
from surrobench.store.csv_text import to_csv
from surrobench.store.database import Store
from surrobench.store.folder import Folder
from surrobench.studies import studies_of, study
from surrobench.studies.results import About, Cell, Results, Row, Series

REASONS_KEPT = 5


def write_tables(store: Store, folder: Folder) -> None:
    outline = store.plan()
    results = _read_results(store, outline)
    for name in studies_of(results.config):
        results.tables |= study(name).tabulate(results)
    cells = len(results.series) * results.config.replicas
    ended = sum(len(series.cells) for series in results.series)
    reasons = Counter(
        f"{series.row.model} on {series.row.problem}: {cell.message}"
        for series in results.series
        for cell in series.cells
        if cell.status != "ok"
    )
    gates = results.tables.get("gates")
    folder.write({f"{name}.csv": to_csv(table) for name, table in results.tables.items()})
    folder.update(
        complete=ended == cells,
        cells=cells,
        ended=ended,
        failed=reasons.total(),
        reasons=dict(reasons.most_common(REASONS_KEPT)),
        missed_gates=[] if gates is None else list(gates["message"][~gates["met"].astype(bool)]),
        tables=list(results.tables),
        failed_runs=outline.get("failed_runs", []),
        wild_runs=outline.get("wild_runs", []),
        plan_key=key_of(outline),
    )


def _read_results(store: Store, outline: dict[str, Any]) -> Results:
    config = Config.model_validate({k: v for k, v in outline["config"].items() if v != []})
    records = cache(lambda key: store.records(key, config.replicas))
    series = []
    for row in (Row(*values) for values in outline["rows"]):
        cells = []
        for replica, found in records(row.record_key).items():
            truths = {
                name: records(key).get(replica if per_replica else 0)
                for name, (key, per_replica) in row.truth_keys.items()
            }
            if None not in truths.values():
                cells.append(_cell(replica, found, truths))
        series.append(Series(row, cells))
    problems = {label: About(*about) for label, about in sorted(outline["problems"].items())}
    return Results(config, problems, series)


def _cell(replica: int, found: tuple[str, Any], truths: dict[str, Any]) -> Cell:
    """A cell fails with the truth that it is measured against."""
    known = {name: value for name, (status, value) in truths.items() if status == "ok"}
    for status, reason in [found, *truths.values()]:
        if status != "ok":
            return Cell(replica, status, reason, {}, known)
    return Cell(replica, "ok", "", found[1], known)
