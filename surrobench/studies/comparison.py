"""Models against each other: average ranks, and tests of significance."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from surrobench.studies.frames import table
from surrobench.studies.pairs import Difference, Error, difference, nrmse, paired
from surrobench.studies.results import SCENARIO, Results, Series, by_scenario
from surrobench.studies.span import span_error
from surrobench.validation.ranks import LEVEL, floored, friedman_test, holm, rank

RANKED = {"nrmse": "rank", "span_rmse": "span", "sobol_rmse": "sobol_error"}
TESTED: dict[str, Error] = {"nrmse": nrmse, "span_rmse": lambda cell: span_error(cell)[1]}
SIGNIFICANCE = ["metric", "scope", "model_a", "model_b", "pairs", "p_value", "p_holm", "better"]
FACTORS = ["sampling", "size", "noise"]


def tabulate(results: Results) -> dict[str, pd.DataFrame]:
    averages, tests, friedman = [], [], []
    for metric, name in RANKED.items():
        if name not in results.tables:
            continue
        ranks = results.tables[name].dropna(subset="rank")
        for group, rows in _groups(ranks, results):
            by_problem = rows.groupby(["model", "problem"])["rank"].mean().groupby("model")
            averages += [(metric, group, model, len(r), r.mean()) for model, r in by_problem]
        if metric in TESTED:
            series = [results.series[position] for position in ranks.index]
            tests += [(metric, *test) for test in _tests(series, TESTED[metric])]
            friedman += [(metric, *test) for test in _friedman(series, TESTED[metric])]
    return {
        "average_rank": table(
            ["metric", "group", "model", "problems", "average_rank"], sorted(averages)
        ),
        "significance": table([*SIGNIFICANCE, *FACTORS], tests),
        "friedman": table(
            ["metric", "model", "problems", "average_rank", "p_value", "critical_difference"],
            friedman,
        ),
    }


def _groups(ranks: pd.DataFrame, results: Results) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "all", ranks
    response = ranks["problem"].map({p: about.response for p, about in results.problems.items()})
    yield "nonlinear", ranks[response.notna() & (response != "linear")]
    for kind in ("linear", "polynomial", "periodic"):
        yield kind, ranks[response == kind]
    orders = {name: found.get("order") for name, found in results.truths("sensitivity").items()}
    for name, members in {"low": [1, 2], "high": [3]}.items():
        yield f"interaction={name}", ranks[ranks["problem"].map(orders).isin(members)]
    # A model that picks its own points says nothing about designs: rank the others without it.
    on_designs = ranks[
        ~ranks["model"].isin({s.row.model for s in results.series if s.row.picks_points})
    ]
    on_designs = on_designs.assign(rank=on_designs.groupby(SCENARIO)["rank"].rank())
    for factor, rows in {"sampling": on_designs, "size": ranks, "noise": ranks}.items():
        for level, at_level in rows.groupby(factor):
            yield f"{factor}={level:g}" if factor == "noise" else f"{factor}={level}", at_level


def _tests(series: list[Series], error: Error) -> Iterator[tuple[Any, ...]]:
    means, failures = _problem_means(series, error)
    across = {}
    for a, b in combinations(means.columns, 2):
        both = means[[a, b]].dropna().to_numpy()
        if len(both) > 1:
            across[a, b] = paired(*both.T)
    for test in _corrected(across, failures.sum().to_dict()):
        yield "all", *test, None, None, np.nan
    for scenario in by_scenario(series):
        row = scenario[0].row
        found = {
            (a.row.model, b.row.model): difference(a, b, error)
            for a, b in combinations(scenario, 2)
        }
        within = {pair: test for pair, test in found.items() if test}
        for test in _corrected(within, {s.row.model: s.failed for s in scenario}):
            yield row.problem, *test, row.sampling, row.size, row.noise


def _corrected(
    tests: dict[tuple[str, str], Difference], failures: dict[str, int]
) -> Iterator[tuple[Any, ...]]:
    adjusted = holm(np.array([test.p_value for test in tests.values()]))
    for ((a, b), test), p_holm in zip(tests.items(), adjusted, strict=True):
        winner, loser = (a, b) if test.lean < 0 else (b, a)
        wins = p_holm < LEVEL and failures[winner] <= failures[loser]
        yield a, b, test.pairs, test.p_value, p_holm, winner if wins else None


def _friedman(series: list[Series], error: Error) -> Iterator[tuple[Any, ...]]:
    """Over the problems on which every model was run."""
    means, failures = _problem_means(series, error)
    shared = failures.notna().all(axis=1) & means.notna().any(axis=1)
    if shared.sum() > 1 and means.shape[1] > 2:
        rows = zip(means[shared].to_numpy(), failures[shared].to_numpy(), strict=True)
        ranks = np.array([rank(floored(errors), failed) for errors, failed in rows])
        _, p_value, critical = friedman_test(ranks)
        for model, average in zip(means.columns, ranks.mean(axis=0), strict=True):
            yield model, len(ranks), average, p_value, critical


def _problem_means(series: list[Series], error: Error) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Problems by models: the mean error over all cells, and the number of failures."""
    rows = (
        (s.row.problem, s.row.model, np.mean([*map(error, s.done)] or np.nan), s.failed)
        for s in series
    )
    grouped = table(["problem", "model", "error", "failed"], rows).groupby(["problem", "model"])
    return grouped["error"].mean().unstack(), grouped["failed"].sum().unstack()
