import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

import surrobench as sb
from surrobench.errors import InputError
from surrobench.models import MODELS
from surrobench.models.storage import read_file

FORMAT_1 = Path(__file__).parents[1] / "data" / "format-1"
FUNCTION = sb.get_function("hartmann3")
X, NEW = sb.sample("lhs", 30, 3, seed=0), sb.sample("lhs", 5, 3, seed=1)


def fitted(name):
    model = sb.make_model(name)
    if MODELS[name].picks_points:
        return model.fit_function(FUNCTION, FUNCTION.bounds, 30)
    return model.fit(X, FUNCTION(X))


@pytest.mark.parametrize("name", MODELS)
def test_a_loaded_model_is_the_saved_one(tmp_path, name):
    model = fitted(name)
    sb.save(model, tmp_path / "m.sbm")
    loaded = sb.load(tmp_path / "m.sbm")
    assert loaded.predict(NEW).tolist() == model.predict(NEW).tolist()
    assert sb.spans(loaded, NEW, [0], [[0, 1]]).equals(sb.spans(model, NEW, [0], [[0, 1]]))
    if hasattr(model, "std"):
        assert loaded.std(NEW).tolist() == model.std(NEW).tolist()


def test_a_file_of_format_1_predicts_what_it_did():
    expected = json.loads((FORMAT_1 / "predictions.json").read_text())
    models = read_file(FORMAT_1 / "models.sbm").models
    assert list(models) == list(expected["predicted"])
    for name, model in models.items():
        np.testing.assert_allclose(
            model.predict(expected["X"]), expected["predicted"][name], rtol=1e-6
        )


def test_a_newer_file_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "m.sbm", "w") as archive:
        archive.writestr("header.json", json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match="format version 2.*upgrade"):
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
    ):
        with pytest.raises(InputError, match=message):
            sb.save(model, tmp_path / "m.sbm")
