"""The command sample."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from surrobench import designs
from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.inputs.copula import Correlation
from surrobench.inputs.notation import Specs, variables_of
from surrobench.limits import MOST_ROWS

if TYPE_CHECKING:
    import pandas as pd

    from surrobench.workflows.options import Table


def sample(
    design: str,
    n: int,
    dim: int | None = None,
    seed: int = 0,
    *,
    inputs: Specs | None = None,
    correlations: Sequence[Correlation] = (),
    concepts: "Table | None" = None,
) -> "Array | pd.DataFrame":
    """A design: with `inputs` a DataFrame in their units, with `dim` an array on the unit cube.

    Parameters:
        design: lhs, maximin, hss, hss-plain, sobol or random.
        n: The number of points; with `concepts`, for each of them.
        dim: The number of inputs.
        seed: The same seed gives the same points.
        inputs: How each varies, as {"t": [1, 4], "ribs": "2..8"} or ["t=1:4", "ribs=2..8"].
        correlations: Rank correlations, as [("a", "b", 0.3)].
        concepts: A table of designs to sample about. Its other columns are repeated.
    """
    if inputs is None:
        if dim is None or correlations or concepts is not None:
            raise InputError("give inputs, or for a design on the unit cube only dim")
        return designs.sample(design, n, dim, seed)
    if dim is not None:
        raise InputError("give inputs or dim, not both")
    space = Inputs(variables_of(inputs), tuple(correlations))
    if concepts is not None:
        return _about(concepts, space, design, n, seed)
    for name in (name for name in space if space.variables[name].is_relative):
        raise InputError(f"{name} varies about a concept; give --concepts TABLE, or its own range")
    return space.frame(designs.points_of(space, design, n, seed))


def _about(concepts: "Table", space: Inputs, design: str, n: int, seed: int) -> "pd.DataFrame":
    """All concepts share one design, so that their differences are not those of the sampling."""
    from surrobench.tables.frames import table_of
    from surrobench.tables.values import column_in, encode_inputs

    table = table_of(concepts)
    U = designs.unit_points(space, design, n, seed)
    if n * len(table) > MOST_ROWS:
        raise InputError(f"that makes {n * len(table):,} points, and the limit is {MOST_ROWS:,}")
    relative = [name for name in space if space.variables[name].is_relative]
    own = np.zeros((len(table), len(space)))
    own[:, [*map(space.index, relative)]] = encode_inputs(table, relative, {}, "")
    X = space.from_unit(np.tile(U, (len(table), 1)), np.repeat(own, n, axis=0))
    drawn = space.frame(X).rename(columns={name: column_in(table, name) for name in relative})
    return table.loc[table.index.repeat(n)].reset_index(drop=True).assign(**drawn)
