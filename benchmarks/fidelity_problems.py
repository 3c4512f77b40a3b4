"""Fine simulators, each with a coarse one. A pair maps points of the unit cube to both values."""

import numpy as np

from surrobench.arrays import Array

Pair = tuple[Array, Array]


def borehole(U: Array) -> Pair:
    """The coarse form is that of Xiong, Qian and Wu (2013), as for Currin's and Park's."""
    low = np.array([0.05, 100, 63070, 990, 63.1, 700, 1120, 9855])
    high = np.array([0.15, 50000, 115600, 1110, 116, 820, 1680, 12045])
    rw, r, Tu, Hu, Tl, Hl, L, Kw = (low + U * (high - low)).T
    log = np.log(r / rw)
    drive, drag = Tu * (Hu - Hl) / log, 2 * L * Tu / (log * rw**2 * Kw) + Tu / Tl
    return 2 * np.pi * drive / (1 + drag), 5 * drive / (1.5 + drag)


def currin(U: Array) -> Pair:
    def f(a: Array, b: Array) -> Array:
        ratio = np.polyval([2300, 1900, 2092, 60], a) / np.polyval([100, 500, 4, 20], a)
        return (1 - np.exp(-0.5 / np.maximum(b, 1e-9))) * ratio

    a, b = U.T
    return f(a, b), np.mean([f(a + i, b + j) for i in (-0.05, 0.05) for j in (-0.05, 0.05)], axis=0)


def park(U: Array) -> Pair:
    a, b, c, d = U.T
    fine = (np.sqrt(a**2 + (b + c**2) * d) - a) / 2 + (a + 3 * d) * np.exp(1 + np.sin(c))
    return fine, (1 + np.sin(a) / 10) * fine - 2 * a + b**2 + c**2 + 0.5


def pendulum(U: Array) -> Pair:
    """A damped pendulum's angle after 2 s, by 2,000 and by 12 semi-implicit Euler steps."""
    start, length, damping = ([0.3, 0.5, 0] + U * [1.7, 1.5, 0.8]).T

    def angle(steps: int) -> Array:
        theta, speed, dt = start, 0.0, 2 / steps
        for _ in range(steps):
            speed = speed - dt * (9.81 / length * np.sin(theta) + damping * speed)
            theta = theta + dt * speed
        return theta

    return angle(2000), angle(12)


def fin(U: Array) -> Pair:
    """The heat through a tapered fin's root, from 200 and from 3 cells."""
    film, taper, tip, conductivity = ([1, 0, 0, 0.5] + U * [19, 0.9, 2, 1]).T

    def heat(cells: int) -> Array:
        beyond = tip * (1 - taper)  # the conductance of all that lies nearer the tip
        for cell in reversed(range(cells)):
            section = conductivity * (1 - taper * (cell + 0.5) / cells)
            beyond = 1 / (1 / (section * cells) + 1 / (beyond + film / cells))
        return beyond

    return heat(200), heat(3)


def projectile(U: Array) -> Pair:
    """The distance flown in 3 s against drag and wind, by 1,000 and by 6 Euler steps."""
    speed, angle, drag, wind = ([20, 0.4, 0.002, -5] + U * [20, 0.8, 0.018, 10]).T

    def distance(steps: int) -> Array:
        x, v, dt = 0.0, speed * np.exp(1j * angle), 3 / steps
        for _ in range(steps):
            x, v = x + dt * v.real, v - dt * (9.81j + drag * abs(v - wind) * (v - wind))
        return x

    return distance(1000), distance(6)


def hartmann(U: Array) -> Pair:
    """Hartmann's function of three inputs; the coarse one has other heights and shifted wells."""
    A = np.array([[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]])
    P = np.array([[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]])

    def f(heights: list[float], shift: float) -> Array:
        return -np.exp(-(A * (U[:, None] - P / 1e4 - shift) ** 2).sum(axis=2)) @ heights

    return f([1, 1.2, 3, 3.2], 0), f([1.2, 1, 2.6, 3.5], 0.02)


def beam(U: Array) -> Pair:
    """A cantilever's deflection: with shear and a soft root, and by Euler and Bernoulli alone."""
    length, depth, width, load, root = ([1, 0.2, 0.1, 1, 1] + U * [1, 0.3, 0.1, 1, 4]).T
    bending = 4 * load * length**3 / (width * depth**3)
    return bending + 3.1 * load * length / (width * depth) + 200 * load * length**2 / root, bending


PAIRS = {  # with the number of their inputs
    "borehole": (borehole, 8),
    "Currin": (currin, 2),
    "Park": (park, 4),
    "pendulum": (pendulum, 3),
}
FURTHER = {"fin": (fin, 4)}
SET_ASIDE = {"projectile": (projectile, 4), "Hartmann": (hartmann, 3), "beam": (beam, 5)}
