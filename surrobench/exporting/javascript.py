"""A fitted model as the source of a JavaScript function expression, for a page to evaluate.

Each function takes an array of the inputs, in the order of `model.inputs_` and with categories as
their codes, and returns a number or, for a curve, a new Float64Array. The source holds no text of
the user's. Calls are quickest when they differ from the one before in few inputs.
"""

from base64 import b64encode
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from surrobench.arrays import Array
from surrobench.exporting.loops import OPERATORS, Dialect, Loops
from surrobench.exporting.text import FUNCTIONS, render
from surrobench.exporting.tracing import symbolic
from surrobench.models.base import Surrogate

RENAMED = {"absolute": "abs", "rint": "round"}
DIALECT = Dialect(
    OPERATORS
    | {name: f"Math.{RENAMED.get(name, name)}({{0}})" for name in (*FUNCTIONS, *RENAMED)}
    | {"maximum": "max({0}, {1})", "minimum": "min({0}, {1})", "power": "Math.pow({0}, {1})"},
    real="let",
    whole="let",
    position="{0} | 0",
    nan="NaN",
    remembers=True,
)


def predict_source(model: Surrogate) -> str:
    """`model.predict`. Each kernel adds about 11 bytes for each run and input."""
    return _source(model.coded().predictor_.predict, model, bool(model.axis_))


def std_source(model: Surrogate, noise: bool = True) -> str:
    """`model.std`, exactly, of a model that has one.

    It is costly. Each Gaussian process of n runs, of which `auto` has several and a curve several
    for each component, adds 5 n² bytes to the source and n² / 2 multiplications to a call. So
    check the source's length, and draw a band through fewer points than its curve.
    """
    return _source(partial(model.coded().predictor_.std, noise=noise), model, bool(model.axis_))


def success_source(model: Surrogate) -> str:
    """`model.success_probability`. Levels that only failed runs had take the next codes."""
    failures = model.failures_
    return _source(failures.classifier.predict, model, False) if failures else "(() => 1)"


def _source(function: Callable[[Any], Any], model: Surrogate, is_curve: bool) -> str:
    point = symbolic(model.input_bounds_.mean(axis=1))
    loops = Loops(point.node_of(function(point).reshape(-1)), DIALECT)
    constants = {loops.name(node): _packed(node.value) for node in list(loops.constants)}
    facts = {"constants": constants, "inputs": model.n_features_in_, "is_curve": is_curve}
    return render("function.js", loops=loops, **facts).strip()


def _packed(values: Array) -> tuple[str, str]:
    """The narrowest kind of typed array that holds the values exactly, and its bytes as text."""
    with np.errstate(invalid="ignore"):
        kinds = (values.astype(kind) for kind in ("<u1", "<u2", "<i4"))
        narrow = next((each for each in kinds if (each == values).all()), values.astype("<f8"))
    return f"{narrow.dtype.name.title()}Array", b64encode(narrow.tobytes()).decode()
