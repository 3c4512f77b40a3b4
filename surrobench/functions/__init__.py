"""The catalogue of test functions, and the suites drawn from it."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral

import numpy as np

from surrobench.errors import InputError, unknown
from surrobench.functions import (
    classics,
    design,
    hock_schittkowski,
    physical,
    reliability,
    scalable,
    schittkowski,
)
from surrobench.functions.entry import Entry
from surrobench.inputs import Inputs
from surrobench.limits import MOST_INPUTS
from surrobench.simulators import Simulator

FUNCTIONS = {
    entry.name: entry
    for source in (hock_schittkowski, schittkowski, scalable, physical, classics)
    for entry in source.ENTRIES
}
WITH_LIMITS = {problem.name: problem for problem in (*reliability.PROBLEMS, *design.PROBLEMS)}
NAMES = (*FUNCTIONS, *WITH_LIMITS)

SUITES = {
    "chen2019": (
        *("tp394", "hs112", "hs110", "hs119", "tp282", "tp288", "tp291"),  # low interaction
        *("tp283", "tp303", "zakharov", "ackley", "sobol_g"),  # high interaction
    ),
    "dasari2020": (
        *("hs1", "hs12", "hs45"),  # polynomial
        *("hs5", "hs9", "jin6", "cheng_sandu", "ishigami"),  # periodic
        *("hs73", "hs95"),  # linear
    ),
    "reliability": tuple(problem.name for problem in reliability.PROBLEMS),
    "design": (*design.WITHOUT_LIMITS, *(problem.name for problem in design.PROBLEMS)),
}


def get_function(name: str, dim: int | None = None) -> Simulator:
    """A function of the catalogue. `dim` changes the number of inputs of a scalable one."""
    if name in SUITES:
        raise InputError(f"{name} is a suite, not one function; it has {', '.join(SUITES[name])}")
    if name not in NAMES:
        raise unknown("function", name, NAMES)
    if problem := WITH_LIMITS.get(name):
        if dim not in (None, problem.dim):
            raise InputError(f"{name} has a fixed dim of {problem.dim}, so it cannot be {dim}")
        return problem
    entry = FUNCTIONS[name]
    box = entry.box if dim is None else _box_in(dim, entry)
    inputs = Inputs.of_box(np.array(box, dtype=float))
    function = Simulator(name, inputs, entry.evaluate, tags=entry.tags, source=entry.source)
    optimum = design.WITHOUT_LIMITS.get(name)
    return replace(function, sense=1, optimum=optimum) if optimum else function


def _box_in(dim: int, entry: Entry) -> Sequence[tuple[float, float]]:
    if isinstance(dim, bool) or not isinstance(dim, Integral):
        raise InputError(f"dim must be a whole number, not {dim!r}")
    if dim == entry.dim:
        return entry.box
    if entry.least_dim is None:
        raise InputError(f"{entry.name} has a fixed dim of {entry.dim}, so it cannot be {dim}")
    if not entry.least_dim <= dim <= MOST_INPUTS:
        raise InputError(
            f"{entry.name} takes a dim from {entry.least_dim} to {MOST_INPUTS}, not {dim}"
        )
    return [entry.box[0]] * dim
