import pytest

import surrobench as sb


@pytest.fixture
def bracket():
    """y = 3t + t·ribs + 10 for Ti + load², which a quadratic fits exactly."""
    inputs = {"t": [1, 4], "ribs": "2..8", "material": "Al,Ti,Steel", "load": [-1, 2]}
    runs = sb.sample("lhs", 60, inputs=inputs)
    return runs.assign(
        y=3 * runs.t + runs.t * runs.ribs + 10 * (runs.material == "Ti") + runs.load**2
    )
