"""All models at a glance: the heat map and the critical-difference diagram."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from surrobench.arrays import Array
from surrobench.reporting.layout import LINE, WIDTH, Chart, add_axes
from surrobench.reporting.scales import Scale
from surrobench.reporting.style import FONT_SIZE, GREY, INK, Look, fitted, width_of
from surrobench.reporting.tables import Tables
from surrobench.reporting.words import counted, error, first_of
from surrobench.studies.results import SCENARIO
from surrobench.validation.ranks import EXACT, LEVEL

MOST_PROBLEMS = 60
PALEST = 1e-5  # so that a nearly exact fit leaves the others their range of shades
METRICS = {"nrmse": ("", "NRMSE"), "span_rmse": ("_span", "error of the span")}


def heat_map(tables: Tables, looks: dict[str, Look]) -> Iterator[Chart]:
    rows = tables.defined("nrmse", "nrmse_mean")
    if rows.empty:
        return
    means = rows.groupby(["problem", "model"])["nrmse_mean"].mean().unstack()
    means = means.reindex(columns=list(looks))
    failed = tables["nrmse"].groupby(["problem", "model"])["failed"].sum().unstack()
    caption = "Mean NRMSE over the replicas"
    if len(rows[SCENARIO].drop_duplicates()) > len(means):
        caption += " and all settings"
    caption += ". Lighter is better, on a logarithmic scale; the lowest of each row is bold."
    if failed.any(axis=None):
        caption += " A star marks a model with failed cells, which its mean leaves out."
    caption += first_of(MOST_PROBLEMS, len(means), "problems")
    means = means[:MOST_PROBLEMS]
    figure = _heat_map(means, failed.reindex_like(means).to_numpy() > 0, looks)
    yield Chart("heat_map", "Models by problems", caption, figure)


def _heat_map(means: pd.DataFrame, failed: Array, looks: dict[str, Look]) -> Figure:
    problems, models = ([fitted(name) for name in names] for names in means.axes)
    left, longest = max(map(width_of, problems)) + 0.14, max(map(width_of, models))
    cell = float(np.clip((WIDTH - left - 0.3) / len(models), 0.41, 0.9))
    slanted = longest > cell - 0.06
    top = 0.26 + (0.7 * longest + 0.04 if slanted else 0.1)
    reaches = (0.75 * width_of(m) - (i + 0.5) * cell for i, m in enumerate(models[::-1]))
    right = 0.08 + (max(0.0, *reaches) if slanted else 0.0)
    width, height = cell * len(models), 0.23 * len(problems)
    figure = Figure((left + width + right, top + height + 0.06))
    axes = add_axes(figure, left, 0.06, width, height)
    axes.set(xlim=(0, len(models)), ylim=(len(problems), 0))
    axes.set_axis_off()
    values = means.to_numpy()
    floored = np.maximum(values, EXACT)
    palest = max(values[values >= EXACT].min(initial=2.0) / 1.5, PALEST)
    powers = np.ma.masked_invalid(np.log10(np.clip(values, palest, 2.0)))
    shades = 0.02 + 0.83 * (powers - powers.min()) / max(powers.max() - powers.min(), 1.0)
    axes.pcolormesh(shades, cmap=colormaps["Blues"], vmin=0, vmax=1, edgecolors="white", lw=0.8)
    lowest = np.where(failed | np.isnan(values), np.inf, floored).min(axis=1)
    for (row, column), value in np.ndenumerate(values):
        is_lowest = floored[row, column] == lowest[row] and not failed[row, column]
        axes.text(
            column + 0.5,
            row + 0.5,
            error(value, 2) + "*" * bool(failed[row, column]),
            ha="center",
            va="center_baseline",
            size=FONT_SIZE - (1.5 if cell < 0.5 else 0.5),
            color="white" if shades.filled(0)[row, column] > 0.66 else INK,
            weight="bold" if is_lowest else "normal",
        )
    for row, problem in enumerate(problems):
        axes.text(-0.06 / cell, row + 0.5, problem, ha="right", va="center_baseline")
    turn = {"rotation": 45, "rotation_mode": "anchor"} if slanted else {"ha": "center"}
    for column, (model, look) in enumerate(zip(models, looks.values(), strict=True)):
        axes.plot(column + 0.5, -0.35, **look.points(6, clip_on=False))
        axes.text(column + 0.5, -0.8, model, **turn)
    return figure


def critical_differences(tables: Tables, looks: dict[str, Look]) -> Iterator[Chart]:
    tests = tables.defined("friedman", "metric", "average_rank", "critical_difference", "p_value")
    for metric, rows in tests.groupby("metric"):
        suffix, name = METRICS[metric]
        ranks = rows.set_index("model")["average_rank"].sort_values(kind="stable")
        test = rows.iloc[0]
        critical, differ = test["critical_difference"], test["p_value"] < LEVEL
        groups = cliques(ranks.to_numpy(), critical) if differ else [(0, len(ranks) - 1)]
        caption = (
            f"Average rank by each problem's mean {name}, over "
            f"{counted(test['problems'], 'problem')}; 1 is best. Friedman's test gives "
            f"p = {test['p_value']:.2g}"
            + (
                ". Models joined by a bar differ by less than the critical difference (CD) of "
                "Nemenyi's test at the 5% level."
                if differ
                else ", so these ranks show no difference, and one bar joins all models."
            )
        )
        figure = _diagram(ranks, critical, groups, looks)
        yield Chart(f"critical_difference{suffix}", f"Ranks by {name}", caption, figure)


def cliques(ranks: Array, critical: float) -> list[tuple[int, int]]:
    """The first and last of each longest run of sorted ranks within the critical difference."""
    lasts = np.searchsorted(ranks, ranks + critical) - 1
    return [
        (first, int(last))
        for first, last in enumerate(lasts)
        if last > first and (first == 0 or last > lasts[first - 1])
    ]


def _diagram(
    ranks: pd.Series, critical: float, groups: list[tuple[int, int]], looks: dict[str, Look]
) -> Figure:
    """Demšar's diagram. Its vertical unit is the inch, down from the axis."""
    count, half = len(ranks), math.ceil(len(ranks) / 2)
    labels = [f"{fitted(model, 1.3)} ({rank:.2f})" for model, rank in ranks.items()]
    side = max(map(width_of, labels)) + 0.4
    width = min(WIDTH - 2 * side, max(0.5 * count, 3.0))
    start = 0.2 + 0.07 * len(groups)
    depth = start + half * LINE
    figure = Figure((width + 2 * side, depth + 0.55))
    axes = add_axes(figure, side, 0.0, width, depth)
    ticks = range(1, count + 1)
    Scale((1, count), list(ticks), list(map(str, ticks))).apply(axes.xaxis, width, grid=False)
    axes.set(ylim=(depth, 0), yticks=[])
    axes.xaxis.tick_top()
    axes.spines[:].set_visible(False)
    axes.spines["top"].set_visible(True)
    inch = (count - 1) / width
    for position, ((model, rank), label) in enumerate(zip(ranks.items(), labels, strict=True)):
        on_left, look = position < half, looks[model]
        y = start + LINE * (position if on_left else count - 1 - position)
        end, outwards = (1 - 0.15 * inch, -inch) if on_left else (count + 0.15 * inch, inch)
        line = look.points(
            6, linestyle="-", linewidth=0.9, markevery=[2], label=model, clip_on=False
        )
        axes.plot([rank, rank, end], [0, y, y], **line)
        side_of_text = "right" if on_left else "left"
        axes.text(end + 0.09 * outwards, y, label, ha=side_of_text, va="center_baseline")
    for level, (first, last) in enumerate(groups):
        ends = [ranks.iloc[first] - 0.03 * inch, ranks.iloc[last] + 0.03 * inch]
        axes.plot(ends, [0.1 + 0.07 * level] * 2, color=INK, linewidth=2.2, zorder=3, clip_on=False)
    if critical <= count - 1:
        axes.plot(
            [1, 1 + critical], [-0.3] * 2, color=GREY, marker="|", markersize=4, clip_on=False
        )
    axes.text(1, -0.38, f"CD = {critical:.2f}")
    return figure
