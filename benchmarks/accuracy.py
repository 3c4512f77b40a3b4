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
from benchmarks import accuracy_curves, accuracy_fidelity
from benchmarks.further_problems import CHECK, CRASHBOX, DEVELOPMENT
from benchmarks.peers import PEERS, Problem, peer_score
from benchmarks.yardstick import (
    ANALYTIC,
    REAL,
    SEEDS,
    SET_ASIDE,
    SIMULATORS,
    analytic_problem,
    data_folder,
    real_problem,
    simulator_outputs,
)
from surrobench.metrics import errors

FLOOR, CAP = 1e-6, 100
ONLY_ON_TABLES = ["boosting", "BoTorch", "OpenTURNS chaos"]
USUAL = [name for name in PEERS if name not in ("SMT", *ONLY_ON_TABLES)]
LIBKRIGING = [name for name in PEERS if "libKriging" in name]
SPLITS = range(10)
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
    for table, output in problems:
        make = partial(real_problem, table, output)
        yield Case(f"{table}, {output}", make, USUAL + ONLY_ON_TABLES)


def simulators(tables: list[str]) -> Iterator[Case]:
    return real(simulator_outputs(tables))


SUITES = {
    "set-aside": partial(simulators, SET_ASIDE),
    "simulators": partial(simulators, SIMULATORS),
    "real": partial(real, REAL + CRASHBOX),
    "check": partial(analytic, CHECK, USUAL),
    "analytic": partial(analytic, ANALYTIC, [*USUAL, "SMT"]),
    "noise-5": partial(analytic, ANALYTIC, WITH_NUGGET, 0.05),
    "noise-20": partial(analytic, ANALYTIC, WITH_NUGGET, 0.2),
    "development": partial(analytic, DEVELOPMENT, USUAL),
}
NEED_DATA = ("set-aside", "simulators", "real", "worst")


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
    held = np.array([result.coverage for result in results])
    text = (
        f"Ratio: geometric mean {gmean(ratios):.3g}, least {ratios.min():.2f}. Coverage: mean "
        f"{held.mean():.1%}, least {held.min():.1%}. "
        f"A fit takes {gmean([result.seconds for result in results]):.2f} s"
    )
    faster = [result.smt_seconds / result.seconds for result in results if result.smt_seconds]
    return text + (f", 1/{gmean(faster):.0f} of SMT's time." if faster else ".")


def report_suite(suite: str, smt_seeds: int) -> None:
    print("| Problem | Best peer | Its NRMSE | auto | Ratio | Coverage | Fit, s | SMT, s |")
    print("| --- " * 8 + "|")
    results = []
    for case in SUITES[suite]():
        results.append(measure(case, smt_seeds))
        print(table_row(case.label, results[-1]), flush=True)
    print(f"\n{summary(results)}")


def report_worst_fits() -> None:
    """Split by split, beside the kind of libKriging that has the least median error."""
    print("| Problem | Least ratio | Geometric mean | Coverage | Least coverage |")
    print("| --- " * 5 + "|")
    for case in simulators(SET_ASIDE + SIMULATORS):
        problems = [case.make(seed) for seed in SPLITS]
        kinds = [[peer_score(name, problem).nrmse for problem in problems] for name in LIBKRIGING]
        ours, held, _ = np.transpose([score_auto(problem, 0) for problem in problems])
        ratios = min(kinds, key=np.median) / ours
        figures = f"{ratios.min():.2f} | {gmean(ratios):.2f} | {held.mean():.1%} | {held.min():.1%}"
        print(f"| {case.label} | {figures} |", flush=True)


REPORTS = {
    "worst": report_worst_fits,
    "curves": accuracy_curves.report,
    "fidelity": accuracy_fidelity.report,
}


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice([*SUITES, *REPORTS]))
@click.option("--smt-seeds", default=1, help="On how many seeds to run SMT, which is slow.")
def main(suites: tuple[str, ...], smt_seeds: int) -> None:
    score_auto(analytic_problem("ishigami", 3, 30, 0), 0)  # pays for compilation
    with threadpool_limits(1):
        for suite in suites or [*SUITES, *REPORTS]:
            print(f"\n## {suite}\n")
            if suite in NEED_DATA and not data_folder().is_dir():
                print(
                    "Skipped: the published tables are absent; SURROBENCH_DATA names their folder."
                )
            else:
                REPORTS.get(suite, partial(report_suite, suite, smt_seeds))()


if __name__ == "__main__":
    main()
