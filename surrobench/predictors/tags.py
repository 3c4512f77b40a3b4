"""Records as JSON, each under a tag that never changes, with their arrays kept apart."""

from collections.abc import Callable
from dataclasses import fields
from importlib import import_module
from typing import Any

import numpy as np

from surrobench.arrays import Array

# module:class, within this package, so that a file without kernels never waits for Numba.
RECORDS = {
    "predictor": "surface:Predictor",
    "scaling": "scaling:Scaling",
    "sum": "surface:Sum",
    "monomials": "monomials:Monomials",
    "legendre": "legendre:Legendre",
    "hinges": "hinges:Hinges",
    "trees": "trees:Trees",
    "expansion": "expansion:Expansion",
    "kernel": "expansion:Kernel",
    "columns": "coordinates:Columns",
    "coordinates": "coordinates:Coordinates",
    "feature": "coordinates:Feature",
    "prior": "posterior:Prior",
    "posterior": "posterior:Posterior",
    "regression": "posterior:Regression",
    "link": "link:Link",
    "mixture": "mixture:Mixture",
    "curve": "curve:Curve",
    "blend": "fusion:Blend",
    "corrected": "fusion:Corrected",
    "at_fine_level": "fusion:AtFineLevel",
    "discrepancy": "discrepancy:Discrepancy",
    "traits": "discrepancy:Traits",
    "logistic": "probability:Logistic",
}
TAGS = {f"{__package__}.{home}": tag for tag, home in RECORDS.items()}


def to_json(value: Any, keep: Callable[[Array], str]) -> Any:
    """`keep` stores an array, and gives the name to find it by."""
    if isinstance(value, np.ndarray):
        return {"array": keep(value)}
    if isinstance(value, tuple):
        return [to_json(item, keep) for item in value]
    if value is None or np.isscalar(value):
        return value
    own = {field.name: to_json(getattr(value, field.name), keep) for field in fields(value)}
    return {"record": TAGS[f"{type(value).__module__}:{type(value).__name__}"], **own}


def from_json(value: Any, find: Callable[[str], Array]) -> Any:
    match value:
        case {"array": name}:
            return find(name)
        case list():
            return tuple(from_json(item, find) for item in value)
        case {"record": tag, **own}:
            module, _, name = RECORDS[tag].partition(":")
            record = getattr(import_module(f"{__package__}.{module}"), name)
            return record(**{str(key): from_json(part, find) for key, part in own.items()})
    return value
