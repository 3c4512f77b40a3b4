"""What the commands print and draw of curves."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from surrobench.analysis.calibration import DEVIATIONS
from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.runs import Axis
from surrobench.tables.curves.steps import between
from surrobench.tables.lookup import folded
from surrobench.tables.values import column_in, numbers_in
from surrobench.validation.labels import labels_of
from surrobench.wording import counted, listed
from surrobench.workflows.options import FilePath, check_destination

log = logging.getLogger("surrobench")

CONCEPTS = {"narrowest": 0.0, "median": 0.5, "widest": 1.0}  # that are drawn, of many
MOST_DRAWN = 6  # rows or concepts of each curve

Axes = Mapping[str, Axis | None]  # by target


def check_figure(plot: FilePath, axes: Axes | None, *read: object) -> None:
    """Before any work. With `axes`, one of them must be a curve's."""
    from surrobench.reporting.bands import check_plot

    if axes is not None and not any(axes.values()):
        raise InputError("here --plot draws curves, and there is none; see --curve")
    check_destination(Path(plot), *read)
    check_plot(Path(plot))


def point_columns(curve: str, axis: Axis | None, points: Array) -> dict[str, object]:
    """For rows about the whole curve, whose point is 0, or about one point, counted from 1."""
    if axis is None:
        return {"curve": "", "step": np.nan}
    targets, steps = np.array([curve, *axis.columns], dtype=object), np.r_[np.nan, axis.steps]
    return {"target": targets[points], "curve": curve, "step": steps[points]}


class Predicted(NamedTuple):
    """Of one target. A long table repeats each point for every step, and it is predicted once."""

    axis: Axis | None
    found: dict[str, Array]  # `predicted`, and perhaps `std`, for each distinct point
    point_of: Array  # each row

    def columns(self, target: str, table: pd.DataFrame) -> dict[str, Array]:
        """A table that has a curve's steps in a column gets the value at each row's own."""
        axis, found = self.axis, self.found.items()
        if axis and axis.name and folded(axis.name) in map(folded, table.columns):
            steps = numbers_in(table, column_in(table, axis.name))
            if beyond := int(((steps < axis.steps[0]) | (steps > axis.steps[-1])).sum()):
                log.warning(
                    "%s: %s left empty, since the model knows %s only from %g to %g.",
                    *(target, counted(beyond, "row"), axis.name, axis.steps[0], axis.steps[-1]),
                )
            return {f"{target}_{kind}": self._at(axis, own, steps) for kind, own in found}
        names = enumerate(axis.columns if axis else [target])
        each = {kind: np.c_[own][self.point_of] for kind, own in found}
        return {f"{name}_{kind}": own[:, at] for at, name in names for kind, own in each.items()}

    def _at(self, axis: Axis, curves: Array, steps: Array) -> Array:
        values = np.full(len(steps), np.nan)
        for point, rows in pd.Series(steps).groupby(self.point_of).indices.items():
            if np.isfinite(curves[point]).all():
                values[rows] = between(axis.steps, curves[point], steps[rows])
        return values


def distinct_points(X: Array, axis: Axis | None) -> tuple[Array, Array]:
    """The rows to predict, in their order, and for each row the position of its own among them."""
    if axis is None:
        return (rows := np.arange(len(X))), rows
    point_of = pd.factorize(labels_of(X))[0]
    return np.unique(point_of, return_index=True)[1], point_of


def plot_held_out(found: Mapping[str, Mapping[str, Array]], axes: Axes, plot: FilePath) -> None:
    from surrobench.reporting import curves

    each = (curves.held_out(target, pd.DataFrame(own)) for target, own in found.items())
    _plot([sketch for own in each for sketch in own], axes, "Held-out runs", plot)


def plot_predicted(predicted: Mapping[str, Predicted], plot: FilePath) -> None:
    from surrobench.reporting import curves

    sketches = []
    for target, (axis, found, point_of) in predicted.items():
        if axis:
            rows = np.unique(point_of, return_index=True)[1]
            if len(rows) > MOST_DRAWN:
                log.info("%s: the figure shows the first %d of %d.", target, MOST_DRAWN, len(rows))
            for row, mean, std in zip(rows[:MOST_DRAWN], *found.values(), strict=False):
                band = {"low": mean - DEVIATIONS * std, "high": mean + DEVIATIONS * std}
                own = pd.DataFrame({"step": axis.steps, "predicted": mean, **band})
                sketches.append(curves.predicted(f"{target}: row {row + 1}", own))
    _plot(sketches, {target: own.axis for target, own in predicted.items()}, "Prediction", plot)


def plot_envelopes(parts: Iterable[pd.DataFrame], axes: Axes, plot: FilePath) -> None:
    """Each part is what `span` prints of one target."""
    from surrobench.reporting import curves

    sketches = []
    for (target, axis), part in zip(axes.items(), parts, strict=True):
        if axis:
            size = 1 + len(axis.steps)
            order = np.argsort(part["span"].to_numpy()[::size], kind="stable")
            shown = {f"concept {at + 1}": at for at in range(len(order))}
            if len(order) > MOST_DRAWN:
                ranked = {
                    x: order[round(share * (len(order) - 1))] for x, share in CONCEPTS.items()
                }
                shown = {f"concept {at + 1} ({kind})": at for kind, at in ranked.items()}
            for title, at in shown.items():
                rows = part.iloc[at * size + 1 : (at + 1) * size]
                sketches.append(curves.envelope(f"{target}: {title}", rows))
    _plot(sketches, axes, "Prediction", plot)


def plot_indices(table: pd.DataFrame, axes: Axes, plot: FilePath) -> None:
    from surrobench.reporting import curves

    kind = "Shapley effect" if (table["index"] == "shapley").any() else "Sobol index"
    _plot(curves.indices(table), axes, f"{kind}, with its 95% interval", plot, across=2)


def _plot(sketches: list[Any], axes: Axes, label: str, plot: FilePath, across: int = 3) -> None:
    from surrobench.reporting.bands import write_plot
    from surrobench.reporting.curves import draw

    along = listed(dict.fromkeys(axis.title for axis in axes.values() if axis))
    write_plot(lambda: draw(sketches, (along, label), across), Path(plot))
