"""How far each model's predictions lie from values that it has not seen."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from surrobench.arrays import Array
from surrobench.metrics import errors, rms, spread
from surrobench.models.protocols import HasLeaveOneOut
from surrobench.runs import Runs
from surrobench.studies.fit import Fit
from surrobench.studies.frames import standings, table
from surrobench.studies.results import KEY, Cell, Results, Series
from surrobench.validation.cross_validation import CrossValidation, Predicts
from surrobench.validation.ranks import EXACT

METRICS = ["rmse", "nrmse", "nmax", "r2", "ngmse"]
SUMMARY = [f"nrmse_{name}" for name in ("mean", "std", "median", "min", "max", "low", "high")]
CONSTANT = "the output is constant, so NRMSE and Sobol indices are undefined"


def measure(fit: Fit) -> dict[str, Any]:
    truth, predicted = fit.held_out
    record: dict[str, Any] = {**errors(truth, predicted), "ngmse": _ngmse(fit)}
    # For the tests of significance, where replicas only reshuffle the same runs.
    if fit.test is None:
        misses = np.abs(predicted - truth) / spread(truth)
        record["folds"] = [rms(misses[fold]) for fold in fit.validation.folds]
    elif fit.place.sampling == "holdout" and fit.place.replica == 0:
        misses = np.abs(predicted - truth) / spread(truth)
        record["rows"] = np.array([*map(rms, misses)]) if fit.runs.axis else misses
    return record


def _ngmse(fit: Fit) -> float:
    """Leave-one-out RMSE / std(y); k folds at the chosen parameters where that has no shortcut."""
    if fit.recipe.picks_points or fit.model.base_ is not fit.model:
        return math.nan
    if isinstance(fit.model, HasLeaveOneOut):
        return rms(fit.model.leave_one_out()) / spread(fit.runs.y)

    def untuned(runs: Runs) -> Predicts:
        return fit.model.with_chosen_parameters().fit(runs.X, runs.y, runs.inputs.categorical)

    validation = CrossValidation(untuned, fit.runs, fit.validation.folds)
    return rms(validation.residuals) / spread(fit.runs.y) if validation.is_possible else math.nan


def tabulate(results: Results) -> dict[str, pd.DataFrame]:
    series = results.series
    runs = table(
        [*KEY, "replica", "status", "evaluations", *METRICS, "params", "message"],
        ((*s.row.key, c.replica, c.status, *_run(c)) for s in series for c in s.cells),
    )
    nrmse = table(
        [*KEY, "replicas", "failed", *SUMMARY, "nmax_mean", "ngmse_mean"], map(_summary, series)
    )
    relative_error = table(
        [*KEY, "nrmse_relative_error", "nmax_relative_error", "nrmse_mean"],
        (
            (*s.row.key, _relative(s, "nrmse"), _relative(s, "nmax"), s.mean("accuracy", "nrmse"))
            for s in series
        ),
    )
    rmse = table([*KEY, "rmse_mean"], ((*s.row.key, s.mean("accuracy", "rmse")) for s in series))
    timing = table(
        [*KEY, "replica", "fit_seconds", "predict_seconds"],
        ((*s.row.key, c.replica, *_seconds(c)) for s in series for c in s.cells),
    )
    return {
        "runs": runs,
        "nrmse": nrmse,
        "relative_error": relative_error,
        "rank": standings(rmse, "rmse_mean", nrmse["nrmse_mean"], nrmse["failed"]),
        "timing": timing,
    }


def _run(cell: Cell) -> tuple[Any, ...]:
    if not cell.record:
        return (None, *[math.nan] * len(METRICS), "", cell.message)
    fit, found = cell.record["fit"], cell.record["accuracy"]
    failed = fit.get("failed_runs")
    message = f"{failed} of the {fit['evaluations']} runs failed" if failed else ""
    message = CONSTANT if math.isnan(found["nrmse"]) else message
    return (fit["evaluations"], *(found[name] for name in METRICS), fit["params"], message)


def _seconds(cell: Cell) -> tuple[float, float]:
    fit = cell.record.get("fit", {})
    return fit.get("fit_seconds", math.nan), fit.get("predict_seconds", math.nan)


def _summary(series: Series) -> tuple[Any, ...]:
    return (
        *(*series.row.key, len(series.done), series.failed),
        *_statistics(series.values("accuracy", "nrmse")),
        *(series.mean("accuracy", name) for name in ("nmax", "ngmse")),
    )


def _statistics(values: Array) -> list[float]:
    """The columns of SUMMARY. The interval is Student's."""
    count = len(values)
    if not count:
        return [math.nan] * len(SUMMARY)
    mean, std = values.mean(), values.std(ddof=1) if count > 1 else math.nan
    half = stdtrit(count - 1, 0.975) * std / math.sqrt(count)
    return [mean, std, np.median(values), values.min(), values.max(), mean - half, mean + half]


def _relative(series: Series, metric: str) -> float:
    """(max − min) / mean over the replicas; 0 for a model that is exact but for rounding."""
    values = series.values("accuracy", metric)
    if not len(values):
        return math.nan
    return (
        0.0 if series.values("accuracy", "nrmse").max() < EXACT else np.ptp(values) / values.mean()
    )
