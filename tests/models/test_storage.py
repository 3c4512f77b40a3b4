import json
import pickle
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import Ridge

import surrobench as sb
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.metrics import rms
from surrobench.models import MODELS, name_of, protocols
from surrobench.models.storage import load_all
from surrobench.predictors.tags import RECORDS
from surrobench.runs import Runs

pytestmark = pytest.mark.filterwarnings("error")
DATA = Path(__file__).parents[1] / "data"
FUNCTION = sb.get_function("hartmann3")
X, NEW = sb.sample("lhs", 30, 3, seed=0), sb.sample("lhs", 5, 3, seed=1)


def fitted(name):
    model = sb.make_model(name)
    if MODELS[name].picks_points:
        return model.fit_function(FUNCTION, FUNCTION.bounds, 30)
    return model.fit(X, FUNCTION(X))


def answers(model, points):
    """All that can be asked of a fit."""
    box = model.input_bounds_
    asked = {
        protocols.HasStd: lambda: [model.std(points), model.std(points, noise=False)],
        protocols.HasCovariance: lambda: model.covariance(points, points),
        protocols.HasLeaveOneOut: lambda: model.leave_one_out().astype(np.float32),
        protocols.HasExtremes: lambda: model.extremes(points, np.array([0]), box[:1]),
        protocols.HasSobolIndices: lambda: model.sobol_indices(box),
        protocols.HasEquation: lambda: model.equation(),
    }
    found = [ask() for protocol, ask in asked.items() if isinstance(model, protocol)]
    found += [getattr(model, name, None) for name in ("structure_", "pairs_", "evaluations_")]
    found += [type(model), clone(model).get_params(), model.chosen_, model.set_aside()]
    return [model.predict(points), model.inputs_.variables, box, *found]


def through_a_file(model, folder):
    sb.save(model, folder / "m.sbm")
    return sb.load(folder / "m.sbm")


@pytest.mark.parametrize("name", MODELS)
def test_a_loaded_model_is_the_saved_one(tmp_path, name):
    model = fitted(name)
    loaded = through_a_file(model, tmp_path)
    np.testing.assert_equal(answers(loaded, NEW), answers(model, NEW))
    assert sb.spans(loaded, NEW, [0], [[0, 1]]).equals(sb.spans(model, NEW, [0], [[0, 1]]))
    assert np.isnan(loaded.cv_nrmse_)


@pytest.mark.parametrize("name", ["auto", "krg-sp", "rbf-sp", "rf", "mars", "quadratic"])
def test_a_model_with_categories_is_whole(tmp_path, name):
    points = np.column_stack([X[:, :2], np.arange(30) % 3, 2 * X[:, 0]])
    inputs = Inputs.of_columns(points, ["t", "array", "metal", "2t"], {"metal": ["Al", "长", "7"]})
    inputs = replace(inputs, constants={"record": "fine", "g": 9.81})
    runs = Runs.of(inputs, points, {"mass": FUNCTION(X) + points[:, 2] % 2}, np.arange(30) // 2)
    plain = sb.make_model(name).fit(runs.X, runs.y, inputs.categorical)
    model = plain.named(runs, 0.25)
    loaded = through_a_file(pickle.loads(pickle.dumps(through_a_file(model, tmp_path))), tmp_path)
    frame = inputs.frame(points[:4])
    for given_as in (frame, frame[frame.columns[::-1]], frame.to_numpy()):
        np.testing.assert_equal(answers(loaded, given_as), answers(model, frame))
    assert_array_equal(loaded.predict(frame), plain.predict(points[:4]))
    assert (loaded.target_, loaded.cv_nrmse_, loaded.set_aside()) == ("mass", 0.25, {3: 0})
    assert loaded.inputs_.constants == inputs.constants
    for part in ("X", "y", "groups", "rows"):
        assert_array_equal(getattr(loaded.runs_, part), getattr(runs, part))


def test_categories_given_as_numbers_are_taken_so_after_loading(tmp_path):
    points = np.column_stack([X[:, 0], np.array([316, 304, 410])[np.arange(30) % 3]])
    model = sb.make_model(
        "krg-ga", theta=np.array([1.0, 2.0]), random_state=np.random.RandomState(0)
    )
    model.fit(points, X[:, 0] + points[:, 1] % 7, [1])
    assert_array_equal(through_a_file(model, tmp_path).predict(points), model.predict(points))


def test_several_targets_are_picked_by_name(tmp_path):
    models, path = {"a": fitted("linear"), "b": fitted("mars")}, tmp_path / "m.sbm"
    sb.save(models, path)
    assert_array_equal(sb.load(path, "b").predict(NEW), models["b"].predict(NEW))
    assert [model.runs_.target for model in load_all(path).values()] == ["a", "b"]
    with pytest.raises(InputError, match="holds models of a, b; pick one"):
        sb.load(path)
    with pytest.raises(InputError, match="unknown target 'c'"):
        sb.load(path, "c")


def stored_files():
    for folder in sorted(DATA.glob("format-*")):
        for name, expected in json.loads((folder / "expected.json").read_text()).items():
            yield pytest.param(folder / name, expected, id=f"{folder.name}/{name}")


@pytest.mark.parametrize(("path", "expected"), list(stored_files()))
def test_a_stored_file_gives_what_it_gave_when_written(tmp_path, path, expected):
    """expected.json is by the release that wrote the file, with categories as it coded them."""
    sb.save(load_all(path), tmp_path / "m.sbm")
    for models in (load_all(path), load_all(tmp_path / "m.sbm")):
        assert list(models) == list(expected["models"])
        for target, then in expected["models"].items():
            model, points = models[target], np.array(expected["X"])
            model = model if path.name == "frame.sbm" else model.coded()
            assert_allclose(model.predict(points), then["predict"], rtol=1e-6)
            assert {key: getattr(model, key) for key in then["attributes"]} == then["attributes"]
            if "leave_one_out" in then:
                assert rms(model.leave_one_out()) == pytest.approx(then["leave_one_out"])
            if "std" in then:
                noise = name_of(model) == "auto" or path.parent.name != "format-1"
                rounding = 1e-6 * model.scaling_.y_scale  # a variance is a difference of squares
                assert_allclose(model.std(points, noise), then["std"], rtol=1e-6, atol=rounding)
                between = model.covariance(points[:1], points)[0]
                assert_allclose(between, then["covariance"], atol=rounding * max(then["std"]))


def test_the_stored_files_have_every_model_and_every_kind_of_record():
    assert {name_of(m) for m in load_all(DATA / "format-1/models.sbm").values()} == set(MODELS)
    header = ""
    for path in DATA.glob("format-2/*.sbm"):
        with zipfile.ZipFile(path) as archive:
            header += archive.read("header.json").decode()
    assert [tag for tag in RECORDS if f'"record": "{tag}"' not in header] == []


def test_stored_models_of_curves_and_of_coarse_runs_give_what_they_gave_when_written():
    models, point = load_all(DATA / "format-2/composite.sbm"), [[0.3, 0.6]]
    assert_allclose(models["y"].predict(point, True), [[1.32182758], [0.000884756]], rtol=1e-4)
    curve, std = models["F"].predict(point, return_std=True)
    assert_allclose(curve, [[0, 0.50713748, 1.14769279, 1.92166594]], rtol=1e-6)
    assert_allclose(std, [[0, 0.000845042, 0.001745989, 0.002792882]], rtol=1e-3)


def test_a_stored_classifier_gives_what_it_gave_when_written():
    model, points = sb.load(DATA / "format-2/failures.sbm"), [[0.05, 0.5], [0.15, 0.5], [0.6, 0.5]]
    assert_allclose(
        model.success_probability(points), [0.0068560847, 0.053303542, 0.99878965], rtol=1e-6
    )


def test_a_file_of_format_1_knows_its_table():
    model = sb.load(DATA / "format-1/categories.sbm", "quadratic")
    assert (model.cv_nrmse_, model.runs_, model.inputs_.constants) == (0.125, None, {"mesh": 2})
    assert model.set_aside() == {3: None, 4: 4}
    assert "(metal == 'Steel')" in model.equation()
    frame = pd.DataFrame({"twice": [7], "fixed": 7, "load": -0.5, "metal": "Ti", "t": 3.5})
    assert model.predict(frame) == model.coded().predict([[3.5, 2, -0.5, 7, 7]])


def test_a_newer_file_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "m.sbm", "w") as archive:
        archive.writestr("header.json", json.dumps({"format_version": 3}))
    with pytest.raises(InputError, match="format version 3.*upgrade"):
        sb.load(tmp_path / "m.sbm")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path, model = tmp_path_factory.mktemp("saved") / "m.sbm", fitted("linear")
    sb.save(model, path)
    return path, path.read_bytes(), model.predict(NEW).tolist()


@given(st.floats(0, 0.999), st.booleans())
def test_damage_is_refused_or_harmless(saved, where, is_cut):
    path, content, predicted = saved
    at = int(where * len(content))
    path.write_bytes(
        content[:at] + (b"" if is_cut else bytes([content[at] ^ 16]) + content[at + 1 :])
    )
    try:
        assert sb.load(path).predict(NEW).tolist() == predicted
    except InputError as error:
        assert "damaged" in str(error)


def test_what_cannot_be_saved_is_refused(tmp_path):
    for model, message in (
        (Ridge().fit(X, X[:, 0]), "own models"),
        (sb.make_model("rf"), "fit the"),
        ({}, "no model"),
    ):
        with pytest.raises(InputError, match=message):
            sb.save(model, tmp_path / "m.sbm")
