import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import surrobench as sb
from tests.commands import PROGRAM, printed, surrobench

QUICK = ["--model", "linear", "--model", "quadratic", "--no-report", "--out", "out"]


def verdicts_in(folder):
    return pd.read_csv(folder / "out" / "verdict.csv").set_index("target")


def test_the_verdict_names_the_best_model_its_ties_and_the_worth_of_more_runs(tmp_path):
    a, b, c = sb.sample("lhs", 40, 3, seed=0).T
    noise = np.random.default_rng(0).standard_normal(40)
    outputs = {"plane": a + b, "curved": 100 * np.exp(a * b + c), "noise": noise}
    pd.DataFrame({"a": a, "b": b, "c": c, **outputs}).to_csv(tmp_path / "t.csv", index=False)
    words = ["compare", "t.csv", *(w for name in outputs for w in ("-t", name)), *QUICK]
    ended = surrobench(*words, "--model", "krg-ga", cwd=tmp_path)
    assert "Inputs: a, b, c." in ended.stderr
    assert len(printed(ended)) == 9
    plane, curved, noise = (verdicts_in(tmp_path).loc[name] for name in outputs)
    assert {plane.best_model, plane.tied} == {"linear", "quadratic"}
    assert (curved.best_model, curved.good_enough, curved.more_runs_help) == ("krg-ga", True, True)
    assert curved.rmse == pytest.approx(curved.nrmse * outputs["curved"].std())
    assert not noise.more_runs_help
    assert "noise: no model is good enough" in ended.stderr
    surrobench(*words, "--good-enough", 0.3, cwd=tmp_path, status=3)
    surrobench(*words, "--good-enough", 5, cwd=tmp_path)


def test_sample_simulator_and_compare_make_a_pipeline(tmp_path):
    simulator = (
        "import sys, pandas\n"
        "pandas.read_csv(sys.stdin).eval('y = a * b').to_csv(sys.stdout, index=False)"
    )
    stages = [
        [*PROGRAM, "sample", "lhs", "-n", "20", "--input", "a=-1:1", "--input", "b=1e-3:2"],
        [sys.executable, "-c", simulator],
        [*PROGRAM, "compare", "-", "-t", "y", *QUICK],
    ]
    subprocess.run(" | ".join(map(shlex.join, stages)), shell=True, cwd=tmp_path, check=True)
    assert verdicts_in(tmp_path).best_model["y"] == "quadratic"


def test_outputs_among_the_inputs_give_the_corrected_command(tmp_path, real_data):
    table = real_data / "crashbox" / "MODELS_DATABASE_complete_TV.xlsx"
    refused = surrobench(
        "compare", table, "-t", "Energy_Absorbed_KJ", *QUICK, cwd=tmp_path, status=2
    )
    command = shlex.split(refused.stderr.strip().splitlines()[-1])
    assert command[-4:] == ["-i", "Thickness", "-i", "Velocity"]
    assert "twin" in surrobench(*command[1:], cwd=tmp_path).stderr.lower()


def test_the_truss_weight_is_good_enough(tmp_path, real_data):
    files = [real_data / "truss" / "parameters.csv", "--join", real_data / "truss" / "outputs.csv"]
    surrobench("compare", *files, "-t", "weight", "-t", "deflection", *QUICK, cwd=tmp_path)
    assert verdicts_in(tmp_path).good_enough["weight"]


def test_new_families_are_judged_apart_from_new_rows(tmp_path, real_data):
    table = real_data / "energy_efficiency" / "ENB2012_data.csv"
    words = ["-t", "Y1", "--ignore", "Y2", "--model", "rf", "--no-report", "--out", "out"]
    assert "for new families" in surrobench("compare", table, *words, cwd=tmp_path).stderr
    verdict = verdicts_in(tmp_path).loc["Y1"]
    assert verdict.row_nrmse < 0.1 < 0.3 < verdict.nrmse == verdict.family_nrmse
