"""Structures worth trying, read off a fit that lacks them."""

from dataclasses import replace

import numpy as np
from scipy.linalg import blas

from surrobench.arrays import Array
from surrobench.models.auto.structure import FEATURES, Structure
from surrobench.models.auto.tuning import Tuned

LEVELS = 8  # an input with fewer distinct values is not searched for features


def along_axes(
    d: int, weight: float, scale: float, roughness: float = -3, noise: float = -5
) -> Structure:
    """All inputs alike, the parameters being logarithms and the weight a logit."""
    each = {"weight": weight, "scale": scale, "roughness": roughness, "bend": 0.0}
    parameters = {name: np.full(d, float(value)) for name, value in each.items()}
    return Structure(parameters, np.arange(d)).having(noise=noise)


def radial(d: int, scale: float, roughness: float, noise: float) -> Structure:
    return Structure({}, np.arange(d)).having(
        scale=np.full(d, scale), bend=np.zeros(d), roughness=roughness, noise=noise
    )


def along_directions(directions: Array, weight: float) -> Structure:
    structure = Structure({}).having(noise=-5)
    for direction in directions:
        structure = with_direction(structure, direction, weight)
    return structure


def with_direction(structure: Structure, direction: Array, weight: float = 0) -> Structure:
    direction = direction / (np.linalg.norm(direction) or 1)
    place = len(structure.axes) + structure.direction_count
    grown = structure.having(direction=np.r_[structure["direction"], direction])
    return _with_coordinate(grown, place, weight, 0.0)


def promising_features(tuned: Tuned) -> list[tuple[float, str, int, Array]]:
    """For each input, its best feature: the surprise, the kind, the input, and the parameters.

    The surprise is the fall in deviance if the feature were a term, less what chance would give.
    """
    process, n, found = tuned.process, len(tuned.runs.v), []
    ones = process.white_ones / np.linalg.norm(process.white_ones)
    for i, u in enumerate(tuned.runs.U.T):
        levels, options = np.unique(u), []
        for kind, grid in _grids(levels).items() if len(levels) >= LEVELS else ():
            values = FEATURES[kind][0](u[:, None], *grid)
            white = blas.dtrsm(1.0, process.factor.T, values, trans_a=1)
            left = (white**2).sum(axis=0) - (ones @ white) ** 2
            share = (process.weights @ values) ** 2 / (n * process.variance * (left + 1e-12))
            fall = -n * np.log1p(-min(share.max(), 0.999))
            options.append((fall - 2 * np.log(len(share)), kind, i, grid[:, share.argmax()]))
        found += sorted(options, key=lambda option: option[0])[-1:]
    return sorted(found, key=lambda option: -option[0])


def with_feature(structure: Structure, kind: str, column: int, values: Array) -> Structure:
    features = structure.features | {kind: np.array([*structure.features.get(kind, []), column])}
    later = sum(len(inputs) for other, inputs in features.items() if other > kind)
    named = zip(FEATURES[kind][1:], values, strict=True)
    grown = structure.having(**{name: np.r_[structure[name], value] for name, value in named})
    weight = 0 if structure.is_radial else min(np.median(structure["weight"]), 0)
    place = len(structure["scale"]) - later
    return _with_coordinate(replace(grown, features=features), place, weight, -0.5)


def _with_coordinate(structure: Structure, place: int, weight: float, scale: float) -> Structure:
    added = {"scale": scale} | ({} if structure.is_radial else {"weight": weight, "roughness": -3})
    return structure.having(**{n: np.insert(structure[n], place, x) for n, x in added.items()})


def _grids(levels: Array) -> dict[str, Array]:
    gaps = (levels[1:] + levels[:-1])[2:-2] / 2
    places = gaps[:: 1 + len(gaps) // 100]
    frequencies = np.arange(10, min(100, max(11, len(levels))), 2.0)
    phases = np.linspace(0, np.pi, 4, endpoint=False)
    return {
        "kink": np.array(np.broadcast_arrays(places[:: 1 + len(places) // 30], 5.0)),
        "step": np.array(np.broadcast_arrays(places, 5.5)),
        "wave": np.reshape(np.meshgrid(phases, frequencies), (2, -1)),
    }
