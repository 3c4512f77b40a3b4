"""Each export in its real host, against `predict`."""

import json
import re
from functools import cache

import numpy as np
import pytest

from surrobench.exporting import javascript
from surrobench.exporting.unrolled import KERNELS
from surrobench.models.protocols import HasStd
from surrobench.predictors.coordinates import SHAPES
from surrobench.predictors.expansion import FORMULAS
from surrobench.predictors.tags import RECORDS, to_json
from tests.exporting import hosts
from tests.exporting.samples import (
    assert_agrees,
    awkward,
    every_kind,
    job_for,
    predicted,
    rounding,
)

SLOW_HOSTS = [
    pytest.param(x, marks=pytest.mark.slow) for x in (hosts.matlab, hosts.excel, hosts.fmu)
]


@cache
def references():
    """Each job, what `predict` gives for it, and the rounding in that."""
    found = []
    for job in map(job_for, every_kind()):
        noise = rounding(lambda X, job=job: predicted(job._replace(X=X)), job.X, [*job.labels])
        found.append((job, predicted(job), noise))
    return found


def test_the_samples_have_every_record_and_kernel():
    models = [model for models in every_kind() for model in models.values()]
    records = [m.predictor_ for m in models] + [
        m.failures_.classifier for m in models if m.failures_
    ]
    text = json.dumps(to_json(tuple(records), lambda _: ""), default=float)
    assert {*re.findall(r'"(?:record|formula|shape)": "(\w+)"', text)} == {
        *RECORDS,
        *FORMULAS,
        *SHAPES,
    }
    assert KERNELS.keys() == FORMULAS.keys()


@pytest.mark.parametrize("host", [hosts.python, hosts.c, *SLOW_HOSTS])
def test_an_export_gives_what_predict_does(host, tmp_path):
    jobs = [job for job, *_ in references()]
    if host is not hosts.python:  # Python raises an error for a level that it does not know.
        jobs.append(bad := job_for(awkward(), 4))
        bad.X[0, 0], bad.X[1, 5], bad.X[2, 5], bad.X[3, 6] = np.nan, -1, 6, np.nan
    found = list(host(jobs, tmp_path))
    for values, (_, expected, noise) in zip(found, references(), strict=False):
        assert_agrees(values, expected, noise)
    assert len(found) == len(jobs)
    assert host is hosts.python or np.isnan(found[-1]).all()


@pytest.mark.slow
def test_a_browser_gives_the_prediction_its_std_and_the_chance_of_success(browser):
    page = browser.new_page()
    for model in (model.coded() for models in every_kind() for model in models.values()):
        X, categorical = job_for({"y": model}).X, list(model.inputs_.categorical)
        X[:, categorical] = np.minimum(X[:, categorical], model.inputs_.bounds[categorical, 1])
        X[1:100, 1:] = X[0, 1:]  # as along a slider, where the function remembers the rest
        pairs = {javascript.predict_source: model.predict}
        pairs |= {javascript.success_source: model.success_probability} if model.failures_ else {}
        pairs |= {javascript.std_source: model.std} if isinstance(model, HasStd) else {}
        for source, function in pairs.items():
            rows = f"{json.dumps(X.tolist())}.map({source(model)})"
            text = page.evaluate(f"JSON.stringify({rows}.map(y => y.length ? [...y] : y))")
            noise = rounding(function, X, categorical) + 1e-9 * np.ptp(model.predict(X), axis=0)
            assert_agrees(np.array(json.loads(text)), function(X), noise)
