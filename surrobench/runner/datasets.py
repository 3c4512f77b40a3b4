"""From a table to one problem for each of its targets."""

import logging

import numpy as np

from surrobench.config.schema import DatasetSpec
from surrobench.errors import InputError
from surrobench.problems.dataset import Dataset, load_dataset
from surrobench.problems.problem import TableProblem
from surrobench.problems.tables import find_column
from surrobench.problems.target import Target
from surrobench.seeds import digest, key_of

log = logging.getLogger("surrobench")


def load_problems(spec: DatasetSpec) -> tuple[Dataset, list[TableProblem]]:
    dataset = load_dataset(spec)
    log.info("%s: %d rows. Inputs: %s.", spec.title, len(dataset.frame), ", ".join(dataset.inputs))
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
        sets = "; ".join(", ".join(inputs) for inputs in dataset.dependent)
        raise InputError(
            f"Sobol indices need independent inputs, but these determine each other: {sets}. "
            f"They would describe designs that cannot exist. Leave some out, or give {remedy}"
        )


def _key(target: Target, categorical: tuple[int, ...]) -> str:
    arrays = {name: part for name, part in vars(target).items() if isinstance(part, np.ndarray)}
    return key_of({name: [a.shape, digest(a.tobytes())] for name, a in arrays.items()}, categorical)
