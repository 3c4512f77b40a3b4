"""Where the solver failed, among the runs of a user's table."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from surrobench.reporting.layout import Chart, Panel, grid
from surrobench.reporting.scales import Scale, linear_scale, named_scale
from surrobench.reporting.style import COLOURS, Look, fitted
from surrobench.reporting.tables import Tables

MOST_FIGURES = 4
MOST_NAMED_LEVELS = 15
JITTER = 0.2
LOOKS = {"succeeded": Look(COLOURS[0], "o", hollow=True), "failed": Look(COLOURS[1], "X")}


def regions(tables: Tables, _: dict[str, Look]) -> Iterator[Chart]:
    entries = [entry for entry in tables.manifest.get("failed_runs", ()) if entry["inputs"]]
    for number, entry in enumerate(entries[:MOST_FIGURES], 1):
        points, inputs = {outcome: np.array(entry[outcome]) for outcome in LOOKS}, entry["inputs"]
        if len(inputs) == 1:
            inputs = [*inputs, ["", [*LOOKS]]]
            points = {o: np.c_[X, np.full(len(X), at)] for at, (o, X) in enumerate(points.items())}
        both = np.vstack([*points.values()])
        x, y = (_scale(both[:, at], labels) for at, (_, labels) in enumerate(inputs))
        figure, (axes,) = grid(
            [Panel(", ".join(entry["targets"]), x, y)],
            (inputs[0][0], inputs[1][0]),
            2.8 if len(entry["inputs"]) > 1 else 1.2,
            widest=4.0,
            legend={outcome: look.points() for outcome, look in LOOKS.items()},
        )
        rng, jitter = np.random.default_rng(0), [JITTER * bool(labels) for _, labels in inputs]
        for outcome, X in points.items():
            moved = X + jitter * rng.uniform(-1, 1, X.shape)
            axes.plot(*moved.T, **LOOKS[outcome].points(label=outcome))
        caption = "The runs, along the inputs that tell most about which of them fail."
        caption += " Only a sample of each outcome is drawn." * entry["is_sample"]
        yield Chart(f"failed_runs-{number}", "Where the solver fails", caption, figure)


def _scale(values: Any, labels: list[str]) -> Scale:
    if 0 < len(labels) <= MOST_NAMED_LEVELS:
        return named_scale([fitted(label, min(0.9, 3.6 / len(labels))) for label in labels])
    return linear_scale(values)
