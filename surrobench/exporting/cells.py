"""Prints a graph as spreadsheet formulas, for one point. A stored node is a range in one column."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from surrobench.arrays import Array
from surrobench.exporting.graph import REDUCTIONS, Node, is_reread, needed, steps, uses
from surrobench.exporting.text import ARITHMETIC, literal

DEEPEST = 5  # keeps formulas short, and far within Excel's limits on length and nesting
COLUMN_HEIGHT = 2000  # short ranges share a column, as a sheet has only 16,384
TYPED_DIGITS = 15  # that Excel reads of a number within a formula
SERIES_REACH = 0.03  # within it, ten terms are exact
HYPERBOLIC_REACH = 0.7  # within it, adding or subtracting 1 would lose digits


def _by_size(divisors: list[int], hyperbolic: str, plain: str) -> str:
    """Spreadsheets lack expm1 and log1p. The series is Σ xᵏ / divisorₖ, from k = 1."""
    series = "".join(f"{{0}} * (1 / {n} + " for n in divisors[:-1]) + f"{{0}} / {divisors[-1]}"
    beyond = f"IF(ABS({{0}}) < {HYPERBOLIC_REACH}, {hyperbolic}, {plain})"
    return f"IF(ABS({{0}}) < {SERIES_REACH}, {series}{')' * (len(divisors) - 1)}, {beyond})"


OPERATIONS = (
    ARITHMETIC
    | {name: f"{name.upper()}({{0}})" for name in ("exp", "sqrt", "sin", "tanh")}
    | {
        "expm1": _by_size(
            [math.factorial(k) for k in range(1, 11)],
            "2 * SINH({0} / 2) * EXP({0} / 2)",
            "EXP({0}) - 1",
        ),
        "log1p": _by_size(
            [k if k % 2 else -k for k in range(1, 11)], "2 * ATANH({0} / (2 + {0}))", "LN(1 + {0})"
        ),
        "log": "LN({0})",
        "absolute": "ABS({0})",
        "rint": "ROUND({0}, 0)",
        "maximum": "MAX({0}, {1})",
        "minimum": "MIN({0}, {1})",
        "power": "POWER({0}, {1})",
        "less": "IF({0} < {1}, 1, 0)",
        "greater": "IF({0} > {1}, 1, 0)",
        "equal": "IF({0} = {1}, 1, 0)",
        "where": "IF({0}, {1}, {2})",
        "sum": "SUM({0}:{1})",
        "prod": "PRODUCT({0}:{1})",
        "gather": "INDEX({0}:{1}, {2} + 1)",
        "remember": "{0}",
    }
)


class Cells:
    def __init__(self, results: list[Node]) -> None:
        self.uses = sum(map(uses, results[1:]), uses(results[0]))
        stored = {node for result in results for node in steps(result, self._must_store, DEEPEST)}
        self.input = needed(*results)[0]
        self.places: dict[Node, tuple[int, int]] = {}  # of the first cell: its row and column
        self._free = (0, 0)
        for node in needed(*results):
            if node in stored or node is self.input:
                self._place(node)
            for operand in node.operands[: 1 if _is_rearranged(node) else None]:
                if operand.is_constant and (node.operation == "gather" or not _is_short(operand)):
                    self._place(operand)

    @property
    def count(self) -> int:
        return sum(node.value.size for node in self.places)

    def contents(self, inputs: list[str]) -> Iterator[tuple[int, int, str | None, float]]:
        """Each cell's row, column, formula unless it holds a constant, and present value."""
        for node, (first, column) in self.places.items():
            formulas: Any = inputs if node is self.input else [None] * node.value.size
            if node.operands:
                formulas = (text.replace(" ", "") for text in self._compute(node).flat)
            for row, (formula, value) in enumerate(
                zip(formulas, node.value.flat, strict=True), first
            ):
                yield row, column, formula, float(value)

    def texts(self, node: Node) -> Array:
        """For each of the node's entries, its cell's address or else its expression."""
        if node in self.places:
            first, column = self.places[node]
            letters, rows = xl_col_to_name(column), range(first + 1, first + 1 + node.value.size)
            return np.array([f"{letters}{row}" for row in rows], object).reshape(node.value.shape)
        if node.is_constant:
            return np.full(node.value.shape, literal(node.value.item(), "NA()"), object)
        return self._compute(node)

    def _compute(self, node: Node) -> Array:
        first = self.texts(node.operands[0])
        if node.operation == "reshape":
            return first.reshape(node.value.shape)
        if _is_rearranged(node):
            return np.asarray(first.ravel()[node.operands[1].value.astype(int)], object)
        operands = [first, *map(self.texts, node.operands[1:])]
        if node.operation == "join":
            return np.concatenate([part.ravel() for part in operands])
        if node.operation in REDUCTIONS:
            operands = [first[..., 0], first[..., -1]]
        elif node.operation == "gather":
            operands = [first.flat[0], first.flat[-1], operands[1]]
        write = np.frompyfunc(OPERATIONS[node.operation].format, len(operands), 1)
        return np.asarray(write(*operands), object)

    def _must_store(self, user: Node, at: int) -> bool:
        is_repeated = OPERATIONS.get(user.operation, "").count(f"{{{at}}}") > 1
        is_shared = self.uses[user.operands[at].core] > 1
        return is_reread(user, at) or is_repeated or is_shared or user.operation in REDUCTIONS

    def _place(self, node: Node) -> None:
        if node not in self.places:
            row, column = self._free
            if row and row + node.value.size > COLUMN_HEIGHT:
                row, column = 0, column + 1
            self.places[node], self._free = (row, column), (row + node.value.size, column)


def _is_rearranged(node: Node) -> bool:
    """Whether it takes entries from fixed places, which formulas can then name outright."""
    return node.operation == "gather" and node.operands[1].is_constant


def _is_short(constant: Node) -> bool:
    if constant.value.size > 1:
        return False
    number = constant.value.item()
    return np.isnan(number) or float(f"{number:.{TYPED_DIGITS}g}") == number
