"""The studies, and the tables that each may write. A study is a module that follows a protocol."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

if TYPE_CHECKING:
    import pandas as pd

    from surrobench.config.schema import Config
    from surrobench.runs import Runs
    from surrobench.studies.fit import Fit
    from surrobench.studies.looping import Player
    from surrobench.studies.problem import Problem
    from surrobench.studies.results import Results

Record = dict[str, Any]  # numbers and arrays

TABLES = {
    "accuracy": ("runs", "nrmse", "relative_error", "rank", "timing"),
    "pictures": ("surface", "predictions", "curves"),
    "span": ("span", "span_concepts"),
    "sensitivity": ("sobol", "sobol_error", "interaction"),
    "reliability": ("reliability", "reliability_replicas", "reliability_progress"),
    "optimization": ("optimization", "optimization_replicas", "optimization_progress"),
    "verdict": ("verdict", "learning_curve"),
    "comparison": ("average_rank", "significance", "friedman"),
    "gates": ("gates",),
}
MEASURED = {"accuracy", "pictures", "span", "sensitivity", "verdict"}
WITH_TRUTH = ("span", "sensitivity")
LOOPING = ("reliability", "optimization")  # Their models choose runs, apart from the cells.


class Study(Protocol):
    def tabulate(self, results: "Results") -> dict[str, "pd.DataFrame"]:
        """Its tables, from the records and from earlier tables."""


class Measuring(Study, Protocol):
    def measure(self, fit: "Fit") -> Record:
        """What it records of one fit."""


class WithTruth(Study, Protocol):
    def truth(self, config: "Config", problem: "Problem", design: "Runs") -> Record:
        """What it records of the simulator itself."""

    def truth_calls(self, config: "Config", problem: "Problem") -> int:
        """An upper bound on the points at which that calls the simulator."""


class Looping(Study, Protocol):
    def loop(self, player: "Player") -> Record:
        """What it records of one model's runs in one replica."""


def loop_of(name: str) -> str:
    """Under which a cell finds this study's loop, beside the truths."""
    return f"{name} loop"


LOOPS = {loop_of(name): name for name in LOOPING}


def studies_of(config: "Config") -> list[str]:
    """In the order in which they tabulate. One that has no settings is always on."""
    return [name for name in TABLES if getattr(config.studies, name, True) is not None]


def study(name: str) -> Study:
    return cast(Study, import_module(f"surrobench.studies.{name}"))


def measuring(name: str) -> Measuring:
    return cast(Measuring, study(name))


def with_loop(name: str) -> Looping:
    return cast(Looping, study(name))


def with_truth(name: str) -> WithTruth:
    return cast(WithTruth, study(name))
