"""Models that between them have every record, and what `predict` gives for them."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import surrobench as sb
from surrobench.models.storage import load_all
from surrobench.predictors.expansion import Expansion, Kernel
from surrobench.predictors.surface import Sum
from tests.exporting.hosts import Job

DATA = Path(__file__).parents[1] / "data"
NAMES = ["a b", "2x", "int", "=A1", "*/", "</script>", "长度", '%}\n""" \'\\', "??/"]
LEVELS = ["*", "=1+1", "A?", "a?", "</b> & '长'\"", "007"]


@cache
def awkward():
    """Odd names, and two targets that fail in different runs, and both at one whole level."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((72, 7)), columns=NAMES[:7]).iloc[:, [0, 1, 2, 3, 4, 6]]
    code = np.arange(72) % len(LEVELS)
    table[NAMES[5]] = np.array(LEVELS)[code]
    y = table.iloc[:, :6] @ np.arange(1, 7) + code**2
    table[NAMES[7]] = y.where((code != 0) & (code != 1))
    table[NAMES[8]] = (y**2).where((table["a b"] < 0.8) & (code != 0))
    return sb.fit(
        table, NAMES[7:], inputs=NAMES[:7], categorical=NAMES[5], models="linear", folds=3, jobs=1
    )


def rare_records():
    """What the stored models lack: a radial kernel, and product kernels at their extremes."""
    rng = np.random.default_rng(1)
    shapes = ([[1e-9, 1e-7], [0, 5]], [[1, 0.5], [1e3, 0]])
    kernels = [Kernel("radial", 3.0), *(Kernel("product", np.array(x)) for x in shapes)]
    parts = tuple(Expansion(k, rng.random((5, 2)), rng.normal(size=5)) for k in kernels)
    model = sb.make_model("linear").fit(X := rng.random((9, 2)), X[:, 0])
    model.predictor_ = replace(model.predictor_, surface=Sum(0.0, (1.0, 1.0, 1.0), parts))
    return {"kernels": model}


def raised_curve():
    model = sb.load(DATA / "format-2" / "composite.sbm", "F")
    model.predictor_ = _with_logarithm(model.predictor_)
    return {"F": model}


def _with_logarithm(record):
    if hasattr(record, "shift"):
        return replace(record, shift=0.5, top=float(record.mean.max()))
    parts = [getattr(record, name) for name in ("joint", "coarse") if hasattr(record, name)]
    return _with_logarithm((parts or record.parts)[0])


@cache
def every_kind():
    """Sets of models by target. Those of a set have the same inputs."""
    stored = [load_all(path) for path in sorted(DATA.glob("format-*/*.sbm"))]
    sets = [awkward(), rare_records(), raised_curve()]
    for models in stored:
        by_inputs = {}
        for target, model in models.items():
            by_inputs.setdefault(model.inputs_.names, {})[target] = model
        sets += by_inputs.values()
    return sets


def job_for(models, count=200):
    """The points reach a tenth of each range beyond both its ends."""
    first, rng = next(iter(models.values())), np.random.default_rng(0)
    low, high = first.inputs_.bounds.T
    X, labels = (
        rng.uniform(low - (high - low) / 10, high + (high - low) / 10, (count, len(low))),
        {},
    )
    known = first.failures_.inputs if first.failures_ else first.inputs_
    for name, levels in known.labels.items():
        at = first.inputs_.index(name)
        X[:, at], labels[at] = rng.integers(len(levels), size=count), levels
    width = sum(len(m.axis_.steps) if m.axis_ else 1 for m in models.values())
    return Job(models, X, labels, width)


def predicted(job):
    """By the command `predict`."""
    inputs = next(iter(job.models.values())).inputs_
    table = sb.predict(job.models, pd.DataFrame(job.labelled, columns=inputs).infer_objects())
    names = [name for name in table if name.endswith("_predicted")]
    return table[names + ["success_probability"] * job.has_success].to_numpy()


def rounding(function, X, categorical):
    """How far `function` moves when its inputs change in their last digits."""
    nudged = X * (1 + 1e-14)
    nudged[:, categorical] = X[:, categorical]
    return np.nanmax(np.abs(function(nudged) - function(X)), axis=0)


def assert_agrees(found, expected, noise):
    """To 1e-8 of each output's range or, for an ill-conditioned fit, within its own rounding."""
    assert found.shape == expected.shape
    np.testing.assert_array_equal(np.isnan(found), np.isnan(expected))
    spread, size = (f(expected, axis=0) for f in (_range, np.nanmax))
    allowed = 1e-8 * spread + 10 * noise + 1e-14 * np.abs(size)
    np.testing.assert_array_less(np.nanmax(np.abs(found - expected), axis=0), allowed + 1e-300)


def _range(values, axis):
    return np.nanmax(values, axis) - np.nanmin(values, axis)
