"""Functions defined for any number of inputs."""

from numpy import cos, e, exp, pi, sin, sqrt

from surrobench.arrays import Array
from surrobench.functions.entry import (
    ADDITIVE,
    NONLINEAR,
    PERIODIC,
    POLYNOMIAL,
    Entry,
    fourth,
    index,
)

VLSE = "Surjanovic and Bingham 2013"


def rosenbrock(x: Array) -> Array:
    return (100 * (x[1:] - x[:-1] ** 2) ** 2 + (x[:-1] - 1) ** 2).sum(0)


def dixon_price(x: Array) -> Array:
    return (x[0] - 1) ** 2 + (index(x)[1:] * (2 * x[1:] ** 2 - x[:-1]) ** 2).sum(0)


def styblinski_tang(x: Array) -> Array:
    return 0.5 * (fourth(x) - 16 * x**2 + 5 * x).sum(0)


def ackley(x: Array) -> Array:
    return 20 + e - 20 * exp(-0.2 * sqrt((x**2).mean(0))) - exp(cos(2 * pi * x).mean(0))


def griewank(x: Array) -> Array:
    return 1 + (x**2).sum(0) / 4000 - cos(x / sqrt(index(x))).prod(0)


def rastrigin(x: Array) -> Array:
    return 10 * len(x) + (x**2 - 10 * cos(2 * pi * x)).sum(0)


def zakharov(x: Array) -> Array:
    w = 0.5 * (index(x) * x).sum(0)
    return (x**2).sum(0) + w**2 + fourth(w)


def sobol_g(x: Array) -> Array:
    a = (index(x) - 1) / 2
    return ((abs(4 * x - 2) + a) / (1 + a)).prod(0)


def friedman(x: Array) -> Array:
    x1, x2, x3, x4, x5 = x[:5]
    return 10 * sin(pi * x1 * x2) + 20 * (x3 - 0.5) ** 2 + 10 * x4 + 5 * x5


ENTRIES = [
    Entry(rosenbrock, [(-5, 10)] * 10, POLYNOMIAL, "Rosenbrock 1960", least_dim=2),
    Entry(dixon_price, [(-10, 10)] * 10, POLYNOMIAL, VLSE, least_dim=2),
    Entry(styblinski_tang, [(-5, 5)] * 10, POLYNOMIAL + ADDITIVE, VLSE, least_dim=2),
    Entry(ackley, [(-32.768, 32.768)] * 10, PERIODIC, "Ackley 1987", least_dim=2),
    Entry(griewank, [(-600, 600)] * 10, PERIODIC, VLSE, least_dim=2),
    Entry(rastrigin, [(-5.12, 5.12)] * 10, PERIODIC + ADDITIVE, VLSE, least_dim=2),
    Entry(zakharov, [(-5, 10)] * 10, POLYNOMIAL, "Jamil and Yang 2013", least_dim=2),
    Entry(sobol_g, [(0, 1)] * 10, NONLINEAR, "Saltelli and Sobol' 1995", least_dim=2),
    Entry(friedman, [(0, 1)] * 10, PERIODIC, "Friedman 1991", least_dim=5),
]
