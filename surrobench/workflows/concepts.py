"""The designs whose spans are asked for."""

import logging

import numpy as np
import pandas as pd

from surrobench.analysis.spans import anchored
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.search.landscape import Uncertain
from surrobench.tables.lookup import folded
from surrobench.tables.values import encode_inputs
from surrobench.wording import counted
from surrobench.workflows.sources import Source

log = logging.getLogger("surrobench")


def distinct_designs(source: Source, uncertain: Uncertain) -> pd.DataFrame:
    """Runs that differ only in what is varied are one concept, with the cells that they share."""
    runs, inputs = _runs_of(source), source.inputs
    fixed = anchored(encode_inputs(runs, inputs, inputs.labels, ""), uncertain)
    _, first, concept = np.unique(fixed, axis=0, return_index=True, return_inverse=True)
    if len(first) == len(runs):
        return runs
    log.info("The %s make %s.", counted(len(runs), "run"), counted(len(first), "concept"))
    by_concept = runs.groupby(concept.ravel(), sort=False)
    shared = by_concept.first().where(by_concept.nunique(dropna=False) == 1)
    return shared.dropna(axis=1, how="all").reset_index(drop=True)


def with_middles(concepts: pd.DataFrame, inputs: Inputs, uncertain: Uncertain) -> pd.DataFrame:
    """A concept that gives no value for an uncertain input is nominally in its middle."""
    concepts, columns = concepts.copy(), {folded(name): name for name in concepts}
    for at, variable in uncertain.items():
        if not variable.is_relative:
            name = inputs[at] if inputs[at] in concepts else columns.get(folded(inputs[at]))
            (middle,) = inputs.column(inputs[at], variable.from_unit(np.array([0.5])), variable)
            if name is None or name != inputs[at] and name in inputs:
                concepts[inputs[at]] = middle
            elif concepts[name].isna().any():
                concepts[name] = concepts[name].where(concepts[name].notna(), middle)
    return concepts


def _runs_of(source: Source) -> pd.DataFrame:
    """A run that failed is still a concept, if it has all its inputs."""
    if source.dataset:
        return source.dataset.frame.iloc[source.dataset.whole_rows()]
    if not all(fit.runs for fit in source.fits):
        raise InputError("this model file holds no runs, so give the designs with --concepts")
    tables = [
        source.inputs.frame(runs.X).assign(**{} if runs.axis else runs.outputs).set_axis(runs.rows)
        for runs in (fit.runs for fit in source.fits)
    ]
    # Models from different tables number different runs alike, so the inputs must agree too.
    every = pd.concat(tables)
    same = [every.index, *(every[name].to_numpy() for name in source.inputs)]
    return every.groupby(same).first().reset_index(drop=True)
