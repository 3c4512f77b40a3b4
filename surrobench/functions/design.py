"""Classic problems of design: the least f, with every g at most 0.

A formula gives f, and then each g.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy import pi, sqrt

from surrobench.arrays import Array
from surrobench.functions.hock_schittkowski import hs100
from surrobench.inputs import Inputs
from surrobench.inputs.limit import Limit
from surrobench.inputs.notation import variables_of
from surrobench.simulators import Optimum, Simulator

Formula = Callable[[Array], Sequence[Array]]


def wavy_corner(x: Array) -> Sequence[Array]:
    """Gramacy and others (2016)."""
    a, b = x
    return a + b, 1.5 - a - 2 * b - 0.5 * np.sin(2 * pi * (a**2 - 2 * b)), a**2 + b**2 - 1.5


def spring(x: Array) -> Sequence[Array]:
    d, D, N = x
    deflection = 1 - D**3 * N / (71785 * d**4)
    shear = (4 * D**2 - d * D) / (12566 * (D * d**3 - d**4)) + 1 / (5108 * d**2) - 1
    surge = 1 - 140.45 * d / (D**2 * N)
    return (N + 2) * D * d**2, deflection, shear, surge, (d + D) / 1.5 - 1


def vessel(x: Array) -> Sequence[Array]:
    s, h, R, L = x
    cost = 0.6224 * s * R * L + 1.7781 * h * R**2 + 3.1661 * s**2 * L + 19.84 * s**2 * R
    volume = pi * R**2 * L + 4 * pi * R**3 / 3
    return cost, 0.0193 * R / s - 1, 0.00954 * R / h - 1, 1 - volume / 1_296_000


def welded_beam(x: Array) -> Sequence[Array]:
    h, length, t, b = x
    cost = 1.10471 * h**2 * length + 0.04811 * t * b * (14 + length)
    radius = np.hypot(length, h + t) / 2
    inertia = 2 * sqrt(2) * h * length * (length**2 / 12 + (h + t) ** 2 / 4)
    direct, twisting = 6000 / (sqrt(2) * h * length), 6000 * (14 + length / 2) * radius / inertia
    shear = sqrt(direct**2 + direct * twisting * length / radius + twisting**2)
    bending, deflection = 16.8 / (b * t**2), 8.7808 / (t**3 * b)
    buckling = 4.013 * 30e6 * t * b**3 / (6 * 196) * (1 - t * sqrt(30 / 48) / 28)
    return cost, shear / 13600 - 1, bending - 1, h / b - 1, deflection - 1, 1 - buckling / 6000


def stepped_beam(x: Array) -> Sequence[Array]:
    return 0.0624 * x.sum(0), np.array([61, 37, 19, 7, 1]) @ x**-3.0 - 1


def hs100_limited(x: Array) -> Sequence[Array]:
    x1, x2, x3, x4, x5, x6, x7 = x
    return (
        hs100(x),
        (2 * x1**2 + 3 * x2**4 + x3 + 4 * x4**2 + 5 * x5) / 127 - 1,
        (7 * x1 + 3 * x2 + 10 * x3**2 + x4 - x5) / 282 - 1,
        (23 * x1 + x2**2 + 6 * x6**2 - 8 * x7) / 196 - 1,
        (4 * x1**2 + x2**2 - 3 * x1 * x2 + 2 * x3**2 + 5 * x6 - 11 * x7) / 100,
    )


def problem(formula: Formula, optimum: Optimum, **specs: str) -> Simulator:
    inputs, solve_all = Inputs(variables_of(specs)), partial(_outputs, formula)
    f, *limited = outputs = tuple(solve_all(inputs.bounds.T))
    return Simulator(
        formula.__name__,
        inputs,
        partial(_objective, formula),
        output=f,
        limits=tuple(Limit(g, 0.0, is_upper=True) for g in limited),
        several=(outputs, solve_all),
        sense=1,
        optimum=optimum,
    )


def _outputs(formula: Formula, X: Array) -> dict[str, Array]:
    return {f"g{at}" if at else "f": values for at, values in enumerate(formula(X.T))}


def _objective(formula: Formula, X: Array) -> Array:
    return formula(X.T)[0]


def _alike(count: int, spec: str) -> dict[str, str]:
    return {f"x{i + 1}": spec for i in range(count)}


WITHOUT_LIMITS = {"branin": Optimum(0.397887, 0.401866), "hartmann3": Optimum(-3.86278, -3.82956)}
PROBLEMS = (
    problem(wavy_corner, Optimum(0.599788, 0.603672), a="0:1", b="0:1"),
    problem(spring, Optimum(0.0126652, 0.0127919), d="0.05:0.2", D="0.25:1.3", N="2:15"),
    problem(vessel, Optimum(5885.33, 5931.96), s="0.3:2", h="0.2:2", R="10:100", L="10:200"),
    problem(welded_beam, Optimum(1.72485, 1.74210), h="0.125:2", l="0.1:10", t="0.1:10", b="0.1:2"),
    problem(stepped_beam, Optimum(1.33996, 1.34370), **_alike(5, "1:10")),
    problem(hs100_limited, Optimum(680.630, 687.436), **_alike(7, "-10:10")),
)
