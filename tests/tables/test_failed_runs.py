"""Failure codes, wild runs, run numbers and correlated inputs, each beside its innocent twin."""

import io
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import surrobench as sb
from benchmarks.audit_alarms import CLEAN, CODES, audit
from benchmarks.audit_rates import responses, table_of
from surrobench.errors import InputError
from tests.commands import surrobench

FILES = Path(__file__).parent / "exports"


@pytest.fixture
def runs():
    frame = pd.DataFrame(np.random.default_rng(0).random((60, 3)), columns=list("abc"))
    return frame.assign(y1=110 + 10 * frame["a"] + 10 * frame["b"] ** 2)


def test_a_code_is_refused_until_it_is_settled(tmp_path):
    words = ["fit", FILES / "failure_code.dat", "-t", "sag", "--ignore", "strain", "--equation"]
    message = surrobench(*words, cwd=tmp_path, status=2).stderr
    assert "lines 5, 13, 19, 26" in message and "--failed -1" in message
    ended = surrobench(*words, "--failed", "-1", "--model", "linear", "-j", 1, cwd=tmp_path)
    assert "4 of 30 runs failed" in ended.stderr
    sag = eval(" ".join(ended.stdout.partition("=")[2].split()), {"gap": 2, "load": 3})
    assert sag == pytest.approx(10 + 2 * 2 + 3 * 3)


@pytest.mark.parametrize("count", [1, 19])
@pytest.mark.parametrize("code", CODES.values())
def test_codes_of_all_kinds(runs, code, count):
    runs.loc[: count - 1, "y1"] = code
    assert "--failed" in str(audit(runs))
    assert len(audit(runs, failed=code).runs) == 60 - count
    assert len(audit(runs, failed="none").runs) == 60


@pytest.mark.parametrize("kind", CLEAN)
def test_floors_steps_and_tails_are_data(runs, kind):
    z = ((runs["y1"] - runs["y1"].mean()) / runs["y1"].std()).to_numpy()
    dataset = audit(runs.assign(y1=CLEAN[kind](z, np.random.default_rng(0))))
    assert len(dataset.runs) == 60 and not dataset.wild


@pytest.mark.parametrize("seed", range(5))
def test_zeros_under_a_wide_output_are_codes_unless_it_falls_towards_them(runs, seed):
    runs[["a", "b", "c"]] = np.random.default_rng(seed).random((60, 3))
    y = 20 + 100 * runs["a"] + 80 * runs["b"]
    for failed in (runs["c"] > 0.8, runs.index < 10):
        assert "--failed 0" in str(audit(runs.assign(y1=y.mask(failed, 0))))
    assert len(audit(runs.assign(y1=np.maximum(0, y - 80))).runs) == 60


@pytest.mark.parametrize(
    "formula", ["110 + 50 * sin(9 * a) + 40 * cos(7 * b * c)", "exp(6 * a - 3 * b)", "sin(9 * a)"]
)
@pytest.mark.parametrize("seed", range(3))
def test_zeros_under_a_rough_skewed_or_signed_output_are_codes_but_a_floor_is_not(formula, seed):
    runs = pd.DataFrame(np.random.default_rng(seed).random((100, 3)), columns=list("abc"))
    y = runs.eval(formula)
    assert "--failed 0" in str(audit(runs.assign(y1=y.mask(runs.index < 25, 0))))
    assert len(audit(runs.assign(y1=np.maximum(0, y - y.quantile(0.25)))).runs) == 100


def test_a_word_and_a_second_code(runs):
    runs = runs.astype({"y1": object})
    runs.loc[[3, 4, 5], "y1"] = "Diverged", -9999, -9999
    assert "'Diverged' is not a number; if it marks a failed run" in str(audit(runs))
    assert "--failed -9999" in str(audit(runs, failed="diverged"))
    assert len(audit(runs, failed=["diverged", -9999]).runs) == 57


def test_a_code_of_one_target_may_be_a_result_of_another(runs):
    runs["gap"] = np.maximum(0, runs["a"] + runs["b"] - 1)
    runs.loc[:4, "y1"] = 0
    with pytest.raises(InputError, match="--failed y1=0;"):
        sb.fit(runs, ["y1", "gap"], models="linear", jobs=1)
    models = sb.fit(runs, ["y1", "gap"], models="linear", jobs=1, failed="y1=0")
    assert [len(model.runs_) for model in models.values()] == [55, 60]


def test_codes_in_a_test_table(runs, tmp_path):
    runs.loc[58, "y1"] = -9999
    runs[57:].to_csv(test := tmp_path / "test.csv", index=False)
    assert f"line 3 of {test}" in str(audit(runs[:57], test=str(test)))
    assert len(audit(runs[:57], test=str(test), failed=-9999).test) == 2


@pytest.mark.parametrize("value", [612.37, 3.71828e28])
def test_a_wild_run_is_named(runs, value):
    runs.loc[6, "y1"] = value
    assert f"y1 is {value} on line 7" in audit(runs).wild[0]


@pytest.mark.parametrize("count", [4, 8])
def test_several_wild_runs_are_named_but_not_the_far_side_of_a_jump(runs, count):
    is_moved = runs.index < count
    assert not audit(runs.assign(y1=runs["y1"] + 100 * is_moved)).wild
    runs.loc[is_moved, "y1"] = [3.7e5, 8123, 91234, 5.1e7, 4.4e4, 2.2e6, 9731, 6.1e5][:count]
    others = runs["y1"][count:]
    assert f"from {others.min():.4g} to {others.max():.4g} elsewhere" in audit(runs).wild[0]


@pytest.mark.parametrize("before", [[], ["--ignore", "note", "--"]])
def test_the_suggested_command_runs(tmp_path, before):
    frame = pd.read_csv(FILES / "input_after_outputs.csv").rename(columns={"force": "-F (it's N)"})
    text = frame.assign(note="x").to_csv(index=False)
    words = ["compare", "-t", "stress", "--model", "linear", "--no-report", "-j", 1, *before, "-"]
    message = surrobench(*words, cwd=tmp_path, status=2, input=text).stderr
    assert "Error: sag looks like an output" in message
    command = shlex.split(message.strip().splitlines()[-1])
    ended = surrobench(*command[1:], cwd=tmp_path, input=text)
    assert "Inputs: height, width, -F (it's N)." in ended.stderr
    assert len(pd.read_csv(io.StringIO(ended.stdout))) == 1


def test_an_uncertain_input_is_never_called_an_output(runs):
    runs = runs.assign(d=runs["a"] + runs["c"], e=runs["a"] * runs["b"])
    assert audit(runs).suspects == ["d", "e"]
    assert audit(runs, uncertain="d").inputs == ["a", "b", "c", "d"]


@pytest.mark.parametrize("seed", range(4))
def test_no_true_input_is_dropped_from_a_shuffled_table(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(118, 27))
    frame = table_of(X, responses(X, 12, rng))
    error = audit(frame[rng.permutation(frame.columns)])
    assert error.suspects and all(name.startswith("y") for name in error.suspects)


@pytest.mark.parametrize("seed", range(4))
def test_an_output_that_mostly_follows_one_input_is_told_from_it_in_any_place(seed):
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(120, 4)), columns=list("abcd"))
    frame = frame.eval("z = (3 + a) / (1 + 0.3 * b**2) + 0.3 * c\nw = a + b + d\ny1 = a + d")
    for order in ("z b c w d a y1", "a b c d z y1 w"):
        error = audit(frame[order.split()])
        assert (error.suspects, error.doubtful) == (["z", "w"], [])


@pytest.mark.parametrize("seed", range(3))
def test_every_point_of_a_curve_is_an_output_and_an_input_among_them_is_not(runs, seed):
    runs[["a", "b", "c"]] = 1 + np.random.default_rng(seed).random((60, 3))
    curve = {f"p{k}": np.exp(runs["a"] * k / 9 + runs["b"] / (3 + k)) for k in range(12)}
    assert audit(runs.assign(**curve)).inputs == ["a", "b", "c"]
    even = np.random.default_rng(seed).permutation(np.linspace(1, 2, 60))
    assert audit(runs.assign(**curve, load=even)).inputs == ["a", "b", "c", "load"]


def test_a_column_that_few_runs_have_is_no_reason_to_delete_the_others(runs):
    message = str(audit(runs.assign(fine=runs["y1"][:9])))
    assert "no value for fine" in message and "delete" not in message
    assert "row 60, column 'a' is empty" in str(audit(runs.assign(a=runs["a"][:59])))


@pytest.mark.parametrize("name", ["run", "case", "Lauf"])
def test_a_run_number_that_repeats_is_set_aside(name):
    p, q = np.random.default_rng(0).random((2, 8)).repeat(20, axis=1)
    run, t = np.indices((8, 20)).reshape(2, -1)
    frame = pd.DataFrame({name: run + 1, "p": p, "q": q, "t": t, "y1": p * q + t / 20})
    assert audit(frame).inputs.names == ("p", "q", "t")
    grid = pd.DataFrame({"ribs": run + 1, "t": t, "y1": run * t + 1.5})
    assert audit(grid).inputs.names == ("ribs", "t")


@pytest.mark.parametrize("effect", [np.sin, lambda f: 1 / (1 + (f - 31) ** 2 / 4)])
def test_a_swept_frequency_is_kept(runs, effect):
    freq = np.arange(1, 61)
    assert "freq" in audit(runs.assign(freq=freq, y1=runs["a"] + effect(freq))).inputs


@pytest.mark.parametrize(("rho", "sets"), [(0.95, [("a", "b")]), (-0.9, [("a", "b")]), (0.2, [])])
def test_correlated_inputs_are_dependent(rho, sets):
    a, noise, c = np.random.default_rng(0).normal(size=(3, 80))
    b = rho * a + np.sqrt(1 - rho**2) * noise
    assert audit(pd.DataFrame({"a": a, "b": b, "c": c, "y1": a + 2 * b + c})).dependent == sets
