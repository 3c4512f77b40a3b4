"""From a table to one problem for each of its targets."""

import logging
import math
from dataclasses import replace

import numpy as np

from surrobench.config import Origin
from surrobench.config.schema import Config, DatasetSpec
from surrobench.errors import InputError
from surrobench.limits import FEWEST_ROWS, MOST_INPUTS
from surrobench.runs import Runs
from surrobench.seeds import digest, key_of
from surrobench.studies.problem import TableProblem
from surrobench.tables.dataset import Dataset, load_dataset
from surrobench.tables.fidelity import in_families
from surrobench.tables.lookup import find_column
from surrobench.validation.families import find_families
from surrobench.wording import listed

log = logging.getLogger("surrobench")


def load_problems(
    spec: DatasetSpec, config: Config, origin: Origin
) -> tuple[Dataset, list[TableProblem]]:
    if config.studies.span and not spec.uncertain:
        raise InputError("the span study needs this table's `uncertain` inputs")
    if spec.curve and (config.studies.span or config.studies.sensitivity):
        raise InputError("for a curve's spans and indices, use the commands span and sobol")
    dataset = load_dataset(spec, origin.frames)
    inputs = listed(dataset.inputs, most=MOST_INPUTS)
    unit = "runs" if spec.along else "rows"
    log.info("%s: %d %s. Inputs: %s.", spec.title, len(dataset.frame), unit, inputs)
    if spec.groups:
        log.info(
            "Rows equal in %s share a fold, so errors are for new groups.", listed(spec.groups)
        )
    problems = [_problem(spec, dataset, target) for target in dataset.runs.outputs]
    for problem in problems if dataset.test is None else ():
        _check_enough_to_fold(problem.runs, config.folds)
    for finding in [*dataset.findings, *_family_findings(spec, problems)]:
        log.info("%s", finding)
    return dataset, problems


def _problem(spec: DatasetSpec, dataset: Dataset, target: str) -> TableProblem:
    runs, test = dataset.runs_for(target), dataset.test and dataset.test.only(target)
    found = None if spec.groups or spec.group_size else find_families(_as_numbers(runs))
    families, description = found or (None, "")
    if found and not spec.known_families:
        runs = in_families(runs, found.labels)
    arrays = [*runs.content, runs.rows, families, *([test.X, test.y] if test else [])]
    arrays += [runs.axis.steps] if runs.axis else []
    content = [None if a is None else [a.shape, digest(a.tobytes())] for a in arrays]
    return TableProblem(
        label=f"{spec.title}:{target}",
        key=key_of(content, runs.inputs.categorical, list(runs.inputs.labels.values())),
        inputs=runs.inputs,
        uncertain=dataset.uncertain,
        response=_response(spec, dataset, target),
        runs=runs,
        test=test,
        dependent=tuple(dataset.dependent),
        family_labels=families,
        family_description=description,
    )


def _as_numbers(runs: Runs) -> Runs:
    """The audit takes a curve's mean for it."""
    return replace(runs, outputs={runs.target: np.nanmean(runs.y, axis=1)}) if runs.axis else runs


def _family_findings(spec: DatasetSpec, problems: list[TableProblem]) -> list[str]:
    meaning = (
        "Errors are for new rows of these families, as asked."
        if spec.known_families
        else "Each is held out whole, so errors are for a new family; --known-families asks "
        "about new rows of these."
    )
    found = (
        f"The rows come in {p.family_labels.max() + 1:,} families ({p.family_description})."
        for p in problems
        if p.family_labels is not None
    )
    return [f"{sentence} {meaning}" for sentence in dict.fromkeys(found)]


def _response(spec: DatasetSpec, dataset: Dataset, target: str) -> str | None:
    if not isinstance(spec.response, dict):
        return spec.response
    kinds = {
        find_column(dataset.runs.outputs, typed): kind for typed, kind in spec.response.items()
    }
    return kinds.get(target)


def _check_enough_to_fold(runs: Runs, folds: int) -> None:
    sizes = np.sort(np.bincount(runs.groups))
    fewest = sizes[: len(sizes) - math.ceil(len(sizes) / folds)].sum()
    if fewest < FEWEST_ROWS:
        raise InputError(
            f"too few rows: {runs.target!r} has {len(runs)}, so cross-validation would leave "
            f"{fewest} to fit on, and a fit takes {FEWEST_ROWS}"
        )
