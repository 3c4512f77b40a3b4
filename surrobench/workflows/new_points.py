"""Tables of points at which a model is asked: concepts, and rows to predict."""

import logging
import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from surrobench.arrays import Array
from surrobench.tables.values import labels_in

log = logging.getLogger("surrobench")


def beside(users: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """Where names clash, the user's column is kept as `<name>_given`."""
    names = {}
    for name in users.columns.intersection(added.columns):
        names[name] = f"{name}_given"
        while names[name] in users or names[name] in added:
            names[name] += "_"
    return pd.concat([users.rename(columns=names).reset_index(drop=True), added], axis=1)


def changed_constants(table: pd.DataFrame, constants: Mapping[str, float | str]) -> Array:
    """Marks, and warns of, the rows that change a column that was constant in training."""
    changed = np.zeros(len(table), dtype=bool)
    for name in table.columns.intersection(list(constants)):
        always, cells = constants[name], np.array(labels_in(table[name]), dtype=object)
        if isinstance(always, str):
            differs = cells != always
        else:
            numbers = pd.to_numeric(table[name], errors="coerce").to_numpy(float, na_value=np.nan)
            differs = ~np.isclose(numbers, always, atol=0)
        if (differs := differs & (cells != "")).any():
            shown = repr(always) if isinstance(always, str) else f"{always:g}"
            log.warning("%s was always %s in training, so the model ignores it.", name, shown)
        changed |= differs
    return changed


def warn_of_extrapolation(table: pd.DataFrame) -> None:
    outside = table["extrapolation"][table["extrapolation"] > 0]
    if len(outside):
        by = f", by up to {outside.max():.1%} of its width" if outside.max() < math.inf else ""
        log.warning(
            "%s of %s rows reach outside the training range%s; see the column `extrapolation`.",
            *(f"{len(outside):,}", f"{len(table):,}", by),
        )
