"""Made-up functions that are standards of the emulation literature."""

import numpy as np
from numpy import cos, exp, pi, sin

from surrobench.arrays import Array
from surrobench.functions.entry import ADDITIVE, NONLINEAR, PERIODIC, Entry, fourth
from surrobench.functions.scalable import VLSE


def ishigami(x: Array) -> Array:
    x1, x2, x3 = x
    return sin(x1) * (1 + 0.1 * fourth(x3)) + 7 * sin(x2) ** 2


def welch20(x: Array) -> Array:
    x1, x2, x3, x4, x5, x6, x7, _, x9, x10, x11, x12, x13, x14, x15, _, x17, x18, x19, x20 = x
    strong = 5 * x12 / (1 + x1) + 5 * (x4 - x20) ** 2 + x5 + (40 * x19**2 - 5) * x19
    weak = 0.05 * x2 + 0.08 * x3 - 0.03 * x6 + 0.03 * x7 - 0.09 * x9 - 0.01 * x10 - 0.07 * x11
    return strong + weak + 0.25 * x13**2 - 0.04 * x14 + 0.06 * x15 - 0.01 * x17 - 0.03 * x18


def forrester(x: Array) -> Array:
    (x1,) = x
    return (6 * x1 - 2) ** 2 * sin(12 * x1 - 4)


def lim(x: Array) -> Array:
    x1, x2 = x
    return ((30 + 5 * x1 * sin(5 * x1)) * (4 + exp(-5 * x2)) - 100) / 6


def currin(x: Array) -> Array:
    x1, x2 = x
    decay = 1 - exp(-0.5 / np.where(x2 == 0, 1e-300, x2))  # its limit at x2 = 0 is 1
    return decay * np.polyval([2300, 1900, 2092, 60], x1) / np.polyval([100, 500, 4, 20], x1)


def cheng_sandu(x: Array) -> Array:
    x1, x2 = x
    return cos(x1 + x2) * exp(x1 * x2)


def branin(x: Array) -> Array:
    x1, x2 = x
    valley = x2 - 5.1 * x1**2 / (4 * pi**2) + 5 * x1 / pi - 6
    return valley**2 + 10 * (1 - 1 / (8 * pi)) * cos(x1) + 10


def _hartmann(x: Array, steepness: Array, places: Array) -> Array:
    """−Σₖ αₖ exp(−Σⱼ Aₖⱼ (xⱼ − Pₖⱼ)²)"""
    wells = zip((1.0, 1.2, 3.0, 3.2), steepness[..., None], places[..., None], strict=True)
    return -np.sum([alpha * exp(-(A * (x - P) ** 2).sum(0)) for alpha, A, P in wells], axis=0)


def hartmann3(x: Array) -> Array:
    steepness = [[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]]
    places = [
        [0.3689, 0.1170, 0.2673],
        [0.4699, 0.4387, 0.7470],
        [0.1091, 0.8732, 0.5547],
        [0.0381, 0.5743, 0.8828],
    ]
    return _hartmann(x, np.array(steepness), np.array(places))


def hartmann6(x: Array) -> Array:
    steepness = [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
    places = [
        [0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886],
        [0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991],
        [0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650],
        [0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381],
    ]
    return _hartmann(x, np.array(steepness), np.array(places))


def franke(x: Array) -> Array:
    u, v = 9 * x
    return (
        0.75 * exp(-((u - 2) ** 2 + (v - 2) ** 2) / 4)
        + 0.75 * exp(-((u + 1) ** 2) / 49 - (v + 1) / 10)
        + 0.5 * exp(-((u - 7) ** 2 + (v - 3) ** 2) / 4)
        - 0.2 * exp(-((u - 4) ** 2) - (v - 7) ** 2)
    )


def jin6(x: Array) -> Array:
    x1, x2 = x
    return (30 + x1 * sin(x1)) * (4 + exp(-(x2**2)))


ENTRIES = [
    Entry(ishigami, [(-pi, pi)] * 3, PERIODIC, "Ishigami and Homma 1991"),
    Entry(welch20, [(-0.5, 0.5)] * 20, NONLINEAR, "Welch et al. 1992"),
    Entry(forrester, [(0, 1)], PERIODIC + ADDITIVE, "Forrester et al. 2008"),
    Entry(lim, [(0, 1)] * 2, PERIODIC, "Lim et al. 2002"),
    Entry(currin, [(0, 1)] * 2, NONLINEAR, "Currin et al. 1988"),
    Entry(cheng_sandu, [(0, 1)] * 2, PERIODIC, "Cheng and Sandu 2010"),
    Entry(branin, [(-5, 10), (0, 15)], PERIODIC, VLSE),
    Entry(hartmann3, [(0, 1)] * 3, NONLINEAR, VLSE),
    Entry(hartmann6, [(0, 1)] * 6, NONLINEAR, VLSE),
    Entry(franke, [(0, 1)] * 2, NONLINEAR, "Franke 1979"),
    Entry(jin6, [(0, 10), (-2, 2)], PERIODIC, "Jin et al. 2001 (not confirmed)", own_box=True),
]
