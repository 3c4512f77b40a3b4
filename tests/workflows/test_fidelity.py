"""Coarse and fine runs, through every command."""

import numpy as np
import pandas as pd
import pytest

import surrobench as sb
from surrobench.config.schema import DatasetSpec
from surrobench.errors import InputError
from surrobench.runner.plan import make_plan
from surrobench.tables.dataset import load_dataset
from surrobench.workflows.options import table_config

HOW = {"fidelity": "mesh=fine", "jobs": 1, "folds": 4}


def wave(runs):
    return np.sin(7 * runs.a) * np.cos(3 * runs.b)


def fine(runs):
    return 1.5 * wave(runs) + runs.b


def design(n, seed):
    return sb.sample("lhs", n, inputs={"a": [0, 1], "b": [0, 1]}, seed=seed)


def table(coarse=wave, is_nested=False, few=10):
    cheap = design(60, 0).assign(mesh="coarse", y=coarse)
    dear = (cheap[:few] if is_nested else design(few, 1)).assign(mesh="fine", y=fine)
    return pd.concat([cheap, dear], ignore_index=True)


def nrmse(model):
    new = design(300, 2)
    return np.std(model.predict(new) - fine(new)) / np.std(fine(new))


def runs_of(frame, **options):
    plan = make_plan(*table_config(frame, {"targets": "y", "fidelity": "mesh=fine"} | options))
    return plan.problems[0].runs


@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize("name", ["krg-ga", pytest.param("auto", marks=pytest.mark.slow)])
def test_coarse_runs_help_and_the_file_keeps_them(tmp_path, name, is_nested):
    runs, new = table(is_nested=is_nested), design(5, 3)
    model = sb.fit(runs, "y", models=name, save=tmp_path / "m.sbm", **HOW)
    alone = sb.fit(runs[runs.mesh == "fine"], "y", models=name, jobs=1, folds=2)
    assert nrmse(model) < nrmse(alone) / 5
    found = sb.predict(tmp_path / "m.sbm", new)
    assert found.y_predicted.to_numpy() == pytest.approx(model.predict(new))
    assert found.y_std.to_numpy() == pytest.approx(model.std(new))
    assert [len(level) for level in sb.load(tmp_path / "m.sbm").runs_.coarse] == [60]


@pytest.mark.parametrize("name", ["krg-ga", "quadratic", "rf"])
def test_coarse_runs_of_noise_change_nothing(name):
    runs = table(lambda rows: np.random.default_rng(0).normal(size=len(rows)), few=30)
    alone = sb.fit(runs[runs.mesh == "fine"], "y", models=name, jobs=1, folds=2)
    assert nrmse(sb.fit(runs, "y", models=name, **HOW)) == pytest.approx(nrmse(alone))


def test_a_fine_run_is_held_out_with_its_coarse_twin():
    """The runs are noise that both levels share, so only a twin could foretell one."""
    cheap = design(40, 0).assign(mesh="coarse", y=np.random.default_rng(0).normal(size=40))
    runs = pd.concat([cheap, cheap[:20].assign(mesh="fine")], ignore_index=True)
    assert sb.fit(runs, "y", models="rbf-sp", **HOW).cv_nrmse_ > 0.9
    kept = runs_of(runs)[np.arange(20) >= 5]
    assert pytest.approx(cheap[["a", "b"]][5:].to_numpy()) == kept.coarse[0].X


def test_coarse_runs_are_held_out_with_their_family():
    def sweeps(steps):
        return design(12, 0).merge(pd.DataFrame({"c": np.linspace(0, 1, steps)}), how="cross")

    runs = pd.concat([sweeps(8).assign(mesh="coarse"), sweeps(5).assign(mesh="fine")])
    found = runs_of(runs.assign(y=lambda rows: fine(rows) + rows.c))
    kept = found[found.groups != found.groups[0]]
    assert len(kept.coarse[0]) == 11 * 8 and found.X[0, 0] not in kept.coarse[0].X[:, 0]


def test_the_audit_takes_coarse_runs_for_no_twins_inputs_or_failures():
    runs = table(is_nested=True).assign(cells=lambda rows: np.where(rows.mesh == "fine", 9000, 50))
    runs.loc[20:25, "y"] = np.nan
    spec = DatasetSpec(path="t", targets="y", fidelity="mesh=FINE")
    dataset = load_dataset(spec, {"t": runs})
    assert list(dataset.inputs) == ["a", "b"] and not dataset.dependent
    assert dataset.attempts.succeeded("y").all() and "Twins" not in " ".join(dataset.findings)


def test_three_levels_of_which_one_is_useless():
    junk = design(30, 4).assign(mesh=2, y=np.random.default_rng(0).normal(size=30))
    runs = table()
    runs = pd.concat([runs.assign(mesh=runs.mesh.map({"coarse": 4, "fine": 0.5})), junk])
    assert nrmse(sb.fit(runs, "y", models="krg-ga", **HOW | {"fidelity": "mesh=.50"})) < 0.02


def test_spans_indices_and_the_verdict_are_for_the_fine_level():
    runs, box = table(), {"a": [0.05, 0.95], "b": [0.05, 0.95]}
    how = {"targets": "y", "models": "krg-ga", **HOW}

    def truth(X):
        return fine(pd.DataFrame(X, columns=["a", "b"])).to_numpy()

    spans = sb.spans(runs, pd.DataFrame({"b": [0.2, 0.9]}), {"a": box["a"]}, **how)
    expected = sb.spans(truth, np.array([[0.5, 0.2], [0.5, 0.9]]), [0], [box["a"]])
    assert spans.maximum.to_numpy() == pytest.approx(expected.maximum, abs=0.03)
    indices = sb.sobol(runs, box, **how).value
    assert indices.to_numpy() == pytest.approx(sb.sobol(truth, [*box.values()]).value, abs=0.02)
    errors = sb.compare(runs, replicas=1, **how)["nrmse"]
    assert errors.n.item() == 10 and errors.nrmse_mean.item() < 0.1


def test_coarse_curves_with_fewer_steps_help_fine_ones():
    def curves(runs, mesh, steps, bias):
        rows = runs.merge(pd.DataFrame({"t": np.linspace(0, 1, steps)}), how="cross")
        return rows.assign(mesh=mesh, y=wave(rows) * rows.t**2 + bias * rows.t * rows.b)

    runs = pd.concat([curves(design(60, 0), "coarse", 6, 0.3), curves(design(8, 1), "fine", 21, 0)])
    model, new = sb.fit(runs, curve="y", along="t", models="krg-ga", **HOW), design(50, 2)
    expected = np.outer(wave(new), np.linspace(0, 1, 21) ** 2)
    assert np.std(model.predict(new) - expected) < 0.03 * expected.std()


@pytest.mark.parametrize(
    ("runs", "fidelity", "cause"),
    [
        (table(), "mesh", "COLUMN=LEVEL"),
        (table(), "grid=fine", "unknown column 'grid'"),
        (table(), "mesh=fin", "unknown level of mesh 'fin'; did you mean 'fine'"),
        (table(few=3), "mesh=fine", "too few fine runs: 'y' has 3 distinct runs"),
        (table().assign(mesh="fine"), "mesh=fine", "every run has mesh=fine"),
        (table().replace({"mesh": {"coarse": None}}), "mesh=fine", "a run needs its level"),
    ],
)
def test_bad_tables_name_the_cause(runs, fidelity, cause):
    with pytest.raises(InputError, match=cause):
        runs_of(runs, fidelity=fidelity)


def test_nothing_is_claimed_where_there_are_only_coarse_runs(caplog):
    runs = table(lambda runs: runs.a + runs.b).assign(y=lambda runs: runs.a + runs.b)
    runs.loc[runs.mesh == "fine", ["a", "y"]] -= runs.a[runs.mesh == "fine"].to_numpy()[:, None] / 2
    with caplog.at_level("INFO", "surrobench"):
        model = sb.fit(runs, "y", models="linear", **HOW)
    assert "cover only part of the range of a," in caplog.text
    beyond = sb.predict(model, pd.DataFrame({"a": [0.25, 0.95], "b": 0.5})).extrapolation
    assert beyond[0] == 0 and beyond[1] > 0.8
    indices = sb.sobol(runs, targets="y", models="linear", **HOW)
    assert (indices.high - indices.low).min() > 0.3
