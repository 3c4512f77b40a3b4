"""A statement about one input, such as t ≥ 2.1 or material is Ti."""

from typing import NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.inputs import Inputs

RELATIONS = {
    "<": np.less,
    "≤": np.less_equal,
    ">": np.greater,
    "≥": np.greater_equal,
    "is": np.equal,
    "is not": np.not_equal,
}


class Condition(NamedTuple):
    at: int
    relation: str
    value: float

    def holds(self, X: Array) -> Array:
        return RELATIONS[self.relation](X[:, self.at], self.value)

    def words(self, inputs: Inputs) -> str:
        labels = inputs.labels.get(name := inputs[self.at])
        value = labels[int(self.value)] if labels else f"{self.value:.12g}"
        return f"{name} {self.relation} {value}"
