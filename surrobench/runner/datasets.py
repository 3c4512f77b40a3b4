"""From a table to one problem for each of its targets."""

import logging
import math

import numpy as np

from surrobench.config.schema import MOST_INPUTS, DatasetSpec
from surrobench.errors import InputError
from surrobench.models import FEWEST_ROWS
from surrobench.seeds import digest, key_of
from surrobench.studies.problem import TableProblem
from surrobench.tables.dataset import Dataset, load_dataset
from surrobench.tables.lookup import find_column
from surrobench.tables.target import Target
from surrobench.wording import listed

log = logging.getLogger("surrobench")


def load_problems(spec: DatasetSpec, folds: int) -> tuple[Dataset, list[TableProblem]]:
    dataset = load_dataset(spec)
    inputs = listed(dataset.inputs, most=MOST_INPUTS)
    log.info("%s: %d rows. Inputs: %s.", spec.title, len(dataset.frame), inputs)
    if spec.groups:
        log.info(
            "Rows equal in %s share a fold, so errors are for new groups.", listed(spec.groups)
        )
    for target in dataset.targets:
        _check_enough_to_fold(target, folds)
    for finding in dataset.findings:
        log.info("%s", finding)
    names = [target.name for target in dataset.targets]
    if isinstance(spec.response, dict):
        responses = {find_column(names, typed): kind for typed, kind in spec.response.items()}
    else:
        responses = dict.fromkeys(names if spec.response else [], spec.response or "linear")
    categorical = tuple(dataset.categorical)
    return dataset, [
        TableProblem(
            label=f"{spec.title}:{target.name}",
            key=_key(target, categorical),
            inputs=dataset.inputs,
            uncertain=tuple(map(dataset.inputs.index, dataset.uncertain)),
            response=responses.get(target.name),
            target=target,
            categorical=categorical,
        )
        for target in dataset.targets
    ]


def check_independent(dataset: Dataset, remedy: str) -> None:
    if dataset.dependent:
        sets = "; ".join(map(listed, dataset.dependent))
        raise InputError(
            f"Sobol indices need independent inputs, but these determine each other: {sets}. "
            f"They would describe designs that cannot exist. Leave some out, or give {remedy}"
        )


def _check_enough_to_fold(target: Target, folds: int) -> None:
    sizes = np.sort(np.unique(target.groups, return_counts=True)[1])
    fewest = sizes[: len(sizes) - math.ceil(len(sizes) / folds)].sum()
    if target.X_test is None and fewest < FEWEST_ROWS:
        raise InputError(
            f"too few rows: {target.name!r} has {len(target.y)}, so cross-validation would leave "
            f"{fewest} to fit on, and a fit takes {FEWEST_ROWS}"
        )


def _key(target: Target, categorical: tuple[int, ...]) -> str:
    arrays = {name: part for name, part in vars(target).items() if isinstance(part, np.ndarray)}
    return key_of({name: [a.shape, digest(a.tobytes())] for name, a in arrays.items()}, categorical)
