"""What the page says agrees with the other commands, and with the truth."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
import yaml

import surrobench as sb
from surrobench.errors import InputError
from surrobench.reporting.explorer import models as scripts
from tests.commands import lines_in, surrobench
from tests.explorer.pages import LOAD, MASS, MATERIAL, QUICK, STRESS, T, data_of, text_of

EXACT = {"models": "quadratic", **QUICK}


@pytest.fixture(scope="module")
def plate():
    runs = sb.sample("lhs", 40, inputs={"t": [1, 4], "F": [1, 2]})
    return runs.assign(mass=2 * runs.t, stress=100 * runs.F - 20 * runs.t * runs.F + 50)


def test_the_summary_has_the_shares_of_sobol_and_the_error_of_fit(written, runs, models):
    indices = sb.sobol(models, targets=STRESS, **QUICK)
    total = indices[indices["index"] == "total"].set_index("inputs")["value"]
    text = text_of(written, "summary")
    assert f"{STRESS} depends most on {T}" in text
    assert f"{total[T]:.0%} {T} lowers it {total[LOAD]:.0%} {LOAD} raises it" in text
    assert f"% {MATERIAL} " in text and not re.search(f"{MATERIAL} (raises|lowers)", text)
    error = float(re.search(r"Typically off by (\S+):", text)[1])
    assert error == pytest.approx(models[STRESS].cv_nrmse_ * runs[STRESS].std(ddof=0), rel=0.05)
    assert f"{(runs[STRESS] <= 200).sum()} of the 90 runs meet the limit" in text
    assert (
        f"{runs[MASS].isna().sum()} of 90 runs failed. The solver fails where {LOAD} > 1.8" in text
    )
    assert not re.search(r"(?i)\b(cell|replica|ngmse|nrmse|fold)", text_of(written))


def test_noise_gets_no_driver_and_no_rule_and_a_wrong_row_is_named(plate, tmp_path):
    table = plate.assign(noise=np.random.default_rng(0).normal(size=40))
    table.loc[16, "stress"] += 8
    page = sb.explore(table, ["stress", "noise"], ignore="mass", out=tmp_path / "p.html", **EXACT)
    text = text_of(page, "summary")
    assert "Do not rely on what this page predicts for noise." in text
    assert "noise The runs do not show it. No better than a guess" in text
    assert text_of(page, "rules").count("The runs support no simple rule") == 2
    observed, predicted = table.stress[16], plate.stress[16]
    assert f"Off by row 17 {observed:.1f} {predicted:.1f} 8.00" in text_of(page, "accuracy")
    assert "t and F interact" in text_of(page, "ranking")


def test_an_input_that_only_varies_with_a_driver_is_no_driver(plate, tmp_path):
    table = plate.assign(w=plate.t + np.random.default_rng(0).normal(0, 0.1, 40))
    table["both"] = table.t + table.w
    options = {"inputs": ["t", "w"], "models": "linear", "out": tmp_path / "p.html", **QUICK}
    text = text_of(sb.explore(table, ["mass", "both"], **options), "summary")
    assert "mass depends most on t; both depends most on t and w." in text
    assert re.findall(r"(\w+) borrows \d+% by varying with (\w+)", text) == [("w", "t")]


def test_families_are_named_and_held_out(tmp_path):
    hulls = sb.sample("lhs", 8, inputs={"a": [0, 1], "b": [0, 1]})
    table = hulls.merge(pd.DataFrame({"speed": np.linspace(0, 1, 6)}), how="cross")
    table["y"] = table.a + table.b * table.speed
    for is_known, words in (None, "Errors are for a new family"), (True, "may be far larger"):
        page = sb.explore(table, "y", out=tmp_path / "p.html", known_families=is_known, **EXACT)
        assert re.search(f"The runs come in 8 families .*{words}", text_of(page, "summary"))


@pytest.mark.slow
def test_the_best_design_and_its_risk_are_those_of_optimize_and_propagate(plate, tmp_path):
    asked = {"limits": "stress<=130", "uncertain": "F=normal(1.5, 0.1)", **EXACT}
    goal = {"minimize": "mass", "reliability": 0.99}
    page = sb.explore(plate, out=tmp_path / "p.html", **goal, **asked)
    best = sb.optimize(plate, **goal, **asked).best
    assert best.t.item() == pytest.approx(5 - 4 / (1.5 + 0.1 * 2.326), rel=0.01)
    assert data_of(page)["design"] == [best.t.item(), 1.5]
    assert f"t {best.t.item():.6g}" in text_of(page, "best")
    assert "stress (99% value) 130" in text_of(page, "best")
    risk = sb.propagate(plate, "mass", concepts=best[["t"]], **asked).table.iloc[-1]
    assert f"the chance that a single case breaks a limit is {100 * risk.value:.3g}%" in text_of(
        page, "summary"
    )

    page = sb.explore(plate, out=page, minimize="mass", limits="stress<=10", **EXACT)
    assert "No design was found that meets the limits" in text_of(page, "summary")
    page = sb.explore(plate, out=page, minimize=["mass", "stress"], **EXACT)
    t, F = np.array([*map(json.loads, re.findall("data-design='(.*?)'", page.read_text()))]).T
    assert (np.diff(t) > 0).all() and np.ptp(t) > 2.8 and F.max() < 1.05


@pytest.mark.slow
def test_a_simulator_gives_its_kept_runs_and_is_not_run(tmp_path):
    (tmp_path / "sim.py").write_text(
        "import numpy as np\n"
        "def run(X):\n"
        f"    print(*X[:, 0], sep='\\n', file=open({str(tmp_path / 'calls')!r}, 'a'))\n"
        "    return {'y': X[:, 0] + X[:, 1], 'path': np.outer(X[:, 0], [1, 2, 4])}\n"
    )
    inputs = {"a": [0, 1], "gauge": "1,1.5,3", "F": "lognormal(9, 1)"}
    entry = {"name": "sim", "python": "sim.py:run", "inputs": inputs, "outputs": ["y", "path"]}
    (config := tmp_path / "c.yaml").write_text(
        yaml.safe_dump({"functions": entry}, sort_keys=False)
    )
    options = {"out": tmp_path / "p.html", "models": "krg-ga", **QUICK}
    with pytest.raises(InputError, match="0 kept runs"):
        sb.explore(config, **options)
    runs = sb.simulate(config, sb.sample("lhs", 15, inputs=inputs), jobs=1)
    data = data_of(sb.explore(config, **options))
    assert sorted(data["outputs"][0]["observed"]) == pytest.approx(sorted(runs.y))
    assert (data["outputs"][1]["steps"], data["inputs"][1]["stops"]) == ([1, 2, 3], [1, 1.5, 3])
    assert data["inputs"][2]["low"] == pytest.approx(runs.F.min())  # and not its law's 0
    best = data_of(sb.explore(config, minimize="y", bounds={"F": [1, 20]}, **options))["design"]
    assert sum(best[:2]) == pytest.approx(runs.y.min())
    assert lines_in(tmp_path / "calls") == 15


def test_bands_that_would_swell_the_page_give_way_to_held_out_errors(plate, tmp_path, monkeypatch):
    monkeypatch.setattr(scripts, "BYTES_OF_BANDS", 100)
    page = sb.explore(
        plate[["t", "F", "mass"]], "mass", out=tmp_path / "p.html", models="krg-ga", **QUICK
    )
    assert "The band of mass is the same for every design" in text_of(page, "try")
    (output,) = data_of(page)["outputs"]
    misses = abs(np.subtract(output["observed"], output["heldOut"]))
    assert (misses <= output["reach"]).sum() == 38


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"out": "page.csv"}, "must end in .html"),
        ({"out": "nowhere/p.html"}, "no folder"),
        ({"out": "mine.html"}, "was not written by `explore`"),
        ({"limits": "strain<=1"}, "strain"),
        ({"bounds": {"width": [0, 1]}}, "width"),
        ({"reliability": 0.9}, "say what is sought"),
        ({"correlations": [("t", "F", 0.5)]}, "uncertain input"),
        ({"function": "f"}, "is for a simulator"),
        ({"models": "sklearn.svm.SVR"}, "only surrobench's own"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(
    plate, tmp_path, monkeypatch, options, message
):
    monkeypatch.chdir(tmp_path)
    (mine := tmp_path / "mine.html").write_text("<p>notes")
    with pytest.raises(InputError, match=message):
        sb.explore(plate, ["mass", "stress"], **{"out": "p.html", **EXACT, **options})
    assert ([*tmp_path.iterdir()], mine.read_text()) == ([mine], "<p>notes")


@pytest.mark.slow
def test_the_report_of_compare_gives_a_command_that_works(plate, tmp_path):
    plate.rename(columns={"mass": "it's $m"}).to_csv(tmp_path / "my runs.csv", index=False)
    words = ["my runs.csv", "-t", "it's $m", "--ignore", "stress", "--folds", 3, "-j", 1]
    surrobench("compare", *words, "--model", "linear", "--out", "out", cwd=tmp_path)
    report = tmp_path / "out" / "report.html"
    figures = re.findall('<figure id="(.*?)"', report.read_text())
    assert figures == ["errors", "predictions", "learning_curve"]
    command = shlex.split(re.search(r"surrobench (explore .*?\.html)", text_of(report))[1])
    surrobench(*command, "--model", "linear", "-j", 1, cwd=tmp_path)
    first = (page := tmp_path / "explore.html").read_bytes()
    assert "it's $m depends most on t" in text_of(page)
    surrobench(*command, "--model", "linear", "-j", 2, cwd=tmp_path)
    assert page.read_bytes() == first
    page.write_bytes(first.replace(b"<h1>", b"<h1>Draft: "))
    assert "edited since" in surrobench(*command, cwd=tmp_path, status=2).stderr
