"""Fine runs, helped by coarse ones."""

import numpy as np

from surrobench.arrays import Array
from surrobench.limits import FEWEST_ROWS
from surrobench.metrics import known
from surrobench.models.composite.parts import Learn, Part
from surrobench.predictors.fusion import Blend, Corrected
from surrobench.runs import Runs


def fuse(learn: Learn, runs: Runs, families: Array | None) -> Part:
    parts = [learn(runs.X, runs.y, families)]
    for level in (level for level in runs.coarse if len(level) >= FEWEST_ROWS):
        coarse = learn(level.X, level.y, None)
        c = coarse.predictor.predict(runs.X)
        a, b = known(c - c.mean(axis=0) + 0 * runs.y), known(runs.y - np.nanmean(runs.y, axis=0))
        scale = float(a @ b / (a @ a or 1))
        rest = learn(runs.X, runs.y - scale * c, families)
        parts.append(
            Part(
                Corrected(scale, coarse.predictor, rest.predictor),
                float(np.hypot(scale * coarse.error, rest.error)),
            )
        )
    best = min(parts, key=lambda part: part.error)
    return Part(Blend(np.ones(1), (best.predictor,)), best.error)
