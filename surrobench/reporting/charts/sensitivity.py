"""Sobol indices: bars for the function, markers for the models."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from surrobench.reporting.charts.factors import dodged
from surrobench.reporting.layout import MOST_PANELS, Chart, Panel, grid, legend_of
from surrobench.reporting.scales import linear_scale, named_scale
from surrobench.reporting.style import Look, fitted
from surrobench.reporting.tables import Tables, settings_of
from surrobench.reporting.words import first_of
from surrobench.studies.results import KEY

MOST_INPUTS = 8
SHADES = {"total": "#e2e2e2", "first": "#bcbcbc", "shapley": "#cfdcea"}
TITLES = {"first": "first order", "total": "total index", "shapley": "Shapley effect"}


def indices(tables: Tables, looks: dict[str, Look]) -> Iterator[Chart]:
    if "sobol" not in tables or tables.keys.empty:
        return
    keys = tables.first_settings(tables.keys)
    problems = keys["problem"].unique()
    keys = keys[keys["problem"].isin(problems[:MOST_PANELS])]
    rows = tables.picked("sobol", lambda part: _drawn(part, keys))
    truths, fits = rows[rows["replica"].isna()], rows[rows["replica"].notna()]
    found = [
        (problem, *_indices(tables, *(t[t["problem"] == problem] for t in (truths, fits))))
        for problem in sorted({*truths["problem"], *fits["problem"]})
    ]
    if not found:
        return
    panels = [
        Panel(
            problem,
            linear_scale(bars[:MOST_INPUTS], marks[:MOST_INPUTS], 0),
            named_scale([fitted(name, 1.4) for name in bars.index[:MOST_INPUTS]], downwards=True),
        )
        for problem, bars, marks in found
    ]
    kinds = {index for _, bars, _ in found for index in bars}
    legend = legend_of(looks, fits["model"])
    swatches: dict[str, Any] = {
        name: {"color": SHADES[index], "marker": "s", "markersize": 7, "linestyle": "none"}
        for index, name in TITLES.items()
        if index in kinds
    }
    rows = max(len(panel.y.ticks) for panel in panels)
    figure, all_axes = grid(
        panels,
        ("Share of the output's variance", ""),
        max(rows * (0.27 if len(legend) > 4 else 0.2), 0.9),
        columns=4 if max(panel.y.label_width for panel in panels) < 0.4 else 2,
        widest=3.6,
        legend=swatches | legend,
        lines="x",
    )
    shifts = dict(zip(legend, dodged(len(legend), 0.72), strict=True))
    for axes, (_, bars, marks) in zip(all_axes, found, strict=True):
        _bars(axes, bars[:MOST_INPUTS])
        for model, values in marks[:MOST_INPUTS].items():
            style = looks[model].points(3.4 if len(legend) > 6 else 4.5, label=model)
            axes.plot(values, np.arange(len(values)) + shifts[model], **style)
    caption = (
        "An input's first-order index is the share of the variance that it explains alone; its "
        "total index adds its interactions. Bars are the function's own indices or, where those "
        "are unknown, those of the model that ranks first."
    )
    if legend:
        caption += f" Markers are each model's mean total index ({settings_of(fits)})."
    if "shapley" in kinds:
        caption += (
            " Where inputs depend on each other, bars and markers are Shapley effects instead: "
            "shares that sum to 1, and that split what inputs explain together."
        )
    if any(len(bars) > MOST_INPUTS for _, bars, _ in found):
        caption += f" Only the {MOST_INPUTS} inputs that matter most are drawn."
    caption += first_of(MOST_PANELS, len(problems), "problems")
    yield Chart("sobol", "Which inputs matter", caption, figure)


def _drawn(rows: pd.DataFrame, keys: pd.DataFrame) -> pd.DataFrame:
    """The indices of these fits, and of their functions, which belong to no replica."""
    is_fit = pd.MultiIndex.from_frame(rows[KEY]).isin(pd.MultiIndex.from_frame(keys))
    is_truth = rows["replica"].isna() & rows["problem"].isin(keys["problem"])
    return rows[(is_fit | is_truth) & rows["index"].isin(SHADES) & rows["value"].notna()]


def _indices(tables: Tables, truth: pd.DataFrame, fits: pd.DataFrame) -> tuple[pd.DataFrame, ...]:
    """By input, the most important first: the bars by index, and the total indices by model."""
    source = truth if len(truth) else fits[fits["model"] == tables.best_first(fits)[0]]

    bars = source.groupby(["inputs", "index"])["value"].mean().unstack()
    whole = "shapley" if "shapley" in bars else "total"
    bars = bars.sort_values(whole, ascending=False, kind="stable")
    marks = fits[fits["index"] == whole].groupby(["inputs", "model"])["value"].mean().unstack()
    return bars, marks.reindex(bars.index)


def _bars(axes: Axes, bars: pd.DataFrame) -> None:
    for index, shade in ((index, shade) for index, shade in SHADES.items() if index in bars):
        corners = [
            [(0, y - 0.38), (value, y - 0.38), (value, y + 0.38), (0, y + 0.38)]
            for y, value in enumerate(bars[index])
        ]
        collection = PolyCollection(corners, facecolors=shade, linewidths=0, label=index)
        axes.add_collection(collection, autolim=False)
