import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import lsq_linear

from surrobench.models.newton.damping import Damping
from surrobench.models.newton.descent import Box, Quadratic, descend
from surrobench.models.newton.information import average_information
from surrobench.models.newton.trust_region import TrustRegion
from surrobench.predictors import gaussian_process as gp

BOX = Box(np.full(3, -2.0), np.full(3, 2.0), np.ones(3))
RULES = pytest.mark.parametrize("rule", [TrustRegion, Damping])


class Squares:
    """|A x − b|², with a Hessian that is off by a factor, and `beyond` where x₀ passes `wall`."""

    def __init__(self, seed, off=1.0, wall=np.inf, beyond=np.inf):
        random = np.random.default_rng(seed)
        self.A = 5 * random.normal(size=(12, 3))
        self.b = self.A @ random.uniform(-4, 4, 3)
        self.off, self.wall, self.beyond = off, wall, beyond

    def at(self, x):
        assert (np.abs(x) <= 2).all()
        return x

    def cost(self, x):
        return self.beyond if x[0] > self.wall else np.sum((self.A @ x - self.b) ** 2)

    def quadratic(self, x):
        return Quadratic(x, 2 * self.A.T @ (self.A @ x - self.b), 2 * self.off * self.A.T @ self.A)


@RULES
@given(st.integers(0, 100), st.sampled_from([0.7, 1, 2]))
def test_descent_ends_near_the_least_in_the_box(rule, seed, off):
    squares = Squares(seed, off)
    x, steps = descend(squares, np.zeros(3), rule(BOX), 50)
    least = 2 * lsq_linear(squares.A, squares.b, (-2, 2)).cost
    assert squares.cost(x) - least < 0.01 * (squares.cost(np.zeros(3)) - least)
    assert steps < 50


@RULES
@pytest.mark.parametrize("beyond", [np.inf, np.nan])
def test_a_step_to_where_the_cost_fails_is_shortened(rule, beyond):
    squares = Squares(0, wall=0.4, beyond=beyond)
    squares.b = squares.A @ [2, 0, 0]
    x, _ = descend(squares, np.zeros(3), rule(BOX), 50)
    assert 0.3 < x[0] <= 0.4


@RULES
def test_descent_counts_its_steps(rule):
    squares = Squares(0)
    assert descend(squares, np.zeros(3), rule(BOX), 1)[1] == 1
    squares.b[:] = 0
    assert descend(squares, np.zeros(3), rule(BOX), 50)[1] == 0


@given(st.integers(0, 100))
def test_information_is_what_the_mean_and_the_variance_leave(seed):
    """That is a Schur complement of the information on all the parameters together."""
    random = np.random.default_rng(seed)
    root, z, pushes = random.normal(size=(9, 20)), random.normal(size=9), random.normal(size=(3, 9))
    C = root @ root.T
    process = gp.condition(C.copy(), z, 0.0)
    every = np.vstack([pushes, np.ones(9), z])
    joint = every @ np.linalg.solve(C, every.T) / process.variance
    expected = np.linalg.inv(np.linalg.inv(joint)[:3, :3])
    matrix, factor = average_information(process, z, pushes)
    assert matrix == pytest.approx(expected)
    assert factor @ factor.T == pytest.approx(expected)
