"""The figures. Each function yields its charts, or none where the tables give it nothing."""

from collections.abc import Iterator

from surrobench.reporting import curves
from surrobench.reporting.charts import (
    agreement,
    factors,
    failures,
    fits,
    progress,
    ranking,
    sensitivity,
    spread,
)
from surrobench.reporting.layout import Chart
from surrobench.reporting.style import looks_of
from surrobench.reporting.tables import Tables

CHARTS = (
    failures.regions,
    progress.charts,
    spread.errors,
    ranking.heat_map,
    ranking.critical_differences,
    curves.charts,
    agreement.predictions,
    fits.learning_curves,
    factors.effects,
    spread.relative_errors,
    agreement.estimates,
    factors.cost,
    agreement.spans,
    fits.bands,
    sensitivity.indices,
    fits.surfaces,
)


def charts_of(tables: Tables, export: bool = False) -> Iterator[Chart]:
    declared = looks_of(tables.declared_models)
    looks = {model: declared[model] for model in tables.models}
    idle = _idle(tables)
    for draw in CHARTS:
        if draw not in idle:
            yield from draw(tables, looks)
        elif export:
            yield from (chart._replace(on_page=False) for chart in draw(tables, looks))
    if export:
        yield from spread.errors_by_setting(tables, looks)


def _idle(tables: Tables) -> list[object]:
    """The figures that compare problems or methods, and say nothing about a single table."""
    if not tables.only_table:
        return []
    # With one target, the heat map is one row of the numbers that `errors` draws.
    repeated = [ranking.heat_map] if tables.keys["problem"].nunique() == 1 else []
    of_methods = [spread.relative_errors, agreement.estimates, factors.cost]
    return [*repeated, ranking.critical_differences, *of_methods]
