"""How near each model's loop is to the answer, against the runs that it has made."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from surrobench.reporting.layout import MOST_PANELS, Chart, Panel, grid, legend_of
from surrobench.reporting.scales import linear_scale, log_scale
from surrobench.reporting.style import Look
from surrobench.reporting.tables import Tables

NEAREST = 1e-3  # A distance below this would only stretch the axis.
STUDIES = {
    "optimization": ("Progress towards the optimum", "Best value that holds its limits"),
    "reliability": ("Progress towards the failure probability", "Failure probability"),
}


def charts(tables: Tables, looks: dict[str, Look]) -> Iterator[Chart]:
    for study, (title, what) in STUDIES.items():
        if f"{study}_progress" not in tables or tables[f"{study}_progress"].empty:
            continue
        truths = tables[study].groupby("problem")["truth"].max()
        rows = tables[f"{study}_progress"]
        rows = rows.assign(truth=rows["problem"].map(truths))
        distance = (rows["value"] / rows["truth"] - 1).abs().clip(lower=NEAREST)
        is_known = rows["truth"].notna()
        if is_known.any():
            own = rows.assign(value=distance)[is_known]
            note = f"{what}: its distance from the true value, as a share of that, down to 0.001."
            yield from _chart(f"{study}_progress", title, note, own, looks, is_relative=True)
        if not is_known.all():
            note = f"{what}, where the true value is not known."
            yield from _chart(f"{study}_values", title, note, rows[~is_known], looks, False)


def quartiles(rows: pd.DataFrame) -> pd.DataFrame:
    """By runs, over the replicas. One that has ended keeps its value; most must have one."""
    values = rows.pivot(index="runs", columns="replica", values="value").ffill()
    values = values[values.notna().mean(axis=1) > 0.5]
    return values.quantile([0.25, 0.5, 0.75], axis=1).T if len(values) else values


def _chart(
    name: str, title: str, note: str, rows: pd.DataFrame, looks: dict[str, Look], is_relative: bool
) -> Iterator[Chart]:
    lines: dict[str, dict[str, pd.DataFrame]] = {}
    for (problem, model), own in rows.groupby(["problem", "model"]):
        if len(found := quartiles(own)):
            lines.setdefault(problem, {})[model] = found
    if not (shown := dict([*lines.items()][:MOST_PANELS])):
        return
    panels = [
        Panel(
            problem,
            linear_scale([0], *(line.index for line in own.values()), whole=True),
            (log_scale if is_relative else linear_scale)(*own.values()),
        )
        for problem, own in shown.items()
    ]
    labels = "Runs", "Relative distance" if is_relative else "Value"
    legend = legend_of(looks, (model for own in shown.values() for model in own))
    figure, all_axes = grid(panels, labels, 1.5, legend=legend)
    for axes, own in zip(all_axes, shown.values(), strict=True):
        for model, line in own.items():
            (low, middle, high), look = np.array(line).T, looks[model]
            axes.fill_between(line.index, low, high, step="post", fc=look.colour, alpha=0.15)
            style = look.points(linestyle="-", markevery=[-1], label=model)
            axes.plot(line.index, middle, drawstyle="steps-post", **style)
    cut = f" Only the first {MOST_PANELS} problems are shown." * (len(lines) > MOST_PANELS)
    caption = (
        f"{note} Median and quartiles over the replicas that have a value, from when most do "
        f"until the last has ended.{cut}"
    )
    yield Chart(name, title, caption, figure)
