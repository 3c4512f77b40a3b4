"""Runs until one solves a problem of design, beside egobox, Optuna's GP sampler and COBYQA.

python -m benchmarks.optimization set-aside suite
"""

import time
from collections.abc import Iterator, Sequence

import click
import numpy as np
from scipy.stats import gmean

from benchmarks.optimization_peers import PEERS, Judge, peer_score
from benchmarks.optimization_problems import PRACTICE, SET_ASIDE
from surrobench.analysis.design import DesignProblem, Goal
from surrobench.functions import SUITES, get_function
from surrobench.runs import Runs
from surrobench.sequential.loop import Loop
from surrobench.sequential.optimum import Optimum
from surrobench.simulators import Simulator

SUITE = tuple(map(get_function, SUITES["design"]))
MANY_INPUTS = 10  # With more the peers are cut short anyway, and get one seed.
SETS = {"set-aside": SET_ASIDE, "suite": SUITE, "practice": PRACTICE}
BY_NAME = {f.name: (f,) for problems in SETS.values() for f in problems}


def problems_of(names: Sequence[str]) -> Iterator[Simulator]:
    return (f for name in names or ("set-aside", "suite") for f in (SETS | BY_NAME)[name])


def ours(judge: Judge, seed: int) -> None:
    """If the loop stops by itself before it has solved the problem, that is a miss."""
    f = judge.f
    question = Optimum(DesignProblem(f.inputs, (Goal(f.outputs[0]),), f.limits))
    loop = Loop(question, judge.budget, seed=seed)
    while len(X := loop.ask()):
        loop.tell(Runs.of(f.inputs, X, dict(zip(f.outputs, judge(X).T, strict=True))))


def median(scores: Sequence[tuple[int, str]]) -> float:
    """NaN if searches that ran out of time leave it open."""
    least = np.median([runs for runs, _ in scores])
    most = np.median([np.inf if note == "cut" else runs for runs, note in scores])
    return float(least if least == most else np.nan)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*SETS, *BY_NAME]))
@click.option("--seeds", default=3)
@click.option("--first-seed", default=0)
@click.option("--alone", is_flag=True, help="Without the peers.")
def main(names: Sequence[str], seeds: int, first_seed: int, alone: bool) -> None:
    peers, medians = [] if alone else list(PEERS), []
    print("problem | surrobench", *(f"| {peer.__name__}" for peer in peers), "| seconds a run")
    for f in problems_of(names):
        chosen, started = range(first_seed, first_seed + seeds), time.process_time()
        judges = [Judge(f, seed) for seed in chosen]
        scores = [[judge.score(ours, seed) for judge, seed in zip(judges, chosen, strict=True)]]
        pace = (time.process_time() - started) / sum(judge.runs for judge in judges)
        theirs = chosen[:1] if f.dim > MANY_INPUTS else chosen
        scores += [[peer_score(peer, f, seed) for seed in theirs] for peer in peers]
        medians.append([*map(median, scores)])
        cells = (" ".join(f"{runs}{note[:1]}" for runs, note in own) for own in scores)
        print(f.name, *cells, f"{pace:.2f}", sep=" | ", flush=True)
    own, *others = np.transpose(medians)
    print(f"surrobench: {gmean(own):.1f} runs, the geometric mean of the medians")
    for peer, needed in zip(peers, others, strict=True):
        ratios = (needed / own)[np.isfinite(needed)]
        print(f"{peer.__name__}: {gmean(ratios):.2f} times as many, on {len(ratios)} problems")
    print("m: a miss, counted as twice the budget; c: out of time before that run, and left out")


if __name__ == "__main__":
    main()
