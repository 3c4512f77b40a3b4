"""The error of `auto` on adaptive runs beside `maximin`; and how many suggested runs converge.

python -m benchmarks.adaptive errors set-aside practice
python -m benchmarks.adaptive converging
"""

import tempfile
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from shutil import copytree
from typing import NamedTuple

import click
import numpy as np
from scipy.stats import gmean

import surrobench as sb
from benchmarks.further_problems import FORMULAS
from surrobench.arrays import Array
from surrobench.designs import points_of
from surrobench.inputs import Inputs
from surrobench.inputs.notation import variables_of
from surrobench.metrics import errors as errors_of
from surrobench.runs import Runs
from surrobench.sequential.accuracy import Accuracy, usual_batch
from surrobench.sequential.loop import Loop

EXACT = 1e-4  # Below it, a ratio would only say which fit had found the very formula.
TEST_POINTS = 4096


class Case(NamedTuple):
    name: str
    inputs: Inputs
    solve: Callable[[Array], dict[str, Array]]
    runs: int
    noise: float = 0.0


def plain(name: str, dim: int, runs: int) -> Case:
    if name in FORMULAS:
        cube = Inputs.of_box(np.tile([0.0, 1.0], (dim, 1)))
        return Case(name, cube, lambda X: {name: FORMULAS[name](X)}, runs)
    f = sb.get_function(name, dim)
    return Case(name, f.inputs, f.solve_all, runs)


def _panel(X: Array) -> dict[str, Array]:
    """The lower of two frequencies of a ribbed panel."""
    t, width, ribs, metal = X.T
    speed = np.array([1.0, 0.8, 1.3])[metal.astype(int)]
    return {"y": speed * np.minimum(t * (ribs + 1) ** 2 / width**2, 6 * np.sqrt(ribs / t))}


def _failing(X: Array) -> dict[str, Array]:
    f = sb.get_function("piston")
    U = f.inputs.to_unit(X)
    return {"y": np.where(U[:, 0] + U[:, 1] > 1.45, np.nan, f(X))}


PANEL = Inputs(variables_of({"t": "1:4", "width": "1:4:log", "ribs": "1..6", "metal": "A,B,C"}))
SETS = {
    "set-aside": [
        *(plain("piston", 7, 70), plain("hartmann3", 3, 40), plain("currin", 2, 20)),
        *(plain("lim", 2, 20), plain("jin6", 2, 40), plain("hs5", 2, 30)),
        *(plain("hs112", 10, 100), plain("hs110", 10, 100), plain("corner_peak", 6, 60)),
        *(plain("three_ridges", 8, 80), plain("oblique_bump", 10, 100)),
        *(plain("worst_of_two", 5, 60), plain("tents", 5, 60), plain("saturation", 6, 60)),
        *(plain("ripple", 5, 60), plain("welded_beam", 4, 40)),
        plain("piston", 7, 70)._replace(name="piston, 2% noise", noise=0.02),
        plain("piston", 7, 70)._replace(name="piston, 15% fails", solve=_failing),
        Case("panel, mixed inputs", PANEL, _panel, 60),
    ],
    "practice": [
        *(plain("branin", 2, 20), plain("franke", 2, 36), plain("otl_circuit", 6, 48)),
        *(plain("hartmann6", 6, 72), plain("borehole", 8, 56), plain("ishigami", 3, 40)),
        *(plain("friedman", 5, 40), plain("robot_arm", 8, 72), plain("ackley", 5, 52)),
        *(plain("sobol_g", 5, 52), plain("oblique_kink", 6, 60), plain("kinks", 5, 52)),
        *(plain("step", 4, 48), plain("two_ridges", 6, 60), plain("wing_weight", 10, 60)),
    ],
}
QUESTIONS = {
    "accuracy": {"targets": ["mass", "stress", "sag"], "n": 20},
    "optimum": {"minimize": "mass", "limits": "stress<=200", "uncertain": "load", "n": 10},
    "limit": {"limits": "stress<=300", "n": 20},
}


def nrmse(case: Case, seed: int, is_adaptive: bool) -> float:
    """The geometric mean over the outputs, where the function gives them."""
    inputs, rng = case.inputs, np.random.default_rng(seed)
    test = Runs.of(inputs, X := points_of(inputs, "sobol", TEST_POINTS, 99), case.solve(X))

    def run(X: Array) -> Runs:
        outputs = case.solve(X)
        for name, y in test.outputs.items():
            outputs[name] = outputs[name] + case.noise * np.nanstd(y) * rng.normal(size=len(X))
        return Runs.of(inputs, X, outputs)

    question = Accuracy(inputs, [*test.outputs], case.runs, tolerance=0)
    loop = Loop(question, case.runs, usual_batch(case.runs), seed)
    if not is_adaptive:
        loop.tell(run(points_of(inputs, "maximin", case.runs, seed)))
    while len(X := loop.ask()):
        loop.tell(run(X))
    assert len(loop.runs) == case.runs
    each = ((test.only(name), belief) for name, belief in loop.beliefs.items())
    return gmean([max(errors_of(t.y, belief.predict(t.X))["nrmse"], EXACT) for t, belief in each])


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("names", nargs=-1, type=click.Choice(list(SETS)))
@click.option("--seeds", default=5)
def errors(names: tuple[str, ...], seeds: int) -> None:
    for name in names or SETS:
        ratios = []
        for case in SETS[name]:
            even, adaptive = (
                np.median([nrmse(case, seed, is_adaptive) for seed in range(seeds)])
                for is_adaptive in (False, True)
            )
            ratios.append(even / adaptive)
            size = f"{len(case.inputs)} | {case.runs}"
            click.echo(f"| {case.name} | {size} | {even:.2g} | {adaptive:.2g} | {ratios[-1]:.2f} |")
        click.echo(f"{name}: {gmean(ratios):.2f}, and at least {min(ratios):.2f}")


@main.command()
@click.option("--runs", default=80)
@click.option("--seeds", default=5)
def converging(runs: int, seeds: int) -> None:
    """On the solver in examples/, from a table of `maximin` runs."""
    inputs = {"height": "60:120", "wall": "1:4", "webs": "2..4", "material": "Al,Ti,Steel"}
    inputs["load"], ended = "2000:4000", {name: list[str]() for name in ("maximin", *QUESTIONS)}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        copytree(Path(__file__).parents[1] / "examples", folder, dirs_exist_ok=True)
        for seed in range(10, 10 + seeds):  # The first few were seen in development.
            design = sb.sample("maximin", n=runs, inputs=inputs, seed=seed)
            table = sb.simulate("beam.yaml", design, jobs=1)
            ended["maximin"] += list(table["status"])
            for name, question in QUESTIONS.items():
                found = sb.suggest(table, inputs=list(inputs), seed=seed, **question)
                ended[name] += list(sb.simulate("beam.yaml", found, jobs=1)["status"])
    for name, statuses in ended.items():
        click.echo(f"{name}: {statuses.count('ok')} of {len(statuses)} converged")


if __name__ == "__main__":
    main()
