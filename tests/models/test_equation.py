import numpy as np
import pytest

from surrobench.models import make_model

NAMES = ["fixed", "a", "b", "kind", "c"]


@pytest.mark.parametrize("name", ["linear", "quadratic", "mars"])
@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (-3, 2), (1e9, 1), (0, 1e-9), (2e11, 1e10)])
def test_evaluating_the_equation_reproduces_predict(name, offset, scale):
    U = np.random.default_rng(0).random((250, 5))
    X = offset + scale * U
    X[:, 0], X[:, 3] = 7, np.floor(3 * U[:, 3])
    y = 1e3 + np.sin(4 * U[:, 1]) * U[:, 2] + (X[:, 3] == 1) * U[:, 4]
    model = make_model(name).fit(X[:200], y[:200], categorical=[3])
    text = model.equation(NAMES)
    values = eval(f"({text})", {"max": np.maximum, **dict(zip(NAMES, X.T, strict=True))})
    assert values == pytest.approx(model.predict(X), abs=1e-6 if offset == 1e9 else 1e-9)
    assert "(kind == 1)" in text
    assert "fixed" not in text


@pytest.mark.parametrize("name", ["linear", "quadratic", "mars"])
def test_a_plane_and_a_constant_read_as_one_would_write_them(name):
    X = np.random.default_rng(0).uniform(1, 5, (40, 3))
    plane = make_model(name).fit(X, 3 + 2 * X[:, 0] - 0.5 * X[:, 2])
    assert plane.equation("abc") == "3\n+ 2 * a\n- 0.5 * c"
    assert make_model(name).fit(X, np.full(40, 2.5)).equation("abc") == "2.5"


def test_a_hinge_names_its_knot_in_the_users_units():
    x = np.arange(60) / 10
    model = make_model("mars", minspan=1).fit(x[:, None], 1 + 4 * np.maximum(0, x - 3.2))
    assert model.equation(["x"]) == "1\n+ 4 * max(0, x - 3.2)"


@pytest.mark.parametrize("name", ["quadratic", "mars"])
def test_a_term_has_one_indicator_of_an_input_at_most(name):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.random(200), rng.integers(0, 4, (200, 2))])
    y = np.sin(X[:, 1] * X[:, 2] + 3 * X[:, 0] * (X[:, 1] % 2))
    model = make_model(name).fit(X, y, categorical=[1, 2])
    text = model.equation(["t", "metal", "coat"])
    assert max(line.count(word) for line in text.split("\n") for word in ("metal", "coat")) == 1
    assert any("metal" in line and "coat" in line for line in text.split("\n"))
    values = eval(f"({text})", {"max": np.maximum, "t": X[:, 0], "metal": X[:, 1], "coat": X[:, 2]})
    assert values == pytest.approx(model.predict(X), abs=1e-9)
