"""The commands list and init."""

from importlib.resources import files
from typing import TYPE_CHECKING, Any

from surrobench.errors import unknown

if TYPE_CHECKING:
    import pandas as pd


def catalogue(kind: str) -> "pd.DataFrame":
    """What is available, with its parameters.

    Parameters:
        kind: "models", "functions" or "designs".
    """
    import pandas as pd

    kinds = {"models": _models, "functions": _functions, "designs": _designs}
    if kind not in kinds:
        raise unknown("kind", kind, kinds)
    return pd.DataFrame(kinds[kind]())


def init() -> str:
    """The text of a commented starter config. It has no parameters."""
    return files(__package__).joinpath("starter.yaml").read_text(encoding="utf-8")


def _models() -> list[dict[str, Any]]:
    from surrobench.models import MODELS, parameters_of

    def described(name: str) -> str:
        parameters = parameters_of(name).items()
        shown = (k if v is None else f"{k}={v}" for k, v in parameters if k != "random_state")
        return ", ".join(shown)

    return [
        {"name": n, "summary": e.summary, "parameters": described(n)} for n, e in MODELS.items()
    ]


def _functions() -> list[dict[str, Any]]:
    from surrobench.functions import FUNCTIONS, SUITES

    return [
        {
            "name": name,
            "dim": entry.dim,
            "scalable": entry.scalable,
            "tags": " ".join(entry.tags),
            "suites": " ".join(suite for suite, members in SUITES.items() if name in members),
            "bounds": " ".join(f"{low:g}:{high:g}" for low, high in entry.box),
            "source": entry.source,
        }
        for name, entry in FUNCTIONS.items()
    ]


def _designs() -> list[dict[str, Any]]:
    from surrobench.designs import ADAPTIVE, DESIGNS

    summaries = {name: (own.__doc__ or "").split("\n")[0] for name, own in DESIGNS.items()}
    summaries[ADAPTIVE] = "In a config only: each model with a covariance picks its own runs"
    return [{"name": name, "summary": summary} for name, summary in summaries.items()]
