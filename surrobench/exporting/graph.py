"""The neutral description of a model: a graph of array operations on one point.

| Operation | Operands | Gives |
| --- | --- | --- |
| `input`, `constant` | | |
| a name of NumPy's, such as `add`, `exp` or `where` | arrays that broadcast | that function |
| `sum`, `prod` | an array | that, along the last axis |
| `reshape` | an array | the same, with axes of length 1 added or dropped |
| `join` | arrays | all their entries, end to end |
| `gather` | an array, and positions in it when flat | the entries there |
| `remember` | a matrix, and a key a column | the matrix; a column changes only with its key |
| `solve` | the rows of a lower triangle L, and b | L⁻¹ b; only a `std` has it |

All are doubles, laid out row by row. A comparison gives 0 or 1.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from surrobench.arrays import Array

REDUCTIONS = ("sum", "prod")
HUGE = 1e300  # stands for infinity, which a spreadsheet lacks
OFFSET_BITS = 32  # a place is a node's serial number, and then a position in that node


@dataclass(eq=False, repr=False)
class Node:
    operation: str
    operands: tuple["Node", ...]
    value: Array  # at an example point, which also gives the shape
    serial: int  # operands come before their users
    places: Array | None = None  # where its entries come from, if it only rearranges others

    @property
    def core(self) -> "Node":
        return self.operands[0] if self.operation == "reshape" else self

    @property
    def is_constant(self) -> bool:
        return self.operation == "constant"


@dataclass
class Graph:
    """Equal nodes are one node, so what a record computes twice is printed once."""

    overrides: dict[Any, Any]  # the functions that are written in terms of these operations
    nodes: list[Node] = field(default_factory=list)
    known: dict[object, Node] = field(default_factory=dict)

    def add(self, operation: str, operands: Sequence[Node], value: Array) -> Node:
        value = np.array(value, dtype=float, order="C")
        key = (operation, value.shape, tuple(operands) or value.tobytes())
        if key not in self.known:
            self.known[key] = Node(operation, tuple(operands), value, len(self.nodes))
            self.nodes.append(self.known[key])
        return self.known[key]

    def constant(self, value: Array) -> Node:
        return self.add("constant", (), np.clip(np.asarray(value, float), -HUGE, HUGE))

    def places(self, node: Node) -> Array:
        """Rearranging these as NumPy would the entries tells what `collect` must fetch."""
        if node.places is not None:
            return node.places
        offsets = np.arange(node.value.size, dtype=np.int64).reshape(node.value.shape)
        return np.asarray((node.serial << OFFSET_BITS) + offsets)

    def collect(self, places: Array) -> Node:
        serials, owners = np.unique(places.ravel() >> OFFSET_BITS, return_inverse=True)
        parts = [self.nodes[serial] for serial in serials]
        starts = np.cumsum([0, *(part.value.size for part in parts)])
        index = starts[owners].reshape(places.shape) + places % (1 << OFFSET_BITS)
        entries = np.concatenate([[], *(part.value.ravel() for part in parts)])
        if all(part.is_constant for part in parts):
            return self.constant(entries[index])
        source = parts[0] if len(parts) == 1 else self.add("join", parts, entries)
        in_order = np.arange(entries.size).reshape(source.value.shape)
        if np.array_equal(index, in_order):
            return source
        if np.array_equal(index.squeeze(), in_order.squeeze()):
            node = self.add("reshape", [source], entries[index])
        else:
            node = self.add("gather", [source, self.constant(index)], entries[index])
        node.places = places
        return node


def needed(*results: Node) -> list[Node]:
    """The results and all that they rest on, operands first."""
    found, waiting = set(), list(results)
    while waiting:
        if (node := waiting.pop()) not in found:
            found.add(node)
            waiting += node.operands
    return sorted(found, key=lambda node: node.serial)


def uses(result: Node) -> Counter[Node]:
    users = (node for node in needed(result) if node.operation != "reshape")
    return Counter(operand.core for user in users for operand in user.operands)


def steps(result: Node, must_store: Callable[[Node, int], bool], deepest: int) -> list[Node]:
    """The nodes to store, in order. Each of the others is written out within one of these.

    `must_store` says so of a user's operand, and no expression nests over `deepest`.
    """
    homes: dict[Node, set[Node]] = defaultdict(set)
    depth, stored = Counter[Node](), {result.core}
    for node in reversed(needed(result)):
        if node.operation == "reshape":
            continue
        if len(homes[node]) > 1 or depth[node] >= deepest:
            stored.add(node)
        for at, operand in enumerate(each.core for each in node.operands):
            is_own_loop = node in stored or node.operation in REDUCTIONS
            homes[operand] |= {node} if is_own_loop else homes[node]
            depth[operand] = max(depth[operand], 1 if node in stored else depth[node] + 1)
            if must_store(node, at):
                stored.add(operand)
    return sorted((node for node in stored if node.operands), key=lambda node: node.serial)


def is_reread(user: Node, at: int) -> bool:
    """Whether the user reads this operand's entries out of order, or each more than once."""
    if user.operation in ("gather", "solve"):
        return at == 0 or user.operation == "solve"
    if user.operation == "remember":
        return at == 1
    return user.operation != "join" and user.operands[at].value.size < user.value.size
