"""Prints a graph as whole-array statements, for NumPy and MATLAB. They take many points at once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from surrobench.arrays import BATCH_NUMBERS
from surrobench.exporting.graph import Node, needed, steps, uses
from surrobench.exporting.text import literal

DEEPEST = 4  # keeps lines short


@dataclass(frozen=True)
class Dialect:
    operations: Mapping[str, str]  # with the fields 0, 1, ..., or `operands`; and `shape`
    shape: Callable[[tuple[int, ...]], str]  # as `reshape` takes it, with an axis for the points
    constant: str  # its name, from its number
    nan: str


class Statements:
    """`lines` gives each stored node's name and expression, and `constants` what they read."""

    def __init__(self, result: Node, dialect: Dialect) -> None:
        self.dialect, counts = dialect, uses(result)
        self.stored = steps(result, lambda user, at: counts[user.operands[at].core] > 1, DEEPEST)
        self.constants: dict[str, Node] = {}
        self.names = {node: f"v{node.serial}" for node in self.stored}
        self.lines = {name: self._compute(node) for node, name in self.names.items()}
        self.result = self._text(result)
        held = sum(node.value.size for node in needed(result) if not node.is_constant)
        self.block = max(1, BATCH_NUMBERS // held)  # of points

    def _text(self, node: Node) -> str:
        if node.is_constant:
            name = self.dialect.constant.format(node.serial)
            self.constants[name] = node
            return name
        return "x" if not node.operands else self.names.get(node) or self._compute(node)

    def _compute(self, node: Node) -> str:
        takes_arrays = node.operation in ("gather", "join")
        operands = [
            literal(operand.value.item(), self.dialect.nan)
            if operand.is_constant and not operand.value.ndim and not takes_arrays
            else self._text(operand)
            for operand in node.operands
        ]
        return self.dialect.operations[node.operation].format(
            *operands, operands=", ".join(operands), shape=self.dialect.shape(node.value.shape)
        )
