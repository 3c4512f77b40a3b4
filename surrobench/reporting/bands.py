"""Each concept's band from its least to its greatest prediction."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.reporting.layout import Panel, grid
from surrobench.reporting.scales import Scale, linear_scale, named_scale
from surrobench.reporting.signature import BLANK, check_ours, signature_of
from surrobench.reporting.style import INK, UNDATED, Look, fitted, house_style, looks_of, render
from surrobench.reporting.words import error
from surrobench.store.files import replace_file

MOST_BANDS = 1000
ENDS = ["minimum", "maximum"]
INTERVAL = ["minimum_low", "maximum_high"]

Block = tuple[str, str, pd.DataFrame, Look]  # title, vertical axis, concepts, look


def check_plot(path: Path) -> None:
    if path.suffix.lower()[1:] not in UNDATED:
        raise InputError(f"cannot draw {path}: the name must end in .svg, .pdf or .png")
    check_ours(path, "drawn by `--plot`")


def plot_bands(table: pd.DataFrame, against: pd.Series | None, path: Path) -> None:
    """Draws what `span` prints, against a design input or else in order of span."""
    looks, blocks = looks_of(table["model"].unique()), []
    for target, rows in table.groupby("target", sort=False):
        model, nrmse = rows.iloc[0][["model", "cv_nrmse"]]
        title = f"{target} ({model}, cross-validated NRMSE {error(nrmse, 2)})"
        if len(rows) > MOST_BANDS:
            title += f", {MOST_BANDS:,} of {len(rows):,} concepts"
        blocks.append((title, target, rows, looks[model]))
    write_plot(lambda: draw_bands(blocks, against), path)


def write_plot(draw: Callable[[], Figure], path: Path) -> None:
    check_plot(path)
    with house_style():
        replace_file(path, render_signed(draw(), path.suffix.lower()[1:]))


def render_signed(figure: Figure, kind: str) -> bytes:
    return render(figure, kind, creator=signature_of(render(figure, kind, creator=BLANK)))


def draw_bands(blocks: Sequence[Block], against: pd.Series | None) -> Figure:
    placed = [_placed(rows, against) for _, _, rows, _ in blocks]
    panels = [
        Panel(title, x, linear_scale(rows.drop(columns="place"), bins=6))
        for (title, *_), (x, rows) in zip(blocks, placed, strict=True)
    ]
    colour, given = blocks[0][3].colour, blocks[0][2].dropna(axis=1, how="all")
    legend: dict[str, Any] = {}
    if "nominal" in given:
        legend["nominal"] = _nominal(4)
    if "nominal" in given or INTERVAL[0] in given:
        legend["minimum to maximum"] = {"color": colour, "linestyle": "-", "linewidth": 4}
    if INTERVAL[0] in given:
        legend["95% intervals of the ends"] = legend["minimum to maximum"] | {
            "color": _pale(colour)
        }
    label = "Concepts, in order of span" if against is None else str(against.name)
    columns = 1 if "nominal" in given or len(blocks) < 3 else 2
    figure, all_axes = grid(
        panels,
        (label, blocks[0][1] if len(blocks) == 1 else "Prediction"),
        2.6 if len(blocks) == 1 else 1.7,
        columns=columns,
        widest=6.0,
        legend=legend,
        lines="y",
    )
    for axes, (*_, look), (_, rows) in zip(all_axes, blocks, placed, strict=True):
        _draw(axes, rows, look.colour, float(np.clip(260 / columns / len(rows), 0.5, 6.0)))
    return figure


def _placed(rows: pd.DataFrame, against: pd.Series | None) -> tuple[Scale, pd.DataFrame]:
    """The horizontal axis, and the concepts to draw with their `place` along it."""
    if against is None:
        places = (rows["maximum"] - rows["minimum"]).rank(method="first").to_numpy()
        scale = linear_scale(places, bins=6, whole=True)
    elif pd.api.types.is_numeric_dtype(against) and not pd.api.types.is_bool_dtype(against):
        places = against.to_numpy(dtype=float, na_value=np.nan)
        scale = linear_scale(places, bins=6)
    else:
        codes, levels = pd.factorize(against.astype(str).mask(against.isna(), "(empty)"))
        room = max(5.5 / len(levels), 0.8)
        scale = named_scale([fitted(level, room) for level in levels[:MOST_BANDS]])
        places = _side_by_side(codes, rows["maximum"] - rows["minimum"])
    rows = rows.filter([*ENDS, *INTERVAL, "nominal"]).assign(place=places)
    rows = rows.sort_values("place", kind="stable")
    return scale, rows.iloc[np.linspace(0, len(rows) - 1, min(len(rows), MOST_BANDS)).round()]


def _side_by_side(codes: Array, spans: pd.Series) -> Array:
    """Concepts of one level share its slot, in order of span."""
    level = spans.groupby(codes)
    return (
        codes
        + 0.8 * ((level.rank(method="first") - 0.5) / level.transform("size") - 0.5).to_numpy()
    )


def _draw(axes: Axes, rows: pd.DataFrame, colour: str, width: float) -> None:
    for columns, ink in ((INTERVAL, _pale(colour)), (ENDS, colour)):
        if columns[0] in rows:
            low, high = rows[columns].to_numpy(dtype=float).T
            axes.vlines(rows["place"], low, high, ink, lw=width, label=columns[0])
    if "nominal" in rows:
        axes.plot(rows["place"], rows["nominal"], **_nominal(min(width + 1, 4)), label="nominal")
    # Or a band of no height would not show.
    axes.plot(rows["place"], rows["minimum"], "_", color=colour, ms=width, mew=0.6, zorder=1.9)


def _pale(colour: str) -> str:
    """Opaque, since translucent intervals that overlap would add up to look like a band."""
    return to_hex(tuple(0.75 + 0.25 * part for part in to_rgb(colour)))  # type: ignore[arg-type]


def _nominal(size: float) -> dict[str, Any]:
    return Look(INK, "o").points(size)
