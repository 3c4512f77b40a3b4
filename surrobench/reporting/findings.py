"""What the tables say, in sentences. A lead is called significant only where a test found it so."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from surrobench.reporting.charts.factors import by_level, costs
from surrobench.reporting.charts.spread import repeated
from surrobench.reporting.tables import OF_TABLES, SETTING, Tables
from surrobench.reporting.words import counted, error, listed, number, seconds
from surrobench.studies.results import SCENARIO
from surrobench.validation.ranks import EXACT, LEVEL

CHANGES = {"size": "size {} to {}", "noise": "noise {:g} to {:g}", "sampling": "design {} to {}"}


def findings_of(tables: Tables) -> list[tuple[str, str]]:
    """Headings and paragraphs."""
    verdicts = [("Verdict", text) for text in tables.defined("verdict", "verdict")["verdict"]]
    is_judged = len(verdicts) == 1 == _scenarios(tables.keys)
    topics = {
        "Accuracy": () if is_judged else _standing(tables, "nrmse", "rank"),
        "Typical error": () if is_judged else _typical_error(tables),
        "Robustness": _robustness(tables),
        "Settings": _effects(tables),
        "Spans": _standing(tables, "span_rmse", "span"),
        "Sobol indices": _standing(tables, "sobol_rmse", "sobol_error"),
        "Cost": _cost(tables),
        "Failures": _failures(tables),
    }
    paragraphs = ((topic, " ".join(sentences)) for topic, sentences in topics.items())
    runs = [("Failed runs", entry["sentence"]) for entry in tables.manifest.get("failed_runs", ())]
    runs += [("Wild runs", sentence) for sentence in tables.manifest.get("wild_runs", ())]
    return [*verdicts, *runs, *((topic, text) for topic, text in paragraphs if text)]


def _scenarios(rows: pd.DataFrame) -> int:
    return len(rows[SCENARIO].drop_duplicates())


def _standing(tables: Tables, metric: str, table: str) -> Iterator[str]:
    ranks = tables.average_ranks(metric)
    if len(ranks) < 2:
        return
    rows = tables.defined(table, "rank")
    problems, cases = rows["problem"].nunique(), _scenarios(rows)
    names = {
        r.model: f"{r.model} ({r.average_rank:.2f}"
        + (")" if r.problems == problems else f", on only {counted(r.problems, 'problem')})")
        if cases > 1
        else r.model
        for r in ranks.itertuples()
    }
    leaders = list(ranks["model"][ranks["average_rank"] == ranks["average_rank"].min()])
    others = [model for model in names if model not in leaders]
    over = counted(problems, "problem") if problems > 1 else counted(cases, "setting")
    where = f"By average rank over {over}, " if cases > 1 else ""
    verb = "share the first place" if leaders[1:] else "comes first"
    after = f", ahead of {listed(names[model] for model in others[:2])}" if others else ""
    yield f"{where}{listed(names[model] for model in leaders)} {verb}{after}."
    if metric == "sobol_rmse":
        yield (
            "This order, by the error of the total indices or Shapley effects, is not tested for "
            "significance."
        )
        return
    tests = tables.defined("significance", "metric", "scope", "model_a", "model_b")
    tests = tests[tests["metric"] == metric]
    if tests.empty:
        yield "There are too few results to test whether the models differ."
        return
    across, within = tests[tests["sampling"].isna()], tests[tests["sampling"].notna()]
    if not leaders[1:] and (problems > 1 or cases == 1):
        yield _lead(leaders[0], others, across if problems > 1 else within, problems > 1)
    if cases > 1:
        yield _clear_wins(within, rows, cases)


def _lead(leader: str, others: list[str], tests: pd.DataFrame, is_across: bool) -> str:
    own = tests[(tests["model_a"] == leader) | (tests["model_b"] == leader)]
    rivals = own["model_a"].where(own["model_a"] != leader, own["model_b"])
    beaten = set(rivals[own["better"] == leader])
    ahead = [model for model in others if model in set(own["better"])]
    tied = [model for model in others if model not in beaten and model not in ahead]
    scope = "Across problems, it" if is_across else "It"
    if ahead:
        return f"{scope} is nevertheless significantly worse than {listed(ahead)}."
    if not tied:
        return f"{scope} is best: significantly better than every other model."
    if not beaten:
        # The signed-rank test's least p is 2 / 2^pairs, and Holm multiplies it by the tests.
        is_hopeless = is_across and len(tests) * 2 * 0.5 ** tests["pairs"].max() >= LEVEL
        reason = ": the problems are too few for any lead to be" if is_hopeless else ""
        return f"{scope} is not significantly better than any other model{reason}."
    return (
        f"{scope} is significantly better than {counted(len(beaten), 'model')}, but not than "
        f"{listed(tied, 'or')}."
    )


def _clear_wins(tests: pd.DataFrame, ranked: pd.DataFrame, cases: int) -> str:
    rivals = ranked.groupby(["problem", *SETTING]).size() - 1
    wins = tests.groupby(["scope", *SETTING, "better"]).size()
    clear = Counter(key[-1] for key, count in wins.items() if count == rivals.get(key[:-1]))
    kinds = {cases: "problems", 1: "settings"}
    scope = f"the {cases} {kinds.get(ranked['problem'].nunique(), 'pairs of problem and setting')}"
    if not clear:
        return f"In none of {scope} is one model significantly better than all others."
    winners = listed(f"{model} in {count}" for model, count in clear.most_common())
    return (
        f"One model is significantly better than all others in {clear.total()} of {scope}: "
        f"{winners}."
    )


def _typical_error(tables: Tables) -> Iterator[str]:
    rows = tables.defined("nrmse", "nrmse_mean")
    constant = sorted(set(tables.defined("rank", "rmse_mean")["problem"]) - set(rows["problem"]))
    if constant:
        yield f"The output of {listed(constant)} is constant, so its NRMSE is undefined."
    if rows.empty:
        return
    medians = rows.groupby("model")["nrmse_mean"].median()
    models = [model for model in tables.models if model in medians]
    shown = dict.fromkeys([*models[:3], medians.idxmax()])
    what = "The median NRMSE over problems and settings" if _scenarios(rows) > 1 else "The NRMSE"
    yield f"{what} is {listed(f'{error(medians[m], 2)} for {m}' for m in shown)}."
    if rows.groupby("model").size().min() < _scenarios(rows):
        yield "Not every model has a result for each of them."
    yield "Always predicting the mean would give 1."
    lowest = rows.groupby(["problem", "model"])["nrmse_mean"].mean().groupby("problem").min()
    if len(lowest) > 1 and lowest.max() >= EXACT:
        yield (
            f"The hardest problem is {lowest.idxmax()}, where the lowest mean NRMSE of any model "
            f"is {error(lowest.max(), 2)}."
        )


def _robustness(tables: Tables) -> Iterator[str]:
    rows = repeated(tables)
    if rows.empty:
        if tables.config.get("replicas") == 1:
            yield "With one replica, nothing shows how much the errors vary."
        return
    medians = rows.groupby("model")["nrmse_relative_error"].median()
    cause = "shuffle of the rows" if rows["sampling"].isin(OF_TABLES).all() else "replica"
    least, most = f"{medians.min():.0%}", f"{medians.max():.0%}"
    start = f"From one {cause} to another, the NRMSE typically varies by {least} of its mean"
    if least == most:
        yield f"{start}."
    else:
        steadiest, loosest = listed(medians.index[medians == medians.min()]), medians.idxmax()
        yield f"{start} for {steadiest} (the steadiest), and by up to {most} for {loosest}."


def _effects(tables: Tables) -> Iterator[str]:
    for factor, change in CHANGES.items():
        means = by_level(tables, factor).clip(lower=EXACT)
        if len(means):
            first, last = means.columns[[0, -1]]
            effect = _effect((means[last] / means[first]).median())
            yield f"Going from {change.format(first, last)} typically {effect}."


def _effect(ratio: float) -> str:
    if ratio > 2:
        return f"multiplies the NRMSE by {number(ratio, 2)}"
    if ratio < 0.1:
        return f"divides the NRMSE by {number(1 / ratio, 2)}"
    if abs(ratio - 1) < 0.01:
        return "changes the NRMSE by under 1%"
    return f"{'raises' if ratio > 1 else 'lowers'} the NRMSE by {abs(ratio - 1):.0%}"


def _cost(tables: Tables) -> Iterator[str]:
    found = costs(tables)
    if len(found):
        times = found["fit_seconds"]
        leader = next(model for model in tables.models if model in times)
        notes = {leader: ""}
        if seconds(times.min()) != seconds(times.max()):
            notes |= {times.idxmin(): " (the fastest)", times.idxmax(): " (the slowest)"}
        parts = (f"{seconds(times[model])} for {model}{note}" for model, note in notes.items())
        yield f"A typical fit takes {listed(parts)}."


def _failures(tables: Tables) -> Iterator[str]:
    rows = tables.defined("nrmse", "failed", "replicas")
    counts = rows.groupby("model")[["failed", "replicas"]].sum()
    failing = counts[counts["failed"] > 0].sort_values("failed", ascending=False, kind="stable")
    if len(failing):
        parts = (
            f"{m} failed in {f:,} of {counted(f + ok, 'cell')}" for m, f, ok in failing.itertuples()
        )
        yield f"{listed(parts)}."
        yield "Errors leave failed cells out, but a model ranks behind all that failed less often."
    elif tables.manifest.get("failed_runs"):
        yield "Every model could be fitted. The errors leave the solver's failed runs out."
    elif counts["replicas"].sum():
        yield "No cell failed."
