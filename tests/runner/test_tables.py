"""The tables of a run, against values worked out without the runner."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression

import surrobench as sb
from surrobench.seeds import seed_of
from surrobench.validation.folds import held_out
from tests.commands import repeatable_tables

SQUARE = {"name": "square", "formula": "x**2", "inputs": {"x": [-1, 1]}}
CONFIG = {
    "replicas": 8,
    "functions": ["hs73", "ishigami", SQUARE],
    "sample_sizes": 40,
    "noise": [0, 0.2],
    "models": ["linear", "quadratic", {"name": "quadratic", "label": "=copy"}, "krg-ga"],
    "studies": {"span": {"concepts": 3}},
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("out")


@pytest.fixture(scope="module")
def tables(out):
    return sb.run(CONFIG, out, jobs=2)


def row(table, **wanted):
    for column, value in wanted.items():
        table = table[table[column] == value]
    return table.squeeze()


def test_errors_have_their_known_values(tables):
    nrmse = tables["nrmse"]
    assert row(nrmse, problem="hs73", noise=0, model="linear").nrmse_max < 1e-12
    assert 1 < row(nrmse, problem="square", noise=0, model="linear").nrmse_mean < 1.02
    # Least squares with p terms on n points passes on about sqrt(p / n) of the noise.
    noisy = row(nrmse, problem="hs73", noise=0.2, model="linear")
    assert noisy.nrmse_mean == pytest.approx(0.2 * np.sqrt(5 / 40), rel=0.3)
    assert noisy.ngmse_mean == pytest.approx(0.2, rel=0.2)


def test_summaries_follow_from_the_runs(tables):
    key = {"problem": "ishigami", "noise": 0, "model": "krg-ga"}
    values, summary = row(tables["runs"], **key).nrmse, row(tables["nrmse"], **key)
    assert values.nunique() == summary.replicas == 8
    interval = stats.ttest_1samp(values, 0).confidence_interval()
    assert (summary.nrmse_low, summary.nrmse_high) == pytest.approx(tuple(interval))
    relative = row(tables["relative_error"], **key).nrmse_relative_error
    assert relative == pytest.approx((values.max() - values.min()) / values.mean())


def test_exact_models_tie(tables):
    ranks = row(tables["rank"], problem="square", noise=0).set_index("model")
    assert ranks["rank"].to_dict() == {"=copy": 1.5, "quadratic": 1.5, "krg-ga": 3, "linear": 4}
    assert ranks.rmse_ratio.mean() == pytest.approx(1)


def test_spans_have_their_known_values(tables):
    spans = row(tables["span_concepts"], problem="hs73", noise=0, model="linear")
    assert len(spans) == 8 * 3
    np.testing.assert_allclose(spans[["span", "true_span"]], 24.55 + 26.75)
    assert row(tables["span"], problem="square", noise=0, model="linear").span_rmse > 0.9


def test_p_values_are_scipys_and_copies_never_differ(tables):
    tests = row(tables["significance"], metric="nrmse", scope="ishigami", noise=0.2)
    runs = row(tables["runs"], problem="ishigami", noise=0.2)
    a, b = (row(runs, model=model).nrmse.to_numpy() for model in ("krg-ga", "linear"))
    found = row(tests, model_a="krg-ga", model_b="linear").p_value
    assert found == pytest.approx(stats.wilcoxon(a, b).pvalue)
    copies = row(tables["significance"], model_a="=copy", model_b="quadratic")
    assert (copies.p_value == 1).all()
    assert copies.better.isna().all()
    exact = row(tables["significance"], metric="nrmse", scope="square", noise=0)
    assert row(exact, model_a="linear", model_b="quadratic").better == "quadratic"


def test_a_label_like_a_formula_stays_text(tables, out):
    assert ",'=copy," in (out / "nrmse.csv").read_text()


def test_jobs_and_other_models_change_nothing(tables, out, tmp_path):
    fewer = sb.run(CONFIG | {"models": "krg-ga"}, tmp_path, jobs=1)["runs"]
    alongside = row(tables["runs"], model="krg-ga").reset_index(drop=True)
    pd.testing.assert_frame_equal(fewer, alongside, check_exact=True)
    sb.run(CONFIG, tmp_path, jobs=1)
    assert repeatable_tables(tmp_path) == repeatable_tables(out)


def test_cross_validation_tuning_and_awkward_targets(tmp_path):
    X = sb.sample("lhs", 30, 2, seed=0)
    table = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": np.exp(X @ [1, 2]), "flat": 3.0})
    table.to_csv(tmp_path / "t.csv", index=False)
    dataset = {"path": str(tmp_path / "t.csv"), "targets": ["y", "flat"], "uncertain": "a"}
    svr = {"class": "sklearn.svm.SVR", "tune": {"C": [1e-3, 10]}}
    config = {"datasets": dataset, "models": ["linear", svr], "replicas": 2, "folds": 5}
    tables = sb.run(config | {"studies": ["span", "sensitivity"]})
    predicted = np.empty(30)
    for fold in held_out(np.arange(30), 5, seed_of(0, "folds", 1)):
        predicted[fold] = LinearRegression().fit(X[~fold], table.y[~fold]).predict(X[fold])
    runs = tables["runs"]
    found = row(runs, problem="t:y", model="linear", replica=1).nrmse
    assert found == pytest.approx(
        np.sqrt(np.mean((predicted - table.y) ** 2) / table.y.var(ddof=0))
    )
    assert json.loads(row(runs, problem="t:y", model="SVR", replica=0).params) == {"C": 10}
    flat = row(runs, problem="t:flat")
    assert flat.nrmse.isna().all()
    assert flat.message.str.contains("constant").all()
    assert (row(tables["span"], problem="t:flat").span_mean == 0).all()
    assert row(tables["sobol"], problem="t:flat").value.isna().all()


def test_sensitivity_and_cut_hdmr():
    product = {"name": "product", "formula": "a*b + a", "inputs": {"a": [-1, 1], "b": [-1, 1]}}
    tables = sb.run(
        {
            "replicas": 2,
            "functions": [product, "hs45"],
            "sampling": ["lhs", "hss"],
            "models": ["linear", "quadratic", "rbf-hdmr"],
            "studies": "sensitivity",
        }
    )
    truth = row(tables["sobol"], problem="product", model="truth")
    assert truth.inputs.tolist() == ["a", "b", "a b", "a", "b"]
    np.testing.assert_allclose(truth.value, [0.75, 0, 0.25, 1, 0.25], atol=0.01)
    assert tables["interaction"].set_index("problem").order.to_dict() == {"hs45": 3, "product": 2}
    error = row(tables["sobol_error"], problem="product", sampling="lhs").set_index("model")
    assert error.sobol_rmse["quadratic"] < 0.01 < error.sobol_rmse["linear"]
    hdmr = row(tables["runs"], problem="hs45", model="rbf-hdmr")
    assert (hdmr.evaluations <= 50).all()
    assert hdmr.groupby("replica").nrmse.nunique().tolist() == [1, 1]
    ranks = row(tables["average_rank"], metric="nrmse")
    assert row(ranks, group="sampling=lhs").model.tolist() == ["linear", "quadratic"]
    assert row(ranks, group="interaction=high").problems.tolist() == [1, 1, 1]


def test_py_earth_runs_as_a_class():
    pytest.importorskip("pyearth")
    tables = sb.run({"functions": "friedman", "replicas": 1, "models": {"class": "pyearth.Earth"}})
    assert tables["nrmse"].nrmse_mean[0] < 0.5


def test_irsn5d_gives_all_four_tables(real_data):
    dataset = {
        "path": str(real_data / "irsn5d" / "dataIRSN5D.txt.gz"),
        "test": str(real_data / "irsn5d" / "testIRSN5D.txt.gz"),
        "targets": "keff",
        "uncertain": ["b", "e"],
    }
    config = {"datasets": dataset, "models": ["krg-ga", "rf"], "replicas": 2, "studies": "span"}
    tables = sb.run(config)
    assert [len(tables[name]) for name in ("nrmse", "relative_error", "rank", "span")] == [2] * 4
    kriging, forest = tables["nrmse"].nrmse_mean
    assert kriging < 0.25
    assert 0.4 < forest < 0.6
    assert tables["significance"].pairs.tolist() == [324]
