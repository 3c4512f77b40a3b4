"""Further problems of reliability, each failing where it is negative.

The method was developed on the suite and on PRACTICE. SET_ASIDE was written before it, and took no
part. `python -m benchmarks.reliability_problems` prints the probabilities that stand below.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from surrobench.arrays import Array
from surrobench.functions.reliability import problem
from surrobench.inputs import Inputs
from surrobench.simulators import Simulator

STANDARD = "normal(0, 1)"


def tube(x: Array) -> Array:
    """Von Mises stress at the root of a tube that is bent, pulled and twisted."""
    t, d, L1, L2, F1, F2, P, T, strength = x
    area, inertia = np.pi / 4 * (d**2 - (d - 2 * t) ** 2), np.pi / 64 * (d**4 - (d - 2 * t) ** 4)
    normal = (P + 0.087 * F1 + 0.174 * F2) / area + (F1 * L1 + F2 * L2) * d / (2 * inertia)
    return strength - np.sqrt(normal**2 + 3 * (T * d / (4 * inertia)) ** 2)


def mast(x: Array) -> Array:
    """The sway of 18 segments, each with its own stiffness, under wind and a load at the tip."""
    height = np.linspace(1, 1 / 18, 18)[:, None]
    return 14 - ((x[18] * height**2 + x[19] * height**3 / 2) / x[:18]).sum(0)


def three_bars(x: Array) -> Array:
    """The worst of three members: kinks, and three regions."""
    H, V, A1, A2, A3 = x
    stresses = abs(V / 2 + H) / A1, 0.75 * V / A2, abs(V / 2 - H) / A3
    return 11.5 - np.max(stresses, axis=0)


def parabola(x: Array) -> Array:
    """Two regions."""
    return 5 - x[1] - 0.5 * (x[0] - 0.1) ** 2


def crack(x: Array) -> Array:
    """The logarithm of a life by Paris's law, over that required. Rare, with correlated inputs."""
    depth, stress, rate, toughness = x
    critical = (toughness / (2 * stress)) ** 2 / np.pi
    life = 2 * (depth**-0.5 - critical**-0.5) / (rate * stress**3 * np.pi**1.5)
    return np.log(np.maximum(life, 1) / 7e4)


def noisy_weld(x: Array) -> Array:
    strength, load, throat = x
    return strength - load / throat


def column(x: Array) -> Array:
    moment, force, strength = x
    return 1 - 4 * moment / (8.5 * 25**2 * strength) - (force / (8.5 * 25 * strength)) ** 2


def two_modes(x: Array) -> Array:
    return np.minimum(3.2 - (x[0] + x[1]) / 2**0.5 + 0.05 * x[2] ** 2, 6.8 - 2 * x[3] + 0.3 * x[0])


def bowl(x: Array) -> Array:
    return 3.6 - x.sum(0) / np.sqrt(len(x)) - 0.08 * x[0] ** 2 + 0.05 * x[1] * x[2]


def cantilever(x: Array) -> Array:
    E, across, down = x
    return 2.9 - 4e6 / (E * 2.4 * 3.9) * np.hypot(down / 3.9**2, across / 2.4**2)


def noisy_plane(x: Array) -> Array:
    return 2.6 - 0.8 * x[0] - 0.6 * x[1] + 0.05 * x[0] ** 2


def _numbered(count: int, spec: str) -> dict[str, str]:
    return {f"x{number}": spec for number in range(1, count + 1)}


def _correlated(f: Simulator, *pair: object) -> Simulator:
    return replace(f, inputs=Inputs(f.inputs.variables, (pair,)))


NOISE = {"noisy_weld": 6.0, "noisy_plane": 0.1}  # the deviation that is added to each run

SET_ASIDE = (
    problem(
        tube,
        2.042e-4,
        t="normal(5, 0.1)",
        d="normal(42, 0.5)",
        L1="uniform(119.75, 120.25)",
        L2="uniform(59.75, 60.25)",
        F1="normal(3000, 300)",
        F2="normal(3000, 300)",
        P="gumbel(12000, 1200)",
        T="normal(90000, 9000)",
        strength="normal(220, 22)",
    ),
    problem(
        mast,
        7.590e-4,
        **_numbered(18, "lognormal(1, 12%)"),
        tip="lognormal(1, 15%)",
        wind="gumbel(1, 0.25)",
    ),
    problem(
        three_bars,
        1.553e-3,
        H="normal(0.3, 1.8)",
        V="normal(10, 1.2)",
        **_numbered(3, "lognormal(1, 6%)"),
    ),
    problem(parabola, 3.017e-3, a=STANDARD, b=STANDARD),
    _correlated(
        problem(
            crack,
            9.111e-8,
            depth="lognormal(5e-4, 30%)",
            stress="lognormal(100, 10%)",
            rate="lognormal(2e-11, 25%)",
            toughness="weibull(90, 7)",
        ),
        *("depth", "rate", 0.3),
    ),
    problem(
        noisy_weld,
        2.106e-3,
        strength="normal(400, 30)",
        load="gumbel(1200, 150)",
        throat="lognormal(5, 6%)",
    ),
)
PRACTICE = (
    _correlated(
        problem(
            column,
            8.452e-3,
            moment="normal(2000, 400)",
            force="normal(500, 100)",
            strength="lognormal(5, 0.5)",
        ),
        *("moment", "force", 0.5),
    ),
    problem(two_modes, 9.779e-4, **_numbered(4, STANDARD)),
    problem(bowl, 3.233e-4, **_numbered(12, STANDARD)),
    problem(
        cantilever,
        7.796e-7,
        E="normal(2.9e7, 1.45e6)",
        across="normal(500, 100)",
        down="normal(1000, 100)",
    ),
    problem(noisy_plane, 2.279e-3, a=STANDARD, b=STANDARD),
)


def reference(f: Simulator, blocks: int = 40, size: int = 100_000) -> tuple[float, float]:
    """The probability and its relative error, by sampling about failures found by brute force."""
    rng, noise = np.random.default_rng(0), NOISE.get(f.name, 0.0)

    def weighted(Z: Array, log_ratio: Array) -> Array:
        g = f.solve(f.inputs.from_unit(np.clip(ndtr(Z), 1e-16, 1 - 1e-16)))
        return np.exp(log_ratio) * (ndtr(-g / noise) if noise else g < 0)

    spread = 1 + 2 / np.sqrt(f.dim)
    Z = spread * rng.standard_normal((5 * size, f.dim))
    mass = weighted(Z, (Z**2).sum(axis=1) * (spread**-2 - 1) / 2)
    centres, means = 0.9 * Z[rng.choice(len(Z), 100, p=mass / mass.sum())], []
    for _ in range(blocks):
        Z = centres[np.arange(size) % len(centres)] + rng.standard_normal((size, f.dim))
        ratios = np.exp(Z @ centres.T - (centres**2).sum(axis=1) / 2).mean(axis=1)
        means.append(weighted(Z, -np.log(ratios)).mean())
    return float(np.mean(means)), float(np.std(means) / np.mean(means) / np.sqrt(blocks))


if __name__ == "__main__":
    for each in (*SET_ASIDE, *PRACTICE):
        print("{} {:.4g} ± {:.2%}".format(each.name, *reference(each)))
