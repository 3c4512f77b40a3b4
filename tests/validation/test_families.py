import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import surrobench as sb
from benchmarks.audit_rates import DESIGNS, families_in
from benchmarks.check_families import OUTPUTS, trial
from benchmarks.related_rows import INNOCENT, RELATED, history, sweep, walk
from surrobench.analysis.distances import is_far
from surrobench.inputs import Inputs
from surrobench.runs import Runs
from surrobench.validation.twins import on_unit_cube

pytestmark = pytest.mark.filterwarnings("ignore:The balance properties")


def table_of(X, y):
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


def verdict_of(X, y, folder, **options):
    options = {"models": "krg-ga", "jobs": 1, "replicas": 1, "out": folder, **options}
    return sb.compare(table_of(X, y), "y", **options)["verdict"].iloc[0]


@pytest.mark.parametrize("kind", RELATED)
def test_related_rows_are_found(kind):
    X = RELATED[kind](np.random.default_rng(1))
    assert 2 <= families_in(X, np.sin(9 * X).sum(axis=1)).labels.max() + 1 <= len(X) / 4


@pytest.mark.parametrize("kind", DESIGNS | INNOCENT)
def test_independent_rows_have_no_families(kind):
    for seed, shape in enumerate([(12, 10), (30, 27), (80, 3), (200, 4)]):
        X = (DESIGNS | INNOCENT)[kind](*shape, np.random.default_rng(seed))
        kept = np.random.default_rng(seed).random(len(X)) > 17 / 80  # the rest failed
        assert families_in(X[kept], X[kept].sum(axis=1)) is None


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_uneven_sweeps_are_exactly_their_runs(seed):
    X = RELATED["uneven sweep"](np.random.default_rng(seed))
    labels = families_in(X, X.sum(axis=1)).labels
    assert len(set(labels)) == len(set(zip(labels, X[:, 0], strict=True))) == 12


@pytest.mark.parametrize("rough", [0, 1])
def test_a_grid_is_held_out_along_its_roughest_input(rough):
    X = sweep(np.random.default_rng(1), 10, 15, 1)
    y = np.sin(60 * X[:, rough]) + 0.2 * X[:, 1 - rough]
    assert families_in(X, y).description == f"equal in x{rough + 1}"


def test_the_verdict_is_for_a_new_run_unless_known_families_are_asked_about(tmp_path):
    X = sweep(np.random.default_rng(1), 10, 8, 1)
    y = np.sin(60 * X[:, 0]) + 0.2 * X[:, 1]
    new = verdict_of(X, y, tmp_path / "new")
    assert not new.good_enough and new.row_nrmse < 0.1 and "help little" not in new.verdict
    known = verdict_of(X, y, tmp_path / "known", known_families=True)
    assert known.good_enough and known.family_nrmse > 0.3


def test_a_smooth_sweep_is_good_enough_and_needs_no_more_runs(tmp_path):
    X = sweep(np.random.default_rng(1), 10, 8, 1)
    verdict = verdict_of(X, X[:, 0] ** 2 + 0.2 * X[:, 1], tmp_path)
    assert verdict.good_enough and verdict.verdict.endswith("No more runs are needed.")


def test_one_random_walk_does_not_predict_another():
    path = walk(np.random.default_rng(0), inputs=4)
    inputs = ["x0", "x1", "x2"]
    model = sb.fit(table_of(path[:, :3], path[:, 3]), "y", inputs=inputs, models="krg-ga", jobs=1)
    assert model.cv_nrmse_ > 0.5


def test_std_and_span_intervals_hold_for_new_runs_of_a_rough_sweep():
    rng = np.random.default_rng(0)
    found = trial("krg-ga", sweep(rng, 10, 6), OUTPUTS["rough"], rng)
    assert found["spans_held"] >= 0.85 and found["within_std"] >= 0.85


def test_an_exact_fit_is_doubted_far_from_every_run_and_only_there():
    X = np.random.default_rng(0).random((120, 2))
    X = X[X.sum(axis=1) < 1]
    concepts = pd.DataFrame({"x0": [0.0, 0.0], "x1": [0.03, 0.9]})
    options = {"targets": "y", "models": "quadratic", "jobs": 1}
    spans = sb.spans(table_of(X, X.sum(axis=1)), concepts, uncertain=["x0"], **options)
    near, far = spans.span_high - spans.span_low
    assert near < 0.01 < 0.1 < far


def test_auto_passes_no_wild_polynomial_through_a_few_families():
    X = sweep(np.random.default_rng(0))
    y, runs = OUTPUTS["rough"](X), np.arange(len(X)) // 20
    seen = runs != 1
    model = sb.make_model("auto").fit_families(X[seen], y[seen], (), runs[seen])
    assert abs(model.predict(X[~seen]) - y[~seen]).max() < 2 * np.ptp(y)


def test_a_descent_is_not_good_enough_however_smooth_it_is(tmp_path):
    X = RELATED["gradient descent"](np.random.default_rng(1))
    verdict = verdict_of(X, np.sin(9 * X).sum(axis=1), tmp_path, inputs=["x0", "x1", "x2"])
    assert not verdict.good_enough and "Off that curve" in verdict.verdict


def test_the_error_of_a_descent_is_no_less_than_it_is_off_its_curve():
    rng = np.random.default_rng(1)
    found = trial("krg-ga", RELATED["gradient descent"](rng), OUTPUTS["smooth"], rng)
    assert found["cv_nrmse"] > found["true_nrmse"] / 2


@pytest.mark.parametrize("kind", ["Nelder-Mead", "Powell", "COBYLA"])
def test_an_optimisers_held_out_rows_are_about_as_far_as_new_designs(kind):
    ratios = []
    for rng in map(np.random.default_rng, range(5)):
        U = on_unit_cube(history(rng, kind))
        labels = families_in(U, U.sum(axis=1)).labels
        held_out = np.where(labels[:, None] == labels, np.inf, cdist(U, U)).min(axis=1)
        ratios.append(np.median(held_out) / np.median(cdist(rng.random((200, 3)), U).min(axis=1)))
    assert np.median(ratios) > 0.5


def test_a_models_overshoot_between_rough_runs_is_not_taken_for_the_least_span():
    X = sweep(np.random.default_rng(0), 10, 15, 1)
    table = table_of(X, np.sin(23 * X[:, 0]) + 0.2 * X[:, 1])
    spans = sb.spans(table, uncertain=["x0"], targets="y", models="krg-ga", jobs=1)
    assert (spans.span_low < 2).all() and (spans.span > 2).all()


@pytest.mark.slow
def test_std_holds_for_new_runs_of_a_few_smooth_sweeps():
    held = []
    for rng in map(np.random.default_rng, range(5)):
        X, new, f = sweep(rng, 8, 8), rng.random((200, 3)), OUTPUTS["smooth"]
        model = sb.fit(table_of(X, f(X)), "y", models="krg-ga", jobs=1)
        new = X.min(axis=0) + new * np.ptp(X, axis=0)
        held.append(abs(model.predict(new) - f(new)) < 1.96 * model.std(new))
        assert np.median(model.std(new)) < f(new).std()
    assert np.mean(held) > 0.88


def test_a_new_run_between_fine_sweeps_is_not_called_far_but_one_beside_a_walk_is():
    rng = np.random.default_rng(0)
    for X, is_swept in [(sweep(rng, 30, 200), True), (walk(rng, 600), False)]:
        runs = Runs.of(Inputs.of_columns(X), X, {"y": X[:, 0]}, families_in(X, X[:, 0]).labels)
        far = is_far(runs, rng.uniform(X.min(axis=0), X.max(axis=0), (200, 3))).mean()
        assert far < 0.05 if is_swept else far > 0.5
