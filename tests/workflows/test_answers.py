"""Sobol indices and spans of tables that could mislead, each beside its innocent twin."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import surrobench as sb
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.inputs.observed import as_observed

EVEN = (np.arange(200) + 0.5) / 200
SHUFFLED = np.random.default_rng(0).permutation(EVEN)
QUICK = {"targets": "y", "folds": 3, "jobs": 1}
SKEWED = stats.lognorm.ppf(EVEN, 1)


@pytest.mark.parametrize(
    ("a", "formula", "share", "assumed"),
    [
        (
            SKEWED,
            "a + 12 * b",
            SKEWED.var() / (SKEWED.var() + 12),
            "uneven spread of its column (a)",
        ),
        (10 ** (4 * EVEN), "log10(a) + 2 * b", 0.8, "uneven spread of its column (a)"),
        (EVEN > 0.5, "a + 1.4 * b", 0.605, "as often as they occur (a)"),
        (EVEN > 0.9, "a + b", 0.09 / (0.09 + 1 / 12), "as often as they occur (a)"),
        (EVEN, "a + 2 * b", 0.2, "uniformly over its range (a, b)"),
    ],
)
def test_an_input_varies_as_its_column_does(a, formula, share, assumed, caplog):
    table = pd.DataFrame({"a": a * 1.0, "b": SHUFFLED}).eval(f"y = {formula}")
    caplog.set_level("INFO")
    found = sb.sobol(table, models="auto" if "log" in formula else "linear", **QUICK)
    assert found.value[0] == pytest.approx(share, abs=0.01)
    assert assumed in caplog.text


def test_bounds_overrule_the_column_and_a_rare_category_counts_as_rare():
    table = pd.DataFrame({"a": SKEWED, "m": np.where(SHUFFLED < 0.1, "Ti", "Al")})
    table["y"] = table.a + 10 * (table.m == "Ti")
    found = sb.sobol(table, {"a": "normal(2, 3)"}, models="linear", **QUICK)
    assert found.value[:2].tolist() == pytest.approx([0.5, 0.5], abs=0.01)


@given(
    st.integers(12, 500), st.sampled_from(["lhs", "maximin", "sobol", "hss"]), st.integers(0, 99)
)
def test_a_design_stays_uniform(n, design, seed):
    X = sb.sample(design, n, 3, seed)
    assert as_observed(Inputs.of_columns(X), X).is_box


def test_random_columns_are_seldom_uneven_and_normal_ones_mostly():
    def share_uniform(X):
        variables = as_observed(Inputs.of_columns(X), X).variables.values()
        return np.mean([type(variable).__name__ == "Range" for variable in variables])

    rng = np.random.default_rng(0)
    assert share_uniform(rng.random((60, 1000))) > 0.97
    assert share_uniform(rng.normal(size=(100, 1000))) < 0.03


def test_a_weak_input_that_the_model_needs_is_kept_and_an_idle_one_is_not():
    table = sb.sample("lhs", 40, inputs=dict.fromkeys(["a", "weak", "idle"], (0, 1)))
    found = sb.sobol(table.eval("y = a + 0.02 * weak"), models="linear", **QUICK)
    assert found[found.droppable].inputs.tolist() == ["idle"]
    noisy = table.assign(y=table.a + 0.02 * table.weak + 0.1 * SHUFFLED[:40])
    found = sb.sobol(noisy, models="linear", **QUICK)
    assert found[found.droppable].inputs.tolist() == ["weak", "idle"]


def test_too_many_inputs_are_refused_and_many_get_no_pairs():
    X = pd.DataFrame(np.random.default_rng(0).random((12, 501))).add_prefix("x")
    with pytest.raises(InputError, match="at most 500 inputs"):
        sb.sobol(X.assign(y=X.x0), models="linear", inputs=list(X), **QUICK)
    some = list(X)[:101]
    found = sb.sobol(X.assign(y=X.x0), samples=16, models="linear", inputs=some, **QUICK)
    assert set(found["index"]) == {"first", "total"}


def test_runs_that_differ_only_in_what_is_uncertain_are_one_concept():
    table = pd.DataFrame({"t": np.repeat([1.0, 2, 3, 4, 5], 40), "v": SHUFFLED, "steel": "S355"})
    found = sb.spans(table.eval("y = t * v"), None, "v=0:1", models="quadratic", **QUICK)
    np.testing.assert_allclose(found[["t", "span", "nominal"]], np.outer(range(1, 6), [1, 1, 0.5]))
    assert "y" not in found and set(found.steel) == {"S355"}


def test_the_distance_from_each_extreme_to_the_nearest_run(caplog):
    points = sb.sample("maximin", 80, inputs={"a": [0, 1], "b": [0, 1]}).eval("y = a + b")
    for table, is_far in ((points, False), (points[points.y < 1.1], True)):
        found = sb.spans(table, None, ["a", "b"], models="linear", **QUICK).squeeze()
        U = (table[["a", "b"]] - table[["a", "b"]].min()) / np.ptp(table[["a", "b"]], axis=0)
        nearest = [np.hypot(*(U - corner).to_numpy().T).min() for corner in (0, 1)]
        assert [found.minimum_distance, found.maximum_distance] == pytest.approx(nearest)
        assert ("far from every run" in caplog.text) == is_far


def test_bounds_beyond_the_runs_draw_a_warning(caplog):
    table = pd.DataFrame({"T": 20 + 60 * EVEN, "b": SHUFFLED}).eval("y = T + 50 * b")
    model = sb.fit(table, models="linear", **QUICK)
    sb.sobol(table, ["T=20:80"], models="linear", **QUICK)
    sb.spans(model, table.iloc[0], "T=normal(50, 5, low=20, high=80)")
    assert "the runs cover only" not in caplog.text
    sb.sobol(table, ["T=293:353"], models="linear", **QUICK)
    sb.sobol(model, {"T": "normal(50, 30)"})
    sb.spans(model, table.iloc[0], "T=0:100")
    assert caplog.text.count("the runs cover only 20.15 to 79.85") == 3


def test_dataframes_as_people_have_them():
    table = pd.DataFrame({1: EVEN, 2: SHUFFLED, 3: EVEN + 10 * SHUFFLED}, index=SHUFFLED)
    how = {"models": "linear", "folds": 2, "jobs": 1}
    model = sb.fit(table[[1, 3]], 3, join=table[[2]].sort_index(), inputs=table.columns[:2], **how)
    np.testing.assert_allclose(model.predict(table[[2, 1]]), table[3])
    assert sb.predict(model, table).index.equals(table.index)
    assert sb.spans(model, table[:1], {1: [0, 1]}).span.item() == pytest.approx(1)
    with pytest.raises(InputError, match="a position or a column's name"):
        sb.spans(model, table[:1], [1])
