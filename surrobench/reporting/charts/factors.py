"""What the error depends on: sample size, noise and design, and the time spent."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from surrobench.reporting.layout import Chart, Panel, grid, legend_of
from surrobench.reporting.scales import log_scale, named_scale
from surrobench.reporting.style import Look, fitted
from surrobench.reporting.tables import OF_TABLES, SETTING, Tables
from surrobench.studies.results import KEY

FACTORS = {"size": "Sample size", "noise": "Noise", "sampling": "Design"}


def by_level(tables: Tables, factor: str) -> pd.DataFrame:
    """Mean NRMSE, with a column for each level of the factor, in the rows that have them all."""
    rows = tables.defined("nrmse", "nrmse_mean")
    rows = rows[~rows["sampling"].isin(OF_TABLES)]
    if rows[factor].nunique() < 2:
        return pd.DataFrame()
    others = ["model", "problem", *(name for name in SETTING if name != factor)]
    means = rows.pivot(index=others, columns=factor, values="nrmse_mean").dropna()
    if factor == "size":
        return means[rows.groupby("size")["n"].mean().sort_values(kind="stable").index]
    return (
        means[[level for level in tables.levels(factor) if level in means]]
        if factor == "sampling"
        else means
    )


def effects(tables: Tables, looks: dict[str, Look]) -> Iterator[Chart]:
    found = {title: by_level(tables, factor) for factor, title in FACTORS.items()}
    medians = {title: f.groupby("model").median() for title, f in found.items() if len(f)}
    if not medians:
        return
    y = log_scale(*medians.values(), bins=8)
    panels = [
        Panel(title, named_scale([fitted(f"{c:g}" if title == "Noise" else c) for c in m]), y)
        for title, m in medians.items()
    ]
    legend = legend_of(looks, (model for m in medians.values() for model in m.index))
    figure, all_axes = grid(
        panels, ("", "Median NRMSE"), 2.6, legend=legend, same_y=True, lines="y"
    )
    shifts = dict(zip(legend, dodged(len(legend), min(0.04 * len(legend), 0.4)), strict=True))
    for axes, table in zip(all_axes, medians.values(), strict=True):
        for model, values in table.iterrows():
            style = looks[model].points(linestyle="-", linewidth=0.9, label=model)
            axes.plot(np.arange(len(values)) + shifts[model], y.place(values), **style)
    caption = (
        "Each model's mean NRMSE at each level, as the median over the functions and the other "
        "factors. Models are shifted sideways to keep them apart."
    )
    yield Chart("effects", "Effect of size, noise and design", caption, figure)


def dodged(count: int, width: float) -> list[float]:
    """Offsets that spread this many marks evenly over a width."""
    return [width * ((position + 0.5) / count - 0.5) for position in range(count)]


def costs(tables: Tables) -> pd.DataFrame:
    """By model, the medians over problems and settings of the fit's seconds and the NRMSE."""
    times, errors = tables.defined("timing", "fit_seconds"), tables.defined("nrmse", "nrmse_mean")
    if times.empty or errors.empty:
        return pd.DataFrame()
    both = times.groupby(KEY)["fit_seconds"].median().reset_index().merge(errors, on=KEY)
    return both.groupby("model")[["fit_seconds", "nrmse_mean"]].median()


def cost(tables: Tables, looks: dict[str, Look]) -> Iterator[Chart]:
    found = costs(tables)
    if found.empty:
        return
    times = found["fit_seconds"].clip(lower=1e-6)
    panel = Panel("", log_scale(times, bins=7), log_scale(found["nrmse_mean"], bins=7))
    figure, (axes,) = grid(
        [panel],
        ("Median time to fit (s)", "Median NRMSE"),
        2.4,
        widest=4.2,
        legend=legend_of(looks, found.index),
    )
    for model, nrmse in found["nrmse_mean"].items():
        axes.plot(times[model], panel.y.place(nrmse), **looks[model].points(7.5, label=model))
    caption = (
        "Medians over the problems and settings; down and to the left is better. Times include "
        "tuning, and depend on the machine and its load."
    )
    yield Chart("accuracy_time", "Accuracy against time", caption, figure)
