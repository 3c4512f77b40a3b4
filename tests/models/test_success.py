"""The probability that a run succeeds, from the table to the page."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import surrobench as sb
from benchmarks.success_calibration import USUAL, brier, trial
from surrobench.inputs import Inputs
from surrobench.models.success.classifier import fit_classifier
from surrobench.models.success.region import describe
from surrobench.runs import Runs

QUICK = {"models": "linear", "jobs": 1}
NEW = pd.DataFrame({"wall": [0.02, 0.6, -1.0], "load": 0.5, "metal": "Al"})


@pytest.fixture
def runs():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((90, 2)), columns=["wall", "load"])
    return frame.assign(metal=["Al", "Steel", "Ti"] * 30, y=300 + 9 * frame["load"] - frame["wall"])


def failing(runs, where, target="y"):
    return runs.assign(**{target: runs[target].mask(where)})


def test_thin_walls_fail_in_memory_in_a_file_and_in_a_pickle(runs, tmp_path):
    model = sb.fit(failing(runs, runs["wall"] < 0.15), "y", save=tmp_path / "a.sbm", **QUICK)
    found = model.success_probability(NEW)
    assert_allclose(found, [0, 1, 0], atol=0.1)
    sb.save(sb.load(tmp_path / "a.sbm"), tmp_path / "b.sbm")
    for copy in (tmp_path / "b.sbm", pickle.loads(pickle.dumps(model))):
        assert_allclose(sb.predict(copy, NEW)["success_probability"], found)


def test_a_span_has_the_least_probability_over_its_uncertain_inputs(runs):
    table = failing(runs, runs["wall"] < 0.15)
    model = sb.fit(table, "y", **QUICK)
    concepts = NEW[:2].assign(wall=[0.25, 0.7])
    lines = [
        pd.DataFrame({**row, "wall": row.wall + np.linspace(-0.2, 0.2, 201)})
        for _, row in concepts.iterrows()
    ]
    least = [model.success_probability(line).min() for line in lines]
    assert least[0] < 0.2 < 0.9 < least[1]
    for source, options in ((table, {"targets": "y", **QUICK}), ({"y": model}, {"jobs": 1})):
        found = sb.spans(source, concepts, "wall=+-0.2", **options)
        assert_allclose(found["success_probability"], least, atol=1e-3)


def test_without_failed_runs_there_is_no_column(runs):
    model = sb.fit(runs, "y", **QUICK)
    assert model.failures_ is None and (model.success_probability(NEW) == 1).all()
    assert "success_probability" not in sb.predict(model, NEW)
    assert "success_probability" not in sb.spans({"y": model}, NEW, "load", jobs=1)


@pytest.mark.parametrize("rows", [[7], [3, 10, 23, 31, 44, 50, 62, 78, 85]])
def test_scattered_failures_give_the_base_rate_even_if_they_lack_inputs(runs, rows):
    table = failing(runs, runs.index.isin(rows))
    for one in (table, failing(table, runs.index == rows[0], "wall")):
        assert_allclose(sb.fit(one, "y", **QUICK).success_probability(NEW), 1 - len(rows) / 90)


def test_a_level_that_always_fails_has_a_probability_and_no_prediction(runs):
    model = sb.fit(failing(runs, runs["metal"] == "Steel"), "y", **QUICK)
    found = sb.predict(model, runs[:3])
    assert_allclose(found["success_probability"], [1, 0, 1], atol=0.1)
    assert_allclose(found["y_predicted"], runs["y"][:3] * [1, np.nan, 1])


def test_targets_that_fail_in_different_runs(runs):
    table = failing(
        failing(runs.assign(z=runs["y"] ** 2), runs["wall"] < 0.2), runs["load"] > 0.8, "z"
    )
    new = NEW.assign(wall=[0.05, 0.6, 0.6], load=[0.4, 0.95, 0.4])
    found = sb.predict(sb.fit(table, ["y", "z"], **QUICK), new).filter(like="success")
    assert_allclose(found, [[0, 1, 0], [1, 0, 0], [1, 1, 1]], atol=0.1)


def test_one_failed_sweep_is_one_failed_run():
    X = np.c_[np.random.default_rng(0).random((8, 2)).repeat(20, axis=0), np.tile(range(20), 8)]
    assert_allclose(fit_classifier(X, np.arange(160) >= 20).predict(X), 7 / 8)


@pytest.mark.parametrize("region", ["corner", "oblique", "island"])
def test_it_is_calibrated_on_new_points(region):
    points = pd.concat(trial(USUAL[region], 150, 5, seed, {}) for seed in range(3))
    assert brier(points)["ours"] < brier(points)["base rate"] / 3
    for _, alike in points.groupby(points["ours"] > 0.5):
        assert alike["ours"].mean() == pytest.approx(alike["true"].mean(), abs=0.08)


def described(is_failed, seed):
    X = np.random.default_rng(seed).random((150, 4))
    succeeded = ~is_failed(*X.T[:2])
    return describe(Runs.of(Inputs.of_columns(X), X, {}), succeeded, fit_classifier(X, succeeded))


@pytest.mark.parametrize("seed", range(3))
def test_a_slanting_band_is_found_but_not_told_as_ranges_as_a_straight_one_is(seed):
    words = described(lambda a, b: abs(a - b) < 0.12, seed)
    assert re.search("depends on (x1, x2|x2, x1), in a way", words)
    words = described(lambda a, b: abs(a - 0.5) < 0.12, seed)
    cuts = re.search(r"The solver fails where x1 . (\S+) and x1 . (\S+) ", words).groups()
    assert_allclose(sorted(map(float, cuts)), [0.38, 0.62], atol=0.03)


def test_a_range_in_which_some_runs_succeed_is_not_said_to_fail():
    assert "fails more often where x1 > " in described(
        lambda a, b: (a > 0.6) & (b % 0.01 > 0.004), 0
    )


def test_the_page_says_where_the_solver_fails(runs, tmp_path):
    is_failed = runs["wall"] < 0.15
    sb.compare(failing(runs, is_failed), "y", out=tmp_path, page=True, **QUICK)
    sb.report(tmp_path)
    page, count = (tmp_path / "report.html").read_text(), is_failed.sum()
    assert f"{count} of 90 runs failed. The solver fails where wall &lt; 0.1" in page
    assert f"({count} of {count} runs); elsewhere, 0 of {90 - count} failed" in page
    assert "No cell failed" not in page and (tmp_path / "figures" / "failed_runs-1.svg").exists()
