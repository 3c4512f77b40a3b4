"""The config's `require` entries, held against the NRMSE table."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from surrobench.config.schema import Gate
from surrobench.studies.frames import table
from surrobench.studies.results import KEY, Results


def tabulate(results: Results) -> dict[str, pd.DataFrame]:
    if not results.config.require:
        return {}
    rows = (
        (number, *row)
        for number, gate in enumerate(results.config.require)
        for row in _judge(gate, results.tables["nrmse"])
    )
    return {"gates": table(["gate", *KEY, "nrmse_mean", "nrmse_below", "met", "message"], rows)}


def _judge(gate: Gate, nrmse: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    filters = gate.model_dump(include=set(KEY), exclude_none=True)
    for column, wanted in filters.items():
        nrmse = nrmse[nrmse[column] == wanted]
    if nrmse.empty:
        wanted = ", ".join(f"{column} {value}" for column, value in filters.items())
        yield *map(filters.get, KEY), None, gate.nrmse_below, False, f"no result has {wanted}"
    for *key, mean in nrmse[[*KEY, "nrmse_mean"]].itertuples(index=False):
        problem, sampling, _, n, noise, model = key
        met = bool(mean < gate.nrmse_below)
        found = "undefined" if pd.isna(mean) else f"{mean:.3g}"
        message = (
            f"{model} on {problem} ({sampling}, n={n}, noise {noise:g}): NRMSE is {found}, "
            f"not below {gate.nrmse_below:g}"
        )
        yield *key, mean, gate.nrmse_below, met, "" if met else message
