"""Curves with their bands."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from surrobench.reporting.layout import MOST_PANELS, Chart, Panel, grid
from surrobench.reporting.scales import linear_scale
from surrobench.reporting.style import COLOURS, INK, Look
from surrobench.reporting.tables import Tables, settings_of
from surrobench.reporting.words import first_of

ACROSS = 3
MOST_INPUTS = 7  # that are drawn
FAINT, PLAIN = 0.18, 0.45  # how opaque an interval is, and a span


class Stroke(NamedTuple):
    """A line, a band, or both; the legend shows the line."""

    label: str
    colour: str
    line: Any = None
    band: Any = None  # its low and high ends, as two columns
    opacity: float = FAINT


class Sketch(NamedTuple):
    title: str
    steps: Any
    strokes: list[Stroke]


def draw(sketches: Sequence[Sketch], labels: tuple[str, str], across: int = ACROSS) -> Figure:
    sketches, panels, legend = sketches[:MOST_PANELS], [], {}
    for title, steps, strokes in sketches:
        drawn = (part for own in strokes for part in (own.line, own.band) if part is not None)
        panels.append(Panel(title, linear_scale(steps, margin=0), linear_scale(*drawn)))
        for own in strokes:
            broad = {"linewidth": 6, "alpha": own.opacity, "solid_capstyle": "butt"}
            legend[own.label] = {"color": own.colour} | (broad if own.line is None else {})
    height = 2.4 if len(panels) < ACROSS else 1.6
    figure, all_axes = grid(panels, labels, height, columns=across, widest=5.0, legend=legend)
    for axes, (_, steps, strokes) in zip(all_axes, sketches, strict=True):
        for label, colour, line, band, opacity in strokes:
            if band is not None:
                low, high = np.asarray(band, dtype=float).T
                axes.fill_between(steps, low, high, color=colour, alpha=opacity, linewidth=0)
            if line is not None:
                axes.plot(steps, line, color=colour, linewidth=0.9, label=label)
    return figure


def predicted(title: str, rows: pd.DataFrame) -> Sketch:
    """From the columns step, predicted, low and high, and perhaps observed."""
    strokes = [
        Stroke("predicted", COLOURS[0], rows["predicted"]),
        Stroke("95% band", COLOURS[0], band=rows[["low", "high"]], opacity=0.25),
    ]
    observed = [Stroke("observed", INK, rows["observed"])] if "observed" in rows else []
    return Sketch(title, rows["step"], [*observed, *strokes])


def held_out(curve: str, rows: pd.DataFrame) -> list[Sketch]:
    return [predicted(f"{curve}: {run} run", own) for run, own in rows.groupby("run", sort=False)]


def envelope(title: str, rows: pd.DataFrame) -> Sketch:
    """From what `span` prints of one concept."""
    strokes = [
        Stroke("nominal", INK, rows["nominal"]),
        Stroke("minimum to maximum", COLOURS[0], band=rows[["minimum", "maximum"]], opacity=PLAIN),
        Stroke("95% intervals of the ends", COLOURS[0], band=rows[["minimum_low", "maximum_high"]]),
    ]
    return Sketch(title, rows["step"], strokes)


def indices(table: pd.DataFrame) -> list[Sketch]:
    """From what `sobol` prints: the strongest inputs' indices of each kind."""
    rows, sketches = table.dropna(subset="step"), []
    strongest = rows.groupby("inputs", sort=False)["value"].max().nlargest(MOST_INPUTS).index
    for (curve, index), own in rows.groupby(["curve", "index"], sort=False):
        each = [own[own["inputs"] == name] for name in strongest]
        strokes = [
            Stroke(name, colour, found["value"], found[["low", "high"]])
            for name, colour, found in zip(strongest, COLOURS, each, strict=False)
        ]
        kind = {"first": "first-order", "shapley": "Shapley effects"}.get(str(index), index)
        sketches.append(Sketch(f"{curve}: {kind}", each[0]["step"], strokes))
    return sketches


def charts(tables: Tables, looks: dict[str, Look]) -> Iterator[Chart]:
    rows = tables.defined("curves", "step")
    problems = list(rows.groupby("problem"))
    for number, (problem, found) in enumerate(problems[:MOST_PANELS], 1):
        best = found[found["model"] == tables.best_first(found)[0]]
        figure = draw(held_out(best["model"].iloc[0], best), (best["along"].iloc[0], str(problem)))
        caption = (
            "The runs with the least, the median and the greatest error, as the model that ranks "
            f"first predicted them without having seen them ({settings_of(best)})."
        ) + first_of(MOST_PANELS, len(problems), "curves")
        yield Chart(f"curves-{number}", f"Curves of {problem}", caption, figure)
