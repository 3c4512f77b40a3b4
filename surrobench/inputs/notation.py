"""The one reader of how an input varies, for the command line, configs and Python."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from surrobench.errors import InputError, unknown
from surrobench.inputs.variables import Amount, Levels, LogRange, Range, Tolerance, Variable, Whole

Spec = Any  # text in the notation, [low, high], a list of labels, a number, or a Variable
Specs = str | Iterable[str] | Mapping[str, Spec]  # each text being NAME=SPEC

FORMS = "1:4, 1e-3:10:log, 2..8, Al,Ti, +-0.1 or normal(5, 0.5)"
CALL = re.compile(r"(\w+)\s*\(([^()]*)\)")
PLUS_MINUS = re.compile(r"\+/?-|±")
# Not levels: a list in brackets, a mixture of forms, or a distribution without its brackets.
MISSPELT = re.compile(r"^[({]|:|\.\.|^(normal|lognormal|gumbel|weibull|uniform|triangular)\W+\d")
CODE = re.compile(r"0\d+")  # such as 007, which tables keep as text too
LARGEST_WHOLE = 2**53  # beyond it, floats skip whole numbers


def parse(name: str, spec: Spec) -> Variable:
    try:
        return spec if isinstance(spec, Variable) else _variable(spec)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def assignments(specs: Specs, columns: Collection[str] = ()) -> dict[str, Variable | None]:
    """By name; None for a name that stands alone. One of `columns` is never split at its =."""
    if isinstance(specs, Mapping):
        pairs = [(str(name), spec) for name, spec in specs.items()]
    else:
        texts = [specs] if isinstance(specs, str) else specs
        pairs = [(text, None) if text in columns else _split(text) for text in texts]
    found: dict[str, Variable | None] = {}
    for name, spec in pairs:
        if name in found:
            raise InputError(f"{name} is listed twice")
        found[name] = None if spec is None else parse(name, spec)
    return found


def is_by_name(specs: object) -> bool:
    """Whether these say which inputs they are for, as against a list with one for each in turn."""
    if specs is None or isinstance(specs, Mapping):
        return True
    texts = specs if isinstance(specs, list | tuple) else [specs]
    return all(isinstance(text, str) and _split(text)[1] is not None for text in texts)


def variables_of(specs: Specs) -> dict[str, Variable]:
    """Like `assignments`, where every name must say how it varies."""
    found = assignments(specs)
    for name, variable in found.items():
        if variable is None:
            raise InputError(f"{name!r} should look like NAME=SPEC, where SPEC is like {FORMS}")
    return {name: variable for name, variable in found.items() if variable}


def _split(text: str) -> tuple[str, str | None]:
    """At the last = outside brackets, for both a name and `normal(5, 1, low=0)` may hold one."""
    depth = 0
    for at in range(len(text) - 1, 0, -1):
        depth += (text[at] == ")") - (text[at] == "(")
        if text[at] == "=" and depth <= 0:
            return text[:at].strip(), text[at + 1 :]
    return text, None


def _variable(spec: Spec) -> Variable:
    if isinstance(spec, str):
        return _from_text(spec.strip().replace("−", "-"))
    if isinstance(spec, Real):
        return Range(*_ends(spec, spec))
    if isinstance(spec, range) and spec and spec.step == 1:
        return _whole(spec[0], spec[-1])
    items = list(spec) if isinstance(spec, list | tuple | np.ndarray) else []
    if len(items) == 2 and all(map(_is_number, items)):
        return Range(*_ends(*items))
    if len(items) == 3 and items[2] == "log":
        return _range(*items)
    if any(isinstance(item, str) and not _is_number(item) for item in items):
        return _levels([str(item) for item in items])
    raise InputError(f'expected [low, high], or text such as "1.2,1.5,2" for levels, not {spec!r}')


def _from_text(text: str) -> Variable:
    if call := CALL.fullmatch(text):
        return _distribution(call[1].lower(), [part.strip() for part in call[2].split(",")])
    if text.count("(") != text.count(")"):
        raise InputError(f"{text!r} has a bracket that is not closed; in YAML, put it in quotes")
    if PLUS_MINUS.search(text):
        return _tolerance(*PLUS_MINUS.split(text, maxsplit=1))
    if ":" in text and ".." not in text:
        return _range(*text.split(":", 2))
    if ".." in text and ":" not in text:
        return _whole(*_ends(*text.split("..", 1)))
    if text.startswith("[") and text.endswith("]"):
        return _variable([part.strip() for part in text[1:-1].split(",")])
    if ("," in text or text[:1].isalpha()) and not MISSPELT.search(text):
        return _levels(text.split(","))
    if _is_number(text):
        return Range(*_ends(text, text))
    raise InputError(f"cannot read {text!r}; write it like {FORMS}")


def _range(first: str, last: str, scale: str | None = None) -> Variable:
    low, high = _ends(first, last)
    if scale is None:
        return Range(low, high)
    if scale.strip().lower() != "log":
        raise InputError(f"only :log may follow a range, not :{scale}")
    if low <= 0:
        raise InputError(f"a log range must start above 0, not at {low:g}")
    return LogRange(low, high)


def _whole(low: float, high: float) -> Whole:
    if low % 1 or high % 1 or max(-low, high) > LARGEST_WHOLE:
        raise InputError(f"LOW..HIGH is for whole numbers; a range is written {low:g}:{high:g}")
    return Whole(low, high)


def _levels(texts: list[str]) -> Levels:
    labels = tuple(text.strip() for text in texts)
    if "" in labels:
        raise InputError("a level is empty")
    is_numeric = all(map(_is_number, labels)) and not any(map(CODE.fullmatch, labels))
    if len(set(map(float, labels) if is_numeric else labels)) < len(labels):
        raise InputError("a level is listed twice")
    if not is_numeric:
        return Levels.categories(labels)
    labels = tuple(sorted(labels, key=float))
    return Levels(labels, tuple(map(_number, labels)), False)


def _tolerance(centre: str, reach: str) -> Variable:
    tolerance = Tolerance(_amount(reach, "a tolerance"))
    if centre.strip() in ("", "*"):
        return tolerance
    return Range(*_ends(*tolerance.about(np.array(_number(centre))).ends))


def _distribution(family: str, arguments: list[str]) -> Variable:
    from surrobench.inputs.distributions import FAMILIES, Distribution, Triangular

    def expect(given: list[str], *names: str) -> list[str]:
        if len(given) != len(names):
            raise InputError(f"write {family}({', '.join(names)})")
        return given

    if family == "loguniform":
        return _range(*[*expect(arguments, "low", "high"), "log"])
    if family == "uniform":
        return Range(*_ends(*expect(arguments, "low", "high")), is_uniform=True)
    if family == "triangular":
        low, mode, high = map(_number, expect(arguments, "low", "mode", "high"))
        if not low <= mode <= high or low == high:
            raise InputError("write triangular(low, mode, high), in rising order")
        return Triangular(low, high, mode)
    if family not in FAMILIES:
        raise unknown("distribution", family, [*FAMILIES, "uniform", "triangular"])
    mean, std = expect([a for a in arguments if "=" not in a], "mean", "standard deviation")
    cuts: dict[str, float] = {}
    for word, value in (argument.split("=", 1) for argument in arguments if "=" in argument):
        if word.strip() not in {"low", "high"} - cuts.keys():
            raise InputError(f"only low= and high= may be named, once each, not {word.strip()}=")
        cuts[word.strip()] = _number(value)
    if len(cuts) == 2:
        _ends(cuts["low"], cuts["high"])
    centre = None if mean == "*" else _number(mean)
    return Distribution(family, centre, _amount(std, "the standard deviation"), **cuts)


def _amount(text: str, what: str) -> Amount:
    is_share = text.strip().endswith("%")
    size = _number(text.strip().removesuffix("%"))
    if size < 0:
        raise InputError(f"{what} may not be negative")
    return Amount(size / 100 if is_share else size, is_share)


def _ends(first: Any, last: Any) -> tuple[float, float]:
    low, high = _number(first), _number(last)
    if low > high:
        raise InputError(f"the lower bound {low:g} is above the upper bound {high:g}")
    if math.isinf(high - low):
        raise InputError("the range is too wide to compute with")
    return low, high


def _number(given: Any) -> float:
    if not _is_number(given) or not math.isfinite(float(given)):
        raise InputError(f"expected a finite number, not {str(given).strip()!r}")
    return float(given)


def _is_number(given: Any) -> bool:
    try:
        float(given)
    except (TypeError, ValueError, OverflowError):
        return False
    return not isinstance(given, bool) and "_" not in str(given)
