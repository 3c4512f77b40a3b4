"""The studies, and the tables that each may write. A study is a module with these functions:

measure(fit)                       what it records of one fit: a dict of numbers and arrays
tabulate(results)                  its tables, from those records and from earlier tables
truth(config, problem, training)   what it records of the function itself
truth_calls(config, problem)       an upper bound on the function's calls for that

Only `tabulate` is required.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from surrobench.config.schema import Config

TABLES = {
    "accuracy": ("runs", "nrmse", "relative_error", "rank", "timing"),
    "pictures": ("surface", "predictions"),
    "span": ("span", "span_concepts"),
    "sensitivity": ("sobol", "sobol_error", "interaction"),
    "verdict": ("verdict", "learning_curve"),
    "comparison": ("average_rank", "significance", "friedman"),
    "gates": ("gates",),
}


WITH_TRUTH = ("span", "sensitivity")


def studies_of(config: "Config") -> list[str]:
    """In the order in which they tabulate. One that has no settings is always on."""
    return [name for name in TABLES if getattr(config.studies, name, True) is not None]


def study(name: str) -> Any:
    return import_module(f"surrobench.studies.{name}")
