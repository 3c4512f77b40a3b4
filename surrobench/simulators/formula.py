"""A function typed as arithmetic on its inputs."""

import ast
import operator
from dataclasses import dataclass
from functools import reduce
from typing import Any
from unicodedata import normalize

import numpy as np
from simpleeval import SimpleEval

from surrobench.arrays import Array
from surrobench.errors import InputError, unknown
from surrobench.inputs import Inputs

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
    ast.Eq: lambda a, b: 1.0 * (a == b),
    ast.NotEq: lambda a, b: 1.0 * (a != b),
}
SYNTAX = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Name, ast.Load, *OPERATORS)


@dataclass(frozen=True)
class Formula:
    tree: ast.expr
    inputs: Inputs

    def __call__(self, X: Array) -> Array:
        names = CONSTANTS | dict(zip(_identifiers(self.inputs), X.T, strict=True))
        evaluator = SimpleEval(OPERATORS, FUNCTIONS, names)
        # Floats overflow at once, where Python's integers would work on 9**9**9 for hours.
        evaluator.nodes[ast.Constant] = lambda node: np.float64(node.value)
        return np.zeros(len(X)) + evaluator.eval("", previously_parsed=self.tree)


def parse_formula(text: str, inputs: Inputs) -> Formula:
    try:
        # Brackets let it run over several lines, each with its own comment.
        formula = Formula(ast.parse(f"(\n{text}\n)", mode="eval").body, inputs)
        if len(set(_identifiers(inputs))) < len(inputs):
            raise InputError("two inputs have names that look the same in a formula; rename one")
        _encode_labels(formula.tree, inputs)
        _check(formula.tree, _identifiers(inputs))
        with np.errstate(all="ignore"):
            formula(np.ones((2, len(inputs))))
    except SyntaxError as error:
        raise InputError(f"cannot read the formula {_place(error, text)}: {error.msg}") from None
    except TypeError:
        raise InputError("a function in the formula has the wrong number of arguments") from None
    except (RecursionError, MemoryError, OverflowError):
        raise InputError("the formula is too long or too deeply nested") from None
    return formula


def _identifiers(inputs: Inputs) -> list[str]:
    """The names as Python reads them, to which the micro sign is a Greek mu."""
    return [normalize("NFKC", name) for name in inputs]


def _place(error: SyntaxError, text: str) -> str:
    line, lines = (error.lineno or 1) - 1, len(text.strip().splitlines())
    if not 1 <= line <= lines:
        return "at its end"
    return f"at {f'line {line}, ' * (lines > 1)}character {error.offset}"


def _encode_labels(tree: ast.expr, inputs: Inputs) -> None:
    """A categorical input may only be compared with a label, which is replaced by its code."""
    labels = {normalize("NFKC", name): own for name, own in inputs.labels.items()}
    compared = set()
    for node in ast.walk(tree):
        match node:
            case ast.Compare(
                ast.Name(name), [ast.Eq() | ast.NotEq()], [ast.Constant(value) as label]
            ) if name in labels:
                if str(value) not in labels[name]:
                    raise unknown(f"level of {name}", value, labels[name])
                label.value = labels[name].index(str(value))
                compared.add(node.left)
            case ast.Name(name) if name in labels and node not in compared:
                example = f"({name} == {labels[name][0]!r})"
                raise InputError(f"{name} is categorical; use it in a formula as {example}")


def _check(tree: ast.expr, inputs: list[str]) -> None:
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
