"""The command export."""

from pathlib import Path
from typing import Any

import click

import surrobench as sb
from surrobench.cli import options
from surrobench.exporting import SUFFIXES


@click.command()
@click.argument("model", type=options.PATH)
@click.option(
    "--to", type=click.Choice(list(SUFFIXES)), help="The format.  [default: by the suffix of --out]"
)
@click.option("--out", type=options.PATH, required=True, metavar="FILE", help="The file to write.")
@click.option(
    "--name",
    metavar="NAME",
    help="The function's name.  [default: predict; for matlab, excel and fmu, the file's]",
)
@click.option(
    "-t",
    "--target",
    "targets",
    multiple=True,
    metavar="COL",
    help="A target to export; repeatable.  [default: all]",
)
def export(model: Path, **given: Any) -> None:
    """Write a stored model as C, Python, MATLAB, a workbook or an FMU.

    MODEL is a file from `fit --save`. The export predicts without surrobench.
    """
    sb.export(model, **given)
