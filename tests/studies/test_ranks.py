from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from surrobench.config.schema import Config
from surrobench.studies import accuracy, comparison
from surrobench.studies.results import About, Cell, Results, Row, Series
from surrobench.validation.ranks import corrected_t_test, friedman_test, holm, rank

CHECKS = pd.read_csv(Path(__file__).parents[1] / "data" / "rank_checks.csv")


def tables_from(errors, responses):
    """`errors` maps (problem, model) to one error for each replica, None for a failure."""

    def cell(replica, error):
        if error is None:
            return Cell(replica, "failed", "no luck", {}, {})
        found = dict.fromkeys(accuracy.METRICS, error)
        return Cell(
            replica, "ok", "", {"accuracy": found, "fit": {"evaluations": 9, "params": ""}}, {}
        )

    series = [
        Series(
            Row(p, "lhs", "9", 9, 0.0, m, "", {}, False),
            [cell(*pair) for pair in enumerate(values)],
        )
        for (p, m), values in sorted(errors.items())
    ]
    problems = {problem: About([], response) for problem, response in responses.items()}
    results = Results(Config(functions="hs1"), problems, series)
    results.tables |= accuracy.tabulate(results)
    return results.tables | comparison.tabulate(results)


@pytest.mark.parametrize(
    ("number", "linear", "nonlinear"), [(2, 1.6, 1.286), (3, 2, 1.25), (4, 2, 1.375)]
)
def test_average_ranks_are_the_papers(number, linear, nonlinear):
    paper = CHECKS[CHECKS.table == number].set_index("problem")
    errors = {key: [error] for key, error in paper[["rf", "mars"]].stack().items()}
    tables = tables_from(errors, paper.response.to_dict())
    found = tables["average_rank"].set_index(["group", "model"]).average_rank
    for group, forest in {"linear": linear, "nonlinear": nonlinear}.items():
        assert found[group, "rf"] == pytest.approx(forest, abs=5e-4)
        assert found[group, "mars"] == pytest.approx(3 - forest, abs=5e-4)
    across = tables["significance"].query("scope == 'all'").squeeze()
    assert across.p_value == pytest.approx(stats.wilcoxon(paper.rf, paper.mars.clip(1e-9)).pvalue)


def test_a_model_gains_nothing_by_failing():
    steady = list(np.linspace(0.5, 0.6, 10))
    errors = {("p", "steady"): steady, ("p", "lucky"): [0.1] * 9 + [None], ("p", "x"): [None] * 10}
    tables = tables_from(errors, {"p": None})
    assert tables["rank"].set_index("model")["rank"].to_dict() == {"steady": 1, "lucky": 2, "x": 3}
    assert tables["significance"].better.isna().all()


def test_replicas_that_are_copies_count_once():
    tables = tables_from({("p", "a"): [0.1] * 20, ("p", "b"): [0.2] * 20}, {"p": None})
    assert tables["significance"][["pairs", "p_value"]].to_numpy().tolist() == [[1, 1]]


@given(st.lists(st.integers(0, 4), min_size=1, max_size=8))
def test_ranks_are_scipys(errors):
    assert rank(np.array(errors, float), np.zeros(len(errors))).tolist() == list(
        stats.rankdata(errors)
    )


def test_holm_by_hand():
    np.testing.assert_allclose(holm(np.array([0.04, 0.01, 0.03, 0.6])), [0.09, 0.04, 0.09, 0.6])


def test_the_corrected_t_test_widens_students():
    differences = np.random.default_rng(0).normal(0.5, 1, 30)
    t = stats.ttest_1samp(differences, 0).statistic / np.sqrt(1 + 30 / 9)
    assert corrected_t_test(differences, 10)[0] == pytest.approx(2 * stats.t.sf(abs(t), 29))


def test_friedman_is_scipys_with_nemenyis_difference():
    errors = np.random.default_rng(0).random((14, 4))
    _, p_value, critical = friedman_test(stats.rankdata(errors, axis=1))
    assert p_value == pytest.approx(stats.friedmanchisquare(*errors.T).pvalue)
    assert critical == pytest.approx(2.569 * np.sqrt(4 * 5 / (6 * 14)), rel=1e-3)
