"""For each target of a table: which model to trust, how far, and whether more runs would help."""

import math
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.limits import FEWEST_ROWS
from surrobench.metrics import errors
from surrobench.runs import Runs
from surrobench.seeds import seed_of
from surrobench.studies.fit import Fit
from surrobench.studies.frames import stacked, table
from surrobench.studies.pairs import difference
from surrobench.studies.results import KEY, About, Results, Series, by_scenario
from surrobench.validation.choice import best_first
from surrobench.validation.cross_validation import CrossValidation, Predicts, predictions
from surrobench.validation.families import ONE_CURVE
from surrobench.validation.ranks import LEVEL, holm
from surrobench.validation.twins import twins_of

SHARES = (0.25, 0.5)  # of the training rows, for the learning curve
WORTHWHILE_GAIN = 0.1  # of the error, from twice the rows
NEGLIGIBLE = 0.01  # an NRMSE that is not worth more runs, unless the limit is lower
NO_SKILL = 0.9  # an NRMSE that differs from the mean's only by chance


def measure(fit: Fit) -> dict[str, Any]:
    if fit.place.replica > 0 or fit.problem.simulator:
        return {}
    runs, (truth, predicted) = fit.runs, fit.held_out
    whole = np.ones(len(runs), dtype=bool)
    trainings = [whole] if fit.test else [~fold for fold in fit.validation.folds]
    curve = [(np.mean([rows.sum() for rows in trainings]), errors(truth, predicted)["nrmse"])]
    turns = np.random.default_rng(seed_of(fit.config.seed, "curve")).random(len(runs))[runs.groups]
    for share in reversed(SHARES):
        kept = turns <= np.quantile(turns, share)
        sizes = [(rows & kept).sum() for rows in trainings]
        if min(sizes) > FEWEST_ROWS:
            curve.insert(0, (np.mean(sizes), errors(truth, _predict_from(fit, kept))["nrmse"]))
    record: dict[str, Any] = dict(zip(["rows", "nrmse"], np.array(curve).T, strict=True))
    if (families := fit.problem.families()) is not None:
        record["family_nrmse"] = _nrmse_by(fit, families)
        if fit.test is None and np.array_equal(families, runs.groups):
            record["row_nrmse"] = _nrmse_by(fit, twins_of(runs.X))
    return record


def _nrmse_by(fit: Fit, groups: Array) -> float:
    validation = fit.validation
    if not np.array_equal(groups, fit.runs.groups):
        runs = replace(fit.runs, groups=groups)
        validation = CrossValidation(fit.refit, runs, fit.folds_of(groups))
    if not validation.is_possible:
        return math.nan
    return errors(fit.runs.y, validation.predicted)["nrmse"]


def _predict_from(fit: Fit, kept: Array) -> Array:
    def refit(runs: Runs) -> Predicts:
        return fit.refit(runs[np.isin(runs.rows, fit.runs.rows[kept])])

    if fit.test:
        return predictions(refit(fit.runs), fit.test)
    return CrossValidation(refit, fit.runs, fit.validation.folds).predicted


@dataclass
class Verdict:
    problem: str
    target: str | None
    best_model: str | None = None
    tied: str = ""
    rmse: float = math.nan
    nrmse: float = math.nan
    good_enough: bool = False
    threshold: float = math.nan
    more_runs_help: bool | None = None
    half_runs_nrmse: float = math.nan
    families: str | None = None
    family_nrmse: float = math.nan  # of the best model
    family_model: str | None = None  # the best for new families
    family_model_nrmse: float = math.nan
    row_nrmse: float = math.nan  # for new rows of known families, where `nrmse` is for new ones


def tabulate(results: Results) -> dict[str, pd.DataFrame]:
    assert results.config.studies.verdict
    threshold = results.config.studies.verdict.good_enough
    series = [s for s in results.series if results.problems[s.row.problem].target]
    verdicts = [
        _judge(s, results.problems[s[0].row.problem], threshold) for s in by_scenario(series)
    ]
    curves = [(s.row.key, s.first("verdict")) for s in series if s.first("verdict")]
    return {
        "verdict": table(
            [*(field.name for field in fields(Verdict)), "verdict"],
            ((*asdict(verdict).values(), _sentence(verdict)) for verdict in verdicts),
        ),
        "learning_curve": stacked(
            KEY,
            ["rows", "nrmse"],
            ((key, [found["rows"], found["nrmse"]]) for key, found in curves),
        ),
    }


def _judge(models: list[Series], about: About, threshold: float) -> Verdict:
    verdict = Verdict(models[0].row.problem, about.target, threshold=threshold)
    models = [s for s in models if s.done]
    if not models:
        return verdict
    standings = [(s.failed, s.mean("accuracy", "rmse")) for s in models]
    best, *others = (models[at] for at in best_first(standings))
    verdict.best_model, verdict.tied = best.row.model, ", ".join(_tied(best, others))
    verdict.rmse, verdict.nrmse = best.mean("accuracy", "rmse"), best.mean("accuracy", "nrmse")
    verdict.good_enough = verdict.nrmse <= threshold or verdict.rmse == 0
    verdict.row_nrmse = best.first("verdict").get("row_nrmse", math.nan)
    if about.families == ONE_CURVE and not math.isnan(verdict.row_nrmse):
        verdict.good_enough = False  # No held-out row lies off the curve, as a new design would.
    curve = best.first("verdict").get("nrmse", [])
    if len(curve) > 1:
        verdict.half_runs_nrmse = curve[-2]
    if _needs_no_more(verdict):
        verdict.more_runs_help = False
    elif len(curve) > 1:
        gains = curve[-1] < (1 - WORTHWHILE_GAIN) * min(curve[-2], 1.0)
        verdict.more_runs_help = bool(gains and verdict.nrmse < NO_SKILL)
    by_family = {s.row.model: s.first("verdict").get("family_nrmse", math.nan) for s in models}
    if not math.isnan(by_family[best.row.model]):
        verdict.families, verdict.family_nrmse = about.families, by_family[best.row.model]
        verdict.family_model = pd.Series(by_family).idxmin()
        verdict.family_model_nrmse = by_family[verdict.family_model]
    return verdict


def _needs_no_more(verdict: Verdict) -> bool:
    return verdict.good_enough and verdict.nrmse <= NEGLIGIBLE


def _tied(best: Series, others: list[Series]) -> list[str]:
    """Those that are not significantly worse, with Holm's correction over these comparisons."""
    found = {s.row.model: difference(best, s) for s in others if s.failed <= best.failed}
    tests = {model: test for model, test in found.items() if test}
    adjusted = holm(np.array([test.p_value for test in tests.values()]))
    return [
        m for (m, t), p in zip(tests.items(), adjusted, strict=True) if p >= LEVEL or t.lean >= 0
    ]


def _sentence(v: Verdict) -> str:
    if v.best_model is None:
        return f"{v.target}: no model is good enough, since none could be fitted."
    if math.isnan(v.nrmse):
        return (
            f"{v.target}: {v.best_model} has the lowest error, {v.rmse:.3g}. NRMSE is undefined, "
            "since there is only one value to predict."
        )
    error = f"a typical error of {v.rmse:.3g} (NRMSE {v.nrmse:.2g}; the limit is {v.threshold:g})"
    if v.good_enough:
        leads = "has the lowest error" if v.tied else "is best"
        parts = [f"{v.target}: {v.best_model} {leads} and is good enough, with {error}."]
    else:
        parts = [f"{v.target}: no model is good enough. The best, {v.best_model}, has {error}."]
    if v.tied:
        parts.append(f"Tied with it: {v.tied}.")
    if not math.isnan(v.row_nrmse):
        parts.append(
            f"That is for new families ({v.families}); for new rows of known families its NRMSE "
            f"is {v.row_nrmse:.2g}."
        )
    elif v.families:
        parts.append(
            f"That is for new rows; for new families ({v.families}) its NRMSE is "
            f"{v.family_nrmse:.2g}"
            + (
                f", and that of {v.family_model} {v.family_model_nrmse:.2g}"
                if v.family_model != v.best_model
                else ""
            )
            + (": no model can be trusted there." if v.family_model_nrmse > v.threshold else ".")
        )
    return " ".join([*parts, *_advice(v)])


def _advice(v: Verdict) -> list[str]:
    if _needs_no_more(v):
        return ["No more runs are needed."]
    if v.families == ONE_CURVE and not math.isnan(v.row_nrmse):
        return ["Off that curve the error is unknown: add runs that fill the inputs' ranges."]
    runs = "More runs" if math.isnan(v.row_nrmse) else "More runs, in new families,"
    if v.nrmse >= NO_SKILL:
        return [
            f"{runs} help only if the output varies faster than these can show; it may instead "
            "be noise, or follow an input that is missing."
        ]
    if v.more_runs_help is not None:
        worth = "would help" if v.more_runs_help else "would help little"
        return [f"{runs} {worth}: with half of them the NRMSE is {v.half_runs_nrmse:.2g}."]
    return []
