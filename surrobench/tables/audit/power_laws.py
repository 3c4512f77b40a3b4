"""Columns that are products of powers of others, and so are linear in their logarithms.

Any column of such a law follows from the rest. The inputs are the choice of columns whose
correlation matrix has the greatest determinant. Exchanging a column for one of its sources
multiplies that determinant by the square of the source's standardised coefficient.
"""

from typing import NamedTuple

import numpy as np

from surrobench.arrays import Array
from surrobench.tables.audit.fits import MOST_FOR_POWERS, chance_of, standardised, unevenness

TOLERANCE = 1e-3  # of a column's variance, since files round their numbers
CHANCE_OF_A_FALSE_ALARM = 1e-6
SOURCE = 0.05  # the least coefficient that counts
DECISIVE = 12  # twice the logarithm of the likelihood ratio between two choices of inputs


class PowerLaws(NamedTuple):
    outputs: set[int]
    doubtful: set[int]  # Any of these could be a law's output.
    factors: set[int]


def find_power_laws(X: Array, is_free: Array, lateness: Array) -> PowerLaws:
    """Only free columns can be outputs. In a close call, one must be later and less even."""
    found, decisive = PowerLaws(set(), set(), set()), np.exp(DECISIVE / len(X))
    usable = np.flatnonzero((X > 0).all(axis=0) | (X < 0).all(axis=0))
    if not 2 < len(usable) <= MOST_FOR_POWERS:
        return found
    logs = np.zeros(X.shape)
    logs[:, usable] = standardised(np.log(np.abs(X[:, usable])))
    inputs, outputs = _split(logs, usable[np.lexsort((lateness[usable], is_free[usable]))])
    outputs = outputs[is_free[outputs]]
    if not len(outputs):
        return found
    for _ in usable:
        gains = np.linalg.lstsq(logs[:, inputs], logs[:, outputs])[0] ** 2 * is_free[inputs, None]
        source, output = np.unravel_index(gains.argmax(), gains.shape)
        if gains.max() < decisive:
            break
        inputs[source], outputs[output] = outputs[output], inputs[source]
    spread = unevenness(X)
    laws = np.abs(np.linalg.lstsq(logs[:, inputs], logs[:, outputs])[0]).T
    for column, law in zip(outputs.tolist(), laws, strict=True):
        if (law > SOURCE).sum() < 2:
            continue  # Ranks show a function of one column as well.
        rivals = inputs[is_free[inputs] & (law**2 > 1 / decisive)]
        found.factors.update(inputs[law > SOURCE].tolist())
        if ((lateness[rivals] < lateness[column]) & (spread[rivals] < spread[column])).all():
            found.outputs.add(column)
        else:
            found.doubtful.update([column, *rivals.tolist()])
    return found


def _split(logs: Array, order: Array) -> tuple[Array, Array]:
    """The columns that those before them do not determine, and the others."""
    inputs = [order[0]]
    outputs: list[int] = []
    for column in order[1:]:
        basis, own = logs[:, inputs], logs[:, column]
        left = float(((own - basis @ np.linalg.lstsq(basis, own)[0]) ** 2).sum())
        chance = chance_of(left, len(inputs), len(logs) - 1 - len(inputs))
        is_determined = left < TOLERANCE and chance < CHANCE_OF_A_FALSE_ALARM
        (outputs if is_determined else inputs).append(column)
    return np.array(inputs), np.array(outputs, dtype=int)
