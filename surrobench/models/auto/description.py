"""What a fit found, in plain words."""

import numpy as np
from scipy.special import expit

from surrobench.models.auto.ensemble import Ensemble
from surrobench.models.auto.structure import Structure

NEARLY_ADDITIVE = 0.3  # the most that the weights, but for the largest, may sum to


def describe(ensemble: Ensemble) -> str:
    shares = ensemble.mixture.shares
    ranked = [(shares[i], ensemble.structures[i]) for i in np.argsort(-shares) if shares[i]]
    if len(ranked) == 1:
        return _structure(ranked[0][1])
    return "; ".join(f"{share:.0%} {_structure(structure)}" for share, structure in ranked)


def _structure(structure: Structure) -> str:
    parts = []
    if len(structure.terms):
        degree = structure.terms.sum(axis=1).max()
        parts.append(f"polynomial of degree {degree} with {_count(len(structure.terms), 'term')}")
    if structure.has_process:
        parts.append(_process(structure))
    return (" plus ".join(parts) or "constant") + ", on a transformed output" * structure.has_link


def _process(structure: Structure) -> str:
    weights = expit(structure["weight"])
    additive = len(weights) > 1 and weights.sum() - weights.max() < NEARLY_ADDITIVE
    extras = [_count(len(inputs), kind) for kind, inputs in sorted(structure.features.items())]
    if structure.direction_count:
        extras.insert(0, _count(structure.direction_count, "oblique direction"))
    joint = " with " if len(structure.axes) else " on "
    return (
        "nearly additive " * int(additive)
        + "Gaussian process"
        + joint * bool(extras)
        + " and ".join(extras)
    )


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
