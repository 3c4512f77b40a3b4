"""Problems for benchmarks/optimization.py, beside the suite `design`.

The method was developed on PRACTICE and the suite. SET_ASIDE was written down first, and run last.
`python -m benchmarks.optimization_problems` finds each optimum again, by SLSQP from many starts.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy import cos, exp, pi, sin, sqrt
from scipy.optimize import minimize

from surrobench.arrays import Array
from surrobench.functions.design import problem
from surrobench.simulators import Optimum, Simulator

NOISE = {"noisy_girder": 0.01, "noisy_bar": 0.01}  # of f, and of each g + 1


def truss(nodes: Array, bars: Array, loads: Array, areas: Array) -> tuple[Array, Array, Array]:
    """Volumes, stresses, and displacements times the modulus. The first two nodes are held."""
    spans = nodes[bars[:, 1]] - nodes[bars[:, 0]]
    lengths, B = np.hypot(*spans.T), np.zeros((len(bars), len(nodes), 2))
    for end, sign in enumerate((-1, 1)):
        B[np.arange(len(bars)), bars[:, end]] = sign * spans / lengths[:, None]
    B = B[:, 2:].reshape(len(bars), -1)
    u = np.linalg.solve(np.einsum("bn,bi,bj->nij", areas / lengths[:, None], B, B), loads)
    return lengths @ areas, abs(u @ B.T / lengths).T, abs(u).T


def ten_bars(x: Array) -> Sequence[Array]:
    nodes = 360.0 * np.array([[0, 1], [0, 0], [1, 1], [1, 0], [2, 1], [2, 0]])
    bars = [[0, 2], [2, 4], [1, 3], [3, 5], [2, 3], [4, 5], [0, 3], [1, 2], [2, 5], [3, 4]]
    volume, stress, u = truss(nodes, np.array(bars), np.array([0, 0, 0, -1e5, 0, 0, 0, -1e5]), x)
    return 0.1 * volume, stress.max(0) / 25e3 - 1, u.max(0) / 1e7 / 2 - 1


def segments(x: Array) -> Sequence[Array]:
    """A cantilever of ten rectangular segments, after Vanderplaats."""
    width, height, arms = x[:10], x[10:], np.linspace(500, 50, 10)[:, None]
    stress = 6 * 5e4 * arms / (width * height**2)
    sag = (4 * 5e4 * (arms**3 - (arms - 50) ** 3) / (2e7 * width * height**3)).sum(0)
    volume = 50 * (width * height).sum(0)
    return volume, stress.max(0) / 14e3 - 1, sag / 2.7 - 1, (height / width).max(0) / 20 - 1


def rods(x: Array) -> Sequence[Array]:
    """Thirty rods in series, with a limit on their stretch."""
    at = np.arange(30)
    return (1 + at % 4) @ x + 0.5 * (x[1:] * x[:-1]).sum(0), (1 + at / 10) @ (1 / x) / 40 - 1


def hartmann6(x: Array) -> Sequence[Array]:
    A = [[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14], [3, 3.5, 1.7, 10, 17, 8]]
    P = [[1312, 1696, 5569, 124, 8283, 5886], [2329, 4135, 8307, 3736, 1004, 9991]]
    A += [[17, 8, 0.05, 10, 0.1, 14]]
    P += [[2348, 1451, 3522, 2883, 3047, 6650], [4047, 8828, 8732, 5743, 1091, 381]]
    squares = np.einsum("ij,nij->in", A, (x.T[:, None] - 1e-4 * np.array(P)) ** 2)
    return (-np.array([1, 1.2, 3, 3.2]) @ exp(-squares),)


def levy(x: Array) -> Sequence[Array]:
    w = 1 + (x - 1) / 4
    middle = ((w[:-1] - 1) ** 2 * (1 + 10 * sin(pi * w[:-1] + 1) ** 2)).sum(0)
    return (sin(pi * w[0]) ** 2 + middle + (w[-1] - 1) ** 2 * (1 + sin(2 * pi * w[-1]) ** 2),)


def islands(x: Array) -> Sequence[Array]:
    """Gardner and others (2014): two small feasible regions."""
    return sin(x[0]) + x[1], sin(x[0]) * sin(x[1]) + 0.95


def reducer(x: Array) -> Sequence[Array]:
    """Golinski's speed reducer, with a whole number of teeth."""
    b, m, z, l1, l2, d1, d2 = x
    mass = 0.7854 * b * m**2 * (3.3333 * z**2 + 14.9334 * z - 43.0934) - 1.508 * b * (d1**2 + d2**2)
    mass = mass + 7.4777 * (d1**3 + d2**3) + 0.7854 * (l1 * d1**2 + l2 * d2**2)
    ratios = [27 / (b * m**2 * z), 397.5 / (b * m**2 * z**2), 5 * m / b, (1.1 * d2 + 1.9) / l2]
    ratios += [sqrt((745 * l1 / (m * z)) ** 2 + 16.9e6) / (110 * d1**3), (1.5 * d1 + 1.9) / l1]
    ratios += [sqrt((745 * l2 / (m * z)) ** 2 + 157.5e6) / (85 * d2**3)]
    return mass, *(ratio - 1 for ratio in ratios)


def columns(x: Array) -> Sequence[Array]:
    """Tubes that share a load, in one of three materials."""
    diameter, wall, count, material = x
    table = np.array([[70e3, 250, 2.7], [110e3, 800, 5.5], [210e3, 400, 4.0]])
    (modulus, strength, price), area = table[material.astype(int)].T, pi * diameter * wall
    euler = pi**2 * modulus * area * (diameter**2 + wall**2) / 8 / 2000**2
    load = 6e5 / count
    return count * (price * area + 150), load / area / strength - 1, load / euler - 1


def noisy_girder(x: Array) -> Sequence[Array]:
    h, b, web, flange = x
    inertia = web * (h - 2 * flange) ** 3 / 12 + b * flange * (
        flange**2 / 6 + (h - flange) ** 2 / 2
    )
    return 5000 / inertia, (2 * b * flange + web * (h - 2 * flange)) / 300 - 1


def bracket(x: Array) -> Sequence[Array]:
    nodes = np.array([[0, 1.2], [0, 0], [1, 1], [1.1, 0.1], [2.2, 0.6]])
    bars = np.array([[0, 2], [1, 3], [0, 3], [1, 2], [2, 3], [2, 4], [3, 4]])
    volume, stress, u = truss(nodes, bars, np.array([0, -0.5, 0, 0, 0.3, -1]), x)
    return volume, stress.max(0) / 1.2 - 1, u.max(0) / 7 - 1


def tower(x: Array) -> Sequence[Array]:
    """Six round tubes on top of each other."""
    radius, wall, arms = x[:6], x[6:], np.arange(6.0, 0, -1)[:, None]
    stress = (arms**2 / (radius**2 * wall) + 2 * arms / (radius * wall)).max(0)
    sway = (arms**3 / (radius**3 * wall)).sum(0)
    return (radius * wall).sum(0), stress / 12 - 1, sway / 40 - 1, (radius / wall).max(0) / 8 - 1


def valley(x: Array) -> Sequence[Array]:
    """Rosenbrock's, with a limit."""
    return 10 + (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum(0), (x**2).sum(0) - 3


def chain(x: Array) -> Sequence[Array]:
    at = np.arange(len(x))[:, None]
    bowl = ((1 + at % 3) * (x - np.sin(at)) ** 2).sum(0) + x[0] * x[5] - 1.5 * x[2] * x[3]
    return 20 + bowl, x[:6].sum(0) + 1, x[1] ** 2 + x[7] * x[8] - x[9] + 1


def himmelblau(x: Array) -> Sequence[Array]:
    a, b, c, d, e = x
    u = 85.334407 + 0.0056858 * b * e + 0.0006262 * a * d - 0.0022053 * c * e
    w = 9.300961 + 0.0047026 * c * e + 0.0012547 * a * c + 0.0019085 * c * d
    return 5.3578547 * c**2 + 0.8356891 * a * e + 37.293239 * a - 40792.141, u - 92, 20 - w


def three_bars(x: Array) -> Sequence[Array]:
    a, b = x
    stiffness = sqrt(2) * a**2 + 2 * a * b
    return 100 * (2 * sqrt(2) * a + b), (sqrt(2) * a + b) / stiffness - 1, b / stiffness - 1


def camel(x: Array) -> Sequence[Array]:
    a, b = x
    return ((4 - 2.1 * a**2 + a**4 / 3) * a**2 + a * b + (4 * b**2 - 4) * b**2,)


def ripples(x: Array) -> Sequence[Array]:
    y = x - np.array([[0.7], [-1.1], [0.4]])
    return ((y**2).sum(0) / 4 + 1 - cos(2 * y).prod(0),)


def hills(x: Array) -> Sequence[Array]:
    tops = np.array([[0.2, 0.7, 0.3, 0.8], [0.75, 0.25, 0.6, 0.35], [0.3, 0.2, 0.85, 0.2]])
    return (-np.array([1, 1.4, 1.1]) @ exp(-7 * ((x - tops[..., None]) ** 2).sum(1)),)


def bands(x: Array) -> Sequence[Array]:
    a, b = x
    return cos(2 * a) * cos(b) + sin(a), cos(a + b) - 0.5


def panel(x: Array) -> Sequence[Array]:
    skin, height, ribs, alloy = x
    modulus, density = np.array([[1, 1], [1.7, 1.45], [2.9, 2.8]])[alloy.astype(int)].T
    bending = 1 / (modulus * (skin**3 + ribs * height**3 / 30))
    buckling = 60 / (modulus * skin**3 * (ribs + 1) ** 2)
    return density * (skin + ribs * height / 20), 25 * bending - 1, buckling - 1


def noisy_bar(x: Array) -> Sequence[Array]:
    a, b, c = x
    return a * b + 2 * c + 1 / a, 3 / (a * b**2) + 0.4 / c - 1


def alike(count: int, spec: str, name: str = "x") -> dict[str, str]:
    return {f"{name}{i + 1}": spec for i in range(count)}


SET_ASIDE = (
    problem(ten_bars, Optimum(5060.85, 5083.83), **alike(10, "0.1:35")),
    problem(
        segments, Optimum(61865.6, 62484.3), **alike(10, "1:8", "b"), **alike(10, "20:100", "h")
    ),
    problem(rods, Optimum(172.419, 173.793), **alike(30, "0.5:5")),
    problem(hartmann6, Optimum(-3.32237, -3.29016), **alike(6, "0:1")),
    problem(levy, Optimum(0, 0.223911), **alike(3, "-10:10")),
    problem(islands, Optimum(0.253236, 0.255768), **alike(2, "0:6")),
    problem(
        reducer,
        Optimum(2994.47, 3005.72),
        b="2.6:3.6",
        m="0.7:0.8",
        z="17..28",
        **alike(2, "7.3:8.3", "l"),
        d1="2.9:3.9",
        d2="5:5.5",
    ),
    problem(
        columns,
        Optimum(6300, 6338.25),
        diameter="20:90",
        wall="1:6",
        count="2..8",
        material="Al,Ti,Steel",
    ),
    problem(
        noisy_girder,
        Optimum(0.0130741, 0.0132049),
        h="10:80",
        b="10:50",
        web="0.9:5",
        flange="0.9:4.5",
    ),
)
PRACTICE = (
    problem(bracket, Optimum(10.2209, 10.3231), **alike(7, "0.05:5")),
    problem(tower, Optimum(5.87692, 5.91554), **alike(6, "1:5", "r"), **alike(6, "0.1:1", "t")),
    problem(valley, Optimum(10.0313, 10.1317), **alike(4, "-2:2")),
    problem(chain, Optimum(21.9444, 22.1639), **alike(12, "-4:4")),
    problem(himmelblau, Optimum(-30665.5, -30636.6), a="78:102", b="33:45", **alike(3, "27:45")),
    problem(three_bars, Optimum(263.896, 264.591), **alike(2, "0.01:1")),
    problem(camel, Optimum(-1.03163, -1.02131), a="-3:3", b="-2:2"),
    problem(ripples, Optimum(0, 0.0508241), **alike(3, "-4:4")),
    problem(hills, Optimum(-1.59629, -1.58267), **alike(4, "0:1")),
    problem(bands, Optimum(-2, -1.98023), **alike(2, "0:6")),
    problem(
        panel, Optimum(2.44571, 2.46487), skin="0.5:3", height="1:8", ribs="2..9", alloy="A,B,C"
    ),
    problem(noisy_bar, Optimum(5.01144, 5.05378), **alike(3, "0.3:4")),
)


def optimum_of(f: Simulator, starts: int = 40) -> Optimum:
    """Solved at 1% of its size above it, or of its distance from the median if that is less."""
    assert f.several
    rng, solve, best = np.random.default_rng(0), f.several[1], np.inf
    counts = np.array([own.count for own in f.inputs.variables.values()])
    free = np.isinf(counts)
    settings = list(product(*((np.arange(n) + 0.5) / n for n in counts[~free])))
    for setting in settings * max(starts // len(settings), 2):

        def at(u: Array, setting: tuple[float, ...] = setting) -> Array:
            U = np.empty((1, f.dim))
            U[0, free], U[0, ~free] = u, setting
            return np.concatenate([*solve(f.inputs.from_unit(U)).values()])

        size = abs(at(start := rng.random(free.sum()))[0]) + 0.1
        holds = {"type": "ineq", "fun": lambda u, at=at: np.r_[1, -at(u)[1:]]}
        how = {"bounds": [(0, 1)] * len(start), "constraints": holds, "tol": 1e-9}
        found = at(minimize(lambda u, at=at, size=size: at(u)[0] / size, start, **how).x)
        best = min(best, found[0]) if (found[1:] < 1e-5).all() else best
    median = np.median(f.solve(f.inputs.from_unit(rng.random((20_000, f.dim)))))
    size = abs(best) if abs(best) > 1e-6 else np.inf
    return Optimum(best, best + 0.01 * min(size, abs(median - best)))


if __name__ == "__main__":
    for each in (*SET_ASIDE, *PRACTICE):
        print(each.name, "Optimum({:.6g}, {:.6g})".format(*optimum_of(each)))
