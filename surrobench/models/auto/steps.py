"""Where else a step could be. Between two rows any place fits as well, which no residual shows."""

from collections.abc import Iterator

import numpy as np

from surrobench.models.auto.tuning import Tuned, untuned

SHARP = 12  # a width of exp(−12), so that a step can stand right beside a row
SHORT_OF_A_ROW = 1e-4
PLAUSIBLE = 4  # a rise in deviance of two standard errors


def moved_steps(tuned: Tuned) -> Iterator[Tuned]:
    """For each step and each side, the fit with that step as far over as the rows allow."""
    structure, worst = tuned.structure, tuned.process.deviance + PLAUSIBLE
    for at, column in enumerate(structure.features.get("step", ())):
        for side in (-1, 1):
            places, sharpness = structure["step_place"].copy(), structure["step_sharpness"].copy()
            levels, furthest = np.unique(side * tuned.runs.U[:, column]), []
            for level in levels[levels > side * places[at]]:
                places[at], sharpness[at] = side * (level - SHORT_OF_A_ROW), SHARP
                moved = structure.having(step_place=places, step_sharpness=sharpness)
                if (fit := untuned(moved, tuned.runs)).process.deviance > worst:
                    break
                furthest = [fit]
            yield from furthest
