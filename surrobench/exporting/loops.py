"""Prints a graph as loops over flat arrays, for C and its kin."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from surrobench.exporting.graph import REDUCTIONS, Node, is_reread, steps, uses
from surrobench.exporting.text import ARITHMETIC, literal

DEEPEST = 40  # well within Python's limit on recursion
LONGEST = 56  # characters of an expression, before it gets a line of its own
INDENT = "    "

OPERATORS = ARITHMETIC | {
    "less": "({0} < {1} ? 1.0 : 0.0)",
    "greater": "({0} > {1} ? 1.0 : 0.0)",
    "equal": "({0} == {1} ? 1.0 : 0.0)",
    "where": "({0} != 0 ? {1} : {2})",
}
ACCUMULATORS = {"sum": (0, "+"), "prod": (1, "*")}

Index = tuple[str, ...]  # an expression for each axis


@dataclass(frozen=True)
class Dialect:
    operations: Mapping[str, str]
    real: str  # declares a variable
    whole: str
    position: str  # a real as an index
    nan: str
    remembers: bool = False  # whether arrays last from one call to the next


class Loops:
    """`blocks` has the lines that fill each stored node, and `constants` what they read."""

    def __init__(self, result: Node, dialect: Dialect) -> None:
        self.dialect, self.uses = dialect, uses(result)
        self.stored = set(order := steps(result, self._must_store, DEEPEST))
        self.constants: dict[Node, None] = {}
        self.blocks: dict[Node, list[str]] = {}
        for node in order:
            self.lines = self.blocks[node] = []
            self.known: dict[tuple[Node, Index], str] = {}
            self.depth = 0
            self._fill(node)
        self.result = self.name(result.core)

    def name(self, node: Node) -> str:
        if node.is_constant:
            self.constants[node] = None
        return "x" if node.operation == "input" else f"{'vc'[node.is_constant]}{node.serial}"

    def _must_store(self, user: Node, at: int) -> bool:
        operand = user.operands[at].core
        return (
            is_reread(user, at)
            or operand.operation in ("join", "solve")
            or (operand.operation == "remember" and self.dialect.remembers)
            or (operand.operation in REDUCTIONS and operand.value.size == 1)
        )

    def _fill(self, node: Node) -> None:
        name, shape = self.name(node), node.value.shape
        if node.operation == "solve":
            self._say(f"solve({', '.join(self.name(x.core) for x in node.operands)}, {name});")
        elif node.operation == "join":
            start = 0
            for part in node.operands:
                with self._over(part.value.shape) as index:
                    at = _flat(index, part.value.shape)
                    at = at if not start else str(start) if at == "0" else f"{start} + {at}"
                    self._say(f"{name}[{at}] = {self._entry(part, index)};")
                start += part.value.size
        elif node.operation == "remember" and self.dialect.remembers:
            with self._over(shape[1:]) as (column,):
                key, last = self._entry(node.operands[1], ("0", column)), f"{name}_keys[{column}]"
                with self._block(f"if ({last} != {key}) "), self._over(shape[:1]) as (row,):
                    value = self._compute(node, (row, column))
                    self._say(f"{name}[{_flat((row, column), shape)}] = {value};")
                self._say(f"{last} = {key};")
        else:
            with self._over(shape) as index:
                self._say(f"{name}[{_flat(index, shape)}] = {self._compute(node, index)};")

    def _entry(self, node: Node, index: Index) -> str:
        """`index` is of a shape to which the node broadcasts."""
        shape = node.value.shape
        own = iter(
            [i for i, n in zip(index[len(index) - len(shape) :], shape, strict=True) if n > 1]
        )
        node = node.core
        index = tuple(next(own) if length > 1 else "0" for length in node.value.shape)
        if node.is_constant and node.value.size == 1:
            return literal(node.value.item(), self.dialect.nan)
        if node in self.stored or not node.operands:
            return f"{self.name(node)}[{_flat(index, node.value.shape)}]"
        if (node, index) not in self.known:
            text = self._compute(node, index)
            if (self.uses[node] > 1 or len(text) > LONGEST) and not text.isidentifier():
                self._say(f"{self.dialect.real} t{node.serial} = {text};")
                text = f"t{node.serial}"
            self.known[node, index] = text
        return self.known[node, index]

    def _compute(self, node: Node, index: Index) -> str:
        first = node.operands[0]
        if node.operation == "remember":
            return self._entry(first, index)
        if node.operation == "gather":
            at = self.dialect.position.format(self._entry(node.operands[1], index))
            return f"{self.name(first.core)}[{at}]"
        if node.operation in REDUCTIONS:
            total, (start, sign) = f"t{node.serial}", ACCUMULATORS[node.operation]
            self._say(f"{self.dialect.real} {total} = {start};")
            with self._over(first.value.shape[-1:]) as last:
                self._say(f"{total} {sign}= {self._entry(first, index + last)};")
            return total
        operands = [self._entry(operand, index) for operand in node.operands]
        return self.dialect.operations[node.operation].format(*operands)

    @contextmanager
    def _over(self, shape: Sequence[int]) -> Iterator[Index]:
        if not shape:
            yield ()
        elif shape[0] == 1:
            with self._over(shape[1:]) as rest:
                yield ("0", *rest)
        else:
            i = f"i{self.depth}"
            head = f"for ({self.dialect.whole} {i} = 0; {i} < {shape[0]}; {i}++) "
            with self._block(head), self._over(shape[1:]) as rest:
                yield (i, *rest)

    @contextmanager
    def _block(self, head: str) -> Iterator[None]:
        self._say(head + "{")
        self.depth, outside = self.depth + 1, dict(self.known)
        yield
        self.depth, self.known = self.depth - 1, outside
        self._say("}")

    def _say(self, line: str) -> None:
        self.lines.append(INDENT * self.depth + line)


def _flat(index: Index, shape: Sequence[int]) -> str:
    strides = [int(np.prod(shape[axis + 1 :])) for axis in range(len(shape))]
    moving = [(i, stride) for i, stride in zip(index, strides, strict=True) if i != "0"]
    return " + ".join(i if stride == 1 else f"{stride} * {i}" for i, stride in moving) or "0"
