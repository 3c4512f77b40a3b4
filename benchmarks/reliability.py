"""Runs until a failure probability stays within 5%, beside AK-MCS; and how often intervals hold.

python -m benchmarks.reliability loop set-aside suite
python -m benchmarks.reliability tables suite --model rf
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import click
import numpy as np
from scipy.stats import gmean

from benchmarks.ak_mcs import ak_mcs
from benchmarks.reliability_problems import NOISE, PRACTICE, SET_ASIDE
from surrobench.analysis.belief import Belief
from surrobench.analysis.failure import failure_probabilities
from surrobench.arrays import Array
from surrobench.designs import points_of
from surrobench.functions.reliability import PROBLEMS
from surrobench.models.recipe import Recipe
from surrobench.runs import Runs
from surrobench.sequential.loop import Loop
from surrobench.sequential.risk import Risk
from surrobench.simulators import Simulator
from surrobench.studies import reliability
from surrobench.validation.cross_validation import CrossValidation
from surrobench.validation.folds import held_out

SETS = {"set-aside": SET_ASIDE, "suite": PROBLEMS, "practice": PRACTICE}
BY_NAME = {f.name: (f,) for problems in SETS.values() for f in problems}
TOLERANCE, FOLDS = 0.05, 5
# A little inside each region of failure of four_branches.
BRANCHES = np.array([[3.2, 3.2], [-3.2, -3.2], [3.7, -3.7], [-3.7, 3.7]]) / np.sqrt(2)


def problems_of(names: Sequence[str]) -> Iterator[Simulator]:
    return (f for name in names or ("set-aside", "suite") for f in (SETS | BY_NAME)[name])


def runner(f: Simulator, seed: int) -> Callable[[Array], Array]:
    rng = np.random.default_rng([seed, 1])
    return lambda X: f(X) + NOISE.get(f.name, 0) * rng.standard_normal(len(X))


def runs_needed(history: Sequence[Sequence[float]], truth: float, budget: int) -> int:
    """A miss counts as the budget."""
    runs, values, *_ = np.transpose(history)
    return int(np.nan_to_num(reliability.runs_needed(runs, values, truth, TOLERANCE), nan=budget))


def driven(f: Simulator, budget: int, seed: int) -> Loop:
    loop, run = Loop(Risk([f.inputs], f.limits, TOLERANCE), budget, seed=seed), runner(f, seed)
    while len(X := loop.ask()):
        loop.tell(Runs.of(f.inputs, X, {f.name: run(X)}))
    return loop


@click.group()
def main() -> None:
    pass


names_argument = click.argument("names", nargs=-1, type=click.Choice([*SETS, *BY_NAME]))


@main.command("loop")
@names_argument
@click.option("--seeds", default=3)
@click.option("--first-seed", default=0)
@click.option("--budget", default=80)
def loop_command(names: Sequence[str], seeds: int, first_seed: int, budget: int) -> None:
    ratios, held = [], []
    print("problem seed ours AK-MCS ended settled value low high (over the truth)")
    for f in problems_of(names):
        needed, truth = [], f.failure_probability
        for seed in range(first_seed, first_seed + seeds):
            loop = driven(f, budget, seed)
            peer = ak_mcs(f, runner(f, seed), NOISE.get(f.name, 0), budget, seed)
            needed.append([runs_needed(history, truth, budget) for history in (loop.history, peer)])
            last = loop.history[-1]
            held += [last.low <= truth <= last.high] * loop.is_settled
            cells = [
                *needed[-1],
                last.runs,
                loop.is_settled,
                *np.round(np.array(last[1:]) / truth, 3),
            ]
            if f.name == "four_branches":
                cells.append(f"{(loop.beliefs[f.name].predict(BRANCHES) < 0).sum()} branches")
            print(f.name, seed, *cells, flush=True)
        ours, theirs = np.median(needed, axis=0)
        ratios.append(theirs / ours)
        print(f"{f.name}: medians {ours:g} and {theirs:g}, ratio {ratios[-1]:.2f}", flush=True)
    print(f"ratio {gmean(ratios):.2f}; {sum(held)} of {len(held)} settled intervals hold")


@main.command("tables")
@names_argument
@click.option("--seeds", default=3)
@click.option("--rows", default=60)
@click.option("--model", default="auto")
def tables_command(names: Sequence[str], seeds: int, rows: int, model: str) -> None:
    """The rows are a Latin hypercube of the distributions, so few or none of them fail."""
    held, highs = [], []
    for f in problems_of(names):
        for seed in range(seeds):
            X = points_of(f.inputs, "lhs", rows, seed)
            runs = Runs.of(f.inputs, X, {f.name: runner(f, seed)(X)})
            fit = partial(Recipe(model, model).fit, {}, seed)
            validation = CrossValidation(fit, runs, held_out(runs.groups, FOLDS, seed))
            beliefs = {f.name: Belief(fit(runs), runs, validation, seed)}
            estimate = failure_probabilities(beliefs, f.limits, f.inputs, seed)[-1]
            value, low, high = np.array(estimate) / f.failure_probability
            held.append(low <= 1 <= high)
            highs.append(high)
            print(f"{f.name} {seed} {value:.3g} {low:.3g} {high:.3g}", flush=True)
    print(f"{sum(held)} of {len(held)} hold; the median high end is {np.median(highs):.3g} times")


if __name__ == "__main__":
    main()
