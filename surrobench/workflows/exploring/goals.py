"""What design rules are sought for: the limits or, with none, each output's extremes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from surrobench.analysis.rules import Lesson, design_rules, rounded_up
from surrobench.arrays import Array
from surrobench.inputs.limit import Limit
from surrobench.models.success.classifier import inputs_seen
from surrobench.reporting.explorer.contents import Contents, Goal, Output
from surrobench.reporting.explorer.summary import FAINT, trust_in
from surrobench.reporting.words import limit_in_words, listed
from surrobench.studies.fit import Fit
from surrobench.validation.labels import some_rows

TENTH = 0.1
MOST_ROWS = 5000  # More would hardly move a threshold.


class Probed(NamedTuple):
    """One output at points that vary as the runs do; a curve by its mean."""

    fit: Fit
    X: Array
    predicted: Array  # a row for its model, and then one for that of each fold


def goals_of(contents: Contents, probed: Mapping[str, Probed]) -> list[Goal]:
    """A run that failed is never as wanted."""
    values = {name: as_numbers(y) for name, y in contents.runs.outputs.items()}
    goals = []
    for heading, limits in _wishes(contents, values) if contents.runs else ():
        outputs = [own for own in contents.outputs if own.name in {x.output for x in limits}]
        runs = Lesson(contents.runs.X, _hold(limits, values))
        first, columns = probed[outputs[0].name], _telling(contents, outputs)
        if _can_teach(contents, outputs):
            folds, rows = first.fit.validation.folds, np.arange(len(runs.X))
            each = _hold(limits, {own.name: probed[own.name].predicted for own in outputs})
            predicted = [Lesson(first.X, is_wanted) for is_wanted in each]
        else:
            groups, rows = len(runs.X) + np.arange(len(runs.X)), some_rows(len(runs.X), MOST_ROWS)
            groups[contents.places[outputs[0].name]] = outputs[0].runs.groups
            folds, predicted = first.fit.folds_of(groups[rows]), []
        rules = design_rules(contents.runs.inputs, columns, runs.of(rows), folds, predicted)
        goals.append(Goal(heading, int(runs.is_wanted.sum()), len(runs.X), rules))
    return goals


def as_numbers(y: Array) -> Array:
    return y if y.ndim == 1 else np.ma.masked_invalid(y).mean(axis=1).filled(np.nan)


def _hold(limits: Sequence[Limit], values: Mapping[str, Array]) -> Array:
    return np.asarray(np.all([x.margin(values[x.output]) >= 0 for x in limits], axis=0))


def _wishes(
    contents: Contents, values: Mapping[str, Array]
) -> Iterator[tuple[str, Sequence[Limit]]]:
    if contents.limits:
        yield f"For {listed(map(limit_in_words, contents.limits))}", contents.limits
        return
    for output in (own for own in contents.outputs if own.spread):
        y = values[output.name][contents.places[output.name]]
        name = f"the mean of {output.name}" if output.runs.axis else output.name
        for word, is_upper in ("lowest", True), ("highest", False):
            limit = Limit(output.name, _end_of_tenth(y, is_upper), is_upper)
            yield f"For the {word} tenth: {limit_in_words(limit, name)}", [limit]


def _can_teach(contents: Contents, outputs: list[Output]) -> bool:
    """Whether their models are good, know every run, and were tested on the same folds."""
    return all(
        trust_in(own).kind == "good"
        and own.is_tested
        and np.array_equal(contents.places[own.name], np.arange(len(contents.runs)))
        and np.array_equal(own.runs.groups, outputs[0].runs.groups)
        for own in outputs
    )


def _end_of_tenth(values: Array, is_lowest: bool) -> float:
    """The shortest number that parts that tenth, with its ties, from the other runs."""
    rising = np.sort(values if is_lowest else -values)
    last = rising[max(round(TENTH * len(rising)), 1) - 1]
    end = rounded_up(last, rising[rising > last].min(initial=np.inf))
    return (end if is_lowest else -end) + 0.0


def _telling(contents: Contents, outputs: list[Output]) -> list[int]:
    """Without the inputs that good models show to be idle, on which a rule could only be chance."""
    if any(trust_in(own).kind != "good" for own in outputs):
        return list(range(len(contents.inputs)))
    found = {x.inputs[0] for own in outputs for x in own.own_effects if x.value >= FAINT}
    failures = (own.model.failures_ for own in outputs)
    return sorted(found.union(*(inputs_seen(own.classifier) for own in failures if own)))
