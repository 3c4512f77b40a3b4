"""An array that notes in a graph what NumPy is asked to do with it."""

from collections.abc import Callable, Iterable
from operator import getitem
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from surrobench.exporting.graph import Graph, Node

NEUTRAL = {"add": 0, "subtract": 0, "multiply": 1, "divide": 1, "power": 1}  # as second operands


class Symbol(NDArrayOperatorsMixin):
    """It has no views: `a += b` gives a new one, and `a[i] = b` changes `a` alone."""

    def __init__(self, graph: Graph, node: Node) -> None:
        self.graph, self.node = graph, node

    @property
    def shape(self) -> tuple[int, ...]:
        return self.node.value.shape

    @property
    def T(self) -> Any:
        return self._rearranged(np.transpose, self)

    @property
    def mT(self) -> Any:
        return self._rearranged(np.matrix_transpose, self)

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, *_: Any, **__: Any) -> Any:
        raise TypeError("a symbol has no value; see surrobench.predictors.overriding")

    __bool__ = __array__

    def __getitem__(self, where: Any) -> Any:
        return self._rearranged(lambda places: getitem(places, where), self)

    def __setitem__(self, where: Any, values: Any) -> None:
        places = self.graph.places(self.node).copy()
        places[where] = self.graph.places(self.node_of(values))
        self.node = self.graph.collect(places)

    def take(self, indices: Any, axis: int) -> Any:
        return self._rearranged(lambda places: places.take(indices, axis), self)

    def reshape(self, *shape: int) -> Any:
        return self._rearranged(lambda places: places.reshape(shape), self)

    def diagonal(self) -> Any:
        return self._rearranged(np.diagonal, self)

    def sum(self, axis: int) -> Any:
        return self._reduced("sum", axis)

    def prod(self, axis: int) -> Any:
        return self._reduced("prod", axis)

    def mean(self, axis: int) -> Any:
        return self.sum(axis) / self.shape[axis]

    def override(self, function: Any) -> Callable[..., Any]:
        return self.graph.overrides[function]

    def apply(self, operation: str, function: Callable[..., Any], *operands: Any) -> Any:
        """A new node. `function` finds its value at the example point."""
        nodes = [self.node_of(operand) for operand in operands]
        value = function(*(node.value for node in nodes))
        return Symbol(self.graph, self.graph.add(operation, nodes, value))

    def node_of(self, operand: Any) -> Node:
        return operand.node if isinstance(operand, Symbol) else self.graph.constant(operand)

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, out: Any = None) -> Any:
        if method != "__call__":
            return NotImplemented
        if ufunc in self.graph.overrides:
            return self.graph.overrides[ufunc](*operands)
        return self.elementwise(ufunc, *operands)

    def __array_function__(self, function: Any, _: Any, arguments: Any, keywords: Any) -> Any:
        if function in self.graph.overrides:
            return self.graph.overrides[function](*arguments, **keywords)
        first, *rest = arguments
        if function in (np.concatenate, np.hstack, np.vstack, np.stack, np.column_stack):
            return self._rearranged(lambda *each: function(each, *rest, **keywords), *first)
        if function is np.moveaxis:
            return self._rearranged(lambda places: function(places, *rest), first)
        return NotImplemented

    def elementwise(self, function: Any, *operands: Any) -> Any:
        """Leaves out what changes nothing, such as a factor of 1."""
        name, shapes = function.__name__, [_shape(operand) for operand in operands]
        symbols = [operand for operand in operands if isinstance(operand, Symbol)]
        if np.broadcast_shapes(*shapes) in [symbol.shape for symbol in symbols]:
            operands = tuple(map(_one_if_all_equal, operands))
        if name in ("add", "multiply") and not isinstance(operands[0], Symbol):
            operands = operands[::-1]
        if name in NEUTRAL and _is(operands[1], NEUTRAL[name]):
            return Symbol(self.graph, operands[0].node)
        if name == "power" and _is(operands[1], 2):
            return operands[0] * operands[0]
        return self.apply(name, function, *operands)

    def _reduced(self, name: str, axis: int) -> Any:
        last = self._rearranged(lambda places: np.moveaxis(places, axis, -1), self)
        if self.shape[axis] == 1:
            return last[..., 0]
        return self.apply(name, lambda value: getattr(value, name)(axis=-1), last)

    def _rearranged(self, function: Callable[..., Any], *arrays: Any) -> Any:
        places = function(*(self.graph.places(self.node_of(array)) for array in arrays))
        node = self.graph.collect(np.asarray(places))
        return node.value.copy() if node.is_constant else Symbol(self.graph, node)


def symbol_among(arrays: Iterable[Any]) -> Symbol:
    return next(array for array in arrays if isinstance(array, Symbol))


def _shape(operand: Any) -> tuple[int, ...]:
    return operand.shape if isinstance(operand, Symbol) else np.shape(operand)


def _one_if_all_equal(operand: Any) -> Any:
    if isinstance(operand, Symbol) or len(distinct := np.unique(operand)) != 1:
        return operand
    return distinct[0]


def _is(operand: Any, number: float) -> bool:
    return not isinstance(operand, Symbol) and np.ndim(operand) == 0 and operand == number
