"""`propagate` from tables, models and functions. A simulator's kept runs are in runner/."""

import logging

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import surrobench as sb
from surrobench.errors import Failure, InputError
from tests.commands import printed, surrobench

STATISTICS = ["mean", "std", "q01", "q05", "q50", "q95", "q99"]
SCATTER = {"a": "normal(0, 0.3)", "b": "normal(0, 0.4)"}  # so that a + b has the deviation 0.5
QUICK = {"models": "linear", "jobs": 1}
KRIGING = {"models": "krg-sp", "folds": 3}


@pytest.fixture
def runs():
    table = sb.sample("lhs", 40, inputs=["a=-2:2", "b=-2:2", "t=1:3", "alloy=Al,Ti"])
    y = table.a + table.b + 10 * table.t + 5 * (table.alloy == "Ti")
    return table.assign(y=y)


def values(table, target="y"):
    return table[table.target == target].set_index("statistic")["value"]


def normal(mean, deviation):
    return [mean, deviation, *stats.norm(mean, deviation).ppf([0.01, 0.05, 0.5, 0.95, 0.99])]


def test_a_table_has_one_concept_with_the_other_inputs_mid_range(runs):
    table = sb.propagate(runs, "y", SCATTER, **QUICK).table
    assert list(table) == ["target", "model", "cv_nrmse", "statistic", "value", "low", "high"]
    assert list(table.statistic) == STATISTICS
    middle = 5 * (runs.t.min() + runs.t.max()) + 5
    assert list(table.value) == pytest.approx(normal(middle, 0.5), abs=0.01)


def test_concepts_with_scatter_about_their_own_values_and_a_correlation(runs):
    concepts = pd.DataFrame({"name": ["x", "z"], "a": [0, 1], "t": [1.5, 2], "alloy": ["Al", "Ti"]})
    uncertain, rank = ["a=normal(*, 0.3)", "b=normal(0, 0.4)"], 6 / np.pi * np.arcsin(0.25)
    table = sb.propagate(
        runs, "y", uncertain, concepts=concepts, correlations=[("a", "b", rank)], **QUICK
    ).table
    for name, mean in {"x": 15, "z": 26}.items():
        found = list(values(table[table.name == name]))
        assert found == pytest.approx(normal(mean, np.sqrt(0.25 + 0.12)), abs=0.012)


def test_a_name_alone_varies_over_its_range_or_its_levels(runs):
    found = values(sb.propagate(runs, "y", ["t", "alloy"], **QUICK).table)
    assert found["std"] == pytest.approx(np.hypot(10 * np.ptp(runs.t) / 12**0.5, 2.5), rel=0.005)


def test_each_limit_and_any_of_them_on_the_command_line(runs, tmp_path):
    name = "σ <= max (N = 1)"
    runs.rename(columns={"y": name}).to_csv(tmp_path / "runs.csv", index=False)
    words = ["-u", "a=normal(0,0.3)", "-u", "b=normal(0,0.4)", "-u", "t=2", "-u", "alloy=Al"]
    words += ["--limit", f"{name}<=21", "--limit", f"{name} >= 18.5", "--plot", "risk.svg"]
    table = printed(surrobench("propagate", "runs.csv", *words, "--model", "linear", cwd=tmp_path))
    risks = table[table.statistic == "failure_probability"]
    assert list(risks.target) == [name, name, "any"]
    assert list(risks.limit) == [f"{name}<=21", f"{name}>=18.5", "any"]
    tails = stats.norm.sf([2, 3])
    assert list(risks.value) == pytest.approx([*tails, tails.sum()], rel=0.05)
    assert "σ &lt;= max (N = 1)&lt;=21 fails: 0.02" in (tmp_path / "risk.svg").read_text()


def test_a_model_and_its_file_answer_as_the_table_does(runs, tmp_path):
    model = sb.fit(runs, "y", save=tmp_path / "m.sbm", **QUICK)
    expected = sb.propagate(runs, "y", SCATTER, limits="y<=26", **QUICK).table
    for source in (model, tmp_path / "m.sbm"):
        found = sb.propagate(source, uncertain=SCATTER, limits="Y<=26", jobs=1).table
        pd.testing.assert_frame_equal(found, expected, atol=1e-9)


def test_failures_beyond_the_runs_are_left_open_and_runs_are_named(runs, caplog):
    uncertain = {"a": "normal(2, 1)", "b": [0, 0], "t": [2, 2], "alloy": "Al"}
    risk = sb.propagate(runs, "y", uncertain, limits="y<=25", **QUICK).table.iloc[-1]
    assert risk.low < stats.norm.sf(3) / 2 and risk.high > 2 * stats.norm.sf(3)
    assert "a reaches 4.326 where they cover" in caplog.text
    named = caplog.text.split("failure probability open")[1].split("a=")[1].split(",")[0]
    assert float(named) > 2.5


def test_no_failure_seen_is_a_bound_and_never_zero(runs, caplog):
    caplog.set_level(logging.INFO)
    risk = sb.propagate(runs, "y", {"a": [-1, 1]}, limits="y<=30", **QUICK).table.iloc[-1]
    assert risk.low == 0 < risk.value == risk.high < 1e-3
    assert "an upper bound" in caplog.text


def test_a_concept_that_changes_what_no_run_did_has_no_limits_to_its_intervals(runs):
    concepts = pd.DataFrame({"t": 2, "alloy": "Al", "g": [9.8, 1.6]})
    asked = {"concepts": concepts, "limits": "y<=21", **QUICK}
    table = sb.propagate(runs.assign(g=9.8), "y", SCATTER, **asked).table
    assert np.isfinite(table[table.g == 9.8][["low", "high"]]).all(axis=None)
    assert list(table[table.g == 1.6].high) == [np.inf] * 7 + [1, 1]


def test_the_chance_that_the_solver_fails_is_stated_apart(caplog):
    runs = sb.sample("lhs", 80, inputs=["a=0:1", "b=0:1"])
    runs["y"] = (runs.a + runs.b).where(runs.a < 0.7)
    table = sb.propagate(runs, "y", ["a=0.4:0.8", "b"], limits="y<=5", **QUICK).table
    assert table.success_probability.to_numpy() == pytest.approx(0.75, abs=0.06)
    assert table.value.iloc[-1] < 1e-3 and "The solver itself fails" in caplog.text


def test_fine_runs_helped_by_coarse_ones():
    points = sb.sample("lhs", 30, inputs=["a=-2:2", "b=-2:2"])
    coarse = points.assign(mesh="coarse", y=0.8 * (points.a + points.b) + 3)
    fine = points[:10].assign(mesh="fine", y=points.a + points.b)
    asked = {"fidelity": "mesh=fine", "limits": "y<=1", "jobs": 1, **KRIGING}
    found = values(sb.propagate(pd.concat([coarse, fine]), "y", SCATTER, **asked).table)
    assert list(found) == pytest.approx([*normal(0, 0.5), stats.norm.sf(2)], abs=0.02)


def test_a_curve_is_refused(runs):
    with pytest.raises(InputError, match="is a curve"):
        sb.propagate(runs.assign(F1=runs.y, F2=runs.y), uncertain=SCATTER, curve="force=F*")


IMPOSSIBLE = [
    ({"uncertain": ["a=normal(0, -1)"]}, "standard deviation may not be negative"),
    ({"uncertain": ["a=lognormal(-1, 1)"]}, "lognormal mean must be above 0"),
    (
        {
            "uncertain": ["a=lognormal(*, 1)"],
            "concepts": {"a": [1, -1], "b": 0, "t": 2, "alloy": "Al"},
        },
        "a is -1 in concept 2",
    ),
    ({"uncertain": ["nothing"]}, "nothing"),
    ({"uncertain": ["alloy=normal(0, 1)"]}, "alloy is categorical"),
    ({"correlations": [("a", "b", 0.9), ("b", "t", 0.9), ("a", "t", -0.9)]}, "cannot exist"),
    ({"correlations": [("a", "b", 1.5)]}, "between -1 and 1"),
    ({"correlations": [("a", "b")]}, "must be a list such as"),
    ({"uncertain": ["a"], "correlations": [("a", "b", 0.3)]}, "b is not uncertain"),
    ({"concepts": {"a": 1}}, "alloy"),
    ({"limits": ["y=3"]}, "should say what must hold"),
    ({"limits": ["y<=much"]}, "should end in a number"),
    ({"tolerance": 5}, "share below 1"),
    ({"batch": 0}, "batch must be a whole number"),
    ({"plot": "risk.jpg"}, "must end in .svg"),
]


@pytest.mark.parametrize(("asked", "cause"), IMPOSSIBLE)
def test_impossible_input_is_refused_before_any_run(runs, asked, cause):
    calls, asked = [], {"uncertain": ["a", "b", "t"]} | asked
    inputs = {"a": [-2, 2], "b": [-2, 2], "t": [1, 3], "alloy": "Al,Ti"}
    for source, options in ((runs, QUICK), (calls.append, {"inputs": inputs})):
        with pytest.raises(InputError, match=cause):
            sb.propagate(source, "y", **asked, **options)
    assert not calls


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"limits": "yy<=3"}, "did you mean 'y'"),
        ({"runs": 9}, "is for a simulator"),
        ({"uncertain": []}, "at least one uncertain"),
    ],
)
def test_what_a_table_cannot_answer_is_refused(runs, asked, cause):
    with pytest.raises(InputError, match=cause):
        sb.propagate(runs, "y", **{"uncertain": "a"} | asked, **QUICK)


@pytest.mark.slow
def test_a_function_with_the_defaults():
    def f(X):
        return {"g": 3 - X[:, 0], "square": X[:, 0] ** 2}

    risk = sb.propagate(f, inputs={"a": "normal(0, 1)"}, limits=["g>=0"], runs=120, seed=0)
    assert values(risk.table, "g").iloc[-1] == pytest.approx(stats.norm.sf(3), rel=0.05)
    assert values(risk.table, "square")["q95"] == pytest.approx(stats.chi2(1).ppf(0.95), rel=0.02)
    assert list(risk.runs) == ["a", "g", "square", "status"] and len(risk.runs) < 30
    assert list(risk.history) == ["runs", "value", "low", "high"]
    assert list(risk.history.iloc[-1]) == [
        len(risk.runs),
        *risk.table.iloc[-1][["value", "low", "high"]],
    ]


def test_a_function_gets_each_point_once_and_no_more_than_the_runs():
    calls = []

    def f(points):
        calls.append(points)
        y = np.sin(3 * points.a) + (points.alloy == "Ti")
        return {"y": y, "curve": np.outer(y, [1, 2]), "note": "fine"}

    inputs = {"a": "normal(0, 1)", "alloy": "Al,Ti"}
    risk = sb.propagate(f, inputs=inputs, runs=11, batch=4, tolerance=0, **KRIGING)
    made = pd.concat(calls, ignore_index=True)
    pd.testing.assert_frame_equal(made, risk.runs[["a", "alloy"]])
    assert len(made.drop_duplicates()) == len(made) == 11
    assert set(risk.table.target) == {"y"} and "curve_2" in risk.runs


def test_inputs_with_a_distribution_scatter_though_others_are_named():
    inputs = {"a": "uniform(0, 1)", "b": [0, 4], "c": [0, 8]}
    risk = sb.propagate(lambda X: X.sum(axis=1), "sum", "b", inputs=inputs, runs=8, **KRIGING)
    assert list(risk.runs.nunique()[:3] > 1) == [True, True, False]
    assert list(values(risk.table, "sum")[:2]) == pytest.approx([6.5, (17 / 12) ** 0.5], rel=0.02)


def test_an_error_fails_one_run_and_a_bug_is_raised():
    def f(X):
        if (X[:, 0] > 1).any():
            raise RuntimeError("diverged")
        return X[:, 0]

    risk = sb.propagate(f, inputs={"a": "normal(0, 1)"}, runs=8, **KRIGING)
    assert list(risk.runs.status == "failed") == list(risk.runs.a > 1) and risk.runs.a.max() > 1
    with pytest.raises(RuntimeError, match="diverged"):
        sb.propagate(f, inputs={"a": "normal(9, 1)"}, **KRIGING)
    with pytest.raises(Failure, match="0 of . runs gave y"):
        sb.propagate(lambda X: X[:, 0] * np.nan, inputs={"a": [0, 1]}, **KRIGING)


def test_a_limit_on_what_a_function_does_not_return_costs_one_run_which_is_handed_back():
    with pytest.raises(InputError, match="unknown output 'h'") as raised:
        sb.propagate(lambda X: {"g": X[:, 0]}, inputs=SCATTER, limits="h>=0")
    assert len(raised.value.runs) == 1


@pytest.mark.parametrize(
    ("output", "limit", "advised"),
    [
        (lambda r: np.maximum(r.a - 0.6, 0), "z<=0", "z<=0.0"),
        (lambda r: np.round(r.a), "z>=0", "'z>=-0.5'"),
    ],
    ids=["a floor", "a count"],
)
def test_an_output_that_rests_on_its_limit_is_refused(runs, output, limit, advised):
    with pytest.raises(InputError, match=f"z is exactly 0 in .* as in .?{advised}"):
        sb.propagate(runs.assign(z=output), (), SCATTER, limits=[limit], ignore="y", **QUICK)


@pytest.mark.parametrize(
    ("columns", "cause"), [(["thik", "w"], "did you mean 'thick'"), (["name"], "none of the")]
)
def test_concepts_that_miss_their_inputs_are_refused_before_any_run(columns, cause):
    calls, inputs = [], {"thick": [2, 8], "w": [1, 2], "load": "normal(1, 0.5)"}
    with pytest.raises(InputError, match=cause):
        sb.propagate(calls.append, inputs=inputs, concepts=pd.DataFrame(2.0, [0], columns))
    assert not calls


def test_limits_that_cannot_both_hold_are_refused(runs):
    with pytest.raises(InputError, match="y>=3 and y<=1 cannot both hold"):
        sb.propagate(runs, "y", SCATTER, limits=["y>=3", "y<=1"], **QUICK)
