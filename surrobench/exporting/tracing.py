"""A model's graph is found by running its own `predict` on a symbolic point."""

from typing import Any

from surrobench.arrays import Array
from surrobench.exporting.algebra import OF_NUMPY
from surrobench.exporting.graph import Graph
from surrobench.exporting.symbols import Symbol
from surrobench.exporting.unrolled import OF_RECORDS


def symbolic(example: Array) -> Any:
    """An array of one row, which stands for any point."""
    graph = Graph(OF_NUMPY | OF_RECORDS)
    return Symbol(graph, graph.add("input", (), example[None]))
