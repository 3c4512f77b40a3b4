"""The targets of a table as numbers, which are NaN where a run failed."""

import math
import shlex
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.tables.audit.codes import find_codes
from surrobench.tables.audit.wild import find_wild
from surrobench.tables.lookup import find_column, folded, lines_of, source_of
from surrobench.tables.reader.numbers import typed_table
from surrobench.tables.values import column_in, is_text, labels_in, numbers_in
from surrobench.wording import counted, listed

NO_CODE = "none"
WORD_HINT = "; if it marks a failed run, give it to --failed (in a config or Python, `failed`)"


def read_targets(
    frame: pd.DataFrame, targets: list[str], failed: Sequence[str], beside: Array | None = None
) -> tuple[Array, list[str]]:
    """The (rows, targets) array, and a sentence for each set of failed runs.

    `failed` are the user's codes, each VALUE or TARGET=VALUE. Any other code is refused; `beside`
    are the targets of another table, which help to tell codes from results.
    """
    names = [column_in(frame, target, others=targets) for target in targets]
    marks = [_marks_of(target, targets, failed) for target in targets]
    Y = np.column_stack([_numbers(frame, *pair) for pair in zip(names, marks, strict=True)])
    known = Y if beside is None else np.vstack([Y, beside])
    X = frame.drop(columns=names).select_dtypes("number").to_numpy(float, na_value=np.nan)
    pairs = zip(marks, known.T, strict=True)
    codes = [[] if NO_CODE in own else find_codes(y, X) for own, y in pairs]
    _refuse_codes(frame, names, Y, codes)
    sets: dict[str, list[str]] = {}
    for name, y in zip(names, Y.T, strict=True):
        if len(rows := np.flatnonzero(~np.isfinite(y))):
            kinds = "empty, NaN, infinite or coded" if failed else "empty, NaN or infinite"
            runs = f"{counted(len(rows), 'failed run')} ({kinds}), {_on_lines(frame, name, rows)}"
            sets.setdefault(runs, []).append(name)
    return Y, [f"Left out for {listed(names)}: {runs}." for runs, names in sets.items()]


def curve_numbers(
    frame: pd.DataFrame, curve: str, columns: Sequence[str], failed: Sequence[str]
) -> Array:
    """(rows, columns), and NaN where a cell is empty or holds one of the user's codes.

    Solvers pad a curve that stops early, so any other code in its last column is refused. A code
    that every run has at some point is a result there, as the 0 that a force starts from.
    """
    pairs = (text.rpartition("=") for text in failed)
    marks = {folded(mark) for name, _, mark in pairs if folded(name) in ("", folded(curve))}
    words = {mark for mark in marks if math.isnan(_as_number(mark))}
    Y = np.column_stack([_numbers(frame, column, words) for column in columns])
    is_marked = np.isin(Y, [*map(_as_number, marks)])
    Y[is_marked & ~(is_marked | np.isnan(Y)).all(axis=0) | np.isinf(Y)] = np.nan
    if NO_CODE not in marks:
        codes = find_codes(Y[:, -1], np.empty((len(Y), 0)))
        _refuse_codes(frame, [columns[-1]], Y[:, -1:], [[code for code in codes if code]])
    return Y


def code_numbers(failed: Sequence[str]) -> list[float]:
    return [_as_number(text.rpartition("=")[2]) for text in failed]


def wild_runs(runs: pd.DataFrame, name: str, X: Array, y: Array, categorical: list[int]) -> str:
    """A sentence that names them, if there are any."""
    known = np.flatnonzero(np.isfinite(y))
    rows = known[find_wild(X[known], y[known], categorical)]
    if not len(rows):
        return ""
    others, values = y[np.setdiff1d(known, rows)], dict.fromkeys(map(_typed, y[rows].tolist()))
    return (
        f"Far out of line: {name} is {listed(values)} {_on_lines(runs, name, rows)}, and from "
        f"{others.min():.4g} to {others.max():.4g} elsewhere. That alone can spoil every model. "
        "If the solver failed there, empty the cell or give its value to --failed."
    )


def _marks_of(target: str, targets: list[str], failed: Sequence[str]) -> set[str]:
    pairs = (text.rpartition("=") for text in failed)
    return {
        folded(mark) for name, _, mark in pairs if not name or find_column(targets, name) == target
    }


def _numbers(frame: pd.DataFrame, name: str, marks: set[str]) -> Array:
    if marks and is_text(frame[name]):
        cells = ["" if folded(cell) in marks else cell for cell in labels_in(frame[name])]
        texts = {name: np.array(cells, dtype=np.dtypes.StringDType())}
        frame = frame.copy(deep=False)
        frame[name] = typed_table(texts, lines_of(frame, name)).columns[name]
    y = numbers_in(frame, name, hint=WORD_HINT)
    return np.where(np.isin(y, [*map(_as_number, marks)]), np.nan, y)


def _refuse_codes(
    frame: pd.DataFrame, names: list[str], Y: Array, codes: list[list[float]]
) -> None:
    places: dict[tuple[float, str], list[str]] = {}
    options = []
    for name, y, own in zip(names, Y.T, codes, strict=True):
        for code in (code for code in own if code in y):
            lines = _on_lines(frame, name, np.flatnonzero(y == code))
            places.setdefault((code, lines), []).append(name)
            is_a_result_too = any(code in z and code not in c for z, c in zip(Y.T, codes))  # noqa: B905
            options.append(f"{name}={_typed(code)}" if is_a_result_too else _typed(code))
    if places:
        found = (f"{_typed(code)} in {listed(own)}, {at}" for (code, at), own in places.items())
        remedy = " ".join(f"--failed {shlex.quote(text)}" for text in dict.fromkeys(options))
        raise InputError(
            f"these look like codes for failed runs, not like results: {'; '.join(found)}. If the "
            f"runs failed, give {remedy}; if these are results, --failed {NO_CODE} (in a config or "
            "Python, `failed`)"
        )


def _on_lines(frame: pd.DataFrame, name: str, rows: Array) -> str:
    lines = listed(lines_of(frame, name)[rows].tolist())
    return f"on line{'s' * (len(rows) > 1)} {lines} of {source_of(frame, name)}"


def _typed(value: float) -> str:
    return repr(value + 0.0).removesuffix(".0")


def _as_number(text: str) -> float:
    with suppress(ValueError):
        return float(text.replace("−", "-"))
    return math.nan
