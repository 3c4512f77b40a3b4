"""Small physical models that are standards of the emulation literature."""

import numpy as np
from numpy import cos, log, pi, sin, sqrt

from surrobench.arrays import Array
from surrobench.functions.entry import NONLINEAR, PERIODIC, Entry

BOREHOLE = {
    "rw": (0.05, 0.15),
    "r": (100, 50_000),
    "Tu": (63_070, 115_600),
    "Hu": (990, 1110),
    "Tl": (63.1, 116),
    "Hl": (700, 820),
    "L": (1120, 1680),
    "Kw": (9855, 12_045),
}


def borehole(x: Array) -> Array:
    """The flow of water through a borehole between two aquifers."""
    rw, r, Tu, Hu, Tl, Hl, L, Kw = x
    return 2 * pi * Tu * (Hu - Hl) / (log(r / rw) * (1 + Tu / Tl) + 2 * L * Tu / (rw**2 * Kw))


WING_WEIGHT = {
    "Sw": (150, 200),
    "Wfw": (220, 300),
    "A": (6, 10),
    "sweep": (-10, 10),  # degrees
    "q": (16, 45),
    "taper": (0.5, 1),
    "tc": (0.08, 0.18),
    "Nz": (2.5, 6),
    "Wdg": (1700, 2500),
    "Wp": (0.025, 0.08),
}


def wing_weight(x: Array) -> Array:
    """The weight of a light aircraft's wing."""
    Sw, Wfw, A, sweep, q, taper, tc, Nz, Wdg, Wp = x
    C = cos(np.radians(sweep))
    shape = Sw**0.758 * (A / C**2) ** 0.6 * taper**0.04 * (100 * tc / C) ** -0.3
    load = Wfw**0.0035 * q**0.006 * (Nz * Wdg) ** 0.49
    return 0.036 * shape * load + Sw * Wp


OTL_CIRCUIT = {
    "Rb1": (50, 150),
    "Rb2": (25, 70),
    "Rf": (0.5, 3),
    "Rc1": (1.2, 2.5),
    "Rc2": (0.25, 1.2),
    "beta": (50, 300),
}


def otl_circuit(x: Array) -> Array:
    """The midpoint voltage of a push-pull circuit with no output transformer."""
    Rb1, Rb2, Rf, Rc1, Rc2, beta = x
    V, G = 12 * Rb2 / (Rb1 + Rb2), beta * (Rc2 + 9)
    return ((V + 0.74) * G + 11.35 * Rf + 0.74 * Rf * G / Rc1) / (G + Rf)


PISTON = {
    "M": (30, 60),
    "S": (0.005, 0.02),
    "V0": (0.002, 0.01),
    "k": (1000, 5000),
    "P0": (90_000, 110_000),
    "Ta": (290, 296),
    "T0": (340, 360),
}


def piston(x: Array) -> Array:
    """The time that a piston takes for one cycle."""
    M, S, V0, k, P0, Ta, T0 = x
    G = P0 * V0 * Ta / T0
    A = P0 * S + 19.62 * M - k * V0 / S
    V = S * (sqrt(A**2 + 4 * k * G) - A) / (2 * k)
    return 2 * pi * sqrt(M / (k + S**2 * G / V**2))


def robot_arm(x: Array) -> Array:
    """The reach of a planar arm: four lengths, then four angles."""
    lengths, directions = x[:4], x[4:].cumsum(0)
    return sqrt((lengths * cos(directions)).sum(0) ** 2 + (lengths * sin(directions)).sum(0) ** 2)


ENTRIES = [
    Entry(borehole, [*BOREHOLE.values()], NONLINEAR, "Harper and Gupta 1983"),
    Entry(wing_weight, [*WING_WEIGHT.values()], NONLINEAR, "Forrester et al. 2008"),
    Entry(otl_circuit, [*OTL_CIRCUIT.values()], NONLINEAR, "Ben-Ari and Steinberg 2007"),
    Entry(piston, [*PISTON.values()], NONLINEAR, "Ben-Ari and Steinberg 2007"),
    Entry(robot_arm, [(0, 1)] * 4 + [(0, 2 * pi)] * 4, PERIODIC, "An and Owen 2001"),
]
