"""Panels on a figure, placed in inches.

With Matplotlib's constrained layout, which draws everything twice, a page takes 1.7 times as long.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from surrobench.reporting.scales import Scale
from surrobench.reporting.style import Look, fitted, width_of

WIDTH = 7.0  # a journal's two columns
LINE = 0.16  # of text
MOST_PANELS = 12


class Chart(NamedTuple):
    name: str
    title: str
    caption: str
    figure: Figure
    on_page: bool = True


class Panel(NamedTuple):
    title: str
    x: Scale
    y: Scale


def grid(
    panels: Sequence[Panel],
    labels: tuple[str, str],
    height: float | None = None,
    *,
    columns: int = 4,
    widest: float = 3.0,
    legend: Mapping[str, dict[str, Any]] | None = None,
    same_y: bool = False,
    lines: str = "xy",
    spare: float = 0.0,
) -> tuple[Figure, list[Axes]]:
    """Without a `height` the panels are square. `lines` names the axes that get grid lines."""
    rows = math.ceil(len(panels) / columns)
    columns = math.ceil(len(panels) / rows)
    ticks = max(panel.y.label_width for panel in panels) + 0.1
    left, right = ticks + (0.24 if labels[1] else 0.04), 0.2 + spare
    gap = 0.24 if same_y else ticks + 0.16
    width = min(widest, (WIDTH - left - right - gap * (columns - 1)) / columns)
    height = height or width
    above = 0.24 if any(panel.title for panel in panels) else 0.08
    below = 0.26 if any(panel.x.ticks for panel in panels) else 0.04
    body = columns * (width + gap) - gap
    names = [fitted(name) for name in legend or {}]
    entry = max((width_of(name) for name in names), default=0.0) + 0.36
    total = max(left + body + right, min(entry, WIDTH))
    legend_rows = math.ceil(len(names) / max(int((total - 0.1) / entry), 1))
    top = legend_rows * LINE + (0.08 if names else 0.0)
    bottom = 0.15 if labels[0] else 0.02
    step = above + height + below
    figure = Figure((total, top + rows * step + bottom))
    all_axes = []
    for position, panel in enumerate(panels):
        row, column = divmod(position, columns)
        x, y = left + column * (width + gap), bottom + (rows - 1 - row) * step + below
        axes = add_axes(figure, x, y, width, height)
        panel.x.apply(axes.xaxis, width, "x" in lines)
        if same_y and column and "y" not in lines:
            Scale(panel.y.limits, [], []).apply(axes.yaxis, grid=False)
        else:
            panel.y.apply(axes.yaxis, grid="y" in lines)
            axes.tick_params(labelleft=not (same_y and column))
        title = fitted(panel.title, width + 0.15, "bold")
        write(figure, x, y + height + 0.07, title, weight="bold")
        all_axes.append(axes)
    write(figure, left + body / 2, 0.07, fitted(labels[0], body + 0.3), ha="center")
    middle = bottom + (rows * step + below - above) / 2
    upright = {"rotation": 90, "ha": "center", "va": "center"}
    write(figure, 0.11, middle, fitted(labels[1], rows * step), **upright)
    if legend:
        keys = [Line2D([], [], **style) for style in legend.values()]
        drawn = figure.legend(keys, [" "] * len(keys), ncols=math.ceil(len(keys) / legend_rows))
        for text, name in zip(drawn.get_texts(), names, strict=True):
            text.set_text(name)  # Given at once, older Matplotlibs drop one that starts with "_".
    return figure, all_axes


def add_axes(figure: Figure, x: float, y: float, width: float, height: float) -> Axes:
    across, up = figure.get_size_inches()
    axes = figure.add_axes((x / across, y / up, width / across, height / up))
    # Given places spare Matplotlib from measuring every tick label to find its own.
    axes.set_title("", y=1.0)
    axes.xaxis.set_label_coords(0.5, 0.0)
    axes.yaxis.set_label_coords(0.0, 0.5)
    return axes


def write(figure: Figure, x: float, y: float, text: str, **style: Any) -> None:
    across, up = figure.get_size_inches()
    figure.text(x / across, y / up, text, **style)


def legend_of(looks: Mapping[str, Look], present: Any) -> dict[str, dict[str, Any]]:
    names = set(present)
    return {model: look.points(6) for model, look in looks.items() if model in names}
