"""How a structure's covariance C, and so its deviance, change with each parameter."""

from collections.abc import Callable

import numpy as np

from surrobench.arrays import Array
from surrobench.models.auto.product import product_slopes
from surrobench.models.auto.radial import radial_slopes
from surrobench.models.auto.structure import FEATURES, ROUNDING, Runs, Structure
from surrobench.predictors.coordinates import warp
from surrobench.predictors.legendre import term_values

STEP = 1e-5  # of the central differences for maps that cost next to nothing
# What moves the mean, and not the covariance, carries twice the information for the same push.
MOVES_MEAN = np.sqrt(2)

Slopes = dict[str, tuple[Array, Array]]  # for each parameter: the push ∂C α, and ∂ deviance


def slopes(structure: Structure, runs: Runs, W: Array, alpha: Array, variance: float) -> Slopes:
    """W is as `deviance_slopes` gives it."""
    found = _process_slopes(structure, runs.U, W, alpha) if structure.has_process else {}
    if len(structure["trend"]):
        values, variances = term_values(structure.terms, runs.U), structure.variances
        quadratic = 2 * ((values @ W) * values).sum(axis=1) - values**2 @ W.diagonal()
        push = (variances * (values @ alpha)) @ values
        found["trend"] = push[None], np.array([variances @ (quadratic + ROUNDING * W.trace())])
    found["noise"] = _noise_slopes(np.exp(structure["noise"]), W, alpha)
    if len(structure["raw_noise"]):
        raw = structure.observed(runs)[1] - structure.even_noise
        found["raw_noise"] = _noise_slopes(raw, W, alpha)
    for name in ("skew", "power") if structure.has_link else ():
        by_t, by_noise = _difference(lambda s: np.array(s.observed(runs)[:2]), structure, name)
        push, slope = _noise_slopes(by_noise, W, alpha)
        found[name] = push - MOVES_MEAN * by_t, slope + 2 * alpha @ by_t / variance
    return found


def _process_slopes(structure: Structure, U: Array, W: Array, alpha: Array) -> Slopes:
    Z = structure.coordinates(U)
    moved = _moves(structure, U, Z)
    owner, moves = (np.concatenate(parts) for parts in zip(*moved.values(), strict=True))
    if structure.is_radial:
        roughness = float(np.exp(structure["roughness"][0]))
        pushes, gradient = radial_slopes(roughness, Z, owner, moves, W, alpha)
    else:
        pushes, gradient = product_slopes(structure.shape, Z, owner, moves, W, alpha)
    found, start = {}, 0
    for name in ["weight", "roughness", *moved]:
        count = len(structure[name])
        part = slice(start, start + (len(moved[name][0]) if name in moved else count))
        if count:
            factor = 1 if name in ("weight", "roughness", "scale", "bend") else MOVES_MEAN
            push = pushes[part].reshape(-1, count, len(U)).sum(axis=0)
            found[name] = factor * push, gradient[part].reshape(-1, count).sum(axis=0)
        start = part.stop
    return found


def _moves(structure: Structure, U: Array, Z: Array) -> dict[str, tuple[Array, Array]]:
    """For the parameters of each name: the coordinates that they move, and how fast.

    A bend moves its axis and every direction, so the bends are listed once for each of those.
    """
    kinds, every = sorted(structure.features), np.arange(Z.shape[1])
    counts = [len(structure.axes), structure.direction_count]
    counts += [len(structure.features[kind]) for kind in kinds]
    axes, directions, *featured = np.split(every, np.cumsum(counts)[:-1])
    scales, turned = structure.coordinates.scales[:, None], np.repeat(directions, U.shape[1])
    warped = np.tile(structure.coordinates.warped(U).T, (len(directions), 1))
    moved = {"scale": (every, Z.T), "direction": (turned, warped * scales[turned])}
    if len(bends := structure.coordinates.bends):
        by_bend = (warp(U, bends + STEP) - warp(U, bends - STEP)).T / (2 * STEP)
        owners, shares = np.r_[axes, turned], np.r_[np.ones(len(axes)), structure["direction"]]
        by_bend = np.tile(by_bend, (len(owners) // len(bends), 1))
        moved["bend"] = owners, by_bend * shares[:, None] * scales[owners]
    for kind, owners in zip(kinds, featured, strict=True):
        for name in FEATURES[kind][1:]:
            moved[name] = owners, _difference(lambda s: s.coordinates(U), structure, name).T[owners]
    return moved


def _difference(evaluate: Callable[[Structure], Array], structure: Structure, name: str) -> Array:
    """The slope of `evaluate` as all the parameters of one name rise together."""
    up, down = (evaluate(structure.having(**{name: structure[name] + h})) for h in (STEP, -STEP))
    return (up - down) / (2 * STEP)


def _noise_slopes(change: Array, W: Array, alpha: Array) -> tuple[Array, Array]:
    return (change * alpha)[None], (change * W.diagonal()).sum(keepdims=True)
