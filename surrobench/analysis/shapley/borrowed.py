"""Inputs that owe their Shapley effect to others that vary with them, not to the model's use."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from surrobench.arrays import Array
from surrobench.validation.cross_validation import Predicts

SLIGHT = 0.25  # of its share and of its lender's use; with more, an input's share is partly its own


def lenders_of(
    model: Predicts, X: Array, sets: Sequence[Sequence[int]], shares: Mapping[int, float], seed: int
) -> Iterator[tuple[int, int]]:
    """Each such input, with the one of its set that the model uses most.

    An input's use is the share of the variance at X that moves when it alone is shuffled.
    """
    before, order = model.predict(X), np.random.default_rng(seed).permutation(len(X))
    variance = np.sum(before.var(axis=0)) or np.inf

    def use(at: int) -> float:
        moved = model.predict(np.where(np.arange(X.shape[1]) == at, X[order], X))
        return float(np.sum((moved - before) ** 2) / (2 * len(X) * variance))

    for columns in sets:
        uses = {at: use(at) for at in columns}
        lender = max(uses, key=uses.__getitem__)
        yield from (
            (at, lender) for at in columns if uses[at] < SLIGHT * min(shares[at], uses[lender])
        )
