"""What `optimize` finds, for the page."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from surrobench.analysis.design import DesignProblem
from surrobench.analysis.design.merit import SURE
from surrobench.arrays import Array
from surrobench.reporting.explorer.contents import Answer, Contents
from surrobench.reporting.explorer.summary import trust_in
from surrobench.reporting.words import beside, limit_in_words, listed, number
from surrobench.workflows.best_designs import DOUBTFUL, Chosen
from surrobench.workflows.design_of_runs import beyond_runs

MOST_DESIGNS = 12  # of a front, that are listed
SCATTERED = 3  # of a front, whose distributions are shown: its ends and its middle
SURELY = 0.995


def best_answer(chosen: Chosen, contents: Contents) -> Answer:
    problem, table = chosen.merit.problem, chosen.table()
    shown, is_front = _along_front(chosen), len(chosen.designs) > 1
    columns: list[tuple[str, list[str]]] = [("Concept", [*map(str, table.index + 1)])] * is_front
    for name in (x.removesuffix("_predicted") for x in table.columns[len(problem.chosen) :]):
        if f"{name}_predicted" in table:
            each = zip(table[f"{name}_predicted"], table[f"{name}_std"], strict=True)
            columns.append((_label(name, problem), [_with_reach(*own) for own in each]))
    if problem.limits and chosen.is_error_known:
        chances = (f"{x:.0%}" if x < SURELY else "over 99%" for x in chosen.feasible_probability)
        share = f" in {_share(problem)} of cases" * bool(problem.is_random.any())
        columns.append((f"Confidence that the limits hold{share}", [*chances]))
    for name in problem.chosen:
        values = problem.inputs.column(name, chosen.designs[:, problem.inputs.index(name)])
        columns.append((name, [x if isinstance(x, str) else f"{x:.6g}" for x in values]))
    is_real = chosen.is_run & (not problem.scatter)
    if is_front and is_real.any():
        columns.append(("Basis", ["a run" if own else "predicted" for own in is_real]))
    rows = [([cells[at] for _, cells in columns], chosen.designs[at]) for at in shown]
    heading = "Best trade-offs" if is_front else "Best design"
    return Answer(
        "best",
        heading if chosen.is_feasible else "Nearest design",
        _lead(chosen, columns[0], bool(is_real.all())),
        [_question(chosen, len(shown)), *_cautions(chosen, contents, bool(is_real.all()))],
        [name for name, _ in columns],
        rows,
        chosen.figure() if is_front or problem.limits and len(chosen.runs) else None,
    )


def concepts_among(chosen: Chosen) -> pd.DataFrame:
    """The designs whose scatter is shown, with their numbers on the front."""
    shown = _along_front(chosen)
    rows = shown[_evenly(len(shown), SCATTERED)]
    table = chosen.merit.problem.inputs.frame(chosen.designs[rows])
    name = "#" * (1 + max(map(len, table)))  # which no input has
    table.insert(0, name, [str(row + 1) for row in rows])
    return table


def _along_front(chosen: Chosen) -> Array:
    order = np.argsort(chosen.scores.mean[:, 0], kind="stable")
    return order[_evenly(len(order), MOST_DESIGNS)]


def _evenly(count: int, most: int) -> Array:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _share(problem: DesignProblem) -> str:
    return f"{100 * problem.reliability:.10g}%"


def _label(name: str, problem: DesignProblem) -> str:
    """Under scatter, its value is not the one that the sliders show."""
    is_goal = any(x.name == name and not x.is_span for x in problem.goals)
    if not (problem.scatter and (is_goal or any(x.output == name for x in problem.limits))):
        return name
    if not problem.is_random.any():
        return f"{name} (worst case)"
    return f"{name} ({'mean' if is_goal else f'{_share(problem)} value'})"


def _with_reach(value: float, deviation: float) -> str:
    """Five digits, and no band that is lost in their rounding."""
    if not (reach := SURE * deviation) > 1e-5 * abs(value):
        return f"{value:.5g}"
    return f"{beside(value, reach)} ± {number(reach, 2)}"


def _question(chosen: Chosen, shown: int) -> str:
    problem = chosen.merit.problem
    goals = (
        f"the {'least' if x.sign > 0 else 'greatest'} {'span of ' * x.is_span}{x.output}"
        for x in problem.goals
    )
    limits = f", with {listed(map(limit_in_words, problem.limits))}" if problem.limits else ""
    sentences = [f"For {listed(goals)}{limits}."]
    if ranges := [x for x, own in problem.scatter.items() if not own.is_distribution]:
        sentences.append(f"Values are for the worst case of {listed(ranges)}.")
    if laws := [x for x, own in problem.scatter.items() if own.is_distribution]:
        sentences.append(f"Over the scatter of {listed(laws)}, a goal is a mean.")
        sentences += [
            f"A limited output has the value that it keeps to in {_share(problem)} of cases."
        ] * bool(problem.limits)
    if problem.scatter:
        sentences.append("The sliders show a single case, without scatter.")
    if chosen.is_error_known and not chosen.is_run.all():
        sentences.append(
            f"Each ± {'and the confidence are' if problem.limits else 'is'} about the models' own "
            "error. A search seeks out where they err, so its 95% margin is more cautious than "
            "the page's other bands, and includes all that is predicted beyond every run's value."
        )
    if len(chosen.designs) > 1:
        sentences.append("Along these designs, one goal gains only as another loses.")
    if shown < len(chosen.designs):
        sentences.append(f"The table has {shown} of the {len(chosen.designs)}.")
    return " ".join(sentences)


def _lead(chosen: Chosen, first: tuple[str, list[str]], is_real: bool) -> str:
    goals = [goal.name for goal in chosen.merit.problem.goals]
    if not chosen.is_feasible:
        return "No design was found that meets the limits."
    if len(chosen.designs) > 1:
        return f"{len(chosen.designs)} designs offer the best trade-offs between {listed(goals)}."
    verb = "has been run, and has" if is_real else "is predicted to have"
    return f"The best design found {verb} {first[0]} = {first[1][0]}."


def _cautions(chosen: Chosen, contents: Contents, is_real: bool) -> Iterator[str]:
    asked = [own for own in contents.outputs if own.name in chosen.merit.problem.outputs]
    if not chosen.is_feasible:
        yield "No design was found that meets the limits; this one comes nearest."
    elif (least := chosen.feasible_probability.min()) < DOUBTFUL:
        yield f"Given the models' error, the limits hold with a chance of only {least:.0%}."
    if is_real:
        return
    reasons = []
    if poor := [own.name for own in asked if trust_in(own).kind == "bad"]:
        reasons.append(f"The model of {listed(poor)} is not to be relied on.")
    if found := beyond_runs(asked[0].model.inputs_, chosen.merit.problem, chosen.designs):
        reasons.append(f"The answer lies beyond the runs: {'; '.join(found)}.")
    if contents.dependent:
        reasons.append("Inputs that vary together were chosen freely, so it may not be buildable.")
    yield " ".join([*reasons, "A prediction is no proof: run a design before you build it."])
