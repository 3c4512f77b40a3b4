"""Objectives from Schittkowski 1987. tpN is problem N; none has bounds of its own."""

import numpy as np

from surrobench.arrays import Array
from surrobench.functions.entry import (
    ADDITIVE,
    NONLINEAR,
    POLYNOMIAL,
    Entry,
    fourth,
    index,
)
from surrobench.functions.scalable import zakharov

SOURCE = "Schittkowski 1987"


def tp282(x: Array) -> Array:
    chain = (10 - index(x[:-1])) * (x[:-1] ** 2 - x[1:]) ** 2
    return (x[0] - 1) ** 2 + (x[-1] - 1) ** 2 + 10 * chain.sum(0)


def tp283(x: Array) -> Array:
    return (index(x) ** 3 * (x - 1) ** 2).sum(0) ** 3


def tp286(x: Array) -> Array:
    p, q = np.split(x, 2)
    return (100 * (p**2 - q) ** 2 + (p - 1) ** 2).sum(0)


def tp287(x: Array) -> Array:
    p, q, r, s = np.split(x, 4)
    valleys = 100 * (p**2 - q) ** 2 + (p - 1) ** 2 + 90 * (r**2 - s) ** 2 + (r - 1) ** 2
    return (valleys + 10.1 * ((q - 1) ** 2 + (s - 1) ** 2) + 19.8 * (q - 1) * (s - 1)).sum(0)


def tp288(x: Array) -> Array:
    p, q, r, s = np.split(x, 4)
    return ((p + 10 * q) ** 2 + 5 * (r - s) ** 2 + fourth(q - 2 * r) + 10 * fourth(p - s)).sum(0)


def tp289(x: Array) -> Array:
    return 1 - np.exp(-(x**2).sum(0) / 60)


def tp291(x: Array) -> Array:
    return (index(x) * x**2).sum(0) ** 2


def tp300(x: Array) -> Array:
    return x[0] ** 2 - 2 * x[0] + 2 * (x[1:] ** 2 - x[:-1] * x[1:]).sum(0)


def tp303(x: Array) -> Array:
    return zakharov(x)


def tp394(x: Array) -> Array:
    return (index(x) * (x**2 + fourth(x))).sum(0)


ENTRIES = [
    Entry(tp282, [(-2, 2)] * 10, POLYNOMIAL, SOURCE, own_box=True),
    Entry(tp283, [(-3, 3)] * 10, POLYNOMIAL, SOURCE, own_box=True),
    Entry(tp286, [(-2, 2)] * 20, POLYNOMIAL, SOURCE, own_box=True),
    Entry(tp287, [(-3, 3)] * 20, POLYNOMIAL, SOURCE, own_box=True),
    Entry(tp288, [(-2, 5)] * 20, POLYNOMIAL, SOURCE, own_box=True),
    Entry(tp289, [(-3.5, 3.5)] * 30, NONLINEAR, SOURCE, own_box=True),
    Entry(tp291, [(-3, 3)] * 10, POLYNOMIAL, SOURCE, own_box=True),
    Entry(tp300, [(0, 20)] * 20, POLYNOMIAL, SOURCE, own_box=True),
    Entry(tp303, [(-1, 1)] * 20, POLYNOMIAL, SOURCE, own_box=True),
    Entry(tp394, [(-2, 2)] * 20, POLYNOMIAL + ADDITIVE, SOURCE, own_box=True),
]
