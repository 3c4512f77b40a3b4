"""Each output's distribution: its density, and its quantiles on normal probability paper."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import ndtri

from surrobench.arrays import Array
from surrobench.reporting.layout import Panel, grid
from surrobench.reporting.scales import Scale, linear_scale
from surrobench.reporting.style import COLOURS, INK, fitted

MOST_TARGETS, MOST_CONCEPTS = 6, 6
PERCENTAGES = (0.1, 1, 10, 50, 90, 99, 99.9)
FARTHEST = 1.5  # times the distributions' extent; what lies farther would squeeze them to a line
FAINT = 0.2
LIMIT: dict[str, Any] = {"color": INK, "linestyle": "--", "linewidth": 0.8}


class Spread(NamedTuple):
    """Of one output in one concept."""

    histogram: tuple[Array, Array]  # densities, and the edges of their bins
    shares: Array
    quantiles: Array  # at each share: the value, and its interval's two ends


class Mark(NamedTuple):
    bound: float
    is_upper: bool
    text: str


def draw(
    spreads: Mapping[str, Mapping[str, Spread]], marks: Mapping[str, Sequence[Mark]]
) -> Figure:
    """A row for each target, and a colour for each concept."""
    panels, concepts = [], list(next(iter(spreads.values())))
    labels = [f"{share:g}%" for share in PERCENTAGES]
    paper = Scale((-3.3, 3.3), [*ndtri(np.array(PERCENTAGES) / 100)], labels)
    for target, own in spreads.items():
        x = _axis([spread.quantiles for spread in own.values()], marks[target])
        top = max(spread.histogram[0].max(initial=0) for spread in own.values()) or 1
        panels.append(Panel(f"{target}: density", x, Scale((0, 1.25 * top), [], [])))
        panels.append(Panel(f"{target}: share below", x, paper))
    legend: dict[str, Any] = {x: {"color": c} for x, c in zip(concepts, COLOURS, strict=False)}
    legend["95% band"] = {
        "color": COLOURS[0],
        "linewidth": 6,
        "alpha": FAINT,
        "solid_capstyle": "butt",
    }
    legend |= {"limit": LIMIT} if any(marks.values()) else {}
    one = next(iter(spreads)) if len(spreads) == 1 else ""
    figure, axes = grid(
        panels, (one, ""), 2.2 if one else 1.6, columns=2, widest=3.2, legend=legend
    )
    for (target, own), left, right in zip(spreads.items(), axes[::2], axes[1::2], strict=True):
        for (histogram, shares, quantiles), colour in zip(own.values(), COLOURS, strict=False):
            if len(histogram[0]):
                left.stairs(*histogram, color=colour, linewidth=0.9)
            else:
                left.axvline(quantiles[0, 0], color=colour)
            value, low, high = quantiles.T
            low, high = np.clip([low, high], *right.get_xlim())
            right.fill_betweenx(ndtri(shares), low, high, color=colour, alpha=FAINT, linewidth=0)
            right.plot(value, ndtri(shares), color=colour, linewidth=0.9)
        for line, mark in enumerate(marks[target]):
            _draw_limit(left, right, mark, line)
    return figure


def _axis(quantiles: Sequence[Array], marks: Sequence[Mark]) -> Scale:
    values = np.concatenate(quantiles)
    low, high = values[:, 0].min(), values[:, 0].max()
    reach = FARTHEST * (high - low) or np.inf
    bounds = [mark.bound for mark in marks if low - 4 * reach <= mark.bound <= high + 4 * reach]
    return linear_scale(np.clip(values, low - reach, high + reach), bounds)


def _draw_limit(left: Axes, right: Axes, mark: Mark, line: int) -> None:
    """The side that fails is shaded. A limit that is off the axis is still named."""
    low, high = left.get_xlim()
    at = float(np.clip(mark.bound, low, high))
    for axes in (left, right):
        axes.axvline(mark.bound, **LIMIT)
        axes.axvspan(at, high if mark.is_upper else low, color=INK, alpha=0.06, linewidth=0)
    beyond = "" if at == mark.bound else " (off the axis)"
    box = {"facecolor": "white", "edgecolor": "none", "pad": 1, "alpha": 0.85}
    left.annotate(
        fitted(mark.text + beyond, 3.0),
        (0.01, 1),
        (0, -10 * line - 1),
        xycoords="axes fraction",
        textcoords="offset points",
        va="top",
        bbox=box,
    )
