"""What `sobol` prints, as bars: each target's strongest inputs, with their intervals."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from surrobench.reporting.layout import MOST_PANELS, Panel, grid
from surrobench.reporting.scales import linear_scale, named_scale
from surrobench.reporting.style import COLOURS, INK, fitted

MOST_INPUTS = 12
ROW = 0.24  # inches
BARS = {  # the wider first, so that the other lies on it
    "total": ("total index", "#a9cfe6"),
    "first": ("first order", COLOURS[0]),
    "shapley": ("Shapley effect", COLOURS[0]),
}


def draw(table: pd.DataFrame) -> Figure:
    whole = table[table["index"].isin(["total", "shapley"])]
    ranked = [
        (str(target), own.sort_values("value", ascending=False, kind="stable")[:MOST_INPUTS])
        for target, own in whole.groupby("target", sort=False)
    ][:MOST_PANELS]
    x = linear_scale(whole[["value", "low", "high"]], 0, margin=0.02)
    panels = [
        Panel(target, x, named_scale([fitted(name, 1.4) for name in own["inputs"]], downwards=True))
        for target, own in ranked
    ]
    legend = {
        label: {"color": colour, "linewidth": 6, "solid_capstyle": "butt"}
        for kind, (label, colour) in BARS.items()
        if kind in set(table["index"])
    }
    figure, all_axes = grid(
        panels,
        ("Share of the output's variance", ""),
        max(ROW * len(ranked[0][1]), 0.7),
        columns=2,
        widest=4.0,
        legend=legend | {"95% interval": {"color": INK, "linewidth": 0.8}},
        lines="x",
    )
    for axes, (target, own) in zip(all_axes, ranked, strict=True):
        places, rows = np.arange(len(own)), table[table["target"] == target]
        for kind, (_, colour) in BARS.items():
            if len(found := rows[rows["index"] == kind].set_index("inputs")["value"]):
                axes.barh(places, found[own["inputs"]].fillna(0), 0.66, color=colour, label=kind)
        axes.hlines(places, own["low"], own["high"], INK, linewidth=0.8)
    return figure
