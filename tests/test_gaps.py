"""What `predict` and `span` say of places that no good run reached."""

import numpy as np
import pandas as pd
import pytest

import surrobench as sb


def table(X):
    return pd.DataFrame(X, columns=["a", "b"]).assign(y=X[:, 0] + X[:, 1] ** 2)


@pytest.mark.parametrize("has_gap", [True, False])
def test_a_row_in_a_gap_between_runs_is_warned_of(caplog, has_gap):
    X = np.random.default_rng(0).random((300, 2))
    runs = table(X[(X.min(axis=1) < 0.3) | (not has_gap)])
    model = sb.make_model("quadratic").fit(runs[["a", "b"]], runs["y"])
    found = sb.predict(model, pd.DataFrame({"a": [0.1, 0.9], "b": [0.1, 0.9]}))
    assert not found["extrapolation"].any()
    assert ("1 row is within the training range but far" in caplog.text) == has_gap


@pytest.mark.parametrize("uncertain", ["a", "b"])
def test_a_default_range_that_failures_cut_short_is_named(caplog, uncertain):
    runs = table(np.random.default_rng(0).random((80, 2)))
    runs.loc[runs["a"] > 0.7, "y"] = np.nan
    sb.spans(runs, {"a": 0.2, "b": 0.5}, [uncertain], targets="y", models="quadratic", jobs=1)
    assert ("all beyond failed" in caplog.text) == (uncertain == "a")
    assert (f"-u a={runs['a'].min():g}:{runs['a'].max():g}" in caplog.text) == (uncertain == "a")
