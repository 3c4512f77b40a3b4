"""Which surrogate model to trust, and what it says about your uncertain inputs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from surrobench.functions import get_function as get_function
    from surrobench.models import make_model as make_model
    from surrobench.models.storage import load as load
    from surrobench.models.storage import save as save
    from surrobench.tables.reader import read_table as read_table
    from surrobench.workflows.catalogue import catalogue as catalogue
    from surrobench.workflows.catalogue import init as init
    from surrobench.workflows.exploring import explore as explore
    from surrobench.workflows.exporting import export as export
    from surrobench.workflows.fitting import fit as fit
    from surrobench.workflows.optimizing import optimize as optimize
    from surrobench.workflows.predicting import predict as predict
    from surrobench.workflows.propagating import propagate as propagate
    from surrobench.workflows.sampling import sample as sample
    from surrobench.workflows.simulating import simulate as simulate
    from surrobench.workflows.sobol import sobol as sobol
    from surrobench.workflows.spans import spans as spans
    from surrobench.workflows.studies import compare as compare
    from surrobench.workflows.studies import forecast as forecast
    from surrobench.workflows.studies import report as report
    from surrobench.workflows.studies import run as run
    from surrobench.workflows.suggesting import suggest as suggest

__version__ = "0.2.0"

# Loaded on first use, so that `--help` and config errors never wait for scikit-learn.
_MODULES = {
    "functions": ["get_function"],
    "models": ["make_model"],
    "models.storage": ["load", "save"],
    "tables.reader": ["read_table"],
    "workflows.catalogue": ["catalogue", "init"],
    "workflows.exploring": ["explore"],
    "workflows.exporting": ["export"],
    "workflows.fitting": ["fit"],
    "workflows.optimizing": ["optimize"],
    "workflows.predicting": ["predict"],
    "workflows.propagating": ["propagate"],
    "workflows.sampling": ["sample"],
    "workflows.simulating": ["simulate"],
    "workflows.sobol": ["sobol"],
    "workflows.spans": ["spans"],
    "workflows.studies": ["compare", "forecast", "report", "run"],
    "workflows.suggesting": ["suggest"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'surrobench' has no attribute {name!r}")
    return getattr(import_module(f"surrobench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
