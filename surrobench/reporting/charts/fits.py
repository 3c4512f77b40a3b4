"""Pictures of single fits: surfaces, learning curves and bands."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from surrobench.arrays import Array
from surrobench.reporting.bands import MOST_BANDS, draw_bands
from surrobench.reporting.charts.agreement import concepts_of
from surrobench.reporting.layout import MOST_PANELS, Chart, Panel, add_axes, grid, legend_of
from surrobench.reporting.scales import Scale, linear_scale, log_scale
from surrobench.reporting.style import GREY, Look
from surrobench.reporting.tables import OF_TABLES, Tables, settings_of
from surrobench.reporting.words import first_of

MOST_SURFACES = 3
MOST_FITS = 14
LEVELS = np.linspace(0, 1, 15)


def surfaces(tables: Tables, looks: dict[str, Look]) -> Iterator[Chart]:
    rows = tables.defined("surface", "x1", "x2", "predicted")
    if rows.empty:
        return
    problems = [
        (problem, found)
        for problem, found in tables.first_settings(rows).groupby("problem")
        if found[["x1", "x2"]].nunique().min() > 1  # A fixed input leaves no surface.
    ]
    for number, (problem, found) in enumerate(problems[:MOST_SURFACES], 1):
        found = found.replace([np.inf, -np.inf], np.nan)
        models = tables.best_first(found)
        fits = [(m, found[found["model"] == m], "predicted") for m in models[:MOST_FITS]]
        is_known = found["true"].notna().any()
        truth = [("True function", fits[0][1], "true")] if is_known else []
        caption = (
            f"{'The function, then each' if is_known else 'Each'} model's fit in order of rank, "
            f"on one colour scale (first replica; {settings_of(found)})."
            + first_of(MOST_FITS, len(models), "models")
            + first_of(MOST_SURFACES, len(problems), "functions of two inputs")
        )
        name = "-".join([f"surface-{number}", *re.findall("[a-z0-9]+", problem.lower()[:40])])
        yield Chart(name, f"Surfaces of {problem}", caption, _surfaces([*truth, *fits]))


def _surfaces(fits: list[tuple[str, pd.DataFrame, str]]) -> Figure:
    _, first, column = fits[0]
    x, y = (linear_scale(first[name], bins=2, margin=0) for name in ("x1", "x2"))
    colours = linear_scale(first[column], margin=0.02)

    low, high = colours.limits
    figure, all_axes = grid(
        [Panel(title, x, y) for title, *_ in fits],
        ("First input", "Second input"),
        columns=5 if len(fits) > 8 else 4,
        widest=2.0,
        same_y=True,
        lines="",
        spare=colours.label_width + 0.2,
    )
    for axes, (_, rows, column) in zip(all_axes, fits, strict=True):
        z = rows.groupby(["x2", "x1"])[column].mean().unstack()
        if min(z.shape) > 1:
            _fill(axes, z.columns, z.index, (z.to_numpy() - low) / (high - low))
    _colour_bar(figure, all_axes[0].get_position().bounds, colours)
    return figure


def _fill(axes: Axes, x: Any, y: Any, shares: Array) -> None:
    """By shares of the colour scale: Matplotlib's own scaling overflows on tiny values."""
    filled = axes.contourf(x, y, shares, LEVELS, cmap="viridis", extend="both")
    filled.set(edgecolor="face", linewidth=0.4)  # or viewers show seams between the levels


def _colour_bar(figure: Figure, beside: tuple[float, ...], scale: Scale) -> None:
    across, up = figure.get_size_inches()
    bar = add_axes(figure, across - scale.label_width - 0.26, beside[1] * up, 0.1, beside[3] * up)
    _fill(bar, [0, 1], scale.limits, np.array([[0.0, 0.0], [1.0, 1.0]]))
    scale.apply(bar.yaxis, grid=False)
    bar.set_xticks([])
    bar.yaxis.tick_right()
    bar.spines[:].set_visible(False)


def learning_curves(tables: Tables, looks: dict[str, Look]) -> Iterator[Chart]:
    rows = tables.defined("learning_curve", "rows", "nrmse")
    if rows.empty:
        return
    limit = tables.config["studies"]["verdict"]["good_enough"]
    problems = list(rows.groupby("problem"))
    shown = problems[:MOST_PANELS]
    panels = [
        Panel(problem, linear_scale(r["rows"], whole=True), log_scale(r["nrmse"], limit))
        for problem, r in shown
    ]
    dashed: dict[str, Any] = {"color": GREY, "linestyle": (0, (3, 2)), "linewidth": 0.9}
    figure, all_axes = grid(
        panels,
        ("Training rows", "NRMSE"),
        2.4 if len(shown) < 3 else 1.7,
        columns=3,
        widest=4.2,
        legend=legend_of(looks, rows["model"]) | {"good enough": dashed},
    )
    for axes, panel, (_, found) in zip(all_axes, panels, shown, strict=True):
        axes.plot(panel.x.limits, panel.y.place([limit, limit]), **dashed)
        for model, curve in found.groupby("model"):
            style = looks[model].points(linestyle="-", label=model)
            axes.plot(curve["rows"], panel.y.place(curve["nrmse"]), **style)
    caption = (
        "The error on unseen rows when a model learns from part of the table, in the first "
        "replica. A curve that still falls at its right end would gain from more runs."
    ) + first_of(MOST_PANELS, len(problems), "targets")
    yield Chart("learning_curve", "Learning curve", caption, figure)


def bands(tables: Tables, looks: dict[str, Look]) -> Iterator[Chart]:
    keys = tables.defined("span", "span_mean")
    keys = keys[keys["sampling"].isin(OF_TABLES)]
    if keys.empty or "span_concepts" not in tables:
        return
    best = [
        rows[rows["model"] == tables.best_first(rows)[0]] for _, rows in keys.groupby("problem")
    ]
    concepts = concepts_of(tables, pd.concat(best[:MOST_PANELS]))
    blocks = [
        (f"{problem} ({model})", "Prediction", rows, looks[model])
        for (problem, model), rows in concepts.groupby(["problem", "model"])
    ]
    caption = (
        "The least to the greatest prediction of each concept over the uncertain inputs, by the "
        "model that ranks first. `surrobench span --plot FILE --against COL` draws them against "
        "a design input, with intervals."
    ) + first_of(MOST_PANELS, len(best), "targets")
    if max(len(rows) for _, _, rows, _ in blocks) > MOST_BANDS:
        caption += f" At most {MOST_BANDS:,} concepts are drawn, evenly spaced in this order."
    yield Chart("bands", "Each concept's band", caption, draw_bands(blocks, None))
