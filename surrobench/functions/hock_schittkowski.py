"""Objectives from Hock and Schittkowski 1981, Test Examples for Nonlinear Programming Codes.

hsN is problem N, without its constraints.
"""

import numpy as np
from numpy import cos, exp, log, pi, sin

from surrobench.arrays import Array
from surrobench.functions.entry import (
    LINEAR,
    NONLINEAR,
    PERIODIC,
    POLYNOMIAL,
    Entry,
    fourth,
)

SOURCE = "Hock and Schittkowski 1981"

FREE_ENERGIES = np.array(
    [-6.089, -17.164, -34.054, -5.914, -24.721, -14.986, -24.1, -10.708, -26.662, -22.179]
)[:, None]

HS119_PARTNERS = {
    1: (4, 7, 8, 16),
    2: (3, 7, 10),
    3: (7, 9, 10, 14),
    4: (7, 11, 15),
    5: (6, 10, 12, 16),
    6: (8, 15),
    7: (11, 13),
    8: (10, 15),
    9: (12, 16),
    10: (14,),
    11: (13,),
    12: (14,),
    13: (14,),
}


def hs1(x: Array) -> Array:
    x1, x2 = x
    return 100 * (x2 - x1**2) ** 2 + (1 - x1) ** 2


def hs5(x: Array) -> Array:
    x1, x2 = x
    return sin(x1 + x2) + (x1 - x2) ** 2 - 1.5 * x1 + 2.5 * x2 + 1


def hs9(x: Array) -> Array:
    x1, x2 = x
    return sin(pi * x1 / 12) * cos(pi * x2 / 16)


def hs12(x: Array) -> Array:
    x1, x2 = x
    return 0.5 * x1**2 + x2**2 - x1 * x2 - 7 * x1 - 7 * x2


def hs45(x: Array) -> Array:
    return 2 - x.prod(0) / 120


def hs49(x: Array) -> Array:
    x1, x2, x3, x4, x5 = x
    return (x1 - x2) ** 2 + (x3 - 1) ** 2 + fourth(x4 - 1) + ((x5 - 1) ** 2) ** 3


def hs60(x: Array) -> Array:
    x1, x2, x3 = x
    return (x1 - 1) ** 2 + (x1 - x2) ** 2 + fourth(x2 - x3)


def hs73(x: Array) -> Array:
    x1, x2, x3, x4 = x
    return 24.55 * x1 + 26.75 * x2 + 39 * x3 + 40.5 * x4


def hs83(x: Array) -> Array:
    x1, _, x3, _, x5 = x
    return 5.3578547 * x3**2 + 0.8356891 * x1 * x5 + 37.293239 * x1 - 40792.141


def hs95(x: Array) -> Array:
    x1, x2, x3, x4, x5, x6 = x
    return 4.3 * x1 + 31.8 * x2 + 63.3 * x3 + 15.8 * x4 + 68.5 * x5 + 4.7 * x6


def hs100(x: Array) -> Array:
    x1, x2, x3, x4, x5, x6, x7 = x
    alone = (x1 - 10) ** 2 + 5 * (x2 - 12) ** 2 + fourth(x3) + 3 * (x4 - 11) ** 2
    coupled = 7 * x6**2 + fourth(x7) - 4 * x6 * x7 - 10 * x6 - 8 * x7
    return alone + 10 * (x5**2) ** 3 + coupled


def hs106(x: Array) -> Array:
    return x[:3].sum(0)


def hs110(x: Array) -> Array:
    return (log(x - 2) ** 2 + log(10 - x) ** 2).sum(0) - x.prod(0) ** 0.2


def hs111(x: Array) -> Array:
    amounts = exp(x)
    return (amounts * (FREE_ENERGIES + x - log(amounts.sum(0)))).sum(0)


def hs112(x: Array) -> Array:
    return (x * (FREE_ENERGIES + log(x / x.sum(0)))).sum(0)


def hs113(x: Array) -> Array:
    x1, x2, x3, x4, x5, x6, x7, x8, x9, x10 = x
    coupled = x1**2 + x2**2 + x1 * x2 - 14 * x1 - 16 * x2
    middle = (x3 - 10) ** 2 + 4 * (x4 - 5) ** 2 + (x5 - 3) ** 2 + 2 * (x6 - 1) ** 2
    last = 5 * x7**2 + 7 * (x8 - 11) ** 2 + 2 * (x9 - 10) ** 2 + (x10 - 7) ** 2
    return coupled + middle + last + 45


def hs119(x: Array) -> Array:
    q = x**2 + x + 1
    pairs = sum(q[i - 1] * q[j - 1] for i, partners in HS119_PARTNERS.items() for j in partners)
    return (q**2).sum(0) + pairs


ENTRIES = [
    Entry(hs1, [(-2, 2), (-1.5, 3)], POLYNOMIAL, SOURCE, own_box=True),
    Entry(hs5, [(-1.5, 4), (-3, 3)], PERIODIC, SOURCE),
    Entry(hs9, [(-10, 10)] * 2, PERIODIC, SOURCE, own_box=True),
    Entry(hs12, [(-10, 10)] * 2, POLYNOMIAL, SOURCE, own_box=True),
    Entry(hs45, [(0, i) for i in range(1, 6)], POLYNOMIAL, SOURCE),
    Entry(hs49, [(-1, 3)] * 5, POLYNOMIAL, SOURCE, own_box=True),
    Entry(hs60, [(-10, 10)] * 3, POLYNOMIAL, SOURCE),
    Entry(hs73, [(0, 1)] * 4, LINEAR, SOURCE, own_box=True),
    Entry(hs83, [(78, 102), (33, 45)] + [(27, 45)] * 3, POLYNOMIAL, SOURCE),
    Entry(hs95, [(0, high) for high in (0.31, 0.046, 0.068, 0.042, 0.028, 0.0134)], LINEAR, SOURCE),
    Entry(hs100, [(-5, 5)] * 4 + [(-2, 2)] + [(-5, 5)] * 2, POLYNOMIAL, SOURCE, own_box=True),
    Entry(hs106, [(100, 10_000)] + [(1000, 10_000)] * 2 + [(10, 1000)] * 5, LINEAR, SOURCE),
    Entry(hs110, [(2.1, 9.9)] * 10, NONLINEAR, SOURCE, own_box=True),
    Entry(hs111, [(-8, 0)] * 10, NONLINEAR, SOURCE, own_box=True),
    Entry(hs112, [(1e-6, 1)] * 10, NONLINEAR, SOURCE, own_box=True),
    Entry(hs113, [(-10, 10)] * 10, POLYNOMIAL, SOURCE, own_box=True),
    Entry(hs119, [(0, 5)] * 16, POLYNOMIAL, SOURCE),
]
