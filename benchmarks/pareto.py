"""Hypervolume at equal runs beside Optuna's GP sampler, and beside NSGA-II with ten times the runs.

python -m benchmarks.pareto set-aside
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import click
import numpy as np
from numpy import cos, pi, sin, sqrt

import surrobench as sb
from benchmarks.optimization_peers import cached, optuna_study
from benchmarks.optimization_problems import alike
from surrobench.arrays import Array
from surrobench.functions.design import problem, welded_beam
from surrobench.simulators import Optimum, Simulator

RUNS, MORE, POPULATION = 50, 10, 20


class Case(NamedTuple):
    """Its first outputs are the goals, and the others must be at most 0."""

    f: Simulator
    reference: tuple[float, ...]  # a little beyond the ends of the front


def zdt1(x: Array) -> Sequence[Array]:
    g = 1 + 9 * x[1:].mean(0)
    return x[0], g * (1 - sqrt(x[0] / g))


def zdt3(x: Array) -> Sequence[Array]:
    g = 1 + 9 * x[1:].mean(0)
    return x[0], g * (1 - sqrt(x[0] / g) - x[0] / g * sin(10 * pi * x[0]))


def dtlz2(x: Array) -> Sequence[Array]:
    radius, (a, b) = 1 + ((x[2:] - 0.6) ** 2).sum(0), pi / 2 * x[:2]
    return radius * cos(a) * cos(b), radius * cos(a) * sin(b), radius * sin(a)


def stiff_weld(x: Array) -> Sequence[Array]:
    cost, shear, bending, fit, _, buckling = welded_beam(x)
    return cost, 2.1952 / (x[2] ** 3 * x[3]), shear, bending, fit, buckling


def tanaka(x: Array) -> Sequence[Array]:
    a, b = x
    rim = 1 + 0.1 * cos(16 * np.arctan2(a, b)) - a**2 - b**2
    return a, b, rim, (a - 0.5) ** 2 + (b - 0.5) ** 2 - 0.5


def brake(x: Array) -> Sequence[Array]:
    """A disc brake, with a whole number of surfaces."""
    inner, outer, force, surfaces = x
    squares, cubes = outer**2 - inner**2, outer**3 - inner**3
    mass, time = 4.9e-5 * squares * (surfaces - 1), 9.82e6 * squares / (force * surfaces * cubes)
    return mass, time, 20 - (outer - inner), force / (3.14 * squares) - 0.4


def two_bars(x: Array) -> Sequence[Array]:
    a, b, y = x
    stress = np.maximum(20 * sqrt(16 + y**2) / (y * a), 80 * sqrt(1 + y**2) / (y * b))
    return a * sqrt(16 + y**2) + b * sqrt(1 + y**2), stress, stress / 1e5 - 1


def bowls(x: Array) -> Sequence[Array]:
    return tuple(1 - np.exp(-((x - side / sqrt(len(x))) ** 2).sum(0)) for side in (1, -1))


def case(formula: Callable[[Array], Sequence[Array]], *reference: float, **specs: str) -> Case:
    return Case(problem(formula, Optimum(np.nan, np.nan), **specs), reference)


SETS = {
    "set-aside": (
        case(zdt3, 1.1, 1.1, **alike(6, "0:1")),
        case(dtlz2, 1.1, 1.1, 1.1, **alike(5, "0:1")),
        case(stiff_weld, 40, 0.018, h="0.125:5", l="0.1:10", t="0.1:10", b="0.125:5"),
        case(tanaka, 1.2, 1.2, **alike(2, "0:3.14")),
        case(brake, 3, 18, inner="55:74", outer="75:110", force="1000:3000", surfaces="2..20"),
    ),
    "practice": (
        case(zdt1, 1.1, 1.1, **alike(5, "0:1")),
        case(two_bars, 0.06, 1.1e5, a="1e-4:0.01", b="1e-4:0.01", y="1:3"),
        case(bowls, 1.05, 1.05, **alike(3, "-2:2")),
    ),
}


def outputs(f: Simulator, X: Array) -> Array:
    return np.column_stack([*f.solve_all(X).values()])


def volume(own: Case, X: Any) -> float:
    """Of the runs that hold, by pymoo's own indicator."""
    from pymoo.indicators.hv import HV

    Y, goals = outputs(own.f, np.array(X, dtype=float)), len(own.reference)
    return float(HV(np.array(own.reference))(Y[(Y[:, goals:] <= 0).all(axis=1), :goals]) or 0)


def ours(own: Case, seed: int) -> Array:
    """Only the front that it gives counts."""
    goals, limited = np.split(own.f.outputs, [len(own.reference)])
    limits = [f"{name}<=0" for name in limited]
    found = sb.optimize(
        own.f.solve_all, goals, inputs=own.f.inputs, limits=limits, runs=RUNS, seed=seed
    )
    return found.best[list(own.f.inputs)].to_numpy()


def optuna(own: Case, seed: int) -> list[list[float]]:
    made = []

    def run(X: Array) -> Array:
        made.extend(X.tolist())
        return outputs(own.f, X)

    optuna_study(own.f, run, len(own.reference), RUNS, seed)
    return made


def nsga2(own: Case, seed: int) -> list[list[float]]:
    """Its default population of 100 would leave it five generations."""
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.core.problem import Problem
    from pymoo.optimize import minimize

    made, goals = [], len(own.reference)

    class Wrapped(Problem):
        def _evaluate(self, U: Array, out: dict[str, Array], *_: Any, **__: Any) -> None:
            made.extend((X := own.f.inputs.from_unit(U)).tolist())
            out["F"], out["G"] = np.split(outputs(own.f, X), [goals], axis=1)

    sizes = {"n_var": own.f.dim, "n_obj": goals, "n_ieq_constr": len(own.f.outputs) - goals}
    minimize(Wrapped(**sizes, xl=0, xu=1), NSGA2(POPULATION), ("n_eval", MORE * RUNS), seed=seed)
    return made


@click.command()
@click.argument("name", default="set-aside", type=click.Choice(list(SETS)))
@click.option("--seeds", default=3)
@click.option("--alone", is_flag=True, help="Without Optuna.")
def main(name: str, seeds: int, alone: bool) -> None:
    peers = {nsga2: "pymoo"} | ({} if alone else {optuna: "optuna"})
    print("problem surrobench", *(peer.__name__ for peer in peers), "(medians)")
    for own in SETS[name]:
        found = [[volume(own, ours(own, seed)) for seed in range(seeds)]]
        for peer, package in peers.items():
            key = own.f.name, own.f.inputs.key, RUNS
            made = (cached(partial(peer, own, x), package, *key, x) for x in range(seeds))
            found.append([volume(own, X) for X in made])
        print(own.f.name, *(f"{x:.4g}" for x in np.median(found, axis=1)), flush=True)


if __name__ == "__main__":
    main()
