"""The commands that need no data: list, init and sample."""

from typing import Any

import click

import surrobench as sb
from surrobench.cli import options, terminal
from surrobench.cli.tables import show


@click.command("list")
@click.argument("kind", type=click.Choice(["models", "functions", "designs"]))
def list_(kind: str) -> None:
    """What is available, with its parameters."""
    show(sb.catalogue(kind), ["name", "dim", "tags", "suites", "summary", "parameters"])


@click.command()
def init() -> None:
    """Print a commented starter config."""
    terminal.write(sb.init().encode())


@click.command(epilog=options.NOTATION)
@click.argument("design")
@click.option("-n", type=options.COUNT, required=True, help="The number of points.")
@click.option(
    "-i",
    "--input",
    "inputs",
    multiple=True,
    required=True,
    metavar="NAME=SPEC",
    help="An input, and how it varies; repeatable.",
)
@options.CORRELATIONS
@click.option("--concepts", metavar="TABLE", help="Take N points about each of these designs.")
@options.SEED
def sample(seed: int | None, **given: Any) -> None:
    """Print a design as CSV, to feed a simulator."""
    show(sb.sample(seed=seed or 0, **given))


COMMANDS = (list_, init, sample)
