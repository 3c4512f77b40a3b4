"""One quantity against another that it should equal."""

import math
from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from surrobench.reporting.layout import MOST_PANELS, Chart, Panel, grid, legend_of
from surrobench.reporting.scales import Scale, linear_scale, log_scale
from surrobench.reporting.style import GREY, Look
from surrobench.reporting.tables import OF_TABLES, Tables, settings_of
from surrobench.reporting.words import first_of
from surrobench.studies.results import KEY

MOST_POINTS = 6000  # of a figure

Cloud = tuple[str, Scale, pd.DataFrame]  # a panel's title, both of its axes, and its rows


def estimates(tables: Tables, looks: dict[str, Look]) -> Iterator[Chart]:
    columns = ["ngmse_mean", "nrmse_mean"]
    rows = tables.defined("nrmse", *columns)
    if rows.empty:
        return
    rows, note = _thinned(rows, MOST_POINTS)
    clouds = [("", log_scale(rows[columns], bins=7), rows)]
    figure = _scatter(clouds, columns, ("NGMSE", "NRMSE"), looks, 3.6 if len(rows) > 30 else 2.6)
    caption = (
        "NGMSE estimates the error from the training points alone, by leaving some out; NRMSE "
        "measures it on unseen points. One marker for each model, problem and setting. Above the "
        f"diagonal, the estimate is too hopeful.{note}"
    )
    yield Chart("nrmse_ngmse", "NRMSE against NGMSE", caption, figure)


def spans(tables: Tables, looks: dict[str, Look]) -> Iterator[Chart]:
    keys = tables.defined("span", "span_rmse")
    keys = keys[~keys["sampling"].isin(OF_TABLES)]
    if keys.empty or "span_concepts" not in tables:
        return
    keys = tables.first_settings(keys)
    problems, columns = keys["problem"].unique(), ["true_span", "span"]
    rows = concepts_of(tables, keys[keys["problem"].isin(problems[:MOST_PANELS])])
    rows, note = _thinned(rows, MOST_POINTS)
    clouds = [(p, linear_scale(r[columns], bins=3), r) for p, r in rows.groupby("problem")]
    figure = _scatter(clouds, columns, ("True span", "Predicted span"), looks, 2.8)
    caption = (
        "The span is the greatest less the least output of a concept over the uncertain inputs. "
        f"One marker for each concept, in one replica ({settings_of(rows)}). Below the diagonal, "
        f"a model understates the span.{note}{first_of(MOST_PANELS, len(problems), 'problems')}"
    )
    yield Chart("spans", "Predicted against true span", caption, figure)


def concepts_of(tables: Tables, keys: pd.DataFrame) -> pd.DataFrame:
    """The concepts of each key's first replica that ended well."""
    done = tables["runs"].query("status == 'ok'").drop_duplicates(KEY)
    cells = done.merge(keys[KEY])[[*KEY, "replica"]]
    return tables.picked("span_concepts", lambda rows: rows.merge(cells))


def predictions(tables: Tables, looks: dict[str, Look]) -> Iterator[Chart]:
    columns = ["observed", "predicted"]
    rows = tables.defined("predictions", *columns)
    if rows.empty:
        return
    problems = list(rows.groupby("problem"))
    each = max(min(MOST_PANELS // len(problems), 4 if len(problems) > 1 else 8), 1)
    clouds, shown, note = [], problems[:MOST_PANELS], ""
    for problem, found in shown:
        best = tables.best_first(found)[:each]
        found, thinned = _thinned(found[found["model"].isin(best)], MOST_POINTS // len(shown))
        note = note or thinned
        scale = linear_scale(found[columns], bins=3)
        for model in best:
            title = problem if len(problems) > 1 else model
            clouds.append((title, scale, found[found["model"] == model]))
    across = each if len(problems) > 1 and len(clouds) == each * len(shown) and each > 2 else 4
    figure = _scatter(clouds, columns, ("Observed", "Predicted"), looks, 2.6, across)
    caption = (
        f"Each row as predicted by a model that was fitted without it ({settings_of(rows)}), in "
        f"the first replica.{note}{first_of(MOST_PANELS, len(problems), 'targets')}"
    )
    if rows["model"].nunique() > each:
        caption += f" Models are drawn in order of rank, down to place {each}."
    yield Chart("predictions", "Prediction against observation", caption, figure)


def _thinned(rows: pd.DataFrame, most: int) -> tuple[pd.DataFrame, str]:
    """About `most` rows, alike for all models, and a sentence if any are left out."""
    step = math.ceil(len(rows) / most)
    if step <= 1:
        return rows, ""
    kept = rows[rows.groupby(["problem", "model"]).cumcount() % step == 0]
    return kept, " Only a sample of the points is drawn."


def _scatter(
    clouds: list[Cloud],
    columns: list[str],
    labels: tuple[str, str],
    looks: dict[str, Look],
    widest: float,
    across: int = 4,
) -> Figure:
    panels = [Panel(title, scale, scale) for title, scale, _ in clouds]
    legend = legend_of(looks, (model for *_, rows in clouds for model in rows["model"].unique()))
    is_titled = [title for title, *_ in clouds] == list(legend)
    figure, all_axes = grid(
        panels, labels, columns=across, widest=widest, legend=None if is_titled else legend
    )
    for axes, (_, scale, rows) in zip(all_axes, clouds, strict=True):
        axes.plot(scale.limits, scale.limits, color=GREY, linewidth=0.7, zorder=3)
        size = 6.0 if len(rows) <= 30 else 4.0 if len(rows) <= 100 else 3.0
        points = {model: found.to_numpy() for model, found in rows.groupby("model")[columns]}
        for model in reversed(looks):  # The best lies on top.
            if model in points:
                style = looks[model].points(size, label=model, alpha=0.85)
                axes.plot(*scale.place(points[model]).T, **style)
    return figure
