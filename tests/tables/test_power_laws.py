import numpy as np
import pandas as pd
import pytest

from benchmarks.audit_alarms import audit


def beams(seed):
    frame = pd.DataFrame(1 + np.random.default_rng(seed).random((60, 4)), columns=list("whFE"))
    return frame.eval("mass = w * h\ndefl = F / E / w / h**3\ny1 = F / w / h**2")


@pytest.mark.parametrize("order", ["w h F E mass defl y1", "w h F mass y1 E defl"])
@pytest.mark.parametrize("seed", range(6))
def test_power_laws_are_outputs_and_their_factors_are_not(order, seed):
    frame = beams(seed)[order.split()]
    assert audit(frame).suspects == ["mass", "defl"]
    assert audit(frame.drop(columns=["mass", "defl"])).inputs.names == tuple("whFE")


@pytest.mark.parametrize("seed", range(6))
def test_no_factor_is_dropped_where_the_output_cannot_be_told(seed):
    frame = beams(seed).eval("stiffness = w**0.3 * h**3")
    error = audit(frame[["w", "h", "stiffness", "F", "y1"]])
    assert "h" in error.inputs and "stiffness" in error.suspects + error.doubtful
