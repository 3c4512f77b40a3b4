"""What all commands share: one cross-validation, one choice of model, and the cache of fits."""

import inspect
import os
import stat
import subprocess

import numpy as np
import pandas as pd
import pytest

import surrobench as sb
from surrobench.cli import cli
from surrobench.errors import Failure, InputError
from surrobench.store.cache import open_cache
from tests.commands import PROGRAM, lines_in, printed, surrobench


@pytest.fixture
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SURROBENCH_CACHE", str(tmp_path / "cache"))
    table = sb.sample("lhs", 30, inputs=["a=0:1", "b=0:1"]).eval("y = a + b + 0.3 * sin(9 * a * b)")
    table.to_csv("runs.csv", index=False)
    return table


@pytest.mark.slow
def test_four_commands_fit_a_table_once(tmp_path, runs, troubled):
    how = {"targets": "y", "models": troubled("m"), "folds": 3, "jobs": 1}
    model = sb.fit(runs, **how)
    assert lines_in(tmp_path / "m.log") == 1 + 3
    spans, indices = sb.spans("runs.csv", uncertain="a", **how), sb.sobol("runs.csv", **how)
    assert lines_in(tmp_path / "m.log") == 1 + 3
    assert spans.cv_nrmse[0] == indices.cv_nrmse[0] == model.cv_nrmse_
    config = {"datasets": {"path": "runs.csv", "targets": "y"}, "replicas": 1, "folds": 3}
    tables = sb.run(config | {"models": troubled("m")}, jobs=1)
    assert tables["nrmse"].nrmse_mean[0] == pytest.approx(model.cv_nrmse_, rel=1e-12)
    assert lines_in(tmp_path / "m.log") == 1 + 3 + 3  # NGMSE's folds, which are not retuned
    sb.fit(runs, fresh=True, **how)
    sb.fit(runs.assign(y=runs.y + 1e-9), **how)
    assert lines_in(tmp_path / "m.log") == 7 + 4 + 4


def test_compare_and_the_questions_choose_alike(runs):
    how = {"models": ["rbf-sp", "lssvr-ga", "krg-ga", "quadratic"], "folds": 4, "jobs": 1}
    verdict = sb.compare(runs, "y", **how)["verdict"].squeeze()
    span = sb.spans(runs, runs[:1], "a", targets="y", **how).squeeze()
    assert (span.model, span.cv_nrmse) == (verdict.best_model, pytest.approx(verdict.nrmse))


def test_a_candidate_that_fails_loses_and_the_rest_go_on(runs, troubled, caplog):
    kinds = ["raise", "nonsense", "hang"]
    rivals = [troubled(kind, trouble=kind) for kind in kinds]
    in_halves = {"folds": 2, "timeout": 0.3, "jobs": 2}
    model = sb.fit(
        sb.sample("lhs", 201, inputs=["a=0:1", "b=0:1"]).eval("y = a + b"),
        "y",
        models=[*rivals, "linear"],
        **in_halves,
    )
    assert model.equation().count("*") == 2
    assert caplog.text.count("Left out, since it failed") == len(kinds)
    with pytest.raises(Failure, match="raise on y: RuntimeError: no luck"):
        sb.fit(runs, "y", models=rivals[0], folds=2, jobs=1)


def test_a_setting_that_fails_loses(runs, troubled):
    tuned = troubled("m") | {"tune": {"trouble": ["raise", "nonsense", "none"]}}
    found = sb.compare(runs, "y", models=tuned, folds=2, replicas=1, jobs=1)["runs"]
    assert '"trouble": "none"' in found.params[0]


def test_the_cache_is_bounded_and_private(tmp_path, monkeypatch):
    monkeypatch.setenv("SURROBENCH_CACHE", str(tmp_path))
    monkeypatch.setenv("SURROBENCH_CACHE_MB", "1")
    with open_cache() as cache:
        (cache.folder / "my.fit").write_bytes(bytes(900_000))
        for number in range(100):
            cache.put(f"{number:032}", bytes(50_000))
            os.utime(cache.folder / f"{number:032}.fit", (number, number))
            assert cache.get(f"{0:032}") == bytes(50_000)
        cache.put("f" * 32, bytes(500_000))
    sizes = {path.name: path.stat().st_size for path in cache.folder.iterdir()}
    assert sizes.pop("my.fit") and 900_000 < sum(sizes.values()) <= 1_000_000
    assert cache.get(f"{99:032}") and not cache.get(f"{1:032}") and not cache.get("f" * 32)
    assert stat.S_IMODE(cache.folder.stat().st_mode) == 0o700
    (cache.folder / f"{99:032}.fit").write_bytes(b"damaged")
    assert cache.get(f"{99:032}") is None


def test_a_cache_that_others_can_write_is_not_read(tmp_path, monkeypatch):
    monkeypatch.setenv("SURROBENCH_CACHE", str(tmp_path))
    with open_cache() as cache:
        cache.put("a" * 32, 1)
    cache.folder.chmod(0o777)
    with open_cache() as other:
        assert other.get("a" * 32) is None


def test_a_command_fits_once_where_no_cache_can_be_kept(tmp_path, runs, troubled, monkeypatch):
    monkeypatch.setenv("SURROBENCH_CACHE", str(tmp_path / "runs.csv" / "cache"))
    sb.spans(runs, uncertain="a", targets="y", models=troubled("m"), folds=3, jobs=1)
    assert lines_in(tmp_path / "m.log") == 1 + 3


def test_a_dataset_in_a_config_gets_span_intervals(runs):
    dataset = {"path": "runs.csv", "targets": "y", "uncertain": {"a": [0.2, 0.6]}}
    config = {"datasets": dataset, "models": "krg-ga", "replicas": 1, "studies": "span"}
    found = sb.run(config, jobs=1)["span_concepts"]
    a = np.linspace(0.2, 0.6, 999)[:, None]
    true = np.ptp(a + 0.3 * np.sin(9 * a * runs.b.to_numpy()), axis=0)
    assert ((found.span_low <= true) & (true <= found.span_high)).mean() > 0.8
    assert (found.span_high - found.span_low).median() < 0.3 * true.mean()


def test_files_of_one_stem_keep_their_own_results(tmp_path, runs):
    for folder, table in {"steel": runs, "alu": runs.assign(y=runs.a)}.items():
        (tmp_path / folder).mkdir()
        table.to_csv(tmp_path / folder / "runs.csv", index=False)
    how = {"models": "linear", "jobs": 1, "folds": 2}
    folders = [
        sb.compare(f"{x}/runs.csv", "y", **how).folder.name for x in ("steel", "alu", "steel")
    ]
    assert folders == ["compare-runs", "compare-runs-2", "compare-runs"]
    errors = [pd.read_csv(f"results/{name}/nrmse.csv").nrmse_mean[0] for name in folders]
    assert errors[1] < 1e-9 < errors[0]


def test_only_a_model_file_is_replaced_by_a_model(tmp_path, runs):
    (tmp_path / "notes.sbm").write_text("mine")
    with pytest.raises(InputError, match="notes.sbm exists and is not a model file"):
        sb.fit(runs, "y", save="notes.sbm")
    assert (tmp_path / "notes.sbm").read_text() == "mine"


def test_a_full_disk_under_standard_output_is_bad_input():
    script = 'exec "$@" > /dev/full'
    ended = subprocess.run(["sh", "-c", script, "sh", *PROGRAM, "init"], capture_output=True)
    assert (ended.returncode, b"No space left" in ended.stderr) == (2, True)


def test_predict_passes_other_columns_through_and_flags_a_changed_constant(tmp_path, runs):
    sb.fit(
        runs.assign(solver="v1", m=["-Ti", "Al"] * 15), "y", models="linear", save="m.sbm", jobs=1
    )
    rows = [
        "a,b,m,solver,rev,serial",
        "0.50,0.5,-Ti,v1,1.10,12345678901234567890",
        "0.5,0.5,Al,v2,2,007",
    ]
    (tmp_path / "new.csv").write_text("\n".join(rows))
    ended = surrobench("predict", "m.sbm", "new.csv", cwd=tmp_path)
    assert "0.50,0.5,'-Ti,v1,1.10,12345678901234567890," in ended.stdout
    assert "solver was always 'v1'" in ended.stderr
    assert printed(ended).extrapolation.tolist() == [0, np.inf]
    (tmp_path / "again.csv").write_text(ended.stdout)
    again = sb.predict("m.sbm", "again.csv")
    np.testing.assert_allclose(again.y_predicted, again.y_predicted_given)


@pytest.mark.parametrize("command", cli.commands)
def test_each_command_has_a_function_that_documents_its_parameters(command):
    function = getattr(sb, {"span": "spans", "list": "catalogue"}.get(command, command))
    listed = function.__doc__.partition("Parameters:")[2]
    names = {word for line in listed.splitlines() for word in line.partition(":")[0].split()}
    assert set(inspect.signature(function).parameters) - {"options"} <= {
        n.strip(",") for n in names
    }
