"""Classic problems of structural reliability. Each fails where it is negative."""

from collections.abc import Callable
from functools import partial

import numpy as np

from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.inputs.limit import Limit
from surrobench.inputs.notation import variables_of
from surrobench.simulators import Simulator


def four_branches(x: Array) -> Array:
    a, b = x
    curved = 3 + 0.1 * (a - b) ** 2 - abs(a + b) / np.sqrt(2)
    return np.minimum(curved, 7 / np.sqrt(2) - abs(a - b))


def oscillator(x: Array) -> Array:
    m, c1, c2, r, F, t = x
    return 3 * r - abs(2 * F * np.sin(np.sqrt((c1 + c2) / m) * t / 2) / (c1 + c2))


def frame(x: Array) -> Array:
    a, b, c, d, e, f = x
    return a + 2 * b + 2 * c + d - 5 * e - 5 * f


def shaft(x: Array) -> Array:
    S, D, F, L, T = x
    return S - 32 * np.hypot(F * L / 4, T) / (np.pi * D**3)


def wave(x: Array) -> Array:
    a, b = x
    return np.sin(2.5 * a) + 2 - (a**2 + 4) * (b - 1) / 20


def rare_product(x: Array) -> Array:
    a, b = x
    return a * b - 146.14


def problem(formula: Callable[[Array], Array], probability: float, **inputs: str) -> Simulator:
    name = formula.__name__
    return Simulator(
        name,
        Inputs(variables_of(inputs)),
        partial(_by_rows, formula),
        limits=(Limit(name, 0.0, is_upper=False),),
        failure_probability=probability,
    )


def _by_rows(formula: Callable[[Array], Array], X: Array) -> Array:
    return formula(X.T)


PROBLEMS = (
    problem(four_branches, 2.22e-3, a="normal(0, 1)", b="normal(0, 1)"),
    problem(
        oscillator,
        2.86e-2,
        m="normal(1, 0.05)",
        c1="normal(1, 0.1)",
        c2="normal(0.1, 0.01)",
        r="normal(0.5, 0.05)",
        F="normal(1, 0.2)",
        t="normal(1, 0.2)",
    ),
    problem(
        frame,
        7.9e-4,
        **dict.fromkeys("abcd", "lognormal(120, 12)"),
        e="lognormal(50, 10)",
        f="lognormal(40, 8)",
    ),
    problem(
        shaft,
        7.7e-4,
        S="uniform(70, 80)",
        D="normal(39, 0.1)",
        F="gumbel(1500, 350)",
        L="normal(400, 0.1)",
        T="normal(250000, 35000)",
    ),
    problem(wave, 3.13e-2, a="normal(1.5, 1)", b="normal(2.5, 1)"),
    problem(rare_product, 1.45e-7, a="normal(78064, 11710)", b="normal(0.0104, 0.00156)"),
)
