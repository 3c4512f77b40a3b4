"""A function typed as arithmetic on its inputs."""

import ast
import operator
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from simpleeval import SimpleEval

from surrobench.arrays import Array
from surrobench.errors import InputError, unknown

CONSTANTS = {"pi": np.pi, "e": np.e}
OF_ONE_VALUE = {
    **{name: getattr(np, name) for name in "sin cos tan sinh cosh tanh asin acos atan".split()},  # noqa: SIM905
    **{name: getattr(np, name) for name in "exp log log10 log2 sqrt abs sign floor ceil".split()},  # noqa: SIM905
    "ln": np.log,
}
# Wrapped, since NumPy would take one argument too many as the place for its output.
FUNCTIONS: dict[str, Any] = {
    **{name: (lambda x, /, *, f=f: f(x)) for name, f in OF_ONE_VALUE.items()},
    "atan2": lambda y, x: np.atan2(y, x),
    "min": lambda a, b, *more: reduce(np.minimum, (a, b, *more)),
    "max": lambda a, b, *more: reduce(np.maximum, (a, b, *more)),
    "where": lambda condition, a, b: np.where(condition, a, b),
}
OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    # As numbers, since NumPy's True + True is True.
    ast.Lt: lambda a, b: 1.0 * (a < b),
    ast.LtE: lambda a, b: 1.0 * (a <= b),
    ast.Gt: lambda a, b: 1.0 * (a > b),
    ast.GtE: lambda a, b: 1.0 * (a >= b),
}
SYNTAX = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Name, ast.Load, *OPERATORS)


@dataclass(frozen=True)
class Formula:
    tree: ast.expr
    inputs: tuple[str, ...]

    def __call__(self, X: Array) -> Array:
        names = CONSTANTS | dict(zip(self.inputs, X.T, strict=True))
        evaluator = SimpleEval(OPERATORS, FUNCTIONS, names)
        # Floats overflow at once, where Python's integers would work on 9**9**9 for hours.
        evaluator.nodes[ast.Constant] = lambda node: np.float64(node.value)
        return np.zeros(len(X)) + evaluator.eval("", previously_parsed=self.tree)


def parse_formula(text: str, inputs: tuple[str, ...]) -> Formula:
    try:
        formula = Formula(ast.parse(" ".join(text.split()), mode="eval").body, inputs)
        _check(formula.tree, inputs)
        with np.errstate(all="ignore"):
            formula(np.ones((2, len(inputs))))
    except SyntaxError as error:
        raise InputError(
            f"cannot read the formula at character {error.offset}: {error.msg}"
        ) from None
    except TypeError:
        raise InputError("a function in the formula has the wrong number of arguments") from None
    except (RecursionError, MemoryError, OverflowError):
        raise InputError("the formula is too long or too deeply nested") from None
    return formula


def _check(tree: ast.expr, inputs: tuple[str, ...]) -> None:
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    for node in ast.walk(tree):
        if isinstance(node, ast.BitXor):
            raise InputError("write a power as **, not ^")
        if isinstance(node, ast.Compare) and len(node.ops) > 1:
            raise InputError("write a < b < c as (a < b) * (b < c)")
        if node in called:
            if ast.unparse(node) not in FUNCTIONS:
                raise unknown("function", ast.unparse(node), FUNCTIONS)
        elif isinstance(node, ast.Name):
            if node.id not in inputs and node.id not in CONSTANTS:
                raise unknown("input", node.id, inputs)
        elif not isinstance(node, SYNTAX) and type(getattr(node, "value", None)) not in (
            int,
            float,
        ):
            raise InputError(f"a formula may not hold {ast.unparse(node) or type(node).__name__}")
