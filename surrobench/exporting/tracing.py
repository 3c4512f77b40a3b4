"""Finds a model's graph by running its own `predict` on a symbolic point."""

from collections.abc import Callable
from typing import Any

from surrobench.arrays import Array
from surrobench.exporting.algebra import OF_NUMPY
from surrobench.exporting.graph import Node
from surrobench.exporting.symbols import Symbol
from surrobench.exporting.unrolled import OF_RECORDS


def trace(function: Callable[[Any], Any], example: Array) -> Node:
    """The graph of a function of rows of points, for one row. The result is flat."""
    point = Symbol.input(example, OF_NUMPY | OF_RECORDS)
    return point.node_of(function(point).reshape(-1))
