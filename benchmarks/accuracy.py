"""`auto` against the peers: python -m benchmarks.accuracy [SUITE ...]. Prints Markdown tables."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import click
import numpy as np
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

import surrobench
from benchmarks.further_problems import CHECK, CHECK_REAL, DEVELOPMENT
from benchmarks.peers import PEERS, Problem, peer_score
from benchmarks.yardstick import ANALYTIC, REAL, SEEDS, analytic_problem, data_folder, real_problem
from surrobench.metrics import errors

FLOOR, CAP = 1e-6, 100
USUAL = [name for name in PEERS if name not in ("SMT", "boosting")]
WITH_NUGGET = [name for name in PEERS if "nugget" in name] + ["scikit-learn GP", "forest"]


@dataclass(frozen=True)
class Case:
    label: str
    make: Callable[[int], Problem]
    peers: list[str]
    noise: float = 0.0


@dataclass(frozen=True)
class Result:
    """Medians over the seeds."""

    nrmse: float
    coverage: float
    seconds: float
    peer: str
    peer_nrmse: float
    smt_seconds: float | None

    @property
    def ratio(self) -> float:
        return min(max(self.peer_nrmse, FLOOR) / max(self.nrmse, FLOOR), CAP)


def analytic(problems: list, peers: list[str], noise: float = 0.0) -> Iterator[Case]:
    for name, d, n in problems:
        make = partial(analytic_problem, name, d, n, noise=noise)
        yield Case(f"{name}, {n} × {d}", make, peers, noise)


def real(problems: list) -> Iterator[Case]:
    if not data_folder().is_dir():
        print("Skipped: the published tables are absent; SURROBENCH_DATA names their folder.")
        return
    for table, output in problems:
        yield Case(f"{table}, {output}", partial(real_problem, table, output), [*USUAL, "boosting"])


SUITES = {
    "analytic": partial(analytic, ANALYTIC, [*USUAL, "SMT"]),
    "noise-5": partial(analytic, ANALYTIC, WITH_NUGGET, 0.05),
    "noise-20": partial(analytic, ANALYTIC, WITH_NUGGET, 0.2),
    "real": partial(real, REAL),
    "development": partial(analytic, DEVELOPMENT, USUAL),
    "check": partial(analytic, CHECK, USUAL),
    "check-real": partial(real, CHECK_REAL),
}


def score_auto(problem: Problem, noise: float) -> tuple[float, float, float]:
    """NRMSE, the share of new runs (as noisy as the old) inside the 95% interval, and fit time."""
    X, y, X_test, y_test = problem
    start = time.process_time()
    model = surrobench.make_model("auto").fit(X, y)
    seconds = time.process_time() - start
    predicted, std = model.predict(X_test, return_std=True)
    runs = y_test + noise * y_test.std() * np.random.default_rng(0).standard_normal(len(y_test))
    coverage = np.mean(np.abs(runs - predicted) <= 1.96 * std)
    return errors(y_test, predicted)["nrmse"], coverage, seconds


def measure(case: Case, smt_seeds: int) -> Result:
    problems = [case.make(seed) for seed in SEEDS]
    peers = {}
    for name in case.peers:
        scores = [peer_score(name, p) for p in problems[: smt_seeds if name == "SMT" else None]]
        if scores and all(scores):
            peers[name] = np.median(scores, axis=0)
    best = min(peers, key=lambda name: peers[name][0])
    ours = np.median([score_auto(problem, case.noise) for problem in problems], axis=0)
    return Result(*ours, best, peers[best][0], peers["SMT"][1] if "SMT" in peers else None)


def table_row(label: str, result: Result) -> str:
    smt = "not run" if result.smt_seconds is None else f"{result.smt_seconds:.0f}"
    return (
        f"| {label} | {result.peer} | {result.peer_nrmse:.3g} | {result.nrmse:.3g} "
        f"| {result.ratio:.3g} | {result.coverage:.1%} | {result.seconds:.2f} | {smt} |"
    )


def summary(results: list[Result]) -> str:
    ratios = np.array([result.ratio for result in results])
    covered = sum(0.88 <= result.coverage <= 0.99 for result in results)
    text = (
        f"Ratio: geometric mean {gmean(ratios):.3g}, least {ratios.min():.2f}, at least 2 on "
        f"{(ratios >= 2).sum()} of {len(results)}. Coverage is 88% to 99% on {covered}. "
        f"A fit takes {gmean([result.seconds for result in results]):.2f} s"
    )
    faster = [result.smt_seconds / result.seconds for result in results if result.smt_seconds]
    return text + (f", 1/{gmean(faster):.0f} of SMT's time." if faster else ".")


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice(list(SUITES)))
@click.option("--smt-seeds", default=1, help="On how many seeds to run SMT, which is slow.")
def main(suites: tuple[str, ...], smt_seeds: int) -> None:
    score_auto(analytic_problem("ishigami", 3, 30, 0), 0)  # pays for compilation
    with threadpool_limits(1):
        for suite in suites or SUITES:
            print(f"\n## {suite}\n")
            print("| Problem | Best peer | Its NRMSE | auto | Ratio | Coverage | Fit, s | SMT, s |")
            print("| --- " * 8 + "|")
            results = []
            for case in SUITES[suite]():
                results.append(measure(case, smt_seeds))
                print(table_row(case.label, results[-1]), flush=True)
            if results:
                print(f"\n{summary(results)}")


if __name__ == "__main__":
    main()
