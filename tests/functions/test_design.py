import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import qmc

from surrobench.functions import SUITES, get_function

each_problem = pytest.mark.parametrize(
    "f", [*map(get_function, SUITES["design"])], ids=SUITES["design"]
)


def outputs_at(f, U):
    """A row an output, the objective first."""
    return np.array([*f.solve_all(qmc.scale(np.clip(U, 0, 1), *f.bounds.T)).values()])


@each_problem
def test_slsqp_finds_the_stated_optimum(f):
    U = qmc.Sobol(f.dim, rng=0).random(1024)
    values, size = outputs_at(f, U), abs(f.optimum.value)
    merit = values[0] / size + 10 * np.maximum(values[1:], 0).sum(axis=0)
    holds = [{"type": "ineq", "fun": lambda u: -outputs_at(f, u[None])[1:, 0]}] * bool(f.limits)
    found = [
        minimize(
            lambda u: outputs_at(f, u[None])[0, 0] / size,
            start,
            method="SLSQP",
            bounds=[(0, 1)] * f.dim,
            constraints=holds,
            tol=1e-10,
        ).x
        for start in U[merit.argsort()[:3]]
    ]
    ends = outputs_at(f, np.array(found))
    assert ends[0, (ends[1:] < 1e-6).all(axis=0)].min() == pytest.approx(f.optimum.value, rel=1e-5)


@each_problem
def test_solved_means_within_a_hundredth(f):
    """The stated values rest on the median of another sample."""
    least, solved_at = f.optimum
    median = np.median(outputs_at(f, qmc.Sobol(f.dim, rng=0).random(2**13))[0])
    assert solved_at - least == pytest.approx(0.01 * min(abs(least), median - least), rel=0.1)


@each_problem
def test_the_objective_comes_first_and_every_other_output_is_limited(f):
    outputs = f.solve_all(X := f.bounds.T)
    assert tuple(outputs) == f.outputs
    assert (f(X) == outputs[f.outputs[0]]).all()
    assert [*map(str, f.limits)] == [f"{name}<=0" for name in f.outputs[1:]]
