import numpy as np
import pandas as pd
import pytest

import surrobench as sb
from tests.commands import printed, surrobench


@pytest.fixture
def runs(tmp_path):
    """y = size × T + 5 for steel; `idle` does nothing, and one run failed."""
    U = sb.sample("lhs", 60, 3, seed=0)
    steel = np.arange(60) % 2 == 0
    table = pd.DataFrame({"size, mm": 1 + U[:, 0], "T": 20 + 10 * U[:, 1], "idle": U[:, 2]})
    table["alloy"] = np.where(steel, "steel", "=brass")
    table["g"] = 9.81
    table["y"] = table["size, mm"] * table["T"] + 5 * steel
    table.assign(y=table.y.drop(7)).to_csv(tmp_path / "runs.csv", index=False)
    return table


def test_spans_of_the_tables_rows(tmp_path, runs):
    words = ["span", "runs.csv", "-t", "Y", "-u", "T", "--bounds", "T=20:40", "--model", "best"]
    ended = surrobench(
        *words, "--folds", 3, "--plot", "b.svg", "--against", "size, mm", cwd=tmp_path
    )
    spans = printed(ended)
    assert "the best of 11" in ended.stderr
    np.testing.assert_allclose(spans.span, 20 * runs["size, mm"], rtol=1e-4)
    np.testing.assert_allclose(spans.nominal, runs.y, rtol=1e-4)
    np.testing.assert_allclose(spans[["T_at_min", "T_at_max"]], [[20, 40]] * 60)
    assert ((spans.span_low <= spans.span) & (spans.span <= spans.span_high)).all()
    np.testing.assert_allclose(spans.extrapolation, 1, atol=0.05)
    assert set(spans.alloy) == {"steel", "'=brass"}
    assert b"<svg" in (tmp_path / "b.svg").read_bytes()


def test_concepts_need_no_value_for_an_uncertain_input(tmp_path, runs):
    (tmp_path / "c.csv").write_text('model,alloy,idle,"size, mm"\nA,steel,0.5,1.5\n')
    words = ["-t", "y", "-u", "T", "--bounds", "T=22:28", "--concepts", "c.csv"]
    span = printed(surrobench("span", "runs.csv", *words, cwd=tmp_path)).squeeze()
    assert (span.model, span.model_given) == ("auto", "A")
    assert (span.nominal, span.span) == pytest.approx((1.5 * 25 + 5, 9), rel=1e-3)


def test_sobol_finds_the_input_to_drop(tmp_path, runs):
    bounds = ["--bounds", "size, mm=1:2", "--bounds", "T=20:30"]
    ended = surrobench("sobol", "runs.csv", "-t", "y", *bounds, cwd=tmp_path)
    indices = printed(ended)
    variances = np.array([25**2 / 12, 1.5**2 * 100 / 12, 0, 25 / 4])
    first = indices[indices["index"] == "first"].value
    np.testing.assert_allclose(first, variances / (variances.sum() + 100 / 144), atol=0.01)
    assert indices[indices.droppable].inputs.tolist() == ["idle"]
    assert "can be dropped: idle." in ended.stderr
    assert indices.cv_nrmse_after_dropping[0] < 0.01


def test_a_saved_model_predicts_in_a_new_process_with_columns_in_another_order(tmp_path, runs):
    surrobench("fit", "runs.csv", "-t", "y", "--save", "m.sbm", cwd=tmp_path)
    new = pd.DataFrame({"alloy": ["steel", "=brass"], "idle": 0.5, "T": [25, 35], "size, mm": 1.5})
    new.to_csv(tmp_path / "new.csv", index=False)
    found = printed(surrobench("predict", "m.sbm", "new.csv", cwd=tmp_path))
    assert list(found) == [*new, "y_predicted", "y_std", "success_probability", "extrapolation"]
    np.testing.assert_allclose(found.y_predicted, [42.5, 52.5], rtol=1e-3)
    np.testing.assert_allclose(found.extrapolation, [0, 0.5], atol=0.03)
    np.testing.assert_allclose(sb.load(tmp_path / "m.sbm").predict(new), found.y_predicted)
    new.assign(g=[1.62, 9.81], serial=["9007199254740993", ""]).to_csv(
        tmp_path / "new.csv", index=False
    )
    ended = surrobench("predict", "m.sbm", "new.csv", cwd=tmp_path)
    assert np.isinf(printed(ended).extrapolation).tolist() == [True, False]
    assert "g was always 9.81" in ended.stderr
    assert ",9007199254740993," in ended.stdout


def test_the_equation_is_in_the_users_units(tmp_path):
    a = np.array([1.0, 2.5, 3, 4.5, 7, 8, 9.5, 11])
    grade = np.array([304, 316] * 4)
    table = pd.DataFrame({"a": a, "grade": grade, "y": 3 * a**2 - 40 * (grade == 316)})
    table.to_csv(tmp_path / "t.csv", index=False)
    words = ["-t", "y", "--categorical", "grade", "--equation"]
    name, _, formula = surrobench("fit", "t.csv", *words, cwd=tmp_path).stdout.partition(" = ")
    assert (name, eval(f"({formula})", {"a": 6.0, "grade": 316})) == ("y", pytest.approx(68))


def test_three_rows_are_too_few_to_cross_validate(tmp_path):
    (tmp_path / "t.csv").write_text("a,y\n0.5,1\n2,7\n3.5,4\n")
    assert (
        "too few rows" in surrobench("compare", "t.csv", "-t", "y", cwd=tmp_path, status=2).stderr
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("span -u T --bounds T=2:1", "T: the lower bound 2"),
        ("span -u T --bounds idle=0:1", "'idle' is not uncertain"),
        ("span -u alloy=0:1", "categorical"),
        ("span -u alloy=stel", "did you mean 'steel'"),
        ("span -u T=normal(25,1)", "no least or no greatest"),
        ("span -u T=+-1 --bounds T=1:2", "given twice"),
        ("sobol --bounds T=+-1", "varies about a concept"),
        ("span -u Temp", "Temp"),
        ("sobol --model rbf-hdmr", "needs a function to call"),
        ("fit --save runs.csv", "would be lost"),
        ("fit --save m.sbm --model sklearn.svm.SVR", "only surrobench's own models"),
        ("fit --equation --model rf", "rf has no equation"),
    ],
)
def test_mistakes_are_named(tmp_path, runs, words, message):
    assert (
        message in surrobench(*words.split(), "runs.csv", "-t", "y", cwd=tmp_path, status=2).stderr
    )


def test_dependent_inputs_get_shapley_effects(tmp_path, real_data):
    table = real_data / "energy_efficiency" / "ENB2012_data.csv"
    ended = surrobench("sobol", table, "-t", "Y1", "-t", "Y2", "--model", "linear", cwd=tmp_path)
    assert printed(ended)["index"].tolist() == ["shapley"] * 16
    assert "determine each other: X1, X2, X3, X4, X5" in ended.stderr


def test_the_default_span_reaches_the_peak_of_irsn5d(tmp_path, real_data):
    uncertain = [word for name in "beprl" for word in ("-u", name)]
    table = real_data / "irsn5d" / "dataIRSN5D.txt.gz"
    assert (
        printed(surrobench("span", table, "-t", "keff", *uncertain, cwd=tmp_path)).maximum[0] > 0.85
    )
