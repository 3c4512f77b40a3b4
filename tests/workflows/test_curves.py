"""Curves, through every command. Most are a·t + b·t² + c², whose answers have closed forms."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import surrobench as sb
from surrobench.config.schema import DatasetSpec
from surrobench.errors import InputError
from surrobench.models.composite.curves import _stretches
from surrobench.tables.dataset import load_dataset
from tests.commands import surrobench

T = np.arange(11) / 10
COLUMNS = [f"F_{t:g}" for t in T]
EXACT = {"models": "quadratic", "jobs": 1, "folds": 4}
WIDE, LONG = {"curve": "force=F_*"}, {"curve": "force", "along": "time"}


def force(runs, t=T):
    return np.outer(runs.a, t) + np.outer(runs.b, t**2) + np.c_[runs.c] ** 2


def design(n=30, seed=0):
    return sb.sample("lhs", n, inputs={"a": [0, 1], "b": [0, 1], "c": [0, 1]}, seed=seed)


def wide(runs):
    return runs.assign(**dict(zip(COLUMNS, force(runs).T, strict=True)))


def long(runs, steps=lambda row: T):
    each = []
    for row in range(len(runs)):
        one, t = runs.iloc[[row]], steps(row)
        each.append(one.loc[one.index.repeat(len(t))].assign(time=t, force=force(one, t)[0]))
    return pd.concat(each, ignore_index=True)


def loaded(table, **spec):
    return load_dataset(DatasetSpec(path="table", **spec), {"table": table})


def test_a_saved_curve_predicts_each_point(tmp_path):
    sb.fit(wide(design()), **WIDE, save=tmp_path / "m.sbm", plot=tmp_path / "fit.svg", **EXACT)
    new = design(5, seed=1)
    found = sb.predict(tmp_path / "m.sbm", new, plot=tmp_path / "new.svg")
    assert found[[f"{x}_predicted" for x in COLUMNS]].to_numpy() == pytest.approx(force(new))
    assert found[[f"{x}_std" for x in COLUMNS]].to_numpy().max() < 1e-6
    assert sb.load(tmp_path / "m.sbm").axis_.steps == pytest.approx(T)
    assert "force: worst run" in (tmp_path / "fit.svg").read_text()
    assert "force: row 5" in (tmp_path / "new.svg").read_text()


def test_wide_long_and_shuffled_tables_give_the_same_runs():
    runs = design()
    tables = [(wide(runs).iloc[:, ::-1], WIDE), (long(runs).sample(frac=1, random_state=0), LONG)]
    for table, how in tables:
        found = loaded(table, **how).runs
        assert found.y == pytest.approx(force(found.inputs.frame(found.X)))
        assert len(found) == len(runs) and found.axis.steps == pytest.approx(T)


def test_uneven_steps_are_interpolated_but_never_past_a_runs_end():
    runs, rng = design(60), np.random.default_rng(0)
    ends = 0.5 + runs.a.to_numpy() / 2
    table = long(runs, lambda row: ends[row] * np.r_[0, np.sort(rng.random(30)), 1])
    model = sb.fit(table, **LONG, **EXACT)
    steps, Y = model.axis_.steps, model.runs_.y
    assert (np.isnan(Y) == (steps > ends[:, None])).all()
    assert np.nanmax(abs(Y - force(runs, steps))) < 5e-3
    new = long(design(4, seed=1).assign(a=0.8), lambda row: np.array([0.13, 0.7, 2.0]))
    found = sb.predict(model, new)
    assert found.force_predicted.isna().tolist() == (new.time == 2).tolist()
    assert (found.force_predicted - new.force).abs().max() < 5e-3


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 40)), min_size=1, max_size=30))
def test_stretches_cover_every_point_once_with_runs_that_reach_it(extents):
    is_known = np.array([[a <= at < a + n for at in range(50)] for a, n in extents])
    covered = np.zeros(50)
    for rows, points in _stretches(is_known):
        assert rows.any() and is_known[rows, points].all()
        covered[points] += 1
    assert (covered == is_known.any(axis=0)).all()


def test_spans_of_each_point_and_their_mean(tmp_path):
    concepts = design(3, seed=1)
    uncertain = {"a": [0.2, 0.7], "c": [-0.3, 0.8]}  # The least lies inside, at c = 0.
    table = sb.spans(wide(design()), concepts, uncertain, plot=tmp_path / "s.svg", **WIDE, **EXACT)
    points, pooled = table[table.step.notna()], table[table.step.isna()]
    least, most = force(concepts.assign(a=0.2, c=0)), force(concepts.assign(a=0.7, c=0.8))
    assert points.minimum.to_numpy() == pytest.approx(least.ravel(), abs=2e-3)
    assert points.maximum.to_numpy() == pytest.approx(most.ravel(), abs=2e-3)
    assert pooled.span.to_numpy() == pytest.approx((most - least).mean(axis=1), abs=2e-3)
    assert list(table.target[:12]) == ["force", *COLUMNS]
    assert "force: concept 3" in (tmp_path / "s.svg").read_text()


def test_sobol_indices_of_each_point_and_pooled(tmp_path):
    model = sb.fit(wide(design()), **WIDE, **EXACT)
    table = sb.sobol(model, dict.fromkeys("abc", [0, 1]), jobs=1, folds=4, plot=tmp_path / "s.svg")
    variances = np.c_[T**2 / 12, T**4 / 12, np.full(len(T), 4 / 45)]
    variances = np.vstack([variances.sum(axis=0), variances])
    expected = (variances / variances.sum(axis=1, keepdims=True)).ravel()
    for kind in ("first", "total"):
        own = table[table["index"] == kind]
        assert own.value.to_numpy() == pytest.approx(expected, abs=0.01)
        assert ((own.low - 1e-9 <= expected) & (expected <= own.high + 1e-9)).mean() > 0.85
    assert "force: total" in (tmp_path / "s.svg").read_text()


@pytest.mark.parametrize("name", ["linear", "krg-ga", pytest.param("auto", marks=pytest.mark.slow)])
def test_bands_hold_new_curves_with_what_the_components_leave_out(name):
    rng, t = np.random.default_rng(0), np.linspace(0, 1, 60)

    def noisy(runs):
        return force(runs, t) + 0.03 * rng.standard_normal((len(runs), len(t)))

    runs, new = design(50), design(200, seed=1)
    table = runs.join(pd.DataFrame(noisy(runs)).add_prefix("F"))
    model = sb.fit(table, curve="F*", models=name, jobs=1, folds=5)
    predicted, std = model.predict(new, return_std=True)
    assert 0.92 < (abs(noisy(new) - predicted) < 1.96 * std).mean() < 0.985


@pytest.mark.slow
def test_auto_follows_a_moving_peak_far_better_than_kriging():
    def peaks(runs):
        place = 0.3 + 0.4 * np.c_[runs.a * runs.b + runs.c] / 2
        return np.exp(-(((np.linspace(0, 1, 80) - place) / 0.06) ** 2))

    runs, new = design(60), design(200, seed=1)
    table = runs.join(pd.DataFrame(peaks(runs)).add_prefix("F"))
    models = (sb.fit(table, curve="F*", models=x, jobs=1, folds=2) for x in ("auto", "krg-ga"))
    ours, plain = (np.std(model.predict(new) - peaks(new)) for model in models)
    assert ours < plain / 2


def test_curves_beside_a_number_with_text_levels_and_failed_runs():
    runs = design(40).assign(metal=["Al", "Ti"] * 20)
    table = long(runs).assign(mass=lambda rows: rows.a + (rows.metal == "Ti"))
    table["energy"] = 2 * table.force + table.mass
    table.loc[table.a.isin(runs.a[:3]), ["force", "energy"]] = np.nan
    models = sb.fit(table, "mass", curve=["force", "energy"], along="time", **EXACT)
    assert [len(model.runs_) for model in models.values()] == [40, 37, 37]
    (row,) = sb.predict(models, pd.DataFrame([[0.5, 0.5, 0.5, "Ti"]], columns=runs.columns)).iloc
    assert (row.force_1_predicted, row.energy_1_predicted) == pytest.approx((1.25, 4))
    assert row.mass_predicted == pytest.approx(1.5) and 0 < row.success_probability < 1


@pytest.mark.slow
def test_compare_scores_whole_runs_and_draws_them(tmp_path):
    runs = design()
    long(runs).to_csv(tmp_path / "runs.csv", index=False)
    words = "--curve force --along time --model linear --model quadratic --folds 30 --out out"
    surrobench("compare", "runs.csv", *words.split(), cwd=tmp_path)
    errors = pd.read_csv(tmp_path / "out" / "nrmse.csv").set_index("model").nrmse_mean
    A, Y = np.c_[np.ones(30), runs], force(runs)
    hat = A @ np.linalg.pinv(A)
    left_out = (Y - hat @ Y) / (1 - hat.diagonal()[:, None])
    assert errors["linear"] == pytest.approx(np.sqrt((left_out**2).mean() / Y.var(0).mean()), 0.03)
    assert errors["quadratic"] < 1e-9
    assert "quadratic: median run" in (tmp_path / "out" / "report.html").read_text()


def test_a_test_table_may_have_other_steps():
    test = long(design(6, seed=1), lambda row: np.linspace(0.05, 0.8, 30))
    verdict = sb.compare(long(design()), test=test, **LONG, **EXACT)["verdict"]
    assert verdict.nrmse.item() < 1e-3


def test_patterns_name_columns_unless_one_has_that_name():
    table = design().assign(x1=lambda r: r.a.rank() % 7, y1=lambda r: r.a, y2=lambda r: r.b)
    found = loaded(table, targets="y*", inputs="*", ignore="x?").runs
    assert (list(found.outputs), list(found.inputs)) == (["y1", "y2"], ["a", "b", "c"])
    table = table.rename(columns={"y2": "y*"})
    assert list(loaded(table, targets="y*", inputs=["a", "b"]).runs.outputs) == ["y*"]


def test_a_simulators_curves_with_their_own_steps():
    runs = design()
    steps = np.outer(1 + runs.a, T)
    table = runs.join(pd.DataFrame(steps, columns=range(1, 12)).add_prefix("time_"))
    table = table.join(pd.DataFrame(3 * steps, columns=range(1, 12)).add_prefix("force_"))
    table = table.assign(mass=runs.b * runs.c, status="ok")
    found = loaded(table, curve="force", along="time", targets="mass").runs
    assert np.nanmax(abs(found.outputs["force"] - 3 * found.axes["force"].steps)) < 1e-9
    assert list(loaded(table, targets="mass").inputs) == ["a", "b", "c"]


def test_runs_at_the_same_inputs_are_told_apart_by_their_number_and_share_a_fold():
    once = long(design()).assign(run=np.arange(30).repeat(11))
    twice = pd.concat([once, once.assign(run=once.run + 30, force=once.force + 0.01)])
    runs = loaded(twice, inputs=["a", "b", "c"], **LONG).runs
    assert len(runs) == 60 and (runs.groups[:30] == runs.groups[30:]).all()


def test_padding_after_a_runs_end_is_refused_unless_it_is_declared():
    table = wide(design())
    table.loc[:4, COLUMNS[-3:]] = -9999
    with pytest.raises(InputError, match="--failed -9999"):
        loaded(table, **WIDE)
    assert np.isnan(loaded(table, failed="-9999", **WIDE).runs.y).sum() == 15


@pytest.mark.parametrize(
    ("change", "how", "cause"),
    [
        (wide, {"curve": "force=G*"}, r"no column matches 'G\*'"),
        (wide, {"curve": "a=F*"}, "name of another column"),
        (wide, {"targets": "z*"}, r"no column matches 'z\*'"),
        (wide, {"targets": "F_1", "along": "a"}, "--along goes with --curve"),
        (lambda r: wide(r).assign(F_max=r.a), WIDE, "also matches F_max"),
        (lambda r: wide(r).assign(F_y1=r.a), WIDE, "F_1, F_y1 repeat a step"),
        (lambda r: wide(r).assign(F_1="oops"), WIDE, "'oops' is not a number"),
        (long, {"curve": "force"}, "--along"),
        (lambda r: long(r).replace({"time": {0.2: 0.1}}), LONG, "time 0.1 repeats line 2"),
        (lambda r: long(r).replace({"time": {0.2: np.nan}}), LONG, "'time' is empty"),
        (lambda r: long(r).eval("speed = 2 * force"), LONG, "change from row to row: speed"),
        (lambda r: long(r).eval("y = 2 * force"), LONG | {"targets": "y"}, "varies within a run"),
        (lambda r: long(r).assign(force=np.nan), LONG, "no run has a value of 'force'"),
    ],
)
def test_bad_tables_name_the_cause(change, how, cause):
    with pytest.raises(InputError, match=cause):
        loaded(change(design()), **how)
