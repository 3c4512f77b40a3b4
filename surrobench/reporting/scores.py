"""The tables of errors, ranks, spans and runs, as text that the page and LaTeX both set."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import pandas as pd

from surrobench.reporting.tables import Tables, by_setting
from surrobench.reporting.words import error, number

LOOPS = {"reliability": "Runs to a failure probability", "optimization": "Runs to an optimum"}


class Entry(NamedTuple):
    text: str
    best: bool = False
    failed: bool = False


class Sheet(NamedTuple):
    """Models down, and problems across."""

    setting: str
    columns: list[str]
    rows: dict[str, list[Entry]]


class Score(NamedTuple):
    name: str
    title: str
    sheets: list[Sheet]


def scores_of(tables: Tables) -> list[Score]:
    scores = []
    if "rank" in tables and "nrmse" in tables:
        rows = tables["nrmse"].assign(rank=tables["rank"]["rank"])
        ranks = _sheets(tables, rows, "rank", lambda rank: f"{rank:g}")
        scores += [
            Score("nrmse", "Mean NRMSE", _sheets(tables, rows, "nrmse_mean", error)),
            Score("rank", "Rank by mean RMSE", [*_average_ranks(tables), *ranks]),
        ]
    if "span" in tables and "nrmse" in tables:
        rows = tables["span"].assign(failed=tables["nrmse"]["failed"])
        known = rows["span_rmse"].notna().groupby(rows["problem"]).transform("any").astype(bool)
        sheets = _sheets(tables, rows[known], "span_rmse", number, "RMSE of the spans; ")
        sheets += _sheets(tables, rows[~known], "span_mean", number, "mean span; ")
        scores.append(Score("span", "Span", sheets))
    for study, title in LOOPS.items():
        if study in tables and len(tables[study]):
            scores.append(Score(study, title, [*_runs(tables, study)]))
    return scores


def _runs(tables: Tables, study: str) -> Iterator[Sheet]:
    rows = tables[study]
    is_best = rows["rank"] == rows.groupby("problem")["rank"].transform("min")
    rows, is_known = rows.assign(best=is_best, failed=rows["failed"] > 0), rows["truth"].notna()
    needed = rows.assign(value=rows["runs_needed"])[is_known]
    if study == "reliability":
        to_stop = rows["runs_made"].where(2 * rows["settled"] > rows["replicas"])
        sheets = {
            "median, until it stays within the tolerance": needed,
            "median, until the loop stops by itself": rows.assign(
                value=to_stop, best=is_best & ~is_known
            ),
        }
    else:
        found = rows.assign(value=tables[study]["best"])[~is_known]
        sheets = {"median, until solved": needed, "no optimum is known; median best value": found}
    for what, cells in sheets.items():
        if len(cells):
            sheet = _sheet(tables, what, cells, lambda runs: f"{runs:g}")
            yield sheet._replace(
                rows={m: r for m, r in sheet.rows.items() if m in {*cells["model"]}}
            )


def _sheets(
    tables: Tables, rows: pd.DataFrame, column: str, shown: Callable[[float], str], what: str = ""
) -> list[Sheet]:
    sheets = []
    for setting, found in by_setting(tables, rows):
        if found[column].notna().any():
            best = found["rank"] == found.groupby("problem")["rank"].transform("min")
            cells = found.assign(value=found[column], best=best, failed=found["failed"] > 0)
            sheets.append(_sheet(tables, what + setting, cells.sort_values("problem"), shown))
    return sheets


def _average_ranks(tables: Tables) -> list[Sheet]:
    rows = tables.defined("average_rank", "metric", "group", "average_rank")
    rows = rows[rows["metric"] == "nrmse"]
    if len(tables.keys) <= len(tables.models) or rows.empty:
        return []
    # A factor with one level says no more than "all".
    factor = rows["group"].str.partition("=")[0]
    several = rows.groupby(factor)["group"].transform("nunique") > 1
    rows = rows[several | ~factor.isin(["sampling", "size", "noise"])]
    rows = rows.sort_values("group", key=lambda groups: groups.str.contains("="), kind="stable")
    best = rows["average_rank"] == rows.groupby("group")["average_rank"].transform("min")
    cells = rows.assign(problem=rows["group"], value=rows["average_rank"], best=best, failed=False)
    return [_sheet(tables, "averaged over groups of problems", cells, lambda rank: f"{rank:.2f}")]


def _sheet(
    tables: Tables, setting: str, cells: pd.DataFrame, shown: Callable[[float], str]
) -> Sheet:
    columns = list(cells["problem"].unique())
    rows = {model: dict.fromkeys(columns, Entry("–")) for model in tables.models}
    fields = cells[["model", "problem", "value", "best", "failed"]].itertuples(index=False)
    for model, problem, value, best, failed in fields:
        is_known = pd.notna(value)
        rows[model][problem] = Entry(shown(value) if is_known else "–", best and is_known, failed)
    return Sheet(setting, columns, {model: list(row.values()) for model, row in rows.items()})
