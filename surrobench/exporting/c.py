"""One file of C99, which needs only the standard library's mathematics."""

from surrobench.errors import InputError
from surrobench.exporting.description import Description
from surrobench.exporting.loops import OPERATORS, Dialect, Loops
from surrobench.exporting.text import FUNCTIONS, check_name, render

MOST_NUMBERS = 5_000_000  # 100 MB of source, for which a compiler needs gigabytes

RENAMED = {"absolute": "fabs", "maximum": "fmax", "minimum": "fmin", "power": "pow"}
DIALECT = Dialect(
    OPERATORS
    | {name: f"{RENAMED.get(name, name)}({{0}})" for name in (*FUNCTIONS, "absolute", "rint")}
    | {name: f"{RENAMED[name]}({{0}}, {{1}})" for name in ("maximum", "minimum", "power")},
    real="double",
    whole="int",
    position="(int){0}",
    nan="NAN",
)
# The keywords, and what <math.h> declares that anyone might call a model.
RESERVED = """
    auto break case char const continue default do double else enum extern float for goto if inline
    int long register restrict return short signed sizeof static struct switch typedef union
    unsigned void volatile while bool true false main NAN INFINITY abs acos asin atan atan2 cbrt
    ceil cos cosh erf exp exp2 expm1 fabs floor fma fmax fmin fmod gamma hypot j0 j1 log log10 log1p
    log2 nan pow remainder rint round sin sinh sqrt tan tanh trunc y0 y1 yn
""".split()  # noqa: SIM905


def write(model: Description) -> bytes:
    return source(model).encode()


def source(model: Description, linkage: str = "") -> str:
    if model.numbers > MOST_NUMBERS:
        raise InputError(
            f"the model holds {model.numbers:,} numbers, and C source is good for "
            f"{MOST_NUMBERS:,}; export it to python, or export fewer targets"
        )
    functions = {suffix: Loops(result, DIALECT) for suffix, result in model.functions.items()}
    constants = {own.name(x): x for own in functions.values() for x in list(own.constants)}
    check_name(model.name, [*RESERVED, *constants], "C")
    return render("model.c", model=model, functions=functions, constants=constants, linkage=linkage)
