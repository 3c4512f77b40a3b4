"""Whether an output rises or falls with each input, nearly wherever the others are."""

from collections.abc import Sequence

import numpy as np

from surrobench.arrays import Array
from surrobench.inputs import Inputs
from surrobench.validation.cross_validation import Predicts

PROBES = 256
ONE_WAY = 0.98  # the net change over the gross: a hundredth of all change may go the other way


def trends_of(model: Predicts, inputs: Inputs, categorical: Sequence[int], seed: int) -> Array:
    """For each input 1, −1, or 0 if it does both or is a category. The inputs are independent."""
    A, B = inputs.from_unit(np.random.default_rng(seed).random((2, PROBES, len(inputs))))
    before, trends = model.predict(A), np.zeros(len(inputs))
    for at in np.delete(np.arange(len(inputs)), categorical):
        moved = np.where(np.arange(len(inputs)) == at, B, A)
        rises = (model.predict(moved) - before) * np.sign(B[:, at] - A[:, at])
        trends[at] = np.sign(rises.sum()) * (abs(rises.sum()) > ONE_WAY * abs(rises).sum())
    return trends
