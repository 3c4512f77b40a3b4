"""The best designs among the runs: each goal against each other, or one goal against its limits."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from surrobench.inputs.limit import Limit
from surrobench.reporting.distributions import FAINT, LIMIT
from surrobench.reporting.layout import Panel, grid
from surrobench.reporting.scales import Scale, linear_scale
from surrobench.reporting.style import COLOURS, INK

MOST_PANELS, MOST_RUNS = 6, 2000
NEAREST = 0.6  # of the runs stay in view; the wildest would squeeze the front into a corner
ALONE = 0.05  # of its size, on either side of a point that has no other beside it
BEST: dict[str, Any] = {"color": COLOURS[0], "marker": "o", "markersize": 4, "linestyle": ""}
HOLDS: dict[str, Any] = BEST | {"color": INK, "markersize": 2.5, "alpha": 0.5, "markeredgewidth": 0}
BREAKS: dict[str, Any] = HOLDS | {"marker": "x", "alpha": 0.35, "markeredgewidth": 0.6}
BAND: dict[str, Any] = {"color": COLOURS[0], "linewidth": 1, "alpha": 2 * FAINT}


def draw(
    best: pd.DataFrame, goals: Sequence[str], limits: Sequence[Limit], runs: pd.DataFrame
) -> Figure:
    """`best` is the table of `optimize`, and `runs` has a column for each output, or is empty."""
    limited = [x for x in dict.fromkeys(limit.output for limit in limits) if x not in goals]
    pairs: list[tuple[str, str]] = [*combinations(goals, 2)] or [(x, goals[0]) for x in limited]
    pairs, runs = pairs[:MOST_PANELS] or [("", goals[0])], runs.head(MOST_RUNS)
    runs = runs.assign(**{"": runs.index + 1}) if len(runs) else runs
    holds = np.full(len(runs), True)
    for limit in limits if len(runs) else ():
        holds &= limit.margin(runs[limit.output].to_numpy()) >= 0

    def placed(name: str) -> tuple[Any, Any]:
        """With no second output, the answer stands after the last run."""
        if not name:
            return np.full(len(best), len(runs) + 1), np.zeros(len(best))
        return best[f"{name}_predicted"].to_numpy(), 2 * best[f"{name}_std"].fillna(0).to_numpy()

    def scale(name: str) -> Scale:
        (value, reach), seen = placed(name), runs[name].to_numpy() if len(runs) else np.empty(0)
        order = abs(seen - np.median(value)).argsort()
        shown = seen[order[: int(NEAREST * len(seen)) + 1]] if name else seen
        bounds = [limit.bound for limit in limits if limit.output == name and len(goals) == 1]
        reach = reach if len(value) + len(shown) > 1 else np.maximum(reach, ALONE * abs(value))
        return linear_scale(value - reach, value + reach, shown, bounds, whole=not name)

    legend = {"front" if len(goals) > 1 else "answer": BEST}
    legend |= {"± 2 deviations": BAND} if any(placed(x)[1].any() for p in pairs for x in p) else {}
    legend |= {"run within the limits" if limits else "run": HOLDS} if holds.any() else {}
    legend |= {} if holds.all() else {"run that breaks a limit": BREAKS}
    legend |= {"limit": LIMIT} if any(x.output in p for x in limits for p in pairs) else {}
    is_one = len(pairs) == 1
    titles = ["" if is_one else f"{y} against {x}" for x, y in pairs]
    panels = [Panel(title, *map(scale, pair)) for title, pair in zip(titles, pairs, strict=True)]
    labels = (pairs[0][0] or "run", pairs[0][1]) if is_one else ("", "")
    figure, all_axes = grid(
        panels, labels, 3 if is_one else None, columns=3, widest=4.5, legend=legend
    )
    for (x, y), axes in zip(pairs, all_axes, strict=True):
        for which, style in ((holds, HOLDS), (~holds, BREAKS)) if len(runs) else ():
            axes.plot(runs[x][which], runs[y][which], **style)
        (across, wide), (up, tall) = placed(x), placed(y)
        axes.errorbar(across, up, tall, wide, "none", **BAND)
        axes.plot(across, up, **BEST)
        for limit in (limit for limit in limits if limit.output in (x, y)):
            (axes.axvline if limit.output == x else axes.axhline)(limit.bound, **LIMIT)
    return figure
