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
# C reserves the names of its library, which compilers know even without their headers.
MATHEMATICS = """
    acos acosh asin asinh atan atan2 atanh cabs cacos cacosh carg casin casinh catan catanh cbrt
    ccos ccosh ceil cexp cimag clog conj copysign cos cosh cpow cproj creal csin csinh csqrt ctan
    ctanh erf erfc exp exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp gamma hypot ilogb j0 j1
    jn ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint
    nextafter nexttoward pow remainder remquo rint round scalbln scalbn sin sinh sqrt tan tanh
    tgamma trunc y0 y1 yn
""".split()  # noqa: SIM905
RESERVED = [name + precision for name in MATHEMATICS for precision in ("", "f", "l")]
RESERVED += """
    auto break case char const continue default do double else enum extern float for goto if inline
    int long register restrict return short signed sizeof static struct switch typedef union
    unsigned void volatile while bool true false main NAN INFINITY HUGE_VAL double_t float_t
    fpclassify isfinite isgreater isgreaterequal isinf isless islessequal islessgreater isnan
    isnormal isunordered signbit abort abs aligned_alloc calloc div exit free imaxabs labs llabs
    malloc rand realloc system time clock signal raise remove rename fprintf fputc fputs fscanf
    fwrite printf putc putchar puts scanf snprintf sprintf sscanf vfprintf vfscanf vprintf vscanf
    vsnprintf vsprintf vsscanf memchr memcmp memcpy memmove memset strcat strchr strcmp strcpy
    strcspn strftime strlen strncat strncmp strncpy strpbrk strrchr strspn strstr isalnum isalpha
    isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit tolower toupper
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
