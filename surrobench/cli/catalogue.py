"""The commands that need no data: list, init and sample."""

from pathlib import Path
from typing import Any

import click

from surrobench.cli import options, terminal


@click.command("list")
@click.argument("kind", type=click.Choice(["models", "functions", "designs"]))
def list_(kind: str) -> None:
    """What is available, with its parameters."""
    import pandas as pd

    rows = {"models": _models, "functions": _functions, "designs": _designs}[kind]()
    terminal.show(pd.DataFrame(rows), ["name", "dim", "tags", "suites", "summary", "parameters"])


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
    from surrobench.designs import DESIGNS

    return [{"name": n, "summary": (d.__doc__ or "").split("\n")[0]} for n, d in DESIGNS.items()]


@click.command()
def init() -> None:
    """Print a commented starter config."""
    terminal.write(Path(__file__).with_name("starter.yaml").read_bytes())


@click.command()
@click.argument("design")
@click.option("-n", "count", type=options.COUNT, required=True, help="The number of points.")
@click.option(
    "-i",
    "--input",
    "inputs",
    multiple=True,
    required=True,
    metavar="NAME=LO:HI",
    callback=options.named_ranges,
    help="An input and its range; repeatable.",
)
@options.SEED
def sample(
    design: str, count: int, inputs: dict[str, tuple[float, float]], seed: int | None
) -> None:
    """Print a design as CSV, to feed a simulator."""
    import numpy as np

    from surrobench import designs
    from surrobench.arrays import from_unit

    unit = designs.sample(design, count, len(inputs), seed or 0)
    points = from_unit(unit, np.array(list(inputs.values())))
    import pandas as pd

    terminal.show(pd.DataFrame(points, columns=list(inputs)))


COMMANDS = (list_, init, sample)
