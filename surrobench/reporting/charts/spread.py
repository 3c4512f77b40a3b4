"""How errors vary over the replicas."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from surrobench.reporting.layout import LINE, MOST_PANELS, Chart, Panel, grid
from surrobench.reporting.scales import Scale, linear_scale, log_scale, named_scale
from surrobench.reporting.style import Look, fitted
from surrobench.reporting.tables import Tables, by_setting, settings_of
from surrobench.reporting.words import first_of
from surrobench.studies.results import SCENARIO

BOXES = "The marker is the median, the bar spans the quartiles and the line spans all values."
MOST_EXPORTED = 24


def errors(tables: Tables, looks: dict[str, Look]) -> Iterator[Chart]:
    runs = tables.defined("runs", "nrmse")
    if runs.empty:
        return
    shown = tables.first_settings(runs)
    caption = f"NRMSE of each replica ({settings_of(shown)}); lower is better. {BOXES}"
    caption += first_of(MOST_PANELS, shown["problem"].nunique(), "problems")
    if len(shown) < len(runs):
        caption += " `surrobench report` exports this figure for the other settings too."
    yield Chart("errors", "Error over replicas", caption, _errors(shown, looks))


def errors_by_setting(tables: Tables, looks: dict[str, Look]) -> Iterator[Chart]:
    runs = tables.defined("runs", "nrmse")
    if len(runs[SCENARIO].drop_duplicates()) == runs["problem"].nunique():
        return
    for setting, rows in by_setting(tables, runs)[:MOST_EXPORTED]:
        # The config's schema and the designs' names leave only safe characters in a setting.
        name = "-".join(["errors", *setting.replace(",", "").split()])
        yield Chart(name, "", "", _errors(rows, looks, f" ({setting})"), on_page=False)


def _errors(runs: pd.DataFrame, looks: dict[str, Look], note: str = "") -> Figure:
    problems = list(runs.groupby("problem"))[:MOST_PANELS]
    models = named_scale([fitted(model) for model in looks], downwards=True)
    panels = [Panel(problem, log_scale(rows["nrmse"]), models) for problem, rows in problems]
    figure, all_axes = _rows_of_models(panels, f"NRMSE{note}")
    for axes, panel, (_, rows) in zip(all_axes, panels, problems, strict=True):
        _boxes(axes, panel.x, rows, "nrmse", looks)
    return figure


def relative_errors(tables: Tables, looks: dict[str, Look]) -> Iterator[Chart]:
    rows = repeated(tables)
    if rows.empty:
        return
    columns = {"NRMSE": "nrmse_relative_error", "NMAX": "nmax_relative_error"}
    looks = {model: look for model, look in looks.items() if model in set(rows["model"])}
    models = named_scale([fitted(model) for model in looks], downwards=True)
    panels = [Panel(name, linear_scale(rows[c], 0), models) for name, c in columns.items()]
    figure, all_axes = _rows_of_models(panels, "Relative error: (max − min) / mean over replicas")
    for axes, panel, column in zip(all_axes, panels, columns.values(), strict=True):
        _boxes(axes, panel.x, rows, column, looks)
    caption = (
        "How much the error changes from one replica to the next, with one value for each problem "
        f"and setting; lower is steadier. NMAX is the largest error, scaled like NRMSE. {BOXES}"
    )
    yield Chart("relative_error", "Robustness", caption, figure)


def repeated(tables: Tables) -> pd.DataFrame:
    """The relative errors that rest on several replicas."""
    rows = tables.defined("relative_error", "nrmse_relative_error")
    return rows[tables["nrmse"]["replicas"][rows.index] > 1] if len(rows) else rows


def _rows_of_models(panels: list[Panel], label: str) -> tuple[Figure, list[Axes]]:
    height = max(LINE * 0.88 * (len(panels[0].y.ticks) + 0.2), 0.7)
    return grid(panels, (label, ""), height, widest=3.4, same_y=True, lines="x")


def _boxes(
    axes: Axes, scale: Scale, rows: pd.DataFrame, column: str, looks: dict[str, Look]
) -> None:
    values = {model: found.to_numpy() for model, found in rows.groupby("model")[column]}
    whiskers, bars, colours = [], [], []
    for y, (model, look) in enumerate(looks.items()):
        if model in values:
            found = np.quantile(np.nan_to_num(values[model]), [0, 0.25, 0.5, 0.75, 1])
            least, lower, median, upper, most = scale.place(found)
            whiskers.append([(least, y), (most, y)])
            bars.append([(lower, y), (upper, y)])
            colours.append(look.colour)
            axes.plot(median, y, **look.points(5.5, label=model, zorder=3))
    axes.add_collection(LineCollection(whiskers, colors=colours, linewidths=0.8), autolim=False)
    axes.add_collection(LineCollection(bars, colors=colours, linewidths=6, alpha=0.4), False)
