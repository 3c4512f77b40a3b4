"""What a fitted model knows of its runs, and the ways in which it takes points."""

import numpy as np
import pandas as pd
import pytest

from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.models import MODELS, make_model, name_of, protocols, settings_of
from surrobench.models.polynomial import Polynomial
from surrobench.runs import Runs

pytestmark = pytest.mark.filterwarnings("error")
X = np.column_stack([np.random.default_rng(0).random(12), np.arange(12) % 3])
y = 2 * X[:, 0] + np.array([0, 5, 1])[np.arange(12) % 3]
INPUTS = Inputs.of_columns(X, ["t", "metal"], {"metal": ["Al", "Ti", "Steel"]})


def test_a_named_model_takes_labels_and_a_coded_one_codes():
    plain = make_model("linear").fit(X, y, [1])
    model = plain.named(Runs.of(INPUTS, X, {"mass": y}), 0.25)
    assert (model.target_, model.cv_nrmse_, list(model.inputs_)) == ("mass", 0.25, ["t", "metal"])
    frame = pd.DataFrame({"note": ["a"], "metal": ["Ti"], "t": [0.5]})
    assert model.predict(frame) == pytest.approx([6])
    assert model.predict([[0.5, "Ti"]]) == pytest.approx([6])
    assert model.coded().predict([[0.5, 1]]) == pytest.approx([6])
    assert "(metal == 'Ti')" in model.equation()
    with pytest.raises(InputError, match="unknown category 'Cu'"):
        model.predict([[0.5, "Cu"]])
    with pytest.raises(InputError, match="a column for each of t, metal"):
        model.predict([[0.5]])
    assert list(plain.inputs_) == ["x1", "x2"]
    assert np.isnan(model.fit(X, y, [1]).cv_nrmse_)


def test_any_whole_numbers_may_be_categories():
    frame = pd.DataFrame({"t": X[:, 0], "grade": np.array([316, -1, 304])[np.arange(12) % 3]})
    model = make_model("linear").fit(frame, y, [1])
    assert model.inputs_.labels == {"grade": ("-1", "304", "316")}
    assert model.coded().predict(model.runs_.X) == pytest.approx(y)
    assert model.predict(frame) == pytest.approx(model.runs_.y)


def test_inputs_that_are_set_aside_name_their_originals():
    t = X[:, 0]
    wide = np.column_stack([np.ones(12), t, 3 - 2 * t, X[:, 1], t, (X[:, 1] + 1) % 3, t > 0.5])
    assert make_model("linear").fit(wide, y, [3, 5, 6]).set_aside() == {0: None, 2: 1, 4: 1, 5: 3}


@pytest.mark.parametrize("name", MODELS)
def test_a_model_can_be_made_again_from_its_name_and_settings(name):
    model = make_model(name, random_state=7)
    assert name_of(model) == name
    assert make_model(name, **settings_of(model)).get_params() == model.get_params()


def test_other_models_have_no_name():
    assert name_of(Polynomial(3)) is name_of(type("Polynomial", (Polynomial,), {})()) is None


@pytest.mark.parametrize(
    ("protocol", "names"),
    [
        (protocols.HasStd, "auto krg-ga krg-sp"),
        (protocols.HasCovariance, "auto krg-ga krg-sp"),
        (protocols.HasExtremes, "rf mars"),
        (protocols.HasSobolIndices, "auto"),
        (protocols.HasEquation, "mars linear quadratic"),
        (protocols.PicksPoints, "krg-hdmr rbf-hdmr svr-hdmr"),
    ],
)
def test_what_each_model_offers_shows_on_its_class(protocol, names):
    assert [name for name in MODELS if isinstance(make_model(name), protocol)] == names.split()
    assert [n for n in MODELS if issubclass(type(make_model(n)), protocol)] == names.split()
