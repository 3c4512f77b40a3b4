"""egobox, Optuna's GP sampler and COBYQA at their defaults, and the judge of all runs."""

import json
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from typing import Any

import numpy as np

from benchmarks.optimization_problems import NOISE
from benchmarks.peers import CACHE
from surrobench.arrays import Array
from surrobench.inputs.variables import Whole
from surrobench.seeds import key_of
from surrobench.simulators import Simulator

SLACK = 0.001  # by which a limit may be broken in a run that solves a problem


class Over(BaseException):
    """Nothing may catch it as a failed run."""


class Judge:
    """Makes the runs, and ends the search once one solves the problem, judged without noise."""

    def __init__(self, f: Simulator, seed: int, seconds: float = np.inf) -> None:
        self.f, self.budget = f, min(30 + 15 * f.dim, 150)
        self.rng, self.deadline = np.random.default_rng([seed, 1]), time.process_time() + seconds
        self.runs, self.is_solved, self.is_cut = 0, False, False

    def __call__(self, X: Array) -> Array:
        """A row for each point: f, and then each g."""
        assert self.f.optimum
        Y = np.column_stack([*self.f.solve_all(np.array(X, dtype=float)).values()])
        for value, *limited in Y:
            if self.is_solved or self.runs >= self.budget:
                break
            self.runs += 1
            self.is_solved = value <= self.f.optimum.solved_at and max([0, *limited]) <= SLACK
        if self.is_solved or self.runs >= self.budget:
            raise Over
        if time.process_time() > self.deadline:
            self.is_cut = True
            raise Over
        sizes = Y + (np.arange(Y.shape[1]) > 0)
        return Y + NOISE.get(self.f.name, 0) * sizes * self.rng.standard_normal(Y.shape)

    def score(self, search: Callable[["Judge", int], object], seed: int) -> tuple[int, str]:
        """A miss counts as twice the budget; a search out of time gives its next run."""
        try:
            search(self, seed)
        except BaseException as error:  # egobox hands Over on as an error of its own.
            if isinstance(error, KeyboardInterrupt) or not self._is_over:
                raise
        if self.is_solved:
            return self.runs, ""
        return (self.runs + 1, "cut") if self.is_cut else (2 * self.budget, "miss")

    @property
    def _is_over(self) -> bool:
        return self.is_solved or self.is_cut or self.runs >= self.budget


def egobox(judge: Judge, seed: int) -> None:
    import egobox as egx

    def spec(name: str, own: Any) -> Any:
        if name in judge.f.inputs.labels:
            return egx.XSpec(egx.XType.ENUM, tags=list(own.labels))
        return egx.XSpec(egx.XType.INT if isinstance(own, Whole) else egx.XType.FLOAT, own.ends)

    specs = [spec(*pair) for pair in judge.f.inputs.variables.items()]
    search = egx.Egor(specs, n_cstr=len(judge.f.limits))
    search.minimize(judge, max_iters=judge.budget, seed=seed, stop_on_error=True)


def suggested(trial: Any, f: Simulator) -> list[float]:
    def value(name: str, own: Any) -> float:
        if name in f.inputs.labels:
            return trial.suggest_categorical(name, own.values)
        if isinstance(own, Whole):
            return trial.suggest_int(name, int(own.low), int(own.high))
        return trial.suggest_float(name, *own.ends)

    return [value(*pair) for pair in f.inputs.variables.items()]


def optuna_study(
    f: Simulator, run: Callable[[Array], Array], aims: int, runs: int, seed: int
) -> None:
    import optuna

    def objective(trial: Any) -> list[float]:
        values = run(np.array([suggested(trial, f)]))[0].tolist()
        trial.set_user_attr("g", values[aims:])
        return values[:aims]

    optuna.logging.set_verbosity(optuna.logging.CRITICAL)
    limited = (lambda trial: trial.user_attrs["g"]) if len(f.outputs) > aims else None
    sampler = optuna.samplers.GPSampler(seed=seed, constraints_func=limited)
    optuna.create_study(sampler=sampler, directions=["minimize"] * aims).optimize(objective, runs)


def optuna(judge: Judge, seed: int) -> None:
    optuna_study(judge.f, judge, 1, judge.budget, seed)


def cobyqa(judge: Judge, seed: int) -> None:
    """On the unit cube, restarted from random points. Separate values are rounded to."""
    from scipy.optimize import NonlinearConstraint, minimize

    rng, inputs, made = np.random.default_rng(seed), judge.f.inputs, {}

    def run(u: Array) -> Array:
        if (key := tuple(inputs.from_unit(u.clip(0, 1)))) not in made:
            made[key] = judge(np.array([key]))[0]
        return made[key]

    limits = [NonlinearConstraint(lambda u: run(u)[1:], -np.inf, 0)] if judge.f.limits else []
    while True:
        start, box = rng.random(len(inputs)), [(0, 1)] * len(inputs)
        minimize(lambda u: run(u)[0], start, method="COBYQA", bounds=box, constraints=limits)


# Each with its package, and the processor seconds after which a search is cut short.
PEERS = {egobox: ("egobox", 40), optuna: ("optuna", 12), cobyqa: ("scipy", 12)}


def cached(compute: Callable[[], Any], package: str, *key: object) -> Any:
    if not (path := CACHE / f"{key_of(package, version(package), *key)}.json").exists():
        CACHE.mkdir(exist_ok=True)
        with warnings.catch_warnings(action="ignore"):
            path.write_text(json.dumps(compute()))
    return json.loads(path.read_text())


def peer_score(peer: Any, f: Simulator, seed: int) -> tuple[int, str]:
    package, seconds = PEERS[peer]

    def compute() -> tuple[int, str]:
        with suppress(ImportError):  # Loading is no part of its time.
            __import__("torch" if peer is optuna else package)
        return Judge(f, seed, seconds).score(peer, seed)

    return tuple(cached(compute, package, f.name, f.inputs.key, f.optimum, seed, seconds))
