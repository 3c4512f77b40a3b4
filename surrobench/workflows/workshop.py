"""From a config or a callable to a simulator that a loop can run, and from its runs to fits."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from surrobench.analysis.blackbox import column_names
from surrobench.arrays import Array
from surrobench.config import load_config
from surrobench.config.schema import Config
from surrobench.errors import Failure, InputError, check_whole
from surrobench.execution.tasks import Choice, Resources
from surrobench.inputs import Inputs
from surrobench.inputs.limit import Limit
from surrobench.inputs.notation import variables_of
from surrobench.limits import FEWEST_ROWS
from surrobench.models.base import Surrogate
from surrobench.models.protocols import HasCovariance
from surrobench.models.recipe import Recipe
from surrobench.runner.benches import Bench, CalledBench, KeptBench
from surrobench.runner.driving import Search, drive
from surrobench.runner.engine import Engine, open_engine
from surrobench.runner.inquiry import Inquiry
from surrobench.runner.resolve import recipes_of
from surrobench.runner.supply import open_runs
from surrobench.runs import Runs
from surrobench.seeds import key_of
from surrobench.sequential.loop import Loop
from surrobench.simulators import Simulator
from surrobench.studies.fit import Fit
from surrobench.studies.problem import Evidence, Place, TableProblem
from surrobench.validation.cross_validation import Predicts
from surrobench.wording import counted
from surrobench.workflows.new_points import beside
from surrobench.workflows.options import given, split, table_config
from surrobench.workflows.simulating import chosen_simulator, output_columns

CONFIG_SUFFIXES = (".yaml", ".yml", ".json")
FOR_SIMULATORS = {"models", "folds", "encoding"}
RUNS_OF_A_FUNCTION = 200  # by default; it keeps none, so it must be called to say anything


@dataclass(frozen=True)
class Workshop:
    """A simulator, with all that it takes to model its runs."""

    bench: Bench
    engine: Engine
    config: Config
    recipe: Recipe
    uncertain: Sequence[str] = ()  # as its config lists them
    limits: tuple[Limit, ...] = ()  # its own, which hold unless others are asked for

    def drive(self, search: Search, standing: Callable[[], str], loop: Loop) -> Runs:
        """The runs of a search, in their order. `loop` is the one that it starts with."""
        bench, asked = self.bench, repr(loop.question)
        key = key_of(asked, bench.inputs.labels, loop.batch, loop.seed, self.recipe.key)
        made = bench.run(drive(search, bench, loop.budget, key, standing, self.engine.progress))
        bench.report_failures()
        return made

    def inquiry(self, runs: Runs) -> Inquiry:
        rivals = {}
        for target in runs.outputs:
            own = as_made(runs.only(target))
            problem = TableProblem(label=target, key="", inputs=own.inputs, uncertain={}, runs=own)
            where = Place("cv", len(own), 0.0), Evidence(own)
            rivals[target] = [Fit(self.config, self.engine.cache, problem, self.recipe, *where)]
        return Inquiry(self.engine, rivals)


def budget_of(bench: Bench, runs: int | None) -> int:
    budget = RUNS_OF_A_FUNCTION * isinstance(bench, CalledBench) if runs is None else runs
    if max(budget, kept := len(bench.points)) < FEWEST_ROWS:
        raise InputError(
            f"{bench.name} has {counted(kept, 'run')}, and a model takes at least {FEWEST_ROWS}; "
            "allow it at least so many, as with --runs 50 (in Python, runs=)"
        )
    return budget


def check_enough(made: Runs, targets: Iterable[str]) -> None:
    for target in targets:
        if (count := made.succeeded(target).sum()) < FEWEST_ROWS:
            raise Failure(
                f"{count} of {counted(len(made), 'run')} gave {target}, and a model takes at "
                f"least {FEWEST_ROWS}"
            )


def check_loop_numbers(seed: int | None, runs: int | None, batch: int | None) -> None:
    for name, number, least in (("seed", seed, 0), ("runs", runs, 0), ("batch", batch, 1)):
        check_whole(name, least if number is None else number, least)


def refuse_loop_options(
    runs: int | None, batch: int | None, function: str | None, choice: Choice
) -> None:
    flags = {"retry-failed": choice.retry_failed, "reuse": choice.reuse, "rerun": choice.rerun}
    own = {"runs": runs, "batch": batch, "function": function}
    for name in given(own | {name: is_set or None for name, is_set in flags.items()}):
        raise InputError(f"--{name} is for a simulator; a table or a model has its runs already")


def as_made(runs: Runs) -> Runs:
    """With each input over the range that the runs cover, as in a table."""
    return replace(runs, inputs=Inputs.of_columns(runs.X, runs.inputs, runs.inputs.labels))


def table_of_runs(runs: Runs) -> pd.DataFrame:
    """As `simulate` prints them."""
    is_ok = np.all([runs.succeeded(name) for name in runs.outputs], axis=0)
    results = output_columns(runs.outputs) | {"status": np.where(is_ok, "ok", "failed")}
    return beside(runs.inputs.frame(runs.X), pd.DataFrame(results))


def is_simulator(source: object) -> bool:
    if isinstance(source, str | os.PathLike):
        return Path(source).suffix.lower() in CONFIG_SUFFIXES
    if isinstance(source, Mapping):
        return "functions" in source and not isinstance(source["functions"], Surrogate)
    is_ours = isinstance(source, Surrogate | pd.DataFrame)
    return not is_ours and (callable(source) or isinstance(source, Predicts))


@contextmanager
def open_workshop(
    source: Any,
    options: Mapping[str, Any],
    expected: Sequence[str],
    function: str | None,
    choice: Choice,
    seed: int,
) -> Iterator[Workshop]:
    """`options` are TableOptions. `expected` names a callable's outputs, if it does not itself."""
    stated, resources = split(options)
    is_config = isinstance(source, str | os.PathLike | Mapping)
    inputs = None if is_config or isinstance(source, Simulator) else stated.pop("inputs", None)
    for key in stated.keys() - FOR_SIMULATORS:
        raise InputError(f"the option {key.replace('_', ' ')} is for tables, not for a simulator")
    settings, recipe = _modelling(stated, seed)
    uncertain: Sequence[str] = ()
    if is_config:
        config, origin = load_config(source)
        source = chosen_simulator(config, origin, function)
        specs = [x for x in config.functions if (x.label or x.name) == source.name]
        uncertain = specs[0].uncertain if specs else ()
    if isinstance(source, Simulator) and source.declared:
        with (
            open_runs([source.declared], config, origin, choice, False) as opened,
            open_engine(resources, config.has_users_code or settings.has_users_code) as engine,
        ):
            # The driver reports on the whole loop, where the engine would on each batch.
            bench = KeptBench(opened[source.declared], replace(engine, progress=None))
            yield Workshop(bench, engine, settings, recipe, uncertain, source.limits)
        return
    # The fits of so few runs are over before a worker has started.
    resources = Resources(resources.jobs or 1, *resources[1:])
    with open_engine(resources, settings.has_users_code, needs_workers=False) as engine:
        called = _called(source, inputs, expected)
        limits = source.limits if isinstance(source, Simulator) else ()
        try:
            yield Workshop(called, engine, settings, recipe, uncertain, limits)
        except BaseException as error:
            if called.outputs and called.made:
                vars(error)["runs"] = table_of_runs(called.run(called.points))
                error.add_note("The runs made so far are in this error's attribute `runs`.")
            raise


def _modelling(stated: Mapping[str, Any], seed: int) -> tuple[Config, Recipe]:
    config, origin = table_config(
        "runs", {"models": "auto", **stated, "targets": "y", "seed": seed}
    )
    recipe, *others = recipes_of(config, origin)
    if others or not isinstance(recipe.build(0), HasCovariance):
        raise InputError(
            "a simulator's runs are chosen by one model that knows its own error, such as auto or "
            "krg-ga; for others, make a table of them with `simulate`"
        )
    return config, recipe


def _called(source: Any, specs: Any, expected: Sequence[str]) -> CalledBench:
    if isinstance(source, Simulator):
        outputs = source.outputs
        return CalledBench(source.name, source.inputs, source.solve_all, outputs, outputs)
    if not specs:
        raise InputError('say how the inputs vary, as in inputs={"a": "normal(0, 1)", "b": [1, 4]}')
    inputs = specs if isinstance(specs, Inputs) else Inputs(variables_of(specs))
    for name in (name for name in inputs if inputs.variables[name].is_relative):
        raise InputError(f"{name}: give its range under inputs, and its tolerance under uncertain")
    method = source.predict if isinstance(source, Predicts) else source

    def call(X: Array) -> Any:
        if names := column_names(source):
            return method(inputs.frame(X)[names])
        return method(inputs.frame(X) if inputs.labels else X)

    name = getattr(source, "__name__", "").strip("<>") or "the function"
    return CalledBench(name, inputs, call, expected or ["y"])
