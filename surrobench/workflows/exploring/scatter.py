"""What `propagate` finds, for the page."""

import numpy as np

from surrobench.analysis.moments import STATISTICS
from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.reporting.explorer.contents import Answer
from surrobench.reporting.words import beside, limit_in_words, listed
from surrobench.workflows.exploring.opening import Subject
from surrobench.workflows.risk_notes import beyond_runs
from surrobench.workflows.risk_request import NO_CURVES, Request
from surrobench.workflows.risks import Findings, findings_of
from surrobench.workflows.scattering import Concepts, concepts_of, described

SHOWN = {"mean": "Mean", "std": "Standard deviation", "q05": "5% lie below", "q95": "95% lie below"}
MOST_CONCEPTS = 12
FINEST = 1e-3  # of the runs' spread: less scatter earns no further digits


def scatter_concepts(subject: Subject, request: Request) -> Concepts | None:
    """None if nothing is said to scatter."""
    if not (subject.varied or request.correlations or request.concepts is not None):
        return None
    if not subject.numbers.rivals:
        raise InputError(NO_CURVES.format(next(iter(subject.source.axes))))
    return concepts_of(subject.inputs, subject.varied, request.correlations, request.concepts)


def scatter_answer(subject: Subject, concepts: Concepts, seed: int, is_of_best: bool) -> Answer:
    failures = {x: own for x, own in subject.failures.items() if x in subject.numbers.rivals}
    found = findings_of(subject.numbers, failures, concepts, subject.limits, seed)
    several = len(concepts.each) > 1
    rows = [
        (
            [concepts.label(at).removeprefix("concept ")] * several + cells,
            None if number else _middle_of(inputs),
        )
        for at, inputs in enumerate(concepts.each[:MOST_CONCEPTS])
        for number, cells in enumerate(_rows(found, at))
    ]
    columns = ["Concept"] * several + ["Output", *SHOWN.values()]
    columns += ["Chance that a case breaks a limit"] * bool(found.limits)
    notes = [_question(subject.inputs, concepts, is_of_best), *_cautions(found)]
    return Answer("scatter", "Scatter and risk", _lead(found), notes, columns, rows, found.figure())


def _question(inputs: Inputs, concepts: Concepts, is_of_best: bool) -> str:
    first, count = concepts.each[0], len(concepts.each)
    ways = concepts.varied if count > 1 else [f"{x} ({_how(first, x)})" for x in concepts.varied]
    held, about = [name for name in inputs if name not in concepts.varied], ""
    if count == 1 and (held or is_of_best):
        design = "the design above" if is_of_best else described(inputs, _middle_of(first), held)
        about = f", for {design}"
    cut = f" The table has the first {MOST_CONCEPTS} of {count:,} concepts."
    return (
        f"With scatter in {listed(ways)}{about}. In brackets are 95% intervals, which allow for "
        f"the model's own error.{cut * (count > MOST_CONCEPTS)}"
    )


def _middle_of(inputs: Inputs) -> Array:
    return inputs.from_unit(np.full((1, len(inputs)), 0.5))[0]


def _how(inputs: Inputs, name: str) -> str:
    own = inputs.variables[name]
    if name in inputs.labels:
        return listed(inputs.labels[name], "or")
    low, high = own.from_unit(np.array([0.05, 0.95]))
    return f"nine times in ten from {beside(low, high - low)} to {beside(high, high - low)}"


def _rows(found: Findings, at: int) -> list[list[str]]:
    rows = []
    for target, each in found.moments.items():
        numbers = dict(zip(STATISTICS, each[at].statistics, strict=True))
        runs = found.answered[target].fit.runs
        width = np.nanmax([*numbers["std"], FINEST * runs.y.std() if runs else 0])
        cells = [_bracketed(*(beside(x, width) for x in numbers[name])) for name in SHOWN]
        risks = [
            f"{limit_in_words(limit, '')}: {_chance(found, at, k)}"
            for k, limit in enumerate(found.limits)
            if limit.output == target
        ]
        rows.append([target, *cells, *["; ".join(risks)] * bool(found.limits)])
    return rows


def _bracketed(value: str, low: str, high: str) -> str:
    """Without an interval that is unknown, or too narrow for these digits."""
    return value if low == high else f"{value} ({low}\N{NBSP}to\N{NBSP}{high})"


def _chance(found: Findings, at: int, which: int) -> str:
    risk = found.risks[at][which]
    value, low, high = (f"{100 * x:.3g}%" for x in risk)
    return f"below {high}" if risk.is_bound else _bracketed(value, low, high)


def _lead(found: Findings) -> str:
    if not found.limits:
        return ""
    at = int(np.argmax([own[-1].value for own in found.risks]))
    where = f" at worst, in {found.concepts.label(at)}" * (len(found.risks) > 1)
    chance = _chance(found, at, -1)
    return f"With scatter, the chance that a single case breaks a limit is {chance}{where}."


def _cautions(found: Findings) -> list[str]:
    reached = (
        beyond_runs(answered.fit.runs.inputs, inputs)
        for answered in found.answered.values()
        for inputs in found.concepts.each
    )
    notes = []
    if first := next(filter(None, reached), None):
        notes.append(f"The scatter lies beyond the runs: {'; '.join(first)}.")
    if any(risk.is_bound for own in found.risks for risk in own):
        notes.append("Where the model sees no failure, the chance given is an upper bound.")
    if found.success:
        notes.append(
            f"The solver itself fails with a chance of {'up to ' * bool(found.success[1:])}"
            f"{1 - min(found.success):.1%}. That is not in these figures, which take what the "
            "model predicts there."
        )
    return notes
