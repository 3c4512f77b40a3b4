"""Which surrogate model to trust, and what it says about your uncertain inputs."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that `--help` and config errors never wait for scikit-learn.
_HOMES = {
    "get_function": "functions",
    "load": "models.storage",
    "make_model": "models",
    "read_table": "tables.reader",
    "run": "runner",
    "sample": "designs",
    "save": "models.storage",
    "sobol": "analysis.sobol",
    "spans": "analysis.spans",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'surrobench' has no attribute {name!r}")
    return getattr(import_module(f"surrobench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
