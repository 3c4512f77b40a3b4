"""The analytic problems on which accuracy and fit time are measured."""

import numpy as np
from scipy.stats import qmc

import surrobench
from surrobench.arrays import Array

TEST_POINTS = 2000
SEEDS = (0, 1, 2)

ANALYTIC = [  # function, inputs, training points
    ("borehole", 8, 80),
    ("wing_weight", 10, 200),
    ("rosenbrock", 10, 200),
    ("dixon_price", 20, 300),
    ("ishigami", 3, 100),
    ("friedman", 10, 100),
    ("styblinski_tang", 10, 100),
    ("hs110", 10, 100),
    ("sobol_g", 10, 200),
    ("ackley", 10, 200),
    ("robot_arm", 8, 200),
]


def analytic_problem(
    name: str, dim: int, n: int, seed: int, noise: float = 0
) -> tuple[Array, Array, Array, Array]:
    """A Latin hypercube and uniform test points on the unit cube: X, y, X_test, y_test.

    The training outputs get normal noise of `noise` times the function's standard deviation.
    """
    function = surrobench.get_function(name, dim=dim)
    low, high = function.bounds.T
    X = qmc.LatinHypercube(dim, rng=seed).random(n)
    rng = np.random.default_rng([seed, 1])
    X_test = rng.random((TEST_POINTS, dim))
    y, y_test = (function(low + (high - low) * points) for points in (X, X_test))
    return X, y + noise * y_test.std() * rng.standard_normal(n), X_test, y_test
