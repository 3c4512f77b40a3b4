import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.inputs.notation import assignments, parse, variables_of
from surrobench.inputs.variables import Range

EVEN = (np.arange(200_000) + 0.5) / 200_000


def values_of(spec, u=EVEN):
    return parse("x", spec).from_unit(np.asarray(u, dtype=float))


@pytest.mark.parametrize(
    "spec",
    ["1:4", " 1 : 4 ", [1, 4], (1.0, "4"), np.array([1, 4]), "[1, 4]", "uniform(1,4)", "2.5+-1.5"],
)
def test_the_spellings_of_a_range(spec):
    assert parse("x", spec) == Range(1, 4)


@pytest.mark.parametrize("spec", ["1e-3:10:log", [1e-3, 10, "log"], "loguniform(1e-3, 10)"])
def test_a_log_range_is_even_in_the_logarithm(spec):
    np.testing.assert_allclose(values_of(spec, [0, 0.25, 0.5, 1]), [1e-3, 1e-2, 0.1, 10])


@pytest.mark.parametrize(
    ("spec", "levels"),
    [("2..5", [2, 3, 4, 5]), ("-1..0", [-1, 0]), ("2, 1.2,1.5,9", [1.2, 1.5, 2, 9])],
)
def test_separate_values_are_equally_likely(spec, levels):
    found, counts = np.unique(values_of(spec), return_counts=True)
    assert found.tolist() == levels
    assert np.ptp(counts) == 0
    assert values_of(spec, [0, 1]).tolist() == [levels[0], levels[-1]]


@pytest.mark.parametrize("family", ["normal", "lognormal", "gumbel", "weibull"])
@given(mean=st.floats(1e-6, 1e9), percent=st.floats(0.01, 40))
def test_a_distribution_has_the_mean_and_deviation_given(family, mean, percent):
    x = values_of(f"{family}({mean}, {percent}%)", (np.arange(20_000) + 0.5) / 20_000)
    assert (x.mean(), x.std()) == pytest.approx((mean, mean * percent / 100), rel=2e-3)


def test_the_shapes_of_the_distributions():
    assert stats.skew(values_of("gumbel(3, 1)")) == pytest.approx(1.1395, abs=0.01)
    np.testing.assert_allclose(values_of("weibull(2, 2)"), -2 * np.log1p(-EVEN), rtol=1e-7)
    assert stats.skew(np.log(values_of("lognormal(3, 2)"))) == pytest.approx(0, abs=1e-6)
    assert values_of("triangular(1, 2, 4)").mean() == pytest.approx(7 / 3)


@pytest.mark.parametrize(("low", "high"), [(-1, 2), (9, 11), (-11, -9)])
def test_truncation_even_far_in_a_tail(low, high):
    found = values_of(f"normal(0, 1, low={low}, high={high})", EVEN[::999])
    np.testing.assert_allclose(found, stats.truncnorm.ppf(EVEN[::999], low, high), atol=1e-9)


def test_variation_about_each_concept():
    own = np.array([10.0, -50.0])
    np.testing.assert_allclose(parse("t", "+-0.1").about(own).ends, [[9.9, -50.1], [10.1, -49.9]])
    np.testing.assert_allclose(parse("t", "±2%").about(own).ends, [[9.8, -51], [10.2, -49]])
    scatter = parse("t", "normal(*, 10%)").about(own).from_unit(stats.norm.cdf(1))
    np.testing.assert_allclose(scatter, [11, -45])


def test_names_may_hold_equals_signs():
    found = assignments(["a=b=0:1", "F (n=3)=normal(5, 1, low=0)", "k=2", "T"], columns=["k=2"])
    assert list(found) == ["a=b", "F (n=3)", "k=2", "T"]
    assert (found["F (n=3)"].ends, found["k=2"]) == ((0, np.inf), None)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("2:1", "lower bound 2 is above"),
        ("0:inf", "finite number"),
        ("1,5:2,5", "not '1,5'"),
        ("1-4", "cannot read '1-4'"),
        ("(1,4)", "cannot read"),
        ("{1,2,3}", "cannot read"),
        ("normal 5,1", "cannot read"),
        ("1..1000:log", "cannot read"),
        ("0:1:log", "above 0"),
        ("0:1:0.1", "only :log"),
        ("1.5..3", "whole numbers"),
        ("Al,,Ti", "empty"),
        ("1,1.0", "twice"),
        ("+--1", "negative"),
        ("normal(5, -1)", "negative"),
        ("normal(0, 5%)", "above 0"),
        ("normal(5", "quotes"),
        ("normal(5)", "normal(mean, standard deviation)"),
        ("normal(5, 1, min=0)", "only low= and high="),
        ("normal(0, 1, low=99)", "whole distribution"),
        ("lognormal(-5, 1)", "above 0"),
        ("gumble(5, 1)", "did you mean 'gumbel'"),
        ("triangular(1, 4, 2)", "rising order"),
        ([0, 1, 2], "for levels"),
        ([True, 2], "[low, high]"),
    ],
)
def test_mistakes_are_named(spec, message):
    with pytest.raises(InputError, match=f"^x: .*{re.escape(message)}"):
        parse("x", spec)


@given(st.text("0123456789.:,+-%e()*= log", max_size=12))
def test_any_text_is_read_or_refused_in_words(text):
    try:
        variable = parse("x", text)
    except InputError:
        return
    assert np.isfinite(variable.about(np.array(1.0)).from_unit(np.array([0.1, 0.9]))).all()


MIXED = {"F": "gumbel(5, 1)", "m": "Al,Ti", "k": "1:99:log", "n": "2..8", "t": [0, 1]}


def test_rank_correlations_leave_each_input_as_it_was():
    inputs = Inputs(variables_of(MIXED), (("F", "k", 0.6), ("t", "k", -0.3)))
    X = inputs.from_unit(stats.qmc.Sobol(5, rng=0).random(2**14))
    expected = [[1, 0.6, 0], [0.6, 1, -0.3], [0, -0.3, 1]]
    np.testing.assert_allclose(stats.spearmanr(X[:, [0, 2, 4]])[0], expected, atol=0.003)
    assert stats.kstest(X[:, 2], stats.loguniform(1, 99).cdf).statistic < 0.005
    np.testing.assert_allclose(inputs.from_unit(inputs.to_unit(X)), X, rtol=1e-6)
    assert inputs.frame(X).m.value_counts().to_dict() == {"Al": 2**13, "Ti": 2**13}


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([("F", "k", 0.9), ("k", "t", 0.9)], "F, k, t cannot exist together"),
        ([("F", "k", 1)], "between -1 and 1"),
        ([("F", "k", 0.1), ("k", "F", 0.2)], "given once"),
        ([("F", "m", 0.1)], "no order"),
        ([("F", "K", 0.1)], "did you mean 'k'"),
    ],
)
def test_impossible_correlations_are_refused(pairs, message):
    with pytest.raises(InputError, match=message):
        Inputs(variables_of(MIXED), tuple(pairs))
