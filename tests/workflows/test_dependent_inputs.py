"""What `sobol` and the sensitivity study say of inputs that depend on each other."""

import logging

import numpy as np
import pytest

import surrobench as sb
from benchmarks.check_shapley import CASES, decaying, linear_gaussian, table_of
from surrobench.errors import InputError
from tests.commands import printed, surrobench

QUICK = {"targets": "y", "models": "linear", "folds": 3, "jobs": 1}
RANK = 6 / np.pi * np.arcsin(0.8 / 2)
EXACT = [*linear_gaussian(np.array([1, 2]), decaying(2, 0.8)), 0]  # of a + 2 b, beside an inert c
NORMAL = dict.fromkeys("abc", "normal(0, 1)")


def runs(inputs=NORMAL, correlations=(("a", "b", RANK),)):
    return sb.sample("lhs", 200, inputs=inputs, correlations=correlations).eval("y = a + 2 * b")


def holds(found, truth):
    return ((found.low - 1e-9 <= truth) & (truth <= found.high + 1e-9)).all()


@pytest.mark.slow
def test_stated_distributions_and_correlations(tmp_path):
    runs(dict.fromkeys("abc", "-4:4"), ()).to_csv(tmp_path / "runs.csv", index=False)
    words = ["-u", "a=normal(0, 1)", "--bounds", "b=normal(0, 1)", "--correlation", "A", "b", RANK]
    ended = surrobench("sobol", "runs.csv", "-t", "y", "--model", "linear", *words, cwd=tmp_path)
    found = printed(ended)
    assert found["index"].tolist() == ["shapley"] * 3 and "stated rank corr" in ended.stderr
    np.testing.assert_allclose(found.value, EXACT, atol=0.01)
    assert found.droppable.tolist() == [False, False, True]


def test_a_table_its_model_file_and_its_model_agree(tmp_path, caplog):
    caplog.set_level(logging.INFO, "surrobench")
    sb.fit(runs(), save=tmp_path / "m.sbm", **QUICK)
    of_file = sb.sobol(tmp_path / "m.sbm", folds=3, jobs=1)
    for found in (sb.sobol(runs(), **QUICK), of_file, sb.sobol(sb.load(tmp_path / "m.sbm"))):
        assert holds(found, EXACT) and (found.high - found.low).max() < 0.12
    assert caplog.text.count("a, b follow a Gaussian copula that fits the rows") == 3
    apart = sb.sobol(runs(), second_order=False, assume_independent=True, **QUICK)
    np.testing.assert_allclose(apart.value, [0.2, 0.8, 0] * 2, atol=0.02)


def test_intervals_hold_what_a_poor_model_misses():
    table = runs().eval("y = a + 2 * b + 1.5 * (c**2 - 1)")
    missed = 4.5 / (4.5 + 8.2)
    found = sb.sobol(table, **QUICK)
    assert found.value[2] < 0.05 and holds(
        found, np.add(EXACT, [0, 0, 1]) * [1 - missed, 1 - missed, missed]
    )
    assert not found.droppable.any()


def test_no_part_of_a_mixture_is_dropped_or_varied_alone():
    table, how = table_of(CASES["mixture"], 0), QUICK | {"inputs": ["x0", "x1", "x2", "x3"]}
    assert not sb.sobol(table, **how).droppable.any()
    with pytest.raises(InputError, match="x0 can vary only as it does in the runs"):
        sb.sobol(table, {"x0": [0.1, 0.2]}, **how)


def test_each_point_of_a_curve_has_its_effects(tmp_path):
    table = runs().drop(columns="y")
    table = table.assign(**{f"F{at}": table.a + at / 2 * table.b for at in range(5)})
    how = {"models": "linear", "folds": 3, "jobs": 1, "plot": tmp_path / "effects.svg"}
    found = sb.sobol(table, curve="force=F*", **how)
    assert (found["index"] == "shapley").all() and holds(found[found.target == "F4"], EXACT)
    assert holds(found[found.target == "F0"], [0.68, 0.32, 0])
    assert "Shapley effect" in (tmp_path / "effects.svg").read_text()


@pytest.mark.parametrize(
    "correlations, message",
    [
        ([("a", "d", 0.3)], "'d'"),
        ([("a", "b", 0.9), ("b", "c", 0.9), ("a", "c", -0.9)], "cannot exist together"),
        (("a", "b", 0.3), "a list such as"),
    ],
)
def test_impossible_correlations_are_refused(correlations, message):
    with pytest.raises(InputError, match=message):
        sb.sobol(runs(correlations=()), correlations=correlations, **QUICK)


def test_too_many_inputs_are_refused_before_any_call():
    with pytest.raises(InputError, match="at most 100 inputs, not 101"):
        sb.sobol(pytest.fail, [[0, 1]] * 101, correlations=[("x1", "x2", 0.3)])


@pytest.mark.slow
def test_the_study_of_a_function_and_of_a_table(tmp_path):
    runs().to_csv(tmp_path / "runs.csv", index=False)
    function = {"name": "f", "formula": "a + 2 * b", "inputs": NORMAL}
    config = {
        "functions": [function | {"correlations": [["a", "b", RANK]]}, function | {"name": "g"}],
        "datasets": {"path": str(tmp_path / "runs.csv"), "targets": "y"},
        "models": "linear",
        "replicas": 1,
        "studies": "sensitivity",
    }
    tables = sb.run(config, out=tmp_path / "out", jobs=1)
    effects = tables["sobol"].query("problem != 'g'")
    assert (effects["index"] == "shapley").all()
    np.testing.assert_allclose(effects.value, EXACT * 3, atol=0.03)
    assert tables["interaction"].problem.tolist() == ["g"]
    assert (tables["sobol_error"].dropna(subset="rank").sobol_rmse < 0.01).tolist() == [True] * 2
    sb.report(tmp_path / "out")
    assert "Shapley effect" in (tmp_path / "out" / "report.html").read_text()


def test_a_copy_shares_its_effect():
    X = sb.sample("lhs", 100, inputs={"a": [0, 1], "b": [0, 1]}).eval("copy = 2 * a")
    found = sb.sobol(sb.make_model("linear").fit(X, X.a + X.b), samples=4096)
    assert found.value.tolist() == pytest.approx([0.25, 0.5, 0.25], abs=0.03)
