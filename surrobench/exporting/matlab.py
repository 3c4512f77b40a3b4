"""A function for MATLAB and Octave.

They lay arrays out column by column, and broadcast from the first axis. With each shape reversed,
after a first axis for the points, that is just what NumPy does.
"""

from surrobench.errors import InputError
from surrobench.exporting.broadcasts import Dialect, Statements
from surrobench.exporting.description import Description
from surrobench.exporting.text import ARITHMETIC, FUNCTIONS, check_name, render

MOST_NUMBERS = 2_000_000  # 40 MB of source, all of which is parsed at the first call

RENAMED = {"absolute": "abs", "rint": "round", "maximum": "max", "minimum": "min"}
DIALECT = Dialect(
    ARITHMETIC
    | {name: f"{RENAMED.get(name, name)}({{operands}})" for name in (*FUNCTIONS, *RENAMED)}
    | {
        "multiply": "({0} .* {1})",
        "divide": "({0} ./ {1})",
        "power": "({0} .^ {1})",
        "less": "double({0} < {1})",
        "greater": "double({0} > {1})",
        "equal": "double({0} == {1})",
        "where": "choose_({operands})",
        "sum": "reshape(sum({0}, 2), {shape})",
        "prod": "reshape(prod({0}, 2), {shape})",
        "reshape": "reshape({0}, {shape})",
        "join": "join_({operands})",
        "gather": "reshape(gather_({0}, {1}), {shape})",
        "remember": "{0}",
    },
    shape=lambda shape: ", ".join(map(str, ("[]", *(shape[::-1] or [1])))),
    constant="c.c{}",
    nan="NaN",
)
# The keywords, and the functions that the export calls or has.
RESERVED = """
    break case catch classdef continue do else elseif end for function global if otherwise parfor
    persistent return spmd switch try until while abs cellfun deal double error exp expm1 false
    isempty ismatrix isnumeric isreal log log1p max min nargout NaN prod reshape round sin size sqrt
    sscanf struct sum tanh zeros choose_ constants_ gather_ join_ outputs_ outputs_success_
""".split()  # noqa: SIM905


def write(model: Description) -> bytes:
    check_name(model.name, RESERVED, "MATLAB")
    if model.numbers > MOST_NUMBERS:
        raise InputError(
            f"the model holds {model.numbers:,} numbers, and a MATLAB file is good for "
            f"{MOST_NUMBERS:,}; export it to c or python, which MATLAB can call"
        )
    functions = {suffix: Statements(result, DIALECT) for suffix, result in model.functions.items()}
    constants = {name: x for own in functions.values() for name, x in own.constants.items()}
    facts = {"functions": functions, "constants": constants, "shape": DIALECT.shape}
    return render("model.m", model=model, **facts).encode()
