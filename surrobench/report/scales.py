"""An axis's limits, ticks and labels, settled before the layout so that they have room."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator, NullLocator

from surrobench.arrays import Array
from surrobench.report.style import width_of
from surrobench.report.words import EXACT, SUPERSCRIPTS

LARGEST = 1e100  # beyond which Matplotlib's transforms may overflow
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
        values = np.minimum(np.asarray(values, dtype=float), LARGEST)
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


def linear_scale(*values: Any, bins: int = 4, whole: bool = False) -> Scale:
    found = _finite(values)
    low, high = (found.min(), found.max()) if len(found) else (0.0, 1.0)
    largest = max(abs(low), abs(high))
    is_flat = high - low <= 1e-12 * largest or largest < 1e-280
    pad = (0.1 * largest if largest > 1e-280 else 1.0) if is_flat else MARGIN * (high - low)
    low, high = low - pad, high + pad
    ticks = _round_ticks(low, high, bins, whole)
    return Scale((low, high), ticks, _labels(ticks))


def log_scale(*values: Any, bins: int = 5) -> Scale:
    found = np.minimum(_finite(values), LARGEST)
    powers = np.log10(found[found >= EXACT])
    if not len(powers):
        return Scale((EXACT / 10, EXACT * 10), [EXACT], ["exact"], True, EXACT)
    pad = max(MARGIN * np.ptp(powers), (0.3 - np.ptp(powers)) / 2)
    low, high = powers.min() - pad, powers.max() + pad
    ticks = _log_ticks(low, high, bins)
    labels = _labels(ticks)
    if high - low > 2 and (ticks[0] < 1e-3 or ticks[-1] > 1e3):
        labels = [f"10{str(round(math.log10(t))).translate(SUPERSCRIPTS)}" for t in ticks]
    if len(powers) == len(found):
        return Scale((10**low, 10**high), ticks, labels, True)
    exact = 10 ** (low - 0.25 * (high - low))
    limits = (10 ** (low - 0.33 * (high - low)), 10**high)
    return Scale(limits, [exact, *ticks], ["exact", *labels], True, exact)


def _log_ticks(low: float, high: float, bins: int) -> list[float]:
    if high - low < 0.8:
        return _round_ticks(10**low, 10**high, 3, False)
    if high - low > 2:
        step = math.ceil((high - low) / bins)
        return [10.0**p for p in range(math.ceil(low), math.floor(high) + 1) if p % step == 0]
    leads = (1, 2, 5) if high - low < 1.4 else (1, 3)
    ticks = (k * 10.0**p for p in range(math.floor(low), math.ceil(high)) for k in leads)
    return [tick for tick in ticks if low <= math.log10(tick) <= high]


def _round_ticks(low: float, high: float, bins: int, whole: bool) -> list[float]:
    locator = MaxNLocator(bins + 1, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=2 - whole)
    return [float(tick) for tick in locator.tick_values(low, high) if low <= tick <= high]


def _labels(ticks: list[float]) -> list[str]:
    """With the fewest digits that give every tick truly."""
    slack = 1e-3 * min(np.diff(ticks), default=0.0)
    ticks = [0.0 if abs(tick) <= slack else tick for tick in ticks]
    digits = next(
        d for d in range(5, 18) if all(abs(float(f"{t:.{d}g}") - t) <= slack for t in ticks)
    )
    labels = (f"{tick:.{digits}g}" for tick in ticks)
    return [
        t.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-").replace("-", "−")
        for t in labels
    ]


def _finite(values: Any) -> Array:
    found = np.concatenate([np.asarray(part, dtype=float).ravel() for part in values])
    return found[np.isfinite(found)]
