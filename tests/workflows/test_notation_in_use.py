"""Log ranges, whole numbers, levels, tolerances and distributions, wherever they may be given."""

import pickle
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import surrobench as sb
from surrobench.errors import InputError
from tests.commands import printed, surrobench

QUICK = {"targets": "y", "models": "quadratic", "folds": 3, "jobs": 1}


def test_sample_prints_each_kind(tmp_path):
    specs = ["k=1e-3:10:log", "ribs=2..5", "m=Al,Ti", "F=normal(50, 10%)", "T=gumbel(20, 2)"]
    words = [*(w for spec in specs for w in ("-i", spec)), "--correlation", "F", "T", "-0.7"]
    points = printed(surrobench("sample", "lhs", "-n", 400, *words, cwd=tmp_path))
    assert np.histogram(np.log10(points.k), range(-3, 2))[0].tolist() == [100] * 4
    assert points.ribs.value_counts().to_dict() == dict.fromkeys([2, 3, 4, 5], 100)
    assert (points.ribs.dtype.kind, (points.m == "Ti").sum()) == ("i", 200)
    assert (points.F.mean(), points.F.std()) == pytest.approx((50, 5), rel=0.01)
    assert stats.spearmanr(points.F, points["T"])[0] == pytest.approx(-0.7, abs=0.06)


def test_sample_about_concepts():
    concepts = pd.DataFrame({"name": ["p", "q"], "t": [2.0, 50.0]})
    points = sb.sample("lhs", 200, inputs=["t=+-2%", "F=0:1"], concepts=concepts).groupby("name").t
    np.testing.assert_allclose([points.min(), points.max()], [[1.96, 49], [2.04, 51]], rtol=3e-4)
    with pytest.raises(InputError, match="t varies about a concept"):
        sb.sample("lhs", 5, inputs="t=+-2%")
    assert sb.sample("hss-plain", 50, inputs=["a=normal(0, 1)"]).a.min() > -3


@pytest.mark.parametrize("saved", [False, True])
def test_spans_of_each_kind_from_a_table_and_from_its_model_file(bracket, tmp_path, saved):
    source, how = bracket, QUICK
    if saved:
        source, how = tmp_path / "m.sbm", {"folds": 3, "jobs": 1}
        sb.fit(bracket, save=source, **QUICK)
    uncertain = ["t=+-10%", "ribs=3..5", "material=Ti,Steel", "load=-0.5,0.25,1"]
    found = sb.spans(source, bracket[:6], uncertain, **how)
    t = bracket.t[:6]
    np.testing.assert_allclose(found.minimum, 0.9 * t * 6 + 0.25**2)
    np.testing.assert_allclose(found.maximum, 1.1 * t * 8 + 10 + 1)
    np.testing.assert_allclose(found.nominal, bracket.y[:6])
    worst = found[["ribs_at_max", "material_at_max", "material_at_min", "load_at_min"]]
    assert worst.drop_duplicates().to_numpy().tolist() == [[5, "Ti", "Steel", 0.25]]


@pytest.mark.parametrize("name", ["mars", "rf"])
def test_exact_extremes_about_each_concept_agree_with_brute_force(name):
    f = sb.get_function("hartmann3")
    X = sb.sample("lhs", 60, 3)
    model = sb.make_model(name, tuning="none").fit(X, f(X))
    found = sb.spans(model, X[:4], ["x1=+-0.2", "x3=0.1,0.5,0.9"])
    for (a, b, _), span in zip(X[:4], found.span, strict=True):
        grid = np.array(list(product(np.linspace(a - 0.2, a + 0.2, 4001), [b], [0.1, 0.5, 0.9])))
        assert span == pytest.approx(np.ptp(model.predict(grid)), rel=1e-3)
    assert found.optimum_proven.all()


@given(st.integers(0, 99), st.sampled_from([3, 40, 5000]))
def test_whole_numbers_stay_whole_however_many(seed, most):
    best = np.random.default_rng(seed).uniform(1, most)

    def f(X):
        assert not (X[:, 0] % 1).any()
        return (X[:, 0] - best) ** 2 + X[:, 1]

    found = sb.spans(f, [[1, 0]], [0, 1], [f"1..{most}", [0, 1]]).squeeze()
    assert found.minimum == pytest.approx((round(best) - best) ** 2, abs=1e-6)
    assert found.maximum == pytest.approx(max(best - 1, most - best) ** 2 + 1)


def test_a_log_range_finds_a_narrow_peak_at_its_low_end():
    found = sb.spans(lambda X: np.exp(-(np.log(X[:, 0] / 1e-5) ** 2)), [[1]], [0], ["1e-6:1:log"])
    assert found.maximum[0] == pytest.approx(1)


def test_a_loaded_model_with_categories_is_whole(bracket, tmp_path):
    sb.fit(bracket, save=tmp_path / "m.sbm", **QUICK | {"models": "krg-ga"})
    model = pickle.loads(pickle.dumps(sb.load(tmp_path / "m.sbm")))
    assert (model.std(bracket) < 0.05).all()
    spans = sb.spans(model, bracket[:3][["load", "material", "ribs", "t"]], "material")
    np.testing.assert_allclose(spans.span, 10, rtol=0.01)
    own = sb.sobol(model).set_index(["index", "inputs"]).value
    of_file = sb.sobol(tmp_path / "m.sbm", folds=3, jobs=1).set_index(["index", "inputs"]).value
    np.testing.assert_allclose(own, of_file, atol=0.02)
    assert own["first", "material"] == pytest.approx(200 / 9 / bracket.y.var(), rel=0.3)


def test_a_span_over_a_copy_is_not_silently_zero():
    X = sb.sample("lhs", 20, inputs={"a": [0, 1], "b": [0, 1]}).eval("copy = 2 * a")
    model = sb.make_model("linear").fit(X, X.a + X.b)
    with pytest.raises(InputError, match="copy was a copy of a in every run"):
        sb.spans(model, X, ["copy"], [[0, 2]])
    assert sb.spans(model, X[:1], ["a", "copy"], [[0, 1], [0, 2]]).span[0] == pytest.approx(1)


PYTHON = "def f(X): return X.k * X.ribs + 10 * (X.m == 'Ti') + X.F"
SCRIPT = """
import csv, sys
for row in csv.DictReader(sys.stdin):
    print(float(row["k"]) * int(row["ribs"]) + 10 * (row["m"] == "Ti") + float(row["F"]))
"""


def test_a_config_gives_every_kind_of_simulator_the_same_points(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sim.py").write_text(PYTHON)
    (tmp_path / "solve.py").write_text(SCRIPT)
    inputs = {"k": "0.1:10:log", "ribs": "2..8", "m": "Al,Ti", "F": "normal(5, 2)"}
    kinds = {
        "formula": "k * ribs  # the stiffness\n  + 10 * (m == 'Ti')\n  + F",
        "python": "sim.py:f",
        "command": [sys.executable, "solve.py"],
    }
    common = {"inputs": inputs, "uncertain": {"ribs": None, "F": "+-0.5"}}
    config = {
        "functions": [{"name": kind, kind: value} | common for kind, value in kinds.items()],
        "models": "quadratic",
        "replicas": 1,
        "test_size": 20,
        "studies": {"span": {"concepts": 3}, "sensitivity": {}},
    }
    tables = sb.run(config, jobs=1)
    assert (tables["nrmse"].nrmse_mean < 1e-9).all()
    spans = tables["span_concepts"].pivot(index="concept", columns="problem", values="span")
    true = tables["span_concepts"].query("problem == 'formula'").true_span
    np.testing.assert_allclose(spans, np.tile(true.to_numpy()[:, None], 3))
    k = stats.loguniform(0.1, 10)
    variance = k.moment(2) * 29 - (k.mean() * 5) ** 2 + 25 + 4
    totals = tables["sobol"].query("index == 'total' and inputs in ['m', 'F']").groupby("inputs")
    np.testing.assert_allclose(totals.value.mean(), np.array([4, 25]) / variance, atol=0.005)


def test_a_micro_sign_is_a_name():
    function = {"name": "f", "formula": "2*\u00b5", "inputs": {"\u00b5": [0, 1]}}
    tables = sb.run({"functions": function, "models": "linear", "replicas": 1, "studies": "span"})
    assert tables["span"].span_mean[0] == pytest.approx(2)


def test_a_function_gets_text_levels_in_a_dataframe():
    def f(X):
        return X.a + (X.m == "Ti") + 10 * (X.finish == "rough")

    found = sb.sobol(f, ["a=0:1", "m=Al,Ti", "finish=rough"], second_order=False)
    assert found.value[:3].tolist() == pytest.approx([0.25, 0.75, 0], abs=0.005)
    concepts = pd.DataFrame({"a": [0.5, 0.2], "m": "Al", "finish": ["rough", "fine"]})
    assert sb.spans(f, concepts, "m=Al,Ti").maximum.tolist() == pytest.approx([11.5, 1.2])
