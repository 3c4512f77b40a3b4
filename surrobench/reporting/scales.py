"""An axis's limits, ticks and labels, settled before the layout so that they have room.

On panels this small, Matplotlib's own log ticks make a page take 1.6 times as long, or overlap if
its minor ones are off, and its formatter's common factor runs into the title.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator, NullLocator

from surrobench.arrays import Array
from surrobench.reporting.style import GREY, width_of
from surrobench.reporting.words import SUPERSCRIPTS
from surrobench.validation.ranks import EXACT

LARGEST = {True: 1e100, False: 1e300}  # on a log axis and a linear one, lest the limits overflow
MARGIN = 0.06


@dataclass(frozen=True)
class Scale:
    limits: tuple[float, float]
    ticks: list[float]
    labels: list[str]
    log: bool = False
    exact_at: float = math.nan

    @property
    def label_width(self) -> float:
        return max(map(width_of, self.labels), default=0.0)

    def place(self, values: Any) -> Array:
        """Where these are drawn: errors that are mere rounding go to the tick named "exact"."""
        values = np.clip(np.asarray(values, dtype=float), -LARGEST[self.log], LARGEST[self.log])
        return np.where(values < EXACT, self.exact_at, values) if self.log else values

    def apply(self, axis: Axis, inches: float = math.inf, grid: bool = True) -> None:
        """Labels that lie side by side are thinned to fit into `inches`."""
        name = axis.axis_name  # type: ignore[attr-defined]
        if self.log:
            getattr(axis.axes, f"set_{name}scale")("log")
        getattr(axis.axes, f"set_{name}lim")(self.limits)
        axis.set_major_locator(FixedLocator(self.ticks))
        axis.set_major_formatter(FixedFormatter(self._thinned(inches)))
        axis.set_minor_locator(NullLocator())
        if grid:
            axis.grid(True)
        if self.exact_at > 0 and len(self.ticks) > 1:  # The axis is broken here.
            rule = axis.axes.axvline if name == "x" else axis.axes.axhline
            rule(self.exact_at**2 / self.limits[0], color=GREY, linewidth=0.6, linestyle=":")

    def _thinned(self, inches: float) -> list[str]:
        if inches == math.inf:
            return self.labels
        low, high, *ticks = (np.log if self.log else np.array)([*self.limits, *self.ticks])
        places = (np.array(ticks) - low) / (high - low) * inches
        for step in range(1, len(ticks)):
            halves = np.array([width_of(label) / 2 + 0.02 for label in self.labels[::step]])
            if (np.diff(places[::step]) > halves[1:] + halves[:-1]).all():
                return [label if i % step == 0 else "" for i, label in enumerate(self.labels)]
        return self.labels[:1]


def named_scale(labels: list[str], downwards: bool = False) -> Scale:
    ends = (-0.6, len(labels) - 0.4)
    return Scale(ends[::-1] if downwards else ends, list(range(len(labels))), labels)


def linear_scale(*values: Any, bins: int = 4, whole: bool = False, margin: float = MARGIN) -> Scale:
    found = np.clip(_finite(values), -LARGEST[False], LARGEST[False])
    low, high = (found.min(), found.max()) if len(found) else (0.0, 1.0)
    largest = max(abs(low), abs(high))
    is_flat = high - low <= 1e-12 * largest or largest < 1e-280
    pad = (0.1 * largest if largest > 1e-280 else 1.0) if is_flat else margin * (high - low)
    low, high = low - pad, high + pad
    ticks = _round_ticks(low, high, bins, whole)
    return Scale((low, high), ticks, _labels(ticks))


def log_scale(*values: Any, bins: int = 5) -> Scale:
    found = np.minimum(_finite(values), LARGEST[True])
    powers = np.log10(found[found >= EXACT])
    if not len(powers):
        return Scale((EXACT / 10, EXACT * 10), [EXACT], ["exact"], True, EXACT)
    pad = max(MARGIN * np.ptp(powers), (0.3 - np.ptp(powers)) / 2)
    low, high = powers.min() - pad, powers.max() + pad
    ticks = _log_ticks(low, high, bins)
    labels = _labels(ticks)
    are_decades = (np.log10(ticks).round(6) % 1 == 0).all()
    if are_decades and (ticks[0] < 1e-3 or ticks[-1] > 1e3):
        labels = [f"10{str(round(math.log10(t))).translate(SUPERSCRIPTS)}" for t in ticks]
    if len(powers) == len(found):
        return Scale((10**low, 10**high), ticks, labels, True)
    exact = 10 ** (low - 0.2 * (high - low))
    limits = (10 ** (low - 0.3 * (high - low)), 10**high)
    return Scale(limits, [exact, *ticks], ["exact", *labels], True, exact)


def _log_ticks(low: float, high: float, bins: int) -> list[float]:
    """The finest round ticks that are not too many."""
    if high - low < 0.8:
        return _round_ticks(10**low, 10**high, bins - 2, False)
    for leads in ((1, 2, 5), (1, 3)):
        ticks = [k * 10.0**p for p in range(math.floor(low), math.ceil(high)) for k in leads]
        ticks = [tick for tick in ticks if low <= math.log10(tick) <= high]
        if len(ticks) <= bins - 1:
            return ticks
    step = math.ceil((high - low) / bins)
    return [10.0**p for p in range(math.ceil(low), math.floor(high) + 1) if p % step == 0]


def _round_ticks(low: float, high: float, bins: int, whole: bool) -> list[float]:
    """Two at least, so that the scale can be read, unless they must be whole."""
    locator = MaxNLocator(bins + 1, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1)
    ticks = [float(tick) for tick in locator.tick_values(low, high) if low <= tick <= high]
    return ticks if len(ticks) > 1 or whole else _round_ticks(low, high, bins + 1, whole)


def _labels(ticks: list[float]) -> list[str]:
    """With the fewest digits that give every tick truly, and all or none with an exponent."""
    slack = 1e-3 * min(np.diff(ticks), default=0.0)
    values = [0.0 if abs(tick) <= slack else tick for tick in ticks]
    digits = next(
        d for d in range(18) if all(abs(float(f"{v:.{d}e}") - v) <= slack for v in values)
    )
    rounded = [float(f"{value:.{digits}e}") for value in values]
    if all(1e-4 <= abs(value) < 1e6 for value in rounded if value):
        labels = [np.format_float_positional(value, trim="-") for value in rounded]
    else:
        labels = [
            np.format_float_scientific(v, trim="-", exp_digits=1) if v else "0" for v in rounded
        ]
    return [label.replace("+", "").replace("-", "−") for label in labels]


def _finite(values: Any) -> Array:
    found = np.concatenate([np.asarray(part, dtype=float).ravel() for part in values])
    return found[np.isfinite(found)]
