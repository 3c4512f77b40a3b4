"""A module that needs only NumPy. Its arrays have one more axis, the last, for the points."""

import builtins
import keyword

from surrobench.exporting.broadcasts import Dialect, Statements
from surrobench.exporting.description import Description
from surrobench.exporting.text import ARITHMETIC, FUNCTIONS, check_name, render

NUMPYS = (*FUNCTIONS, "absolute", "rint", "maximum", "minimum", "power", "where")
DIALECT = Dialect(
    ARITHMETIC
    | {name: f"np.{name}({{operands}})" for name in NUMPYS}
    | {name: f"(1.0 * np.{name}({{operands}}))" for name in ("less", "greater", "equal")}
    | {
        "sum": "{0}.sum(axis=-2)",
        "prod": "{0}.prod(axis=-2)",
        "reshape": "{0}.reshape({shape})",
        "join": "_join({operands})",
        "gather": "_gather({0}, {1})",
        "remember": "{0}",
    },
    shape=lambda shape: ", ".join(map(str, (*shape, -1))),
    constant="_c{}",
    nan="np.nan",
)
RESERVED = {
    *keyword.kwlist,
    *dir(builtins),
    "np",
    "INPUTS",
    "LEVELS",
    "RANGES",
    "OUTPUTS",
    "CV_NRMSE",
}


def write(model: Description) -> bytes:
    check_name(model.name, RESERVED, "Python")
    functions = {suffix: Statements(result, DIALECT) for suffix, result in model.functions.items()}
    constants = {name: x for own in functions.values() for name, x in own.constants.items()}
    facts = {"functions": functions, "constants": constants, "shape": DIALECT.shape}
    return render("model.py", model=model, **facts).encode()
